"""One run as counts. Every figure in a report is a sum of these."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from postmortems.parsing import Run
from postmortems.parsing.vocabulary import Loop, NoCount, Stage

from .costs import Attribution, Spend, spends
from .coverage import gaps, missing_answers, missing_keys
from .measures import ALL_RUNS, Measure, Topic, measure
from .shadows import count_shadows
from .yields import Result, answers, only, result, still_finding

Counted: TypeAlias = Iterator[tuple[Measure, int]]


def count_run(run: Run, attribution: Attribution) -> dict[Measure, int]:
    """Zeros are left out, so the runs that have a measure are the runs behind it."""
    spent = list(spends(run, attribution))
    counts = Counter({ALL_RUNS: 1})
    loops = (_loop(run, loop) for loop in run.loops)
    for part in (*loops, _verifiers(run), _costs(spent), _outcome(run, spent), count_shadows(run)):
        for name, value in part:
            counts[name] += value
    return dict(+counts)


def _loop(run: Run, loop: Loop) -> Counted:
    yield measure(Topic.FOUND, loop, "partial"), any(missing_answers(run, loop))
    for stage in Stage:
        found = answers(run, loop, stage)
        for mine in found:
            subject = (loop, stage, mine.lane)
            if not isinstance(mine.count, int):
                yield measure(Topic.LANE, *subject, "no_answer"), 1
                continue
            yield measure(Topic.LANE, *subject, "passes"), mine.passes
            yield measure(Topic.LANE, *subject, "findings"), mine.count
            yield measure(Topic.FOUND, loop), mine.count
            if others := [answer for answer in found if answer is not mine]:
                span = only(run, mine, others)
                yield measure(Topic.ONLY, *subject, "findings"), mine.count
                yield measure(Topic.ONLY, *subject, "compared"), 1
                yield measure(Topic.ONLY, *subject, "low"), span.low
                yield measure(Topic.ONLY, *subject, "high"), span.high
        if stage is Stage.LATER and (found or run.passes_run[loop][stage]):
            outcome = result(found)
            yield measure(Topic.LATER, loop, outcome), 1
            yield measure(Topic.LATER, loop, "answered"), outcome is not Result.NO_ANSWER
    if capped := still_finding(run, loop):
        cap = run.passes[loop].cap
        yield measure(Topic.CAP, loop, cap, "reached"), 1
        yield measure(Topic.CAP, loop, cap, "low"), capped.low
        yield measure(Topic.CAP, loop, cap, "high"), capped.high
    reported = {
        name
        for review in run.reviews
        if review.loop == loop and not review.shadow and isinstance(review.found, list)
        for name in review.found
    }
    for defect in (run.defects[name] for name in reported if name in run.defects):
        if defect.refuted or defect.lesser:
            yield measure(Topic.ASIDE, loop, "refuted" if defect.refuted else "lesser"), 1


def _verifiers(run: Run) -> Counted:
    for verifier in run.verifiers:
        count = run.verifier_count(verifier)
        if isinstance(count, int):
            yield measure(Topic.VERIFIER, verifier, "passes"), 1
            yield measure(Topic.VERIFIER, verifier, "findings"), count
            yield measure(Topic.FOUND, verifier), count
        elif count is not NoCount.NOT_RUN:
            yield measure(Topic.VERIFIER, verifier, "no_answer"), 1


def _costs(spent: Sequence[Spend]) -> Counted:
    for spend in spent:
        subject = (spend.review, spend.stage, spend.lane)
        yield measure(Topic.SPENT, *subject, "ran"), 1
        yield measure(Topic.SPENT, *subject, "tokens"), spend.tokens.value if spend.tokens else 0
        yield measure(Topic.SPENT, *subject, "known"), bool(spend.tokens and spend.tokens.complete)
        if spend.findings is None:
            continue
        # A ratio uses only the runs that have both its parts.
        for topic, amount in ((Topic.TOKENS, spend.tokens), (Topic.SECONDS, spend.seconds)):
            if amount and amount.complete:
                yield measure(topic, *subject, "spent"), amount.value
                yield measure(topic, *subject, "findings"), spend.findings
        tokens = spend.tokens.value if spend.tokens and spend.tokens.complete else 0
        yield measure(Topic.PAYER, *subject, spend.model, spend.paid_by, "tokens"), tokens
        if spend.stage is None and (spend.model or spend.effort):
            setup = (spend.review, spend.model, spend.effort)
            yield measure(Topic.MODEL, *setup, "passes"), spend.passes
            yield measure(Topic.MODEL, *setup, "findings"), spend.findings
            yield measure(Topic.MODEL, *setup, "tokens"), tokens
            yield measure(Topic.MODEL, *setup, "paid_findings"), spend.findings if tokens else 0


def _outcome(run: Run, spent: Sequence[Spend]) -> Counted:
    yield measure(Topic.JUDGMENT, run.judgment.verdict if run.judgment else "none"), 1
    if run.judgment and run.judgment.dial:
        yield measure(Topic.JUDGMENT, "dial", run.judgment.dial, run.judgment.verdict), 1
    yield measure(Topic.ACCEPTANCE, run.acceptance or "unknown"), 1
    yield measure(Topic.ACCEPTANCE, "rework_commits"), run.rework_commits or 0
    yield from ((measure(Topic.GAP, gap), 1) for gap in gaps(run, spent))
    yield from ((measure(Topic.KEY, key), 1) for key in missing_keys(run, spent))
