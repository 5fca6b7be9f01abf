"""The replay of one loop or verifier of a run, under the settings that some cuts give it."""

from dataclasses import dataclass, field

from dialboard.rules.bot_overlap import BotOverlap
from dialboard.rules.dials import LaneDial, LanesDial, dial
from dialboard.rules.dials.passes import PassesDial
from postmortems.parsing.values import MAX_PASSES

from .cut import DialTarget, Lowered, already_off, bots_in
from .missed import LoopCut, MissedFindings, missed_in
from .sheet import CostPlace, DialAnswer, LoopOutline, PartOutline, TargetAnswer


@dataclass
class PartReplay:
    """`saved` and `added` are places among the part's costs. Only a part that is `judged` has any."""

    judged: bool = False
    no_answer: bool = False
    protected: bool = False
    missed: MissedFindings = field(default_factory=MissedFindings)
    saved: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)
    lower_bound: bool = False
    rough: bool = False
    at_most: bool = False


def replay_part(outline: PartOutline, lowered: Lowered) -> PartReplay:
    replayed = PartReplay()
    applying = []
    for its_answer in outline.answers:
        if its_answer.target not in lowered:
            continue
        if its_answer.answer is DialAnswer.PROTECTED:
            replayed.protected = True
        else:
            applying.append(its_answer)
    if not applying:
        return replayed
    if isinstance(outline.loop, LoopOutline):
        _replay_loop(replayed, outline.loop, outline.costs, applying)
    elif isinstance(outline.loop, BotOverlap):
        off = {lane for lane in outline.loop.lanes if already_off(lane) in lowered}
        _replay_bots(replayed, outline.loop, outline.costs, applying, off)
    else:
        _replay_verifier(replayed, outline.costs, applying[0])
    return replayed


def _replay_verifier(replayed: PartReplay, costs: tuple[CostPlace, ...], its_answer: TargetAnswer) -> None:
    if its_answer.answer is DialAnswer.NO_ANSWER:
        replayed.no_answer = True
        return
    replayed.judged = True
    replayed.missed = MissedFindings(low=its_answer.low, unnamed=its_answer.high)
    replayed.saved = [place for place, cost in enumerate(costs) if cost.lighter in (None, its_answer.target)]
    replayed.lower_bound = not replayed.saved
    replayed.at_most = its_answer.at_most


def _replay_loop(
    replayed: PartReplay, loop: LoopOutline, costs: tuple[CostPlace, ...], applying: list[TargetAnswer]
) -> None:
    cut = _loop_cut(loop, [its_answer.target for its_answer in applying])
    replayed.missed = missed_in(loop, cut)
    if cut.lanes_gone.issuperset(loop.lanes):
        # Another lane would have reviewed in their place, and nothing tells what it would have found or cost.
        replayed.missed.low = 0
        replayed.missed.sure_ids.clear()
        replayed.no_answer = True
        return
    _judge(replayed, costs, cut, applying)


def _replay_bots(
    replayed: PartReplay, bots: BotOverlap, costs: tuple[CostPlace, ...], applying: list[TargetAnswer], off: set[str]
) -> None:
    """Nobody steps in for a bot, so a pull request is judged even if it loses every one."""
    going = bots_in(its_answer.target for its_answer in applying)
    missed = bots.missed(going, off)
    replayed.missed = MissedFindings(missed.low, missed.possible, missed.sure, missed.unnamed)
    _judge(replayed, costs, LoopCut(going), applying)


def _judge(replayed: PartReplay, costs: tuple[CostPlace, ...], cut: LoopCut, applying: list[TargetAnswer]) -> None:
    """A loop with a finding at stake is judged, as evidence counts a possible hit. Otherwise it must have answered."""
    answered = all(its_answer.answer is DialAnswer.ANSWERED for its_answer in applying)
    if answered or replayed.missed.ids or replayed.missed.unnamed:
        replayed.judged = True
        _pick_costs(replayed, costs, cut)
    else:
        replayed.no_answer = True


def _loop_cut(loop: LoopOutline, targets: list[DialTarget]) -> LoopCut:
    lanes_gone: set[str] = set()
    cap = MAX_PASSES
    efforts = set()
    for target in targets:
        match dial(target.dial):
            case LaneDial(lane=lane):
                lanes_gone.add(lane)
            case LanesDial():
                lanes_gone |= set(loop.lanes) - {loop.primary}
            case PassesDial():
                cap = int(target.to)
            case _:
                efforts.add(target)
    return LoopCut(frozenset(lanes_gone), cap, frozenset(efforts))


def _pick_costs(replayed: PartReplay, costs: tuple[CostPlace, ...], cut: LoopCut) -> None:
    """Pick each cost that any cut takes away, once. The passes after a clean one are not taken for saved."""
    for place, cost in enumerate(costs):
        lane_is_gone = cost.lane in cut.lanes_gone
        pass_is_gone = cost.number is not None and cost.number > cut.cap
        if cost.lighter is not None:
            if not (lane_is_gone or pass_is_gone):
                _pick_effort(replayed, place, cost, cut)
        elif lane_is_gone:
            replayed.saved.append(place)
        elif pass_is_gone:
            replayed.saved.append(place)
            replayed.rough |= cost.rough
        elif _may_be_gone(cost, cut):
            replayed.lower_bound = True
    if not replayed.saved:
        replayed.lower_bound = True


def _pick_effort(replayed: PartReplay, place: int, cost: CostPlace, cut: LoopCut) -> None:
    """At a lower effort, a review's cost is saved and its shadow's is added."""
    if cost.lighter not in cut.efforts:
        return
    if cost.is_shadow:
        replayed.added.append(place)
    else:
        replayed.saved.append(place)


def _may_be_gone(cost: CostPlace, cut: LoopCut) -> bool:
    """Say whether a cut might take this cost away, if its lane or its pass were known."""
    if cut.lanes_gone and not cost.lane:
        return True
    return cut.cap < MAX_PASSES and cost.number is None
