"""One run as counts. Every figure in a report is a sum of these."""

from collections import Counter
from collections.abc import Sequence

from postmortems.parsing import Run
from postmortems.parsing.vocabulary import Loop, NoCount, Stage

from .costs import Attribution, Spend, spends
from .coverage import gaps, missing_answers, missing_keys
from .measure_keys import Counted, Measure
from .measures import (
    ALL_RUNS,
    AcceptanceMeasure,
    CapMeasure,
    FoundMeasure,
    GapMeasure,
    JudgmentMeasure,
    LaneMeasure,
    LaterPassesMeasure,
    MissingKeyMeasure,
    ModelMeasure,
    NamedDialMeasure,
    OnlyLaneMeasure,
    PartlyCountedMeasure,
    PayerMeasure,
    ReworkMeasure,
    SecondsMeasure,
    SetAsideMeasure,
    SpentMeasure,
    TokensMeasure,
    VerifierMeasure,
)
from .shadows import count_shadows
from .yields import Result, answers, only, result, still_finding


def count_run(run: Run, attribution: Attribution) -> dict[Measure, int]:
    """Zeros are left out, so the runs that have a measure are the runs behind it."""
    spent = list(spends(run, attribution))
    counts = Counter[Measure]({ALL_RUNS: 1})
    loops = (_loop(run, loop) for loop in run.loops)
    for part in (*loops, _verifiers(run), _costs(spent), _outcome(run, spent), count_shadows(run)):
        for name, value in part:
            counts[name] += value
    return dict(+counts)


def _loop(run: Run, loop: Loop) -> Counted:
    yield PartlyCountedMeasure(loop), any(missing_answers(run, loop))
    for stage in Stage:
        found = answers(run, loop, stage)
        for mine in found:
            subject = (loop, stage, mine.lane)
            if not isinstance(mine.count, int):
                yield LaneMeasure(*subject, "no_answer"), 1
                continue
            yield LaneMeasure(*subject, "passes"), mine.passes
            yield LaneMeasure(*subject, "findings"), mine.count
            yield FoundMeasure(loop), mine.count
            if others := [answer for answer in found if answer is not mine]:
                span = only(run, mine, others)
                yield OnlyLaneMeasure(*subject, "findings"), mine.count
                yield OnlyLaneMeasure(*subject, "compared"), 1
                yield OnlyLaneMeasure(*subject, "low"), span.low
                yield OnlyLaneMeasure(*subject, "high"), span.high
        if stage is Stage.LATER and (found or run.passes_run[loop][stage]):
            outcome = result(found)
            yield LaterPassesMeasure(loop, outcome), 1
            yield LaterPassesMeasure(loop, "answered"), outcome is not Result.NO_ANSWER
    if capped := still_finding(run, loop):
        cap = run.passes[loop].cap or 0
        yield CapMeasure(loop, cap, "reached"), 1
        yield CapMeasure(loop, cap, "low"), capped.low
        yield CapMeasure(loop, cap, "high"), capped.high
    reported = {
        name
        for review in run.reviews
        if review.loop == loop and not review.shadow and isinstance(review.found, list)
        for name in review.found
    }
    for defect in (run.defects[name] for name in reported if name in run.defects):
        if defect.refuted or defect.lesser:
            yield SetAsideMeasure(loop, "refuted" if defect.refuted else "lesser"), 1


def _verifiers(run: Run) -> Counted:
    for verifier in run.verifiers:
        count = run.verifier_count(verifier)
        if isinstance(count, int):
            yield VerifierMeasure(verifier, "passes"), 1
            yield VerifierMeasure(verifier, "findings"), count
            yield FoundMeasure(verifier), count
        elif count is not NoCount.NOT_RUN:
            yield VerifierMeasure(verifier, "no_answer"), 1


def _costs(spent: Sequence[Spend]) -> Counted:
    for spend in spent:
        subject = (spend.review, spend.stage, spend.lane)
        yield SpentMeasure(*subject, "ran"), 1
        yield SpentMeasure(*subject, "tokens"), spend.tokens.value if spend.tokens else 0
        yield SpentMeasure(*subject, "known"), bool(spend.tokens and spend.tokens.complete)
        if spend.findings is None:
            continue
        # A ratio uses only the runs that have both its parts.
        for kind, amount in ((TokensMeasure, spend.tokens), (SecondsMeasure, spend.seconds)):
            if amount and amount.complete:
                yield kind(*subject, "spent"), amount.value
                yield kind(*subject, "findings"), spend.findings
        tokens = spend.tokens.value if spend.tokens and spend.tokens.complete else 0
        yield PayerMeasure(*subject, spend.model, spend.paid_by), tokens
        if spend.stage is None and (spend.model or spend.effort):
            setup = (spend.review, spend.model, spend.effort)
            yield ModelMeasure(*setup, "passes"), spend.passes
            yield ModelMeasure(*setup, "findings"), spend.findings
            yield ModelMeasure(*setup, "tokens"), tokens
            yield ModelMeasure(*setup, "paid_findings"), spend.findings if tokens else 0


def _outcome(run: Run, spent: Sequence[Spend]) -> Counted:
    yield JudgmentMeasure(run.judgment.verdict if run.judgment else "none"), 1
    if run.judgment and run.judgment.dial:
        yield NamedDialMeasure(run.judgment.dial, run.judgment.verdict), 1
    yield AcceptanceMeasure(run.acceptance or "unknown"), 1
    yield ReworkMeasure(), run.rework_commits or 0
    yield from ((GapMeasure(gap), 1) for gap in gaps(run, spent))
    yield from ((MissingKeyMeasure(key), 1) for key in missing_keys(run, spent))
