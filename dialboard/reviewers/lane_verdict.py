"""Which lane of a loop other than the bots' to drop, in words. It is the planner's first cut of that loop's lanes."""

from dialboard.display import cut_words, words
from dialboard.display.blocks import Link, Text
from dialboard.profiles.cut_support import CutSupport, support_for
from dialboard.profiles.cutting import CutPlanner, cuts_url
from dialboard.rules.cuts import Cut, CutReplay
from dialboard.rules.cuts.savings import SavingUnit
from dialboard.rules.dials import LaneDial, dial
from dialboard.rules.lane_holds import loop_of_lanes
from dialboard.rules.scores import State

from .verdicts import Verdict
from .work import LaneWork


def lanes_verdict(lanes: list[LaneWork], planner: CutPlanner) -> Verdict:
    """Return the verdict on the lanes of one loop. It has an action only if one of them might go."""
    place = words.in_loop(lanes[0].loop)
    if len(lanes) == 1:
        return Verdict([f"{words.lane(lanes[0].lane)} is the only lane {place}, so nothing would cover for it."])
    states = set()
    for work, replayed in _cuts_of(lanes, planner):
        [cut] = replayed.changes
        support = support_for(planner.board, cut.profile, cut.dial, cut.to)
        states.add(support.state)
        if not support.refusal and support.state not in (State.EARNING, State.HELD):
            return _dropping(work, lanes, replayed, support, planner)
    if states - {State.HELD} == {State.EARNING}:
        return Verdict([f"Every lane that could go earns its place {place}: each has findings that no other has."])
    return Verdict([f"No lane can be dropped {place} on the evidence so far."])


def _cuts_of(lanes: list[LaneWork], planner: CutPlanner) -> list[tuple[LaneWork, CutReplay]]:
    """Return the planner's cuts of these lanes, best first. Those with no known saving go by what they miss."""
    with_a_saving = []
    without = []
    for replayed in planner.singles.ranked:
        work = _lane_taken_by(replayed.changes[0], lanes, planner.board.ingest_settings.primary_lane)
        if work is None or not work.compared or work.mostly_unanswered:
            continue
        if replayed.share_saved:
            with_a_saving.append((work, replayed))
        else:
            without.append((work, replayed))
    without.sort(key=lambda pair: pair[1].missed.high / max(1, pair[1].judged))
    return with_a_saving + without


def _lane_taken_by(cut: Cut, lanes: list[LaneWork], primary: str) -> LaneWork | None:
    """Return the lane that a cut takes from these, if it takes just one. A loop of two loses one by going single."""
    its_dial = dial(cut.dial)
    if loop_of_lanes(its_dial) != lanes[0].loop:
        return None
    if isinstance(its_dial, LaneDial):
        taken = [work for work in lanes if work.lane == its_dial.lane]
    else:
        taken = [work for work in lanes if work.lane != primary]
    return taken[0] if len(taken) == 1 else None


def _dropping(
    work: LaneWork, lanes: list[LaneWork], replayed: CutReplay, support: CutSupport, planner: CutPlanner
) -> Verdict:
    [cut] = replayed.changes
    url = cuts_url(planner.scope, [cut])
    in_money = planner.singles.pricer.unit is SavingUnit.MONEY
    saved = cut_words.saved(replayed, planner.bill.currency, in_money) or "an unknown amount"
    dropping = f"Dropping {words.lane(work.lane)} {words.in_loop(work.loop)}"
    if cut.profile:
        dropping += f", in {cut.profile},"
    missed: str | Link = cut_words.missed(replayed)
    if replayed.missed.high:
        missed = Link(cut_words.missed(replayed), f"{url}#missed")
    runs = words.count(replayed.judged, "run")
    headline: Text = [f"{dropping} would have saved {saved}. In {runs}, it would have missed ", missed, "."]
    reasons: list[Text] = [[f"{support.text}."]]
    most = max(other.runs for other in lanes)
    if work.runs * 2 < most:
        reasons.append([f"It reviewed only {words.count(work.runs, 'run')}, where another lane had {most:,}."])
    return Verdict(headline, reasons, [Link("Try it in the planner", url)])
