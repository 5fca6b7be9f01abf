"""What each run adds to the ledger's comparisons. An audit is counted apart, under the dials that it put back."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from dialboard.rules.dials import dial
from dialboard.rules.expenses import Expense
from dialboard.rules.loops import agent_loops, is_agent_loop
from dialboard.rules.measure_keys import Counted, Measure
from dialboard.rules.meters import GAPS, ReviewKind, Spending, Unit, tokens_in
from dialboard.rules.run_with_plan import RunWithPlan
from dialboard.rules.table_measures import DialValue
from dialboard.rules.yields import Result, passes_used
from postmortems.parsing import Run
from postmortems.parsing.vocabulary import BOTS, Acceptance, NoCount, Stage

SampleFigure: TypeAlias = Literal[
    "runs",
    "told",
    "tokens",
    "tokens_squared",
    "only_money",
    "no_cost",
    "passes",
    "passes_squared",
    "seconds",
    "seconds_squared",
    "settled",
    "reworked",
]
_REWORKED = (Acceptance.MERGED_AFTER_REWORK, Acceptance.REJECTED)


@dataclass(frozen=True)
class SampleMeasure(Measure):
    """A figure of the runs that say what was reviewed. Tokens count only where they are known in full.

    `told` runs say who did a review, or that nobody did. The squares give the spread from run to run,
    and so tell a difference from chance.
    """

    topic = "sample"
    title = "In the ledger"

    figure: SampleFigure
    review: str = ""
    lane: str = ""
    audited: str = ""


@dataclass(frozen=True)
class SampleMeterMeasure(Measure):
    """The spending of the reviews whose cost is known in full."""

    topic = "sample_meter"
    title = "Spending in the ledger"

    meter: str
    audited: str = ""


@dataclass(frozen=True)
class AuditRunMeasure(Measure):
    """Audits, by the dials that they put back, those of them that caught something, and those that gave no answer."""

    topic = "audit_run"
    title = "Audits"

    audited: str
    caught: str
    unanswered: str


@dataclass(frozen=True)
class AuditFindingsMeasure(Measure):
    """The least and the most findings that audits owe to putting one dial back."""

    topic = "audit_findings"
    title = "Caught by audits"

    dial: str
    bound: Literal["low", "high"]


@dataclass(frozen=True)
class RanAtMeasure(Measure):
    """Runs, other than its audits, by their setting of a dial whose evidence doesn't show what ran."""

    topic = "ran_at"
    title = "Ran at"

    dial: str
    setting: DialValue


@dataclass(frozen=True)
class ChecksumMeasure(Measure):
    """A checksum of a run's time and its counts for the ledger. A day's sum tells whether any of its runs changed."""

    topic = "checksum"
    title = "In the ledger"
    by_day = True


def joined(dial_names: Iterable[str]) -> str:
    return "+".join(sorted(dial_names))


def names_in(text: str) -> frozenset[str]:
    """Return the dials that `joined` wrote."""
    return frozenset(filter(None, text.split("+")))


def count_for_ledger(judged: RunWithPlan, expenses: Sequence[Expense]) -> dict[Measure, int]:
    """Return the run's counts that are above zero."""
    audited = joined(judged.plan.audited) if judged.plan else ""
    counted = [*_audit(judged), *_settings(judged)]
    of_agents = [expense for expense in expenses if is_agent_loop(expense.review)]
    # A run that names no review is no run that cost nothing.
    if of_agents:
        counted.append((SampleMeasure("runs", audited=audited), 1))
        counted += _costs(judged.facts.run, of_agents, audited)
        counted += _side_effects(judged.facts.run, audited)
    counts = {measure: value for measure, value in counted if value}
    texts = sorted(f"{measure} {value}" for measure, value in counts.items())
    for_bots = (judged.facts.lanes_due(BOTS), judged.facts.run.reverted)
    counts[ChecksumMeasure()] = 1 + zlib.crc32(f"{judged.at.timestamp()} {texts} {for_bots}".encode())
    return counts


