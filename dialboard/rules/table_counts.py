"""What a run counts for against the table. Evidence, audits and the budget are sums of these counts."""

from collections import Counter
from collections.abc import Mapping

from .compliance import Compliance, ComplianceStatus
from .dials import OFF, BotDial, Value, dial
from .floors import Surface, floors_among
from .loops import is_agent_loop
from .measure_keys import Counted, Measure
from .moves import gain
from .plans import Plan
from .run_with_plan import RunWithPlan
from .table import type_of, zone_of
from .table_measures import (
    AuditMeasure,
    CarriedMeasure,
    ComplianceMeasure,
    CoverMeasure,
    OnFloorMeasure,
    PayoffMeasure,
    RaisedMeasure,
    ReviewerMeasure,
    SharedMeasure,
    TrialMeasure,
    UnansweredCoverMeasure,
    written_groups,
)
from .yields import Result


def count_against_table(
    judged: RunWithPlan, compliance: Compliance, surfaces: Mapping[str, Surface]
) -> dict[Measure, int]:
    """Return the run's counts that are above zero.

    `surfaces` are today's, so a floor that was added later takes earlier runs out of the evidence too.
    """
    on_floor = bool(floors_among(judged.facts.surfaces, surfaces))
    parts = (
        _trials(judged, on_floor),
        _shared_among_bots(judged),
        _audits(judged),
        _upward_deviations(judged, compliance),
        _compliance(judged, compliance),
    )
    counts = Counter[Measure]()
    for part in parts:
        for measure, value in part:
            if value:
                counts[measure] += value
    return dict(counts)


def _trials(judged: RunWithPlan, on_floor: bool) -> Counted:
    for name, trials in judged.trials.items():
        targets = set(trials)
        if judged.plan and name in judged.expected:
            targets.update(dial(name).below(judged.expected[name]))
        for target in targets:
            result = judged.result(name, target)
            if result is None:
                continue
            if on_floor and dial(name).floor:
                yield OnFloorMeasure(name, target), 1
            else:
                yield from _trial(judged, name, target, result)


def _trial(judged: RunWithPlan, name: str, target: Value, result: Result) -> Counted:
    if result is Result.CLEAN:
        vouches_for = dial(name).vouches_for(judged.facts, judged.expected.get(name))
        yield TrialMeasure(name, target, result, vouches_for), 1
        covers = judged.trials[name][target].covers
        if covers:
            yield CoverMeasure.of(name, covers), 1
    else:
        yield TrialMeasure(name, target, result), 1
        if judged.plan and dial(name).in_table and _left_its_row(judged, judged.plan):
            yield CarriedMeasure(judged.plan.zone, judged.plan.change_type, name, target, result), 1


def _shared_among_bots(judged: RunWithPlan) -> Counted:
    for name, trials in judged.trials.items():
        bot = dial(name)
        if not isinstance(bot, BotDial) or OFF not in trials:
            continue
        findings = judged.facts.reviewed.bots.overlap.of_lane(bot.lane)
        groups = written_groups({finding.others for finding in findings if finding.others})
        if not groups:
            continue
        trial = trials[OFF]
        awaits = bot.awaits_confirming(judged.facts, trial)
        yield SharedMeasure(name, groups, "awaits_confirming" if awaits else "settled"), 1
        if trial.result is Result.NO_ANSWER:
            yield UnansweredCoverMeasure(name, written_groups(trial.covers)), 1


def _left_its_row(judged: RunWithPlan, plan: Plan) -> bool:
    run = judged.facts.run
    return plan.zone != run.effective_zone or plan.change_type != (run.change_type or "")


def _audits(judged: RunWithPlan) -> Counted:
    if judged.plan is None:
        return
    for name, lowered in judged.plan.audited.items():
        result = judged.result(name, lowered)
        if result is None and dial(name).needs_shadow:
            result = Result.NO_ANSWER
        if result is not None:
            row = audited_row(judged.plan, name)
            yield AuditMeasure(zone_of(row), type_of(row), name, result), 1


def audited_row(plan: Plan, name: str) -> str:
    """Return the row that let this dial go down. For a move to a lighter zone, that is the row which the item left."""
    rank = dial(name).rank
    moved_to_lighter_zone = plan.zone > zone_of(plan.origin)
    if moved_to_lighter_zone and rank(plan.usual.get(name)) >= rank(plan.dials[name]):
        return plan.origin
    return plan.profile


def _raised_by_agents(compliance: Compliance) -> dict[str, tuple[Value, Value]]:
    """Return the lowest and the highest setting of each dial that the agent's moves raised."""
    raised: dict[str, tuple[Value, Value]] = {}
    for move in compliance.moves:
        if move.by == "human":
            continue
        for name, old_and_new in move.raised.items():
            settings = sorted([*old_and_new, *raised.get(name, ())], key=dial(name).rank)
            raised[name] = (settings[0], settings[-1])
    return raised


def _upward_deviations(judged: RunWithPlan, compliance: Compliance) -> Counted:
    """Count what raising dials bought. A run is one observation of the pay-off, however many dials it raised."""
    raised = _raised_by_agents(compliance)
    if not (compliance.origin and raised):
        return
    bought = gain(judged, raised)
    yield PayoffMeasure("deviations", bought.result), 1
    if bought.result is not Result.NO_ANSWER and bought.tokens is not None and bought.tokens_whole:
        yield PayoffMeasure("deviations", "tokens"), bought.tokens
        yield PayoffMeasure("deviations", "findings"), bought.low
    for name, (old, new) in raised.items():
        result = gain(judged, {name: (old, new)}).result
        yield RaisedMeasure(zone_of(compliance.origin), type_of(compliance.origin), name, old, new, result), 1


def _compliance(judged: RunWithPlan, compliance: Compliance) -> Counted:
    yield ComplianceMeasure(compliance.status), 1
    if not compliance.floors_checked:
        yield ComplianceMeasure("floors_not_checked"), 1
    followed = compliance.status is ComplianceStatus.FOLLOWED
    for spend in judged.facts.spends:
        if not is_agent_loop(spend.review):
            continue
        if spend.model:
            yield ReviewerMeasure(spend.review, spend.lane, spend.model), 1
        if followed and spend.findings is not None and spend.tokens and spend.tokens.complete:
            yield PayoffMeasure("table", "tokens"), spend.tokens.value
            yield PayoffMeasure("table", "findings"), spend.findings
