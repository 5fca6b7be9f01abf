"""What a run's record leaves unknown, and which added key would have told."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from postmortems.parsing import Run
from postmortems.parsing.run import reviews_of
from postmortems.parsing.vocabulary import (
    FRONTEND,
    QA_PASS,
    Loop,
    NoCount,
    Stage,
    Verifier,
)

from .costs import Spend
from .yields import answers, only, still_finding


class Gap(StrEnum):
    NO_DIALS = "no_dial_block"
    NO_ZONE = "no_zone"
    NO_ANSWER = "no_answer"
    FAILED = "failed_review"
    UNKNOWN_COUNT = "unknown_count"
    UNKNOWN_COST = "unknown_cost"
    UNDATED = "undated"
    WARNINGS = "warnings"


class Key(StrEnum):
    """The keys that a team can add, most useful first."""

    BY_ROLE = "by_role"
    REVIEWS = "reviews"
    FRONTEND_FINDINGS = "frontend_findings"
    QA_FINDINGS = "qa_findings"
    FINISHED_AT = "finished_at"
    SURFACES = "surfaces"
    CHANGE_TYPE = "change_type"

    @property
    def sharpens_figures(self) -> bool:
        """The others only sort runs."""
        return self not in (Key.SURFACES, Key.CHANGE_TYPE)


def gaps(run: Run, spent: Sequence[Spend]) -> Iterator[Gap]:
    missing = {run.verifier_count(verifier) for verifier in run.verifiers}.union(
        *(missing_answers(run, x) for x in run.loops)
    )
    failed, unknown = NoCount.FAILED in missing, NoCount.UNKNOWN in missing
    present = {
        Gap.NO_DIALS: not run.has_dials,
        Gap.NO_ZONE: run.effective_zone is None,
        Gap.NO_ANSWER: failed or unknown,
        Gap.FAILED: failed,
        Gap.UNKNOWN_COUNT: unknown,
        Gap.UNKNOWN_COST: _lacks_cost(spent) or any(_lanes_unknown(run, loop) for loop in run.loops),
        Gap.UNDATED: run.finished_at is None,
        Gap.WARNINGS: bool(run.warnings),
    }
    return (gap for gap, holds in present.items() if holds)


def missing_keys(run: Run, spent: Sequence[Spend]) -> Iterator[Key]:
    if not run.has_dials:
        return iter(())
    missing = {
        Key.BY_ROLE: _lacks_cost(spent),
        Key.REVIEWS: any(_has_range(run, loop) for loop in run.loops),
        Key.FRONTEND_FINDINGS: _ran_uncounted(run, FRONTEND),
        Key.QA_FINDINGS: _ran_uncounted(run, QA_PASS),
        Key.FINISHED_AT: run.finished_at is None,
        Key.SURFACES: run.surfaces is None,
        Key.CHANGE_TYPE: run.change_type is None,
    }
    return (key for key, holds in missing.items() if holds)


def missing_answers(run: Run, loop: Loop) -> Iterator[NoCount]:
    """Why a loop's counts are not whole, even where a lane's other passes gave it a number."""
    if _lanes_unknown(run, loop):
        yield NoCount.UNKNOWN
    for stage in Stage:
        for answer in answers(run, loop, stage):
            if isinstance(answer.count, NoCount):
                yield answer.count
            elif not answer.complete:
                listed = reviews_of(run.reviews, loop, stage, answer.lane)
                if any(review.failed for review in listed):
                    yield NoCount.FAILED
                if sum(r.failed or r.found is not None for r in listed) < (run.passes_run[loop][stage] or 1):
                    yield NoCount.UNKNOWN


def _lanes_unknown(run: Run, loop: Loop) -> bool:
    return run.passes_run[loop][Stage.PASS1] != 0 and not run.lanes_in(loop)


def _lacks_cost(spent: Sequence[Spend]) -> bool:
    return any(s.stage is None and s.passes and not (s.tokens and s.tokens.complete) for s in spent)


def _ran_uncounted(run: Run, verifier: Verifier) -> bool:
    return run.verifiers[verifier] is not None and run.verifier_count(verifier) is NoCount.UNKNOWN


def _has_range(run: Run, loop: Loop) -> bool:
    """Whether every lane answered, and ids or counts by pass would still have made a figure exact."""
    by_stage = [answers(run, loop, stage) for stage in Stage]
    if not all(answer.complete for found in by_stage for answer in found):
        return False
    spans = [only(run, mine, [a for a in found if a is not mine]) for found in by_stage for mine in found]
    return any(span and span.low < span.high for span in [*spans, still_finding(run, loop)])