def _audit(judged: RunWithPlan) -> Counted:
    if not (judged.plan and judged.plan.audited):
        return
    by_result = defaultdict(list)
    for name, lowered in judged.plan.audited.items():
        result = judged.result(name, lowered)
        if result is None and dial(name).needs_shadow:
            result = Result.NO_ANSWER
        by_result[result].append(name)
        trial = judged.trial(name, lowered)
        if trial:
            yield AuditFindingsMeasure(name, "low"), trial.findings.low
            yield AuditFindingsMeasure(name, "high"), trial.findings.high
    yield (
        AuditRunMeasure(
            joined(judged.plan.audited), joined(by_result[Result.HIT]), joined(by_result[Result.NO_ANSWER])
        ),
        1,
    )


def _settings(judged: RunWithPlan) -> Counted:
    audited = judged.plan.audited if judged.plan else {}
    for name in judged.trials:
        if dial(name).needs_shadow and name not in audited:
            setting = dial(name).ran_at(judged.facts)
            if setting:
                yield RanAtMeasure(name, setting), 1


def _by_reviewer(expenses: Sequence[Expense]) -> dict[tuple[str, str], Spending]:
    """Return the spending by review and lane. An expense that says only that a loop ran tells of no reviewer."""
    by_reviewer: defaultdict[tuple[str, str], Spending] = defaultdict(Counter)
    for expense in expenses:
        is_nameless = expense.kind is ReviewKind.LOOP and not expense.lane
        if expense.kind is ReviewKind.SHADOW or (is_nameless and all(meter.unit in GAPS for meter in expense.spending)):
            continue
        by_reviewer[expense.review, expense.lane].update(expense.spending)
    return by_reviewer


def _known_not_to_have_run(run: Run) -> set[str]:
    loops = {loop for loop in run.loops if run.passes_in(loop, Stage.PASS1) == 0}
    return loops | {verifier for verifier in run.verifiers if run.verifier_count(verifier) is NoCount.NOT_RUN}


def _costs(run: Run, expenses: Sequence[Expense], audited: str) -> Counted:
    by_reviewer = _by_reviewer(expenses)
    for review in _known_not_to_have_run(run) | {review for review, _ in by_reviewer}:
        yield SampleMeasure("told", review, audited=audited), 1
    for (review, lane), spending in by_reviewer.items():
        tokens = tokens_in(spending)
        if tokens and tokens.complete:
            yield SampleMeasure("tokens", review, lane, audited), tokens.value
            yield SampleMeasure("tokens_squared", review, lane, audited), tokens.value**2
        elif _states_all_its_money(spending):
            yield SampleMeasure("only_money", review, lane, audited), 1
        else:
            yield SampleMeasure("no_cost", review, lane, audited), 1
            continue
        for meter, quantity in spending.items():
            yield SampleMeterMeasure(str(meter), audited), quantity


def _states_all_its_money(spending: Spending) -> bool:
    with_money = {meter.basis for meter in spending if meter.unit is Unit.MICRODOLLARS}
    if not with_money:
        return False
    return all(meter.basis in with_money and meter.unit is not Unit.DOLLAR_GAPS for meter in spending)


def _side_effects(run: Run, audited: str) -> Counted:
    for loop in agent_loops(run):
        passes = passes_used(run, loop) or 0
        yield SampleMeasure("passes", loop, audited=audited), passes
        yield SampleMeasure("passes_squared", loop, audited=audited), passes**2
    seconds = run.wall_clock_s or 0
    yield SampleMeasure("seconds", audited=audited), seconds
    yield SampleMeasure("seconds_squared", audited=audited), seconds**2
    is_reworked = run.acceptance in _REWORKED or bool(run.reverted)
    if is_reworked:
        yield SampleMeasure("reworked", audited=audited), 1
    if is_reworked or run.acceptance is Acceptance.MERGED_AS_IS:
        yield SampleMeasure("settled", audited=audited), 1
