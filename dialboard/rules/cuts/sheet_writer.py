"""From a run to its sheet."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dialboard.rules.dials import LaneDial, LanesDial, dial
from dialboard.rules.dials.effort import EffortDial, ShadowPair
from dialboard.rules.dials.passes import PassesDial
from dialboard.rules.dials.verifiers import VerifierDial
from dialboard.rules.expenses import Expense, review_spending
from dialboard.rules.loops import is_agent_loop
from dialboard.rules.meters import Basis, Meter, ReviewKind, Unit
from dialboard.rules.run_with_plan import RunWithPlan
from dialboard.rules.yields import Result
from postmortems.parsing.vocabulary import Loop

from .cut import DialTarget
from .rounds import LoopOutliner
from .sheet import CostPlace, DialAnswer, PartOutline, RunSheet, SheetPart, TargetAnswer


class _Cost(NamedTuple):
    place: CostPlace
    spending: Mapping[Meter, int]


def sheet_of(judged: RunWithPlan, expenses: Sequence[Expense], on_floor: bool) -> RunSheet:
    """Return a run's sheet. It has a part only for what the run paid for above some lower setting."""
    of_loops: defaultdict[Loop, list[TargetAnswer]] = defaultdict(list)
    shadows: defaultdict[Loop, list[tuple[DialTarget, ShadowPair]]] = defaultdict(list)
    parts = []
    for name in judged.trials:
        its_dial = dial(name)
        if isinstance(its_dial, EffortDial):
            for pair in its_dial.pairs(judged.facts):
                shadows[pair.review.loop].append((DialTarget(name, pair.shadow.effort or ""), pair))
            continue
        answers = _answers(judged, name, on_floor)
        if answers and isinstance(its_dial, LaneDial | LanesDial | PassesDial):
            of_loops[its_dial.loop] += answers
        elif answers:
            parts.append(_verifier_part(judged, name, answers, expenses))
    for loop in sorted(of_loops.keys() | shadows.keys()):
        parts.append(_loop_part(judged, loop, of_loops[loop], shadows[loop], expenses))
    surfaces_known = judged.facts.run.surfaces is not None or judged.plan is not None or bool(judged.facts.surfaces)
    # No floor keeps a bot, so nothing is in doubt in a run that has only bots.
    return RunSheet(parts, surfaces_known or judged.facts.run.bots_only)


def _answers(judged: RunWithPlan, name: str, on_floor: bool) -> list[TargetAnswer]:
    """Return what the run can say of each target of a dial that it paid for, or that its plan called for."""
    targets = list(judged.trials[name])
    if judged.plan and name in judged.expected:
        targets += [target for target in dial(name).below(judged.expected[name]) if target not in targets]
    answers = []
    for target in targets:
        result = judged.result(name, target)
        if result is None:
            continue
        if on_floor and dial(name).floor:
            answer = DialAnswer.PROTECTED
        elif result is Result.NO_ANSWER:
            answer = DialAnswer.NO_ANSWER
        else:
            answer = DialAnswer.ANSWERED
        answers.append(TargetAnswer(DialTarget(name, target), answer))
    return answers


def _verifier_part(
    judged: RunWithPlan, name: str, answers: list[TargetAnswer], expenses: Sequence[Expense]
) -> SheetPart:
    """Return the part of a verifier, or of any other dial that stands apart from the loops."""
    costs = []
    for expense in expenses:
        if expense.kind is ReviewKind.VERIFIER and expense.review == name:
            costs.append(_Cost(CostPlace("", None), expense.spending))
    told = []
    for its_answer in answers:
        trial = judged.trial(*its_answer.target)
        if trial is None:
            told.append(its_answer)
            continue
        told.append(its_answer._replace(low=trial.findings.low, high=trial.findings.high, at_most=trial.rough))
        if trial.tokens and not isinstance(dial(name), VerifierDial):
            meter = Meter(ReviewKind.VERIFIER, name, "", "", "", Basis.TOKENS, Unit.UNCLASSED)
            costs.append(_Cost(CostPlace("", None, lighter=its_answer.target), {meter: trial.tokens.value}))
    return SheetPart(name, PartOutline(tuple(told), None, _places(costs)), _amounts(costs), [])


def _loop_part(
    judged: RunWithPlan,
    loop: Loop,
    answers: list[TargetAnswer],
    shadows: list[tuple[DialTarget, ShadowPair]],
    expenses: Sequence[Expense],
) -> SheetPart:
    costs = []
    for expense in expenses:
        if expense.kind is ReviewKind.LOOP and expense.review == loop:
            costs.append(_Cost(CostPlace(expense.lane, expense.number, expense.rough), expense.spending))
    if not is_agent_loop(loop):
        bots = judged.facts.reviewed.bots
        return SheetPart(loop, PartOutline(tuple(answers), bots.overlap, _places(costs)), _amounts(costs), bots.names)
    for target, pair in shadows:
        costs += _both_sides(target, pair)
    outliner = LoopOutliner(judged.facts, loop, shadows)
    outline = PartOutline((*answers, *_effort_answers(shadows, outliner)), outliner.outline(), _places(costs))
    return SheetPart(loop, outline, _amounts(costs), outliner.names)


def _effort_answers(shadows: list[tuple[DialTarget, ShadowPair]], outliner: LoopOutliner) -> list[TargetAnswer]:
    answers = dict.fromkeys([target for target, _ in shadows], DialAnswer.ANSWERED)
    for target, pair in shadows:
        if not pair.answered or outliner.is_overruled(pair.review):
            answers[target] = DialAnswer.NO_ANSWER
    return [TargetAnswer(target, answer) for target, answer in answers.items()]


def _both_sides(target: DialTarget, pair: ShadowPair) -> list[_Cost]:
    """Return the cost of a review and of its shadow or, if the two can't be compared, a gap."""
    lane = pair.review.lane or ""
    place = CostPlace(lane, pair.review.number, lighter=target)
    both_state_money = pair.review.cost_usd is not None and pair.shadow.cost_usd is not None
    neither_has_tokens = not pair.review.tokens and not pair.shadow.tokens
    if pair.more_tokens is None and not (both_state_money and neither_has_tokens):
        gap = Meter(ReviewKind.LOOP, pair.review.loop, lane, "", lane, Basis.TOKENS, Unit.TOKEN_GAPS)
        return [_Cost(place, {gap: 1})]
    return [
        _Cost(place, review_spending(pair.review)),
        _Cost(place._replace(is_shadow=True), review_spending(pair.shadow)),
    ]


def _places(costs: Iterable[_Cost]) -> tuple[CostPlace, ...]:
    return tuple(cost.place for cost in costs)


def _amounts(costs: Iterable[_Cost]) -> list[dict[str, int]]:
    amounts = []
    for cost in costs:
        amounts.append({str(meter): quantity for meter, quantity in cost.spending.items()})
    return amounts
