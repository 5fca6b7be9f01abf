"""One judged run as counts. Evidence, replay, audits and the budget are sums of these."""

from collections import Counter
from collections.abc import Iterable, Mapping

from .compliance import Compliance, ComplianceStatus, RunWithPlan, gain
from .counting import Counted
from .dials import Trial, Value, dial
from .floors import Surface, floors_among
from .measures import Measure, Topic, measure
from .plans import Plan
from .table import type_of, zone_of
from .yields import Result

ON_FLOOR = "floor"
CLEAN_AT = "clean-"
"""Followed by the highest setting that the run vouches for, since the row's own applies only when read."""


def count_case(case: RunWithPlan, compliance: Compliance, surfaces: Mapping[str, Surface]) -> dict[Measure, int]:
    """`surfaces` are today's: a floor that was added later takes earlier runs out of the evidence too."""
    on_floor = bool(floors_among(case.work.surfaces, surfaces))
    counts = Counter[Measure]()
    for part in (_trials(case, on_floor), _audits(case), _deviations(case, compliance), _compliance(case, compliance)):
        for name, value in part:
            counts[name] += value
    return dict(+counts)


def _trials(case: RunWithPlan, on_floor: bool) -> Counted:
    run, plan = case.work.run, case.plan
    elsewhere = plan and (plan.zone, plan.change_type) != (run.effective_zone, run.change_type or "")
    for name, trials in case.trials.items():
        each = dial(name)
        for target in {*trials, *(each.below(plan.dials[name]) if plan and name in plan.dials else ())}:
            if not (result := case.result(name, target)):
                continue
            if on_floor and each.floor:
                yield measure(Topic.TRIAL, name, target, ON_FLOOR), 1
                continue
            clean = f"{CLEAN_AT}{each.vouches_for(case.work, case.expected.get(name))}"
            yield measure(Topic.TRIAL, name, target, clean if result is Result.CLEAN else result), 1
            if result is not Result.NO_ANSWER:
                yield from _savings(name, trials[target])
            if plan and elsewhere and result is not Result.CLEAN:
                yield measure(Topic.CARRIED, plan.zone, plan.change_type, name, target, result), 1


def _savings(name: str, trial: Trial) -> Counted:
    tokens, seconds = (amount.value if amount else 0 for amount in (trial.tokens, trial.seconds))
    figures = {
        "low": trial.findings.low,
        "high": trial.findings.high,
        "tokens": max(tokens, 0),
        "seconds": max(seconds, 0),
        # Counts are never negative, and a shadow can cost more than the review that it stands in for.
        "extra_tokens": max(-tokens, 0),
        "extra_seconds": max(-seconds, 0),
        "partial_tokens": not (trial.tokens and trial.tokens.complete),
        "partial_seconds": not (trial.seconds and trial.seconds.complete),
        "rough": trial.rough,
    }
    return ((measure(Topic.SAVING, name, trial.target, figure), value) for figure, value in figures.items())


def _audits(case: RunWithPlan) -> Counted:
    if plan := case.plan:
        for name, lowered in plan.audited.items():
            if result := case.result(name, lowered) or (Result.NO_ANSWER if dial(name).needs_shadow else None):
                row = audited_row(plan, name)
                yield measure(Topic.AUDIT, zone_of(row), type_of(row), name, result), 1


def audited_row(plan: Plan, name: str) -> str:
    """The row that let this dial go down. For a move to a lighter zone, that is the row which the item left."""
    each = dial(name)
    left = plan.zone > zone_of(plan.origin) and each.rank(plan.usual.get(name)) >= each.rank(plan.dials[name])
    return plan.origin if left else plan.profile


def _deviations(case: RunWithPlan, compliance: Compliance) -> Counted:
    """A run is one observation, however many dials it raised."""
    raised: dict[str, tuple[Value, Value]] = {}
    for move in (move for move in compliance.moves if move.by != "human"):
        for name, both in move.raised.items():
            ends = sorted([*both, *raised.get(name, ())], key=dial(name).rank)
            raised[name] = (ends[0], ends[-1])
    if compliance.origin and raised:
        bought = gain(case, raised)
        yield measure(Topic.PAYOFF, "deviations", bought.result), 1
        if bought.result is not Result.NO_ANSWER and bought.tokens is not None and bought.tokens_whole:
            yield measure(Topic.PAYOFF, "deviations", "tokens"), bought.tokens
            yield measure(Topic.PAYOFF, "deviations", "findings"), bought.low
        row = (zone_of(compliance.origin), type_of(compliance.origin))
        for name, both in raised.items():
            yield measure(Topic.RAISED, *row, name, *both, gain(case, {name: both}).result), 1
    if compliance.status is ComplianceStatus.FOLLOWED:
        for spend in case.work.spends:
            if spend.findings is not None and spend.tokens and spend.tokens.complete:
                yield measure(Topic.PAYOFF, "table", "tokens"), spend.tokens.value
                yield measure(Topic.PAYOFF, "table", "findings"), spend.findings


def _compliance(case: RunWithPlan, compliance: Compliance) -> Counted:
    yield measure(Topic.CONDUCT, compliance.status), 1
    yield measure(Topic.CONDUCT, "floors_not_checked"), not compliance.floors_checked
    for spend in case.work.spends:
        yield measure(Topic.REVIEWER, spend.review, spend.lane, spend.model), bool(spend.model)


def hits_in(measures: Iterable[Measure]) -> list[Measure]:
    """The measures that hold a dial up."""
    topics = tuple(f"{topic}/" for topic in (Topic.TRIAL, Topic.CARRIED))
    return [name for name in measures if name.startswith(topics) and name.endswith(f"/{Result.HIT}")]
