"""What one loop would have missed with fewer lanes, fewer passes or a lower effort. Each finding counts once."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from dialboard.rules.yields import Span
from postmortems.parsing.values import MAX_PASSES

from .cut import DialTarget
from .sheet import LaneReport, LighterReview, LoopOutline, Reported, Round


class LoopCut(NamedTuple):
    """What some cuts take from one run's loop. `efforts` are the lower efforts."""

    lanes_gone: frozenset[str] = frozenset()
    cap: int = MAX_PASSES
    efforts: frozenset[DialTarget] = frozenset()


@dataclass
class MissedFindings:
    """`ids` might have been missed, and `sure_ids` would have been. `unnamed` is the most that have no id.

    `unnamed_in` are the reports that would have gone with such findings.
    """

    low: int = 0
    ids: set[int] = field(default_factory=set)
    sure_ids: set[int] = field(default_factory=set)
    unnamed: int = 0
    unnamed_in: list[LaneReport] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return Span(self.low, len(self.ids) + self.unnamed)


def missed_in(loop: LoopOutline, cut: LoopCut) -> MissedFindings:
    missed = MissedFindings()
    still_caught = _still_caught(loop, cut)
    last_sure_pass: dict[str, int] = {}
    for each in loop.rounds:
        last_sure_pass.setdefault(each.phase, cut.cap)
        if _may_end_the_loop(each, cut, bool(loop.laneless)):
            last_sure_pass[each.phase] = min(each.first, last_sure_pass[each.phase])
        if each.reports:
            _add_possible(missed, each, cut, last_sure_pass[each.phase])
            _add_certain(missed, each, cut, still_caught)
    if loop.by_commit:
        missed.low = min(missed.low, _most_certain_of_a_lane(loop, cut, still_caught))
    if loop.laneless:
        _add_laneless(missed, loop, cut, min(last_sure_pass.values(), default=cut.cap))
    return missed


def _is_gone(report: LaneReport, cut: LoopCut) -> bool:
    return report.lane in cut.lanes_gone or report.first > cut.cap


def _stand_in(report: LaneReport, cut: LoopCut) -> LighterReview | None:
    """Return the shadow that shows what a review would have found at its lower effort."""
    for lighter in report.lighter:
        if lighter.target in cut.efforts:
            return lighter
    return None


def _still_caught(loop: LoopOutline, cut: LoopCut) -> set[int]:
    """Return the ids that a review which stays reported, in any pass."""
    caught: set[int] = set()
    for each in loop.rounds:
        for report in each.reports:
            if not _is_gone(report, cut):
                caught |= (_stand_in(report, cut) or report).found.ids
    return caught


def _may_end_the_loop(each: Round, cut: LoopCut, has_laneless: bool) -> bool:
    """Say whether the lanes that stay were all clean in a pass of this round, or lumped counts leave that open."""
    if not cut.lanes_gone:
        return False
    finders = {report.lane for report in each.reports if report.found.any}
    if not each.is_one_pass and (has_laneless or finders & cut.lanes_gone):
        return True
    return cut.lanes_gone.issuperset(finders) and cut.lanes_gone.issuperset(each.unanswered_lanes)


def _add_possible(missed: MissedFindings, each: Round, cut: LoopCut, last_sure_pass: int) -> None:
    """Add what no review that surely still runs reported in the same pass."""
    of_the_rest: set[int] = set()
    covered: set[int] = set()
    for report in each.reports:
        if report.lane in cut.lanes_gone or report.last > last_sure_pass:
            of_the_rest |= report.found.ids
            missed.unnamed += report.found.unnamed
            missed.unnamed_in.append(report)
            continue
        covered |= report.found.ids
        lighter = _stand_in(report, cut)
        if lighter:
            missed.ids |= report.found.ids - lighter.found.ids
            missed.unnamed += report.found.unnamed
    missed.ids |= of_the_rest - covered


def _add_certain(missed: MissedFindings, each: Round, cut: LoopCut, still_caught: set[int]) -> None:
    """Add what must have been missed, however the findings with no id overlap. A lane with no answer may have any."""
    if each.first <= cut.cap and not cut.lanes_gone.issuperset(each.unanswered_lanes):
        return
    lost = []
    kept = []
    for report in each.reports:
        lighter = _stand_in(report, cut)
        if _is_gone(report, cut):
            lost.append(report)
        elif lighter is None:
            kept.append(report.found)
        elif lighter.answered:
            lost.append(report)
            kept.append(lighter.found)
        else:
            return
    if not lost:
        return

    named: set[int] = set()
    for report in lost:
        named |= report.found.ids - report.repeats - still_caught
    kept_unnamed = sum(found.unnamed for found in kept)
    missed.low += max(0, len(named) - kept_unnamed, _most_unnamed_of_a_lane(lost) - _at_most(kept))
    if not kept_unnamed:
        missed.sure_ids |= named


def _most_certain_of_a_lane(loop: LoopOutline, cut: LoopCut, still_caught: set[int]) -> int:
    """Return the most that one lane must have missed. Lanes that were not in step may have found the same, unseen."""
    most = 0
    for lane in loop.lanes:
        of_lane = MissedFindings()
        for its_round in loop.rounds:
            reports = tuple(report for report in its_round.reports if report.lane == lane or not _is_gone(report, cut))
            _add_certain(of_lane, its_round._replace(reports=reports), cut, still_caught)
        most = max(most, of_lane.low)
    return most


def _most_unnamed_of_a_lane(reports: Iterable[LaneReport]) -> int:
    by_lane = Counter[str]()
    for report in reports:
        by_lane[report.lane] += report.found.unnamed
    return max(by_lane.values())


def _at_most(all_found: Iterable[Reported]) -> int:
    named: set[int] = set()
    unnamed = 0
    for found in all_found:
        named |= found.ids
        unnamed += found.unnamed
    return len(named) + unnamed


def _add_laneless(missed: MissedFindings, loop: LoopOutline, cut: LoopCut, last_sure_pass: int) -> None:
    """Add the findings that have no lane. The lanes' own counts may hold them already, so only the excess is added."""
    if cut.lanes_gone:
        placed = []
        for each in loop.rounds:
            placed += [report.found for report in each.reports]
        missed.unnamed += max(0, _laneless_above(loop, 0) - _at_most(placed))
    missed.low = max(missed.low, _laneless_above(loop, cut.cap))
    missed.unnamed += max(0, _laneless_above(loop, last_sure_pass) - missed.span.high)


def _laneless_above(loop: LoopOutline, number: int) -> int:
    return sum(count.findings for count in loop.laneless if count.number > number)
