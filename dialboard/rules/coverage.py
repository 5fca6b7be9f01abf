"""What a run's record leaves unknown, and which added key would have told."""

from enum import StrEnum

from postmortems.parsing import Run
from postmortems.parsing.vocabulary import Loop, NoCount, Stage, Verifier, count_key

from .loops import agent_loops, is_agent_loop
from .reviewed_run import ReviewedRun
from .yields import missing_from_verifier, only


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
    """The keys that a team can add to its records, besides the count of each verifier."""

    BY_ROLE = "by_role"
    REVIEWS = "reviews"
    FINISHED_AT = "finished_at"
    SURFACES = "surfaces"
    CHANGE_TYPE = "change_type"


def gaps(reviewed: ReviewedRun) -> list[Gap]:
    """Return what a run leaves unknown."""
    run = reviewed.run
    missing = _all_missing_answers(reviewed)
    lanes_unknown = any(_lanes_unknown(run, loop) for loop in run.loops)
    present = {
        Gap.NO_DIALS: not run.has_dials,
        Gap.NO_ZONE: run.effective_zone is None,
        Gap.NO_ANSWER: bool(missing),
        Gap.FAILED: NoCount.FAILED in missing,
        Gap.UNKNOWN_COUNT: NoCount.UNKNOWN in missing,
        Gap.UNKNOWN_COST: lanes_unknown or _lacks_cost(reviewed),
        Gap.UNDATED: run.finished_at is None,
        Gap.WARNINGS: bool(run.warnings),
    }
    return [gap for gap, holds in present.items() if holds]


def missing_keys(reviewed: ReviewedRun) -> list[str]:
    """Return the keys that would have told more. A run with no dial block needs that first, so it lacks none."""
    run = reviewed.run
    if not run.has_dials or run.bots_only:
        return []
    lacks: dict[str, bool] = {
        Key.BY_ROLE: _lacks_cost(reviewed),
        Key.REVIEWS: any(_has_range(reviewed, loop) for loop in agent_loops(run)),
        Key.FINISHED_AT: run.finished_at is None,
        Key.SURFACES: run.surfaces is None,
        Key.CHANGE_TYPE: run.change_type is None,
    }
    for verifier in run.verifiers:
        lacks[count_key(verifier)] = _ran_uncounted(run, verifier)
    return [key for key, lacking in lacks.items() if lacking]


def missing_answers(reviewed: ReviewedRun, loop: Loop) -> set[NoCount]:
    """Return why a loop's counts are not whole, even where a lane's other passes gave it a number."""
    missing: set[NoCount] = set()
    if _lanes_unknown(reviewed.run, loop):
        missing.add(NoCount.UNKNOWN)
    for stage in Stage:
        for answer in reviewed.answers[loop, stage]:
            missing.update(answer.missing)
    return missing


def _all_missing_answers(reviewed: ReviewedRun) -> set[NoCount]:
    missing: set[NoCount] = set()
    for loop in reviewed.run.loops:
        missing.update(missing_answers(reviewed, loop))
    for verifier in reviewed.run.verifiers:
        missing.update(missing_from_verifier(reviewed.run, verifier))
    return missing


def _lanes_unknown(run: Run, loop: Loop) -> bool:
    return run.passes_in(loop, Stage.PASS1) != 0 and not run.lanes_in(loop)


def _lacks_cost(reviewed: ReviewedRun) -> bool:
    """Return whether a lane or a verifier that answered has no complete count of tokens."""
    for spend in reviewed.whole_spends:
        known = spend.tokens and spend.tokens.complete
        if spend.passes and not known and is_agent_loop(spend.review):
            return True
    return False


def _ran_uncounted(run: Run, verifier: Verifier) -> bool:
    return run.setting_of(verifier) is not None and run.verifier_count(verifier) is NoCount.UNKNOWN


def _has_range(reviewed: ReviewedRun, loop: Loop) -> bool:
    """Return whether every lane answered, and ids or counts by pass would still have made a figure exact."""
    if missing_answers(reviewed, loop):
        return False
    spans = []
    if loop in reviewed.at_cap:
        spans.append(reviewed.at_cap[loop])
    for stage in Stage:
        answers = reviewed.answers[loop, stage]
        if len(answers) > 1:
            spans += [only(reviewed.run, answer, answers) for answer in answers]
    return any(span.low < span.high for span in spans)
