"""The planner's list of cuts, its missed findings and its chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from dialboard.display import cut_words, dial_words, words
from dialboard.display.blocks import Link, TextCell, TextTable, absent, cell
from dialboard.display.charts import Chart, Trace, chart, trace
from dialboard.profiles.cut_support import CutSupport, support_for
from dialboard.profiles.cutting import CutPlanner, cuts_url
from dialboard.rules.bot_overlap import BotOverlap
from dialboard.rules.cuts import Cut, CutReplay
from dialboard.rules.cuts.fronts import FrontPoint
from dialboard.rules.cuts.measures import SavingMeasure
from dialboard.rules.cuts.missed import MissedFindings
from dialboard.rules.cuts.parts import replay_part
from dialboard.rules.cuts.savings import SavingUnit
from dialboard.rules.cuts.search import share_of_bill
from dialboard.rules.cuts.sheet import LaneReport, SheetPart
from dialboard.rules.dials import dial
from dialboard.rules.names import in_sentence
from dialboard.rules.yields import Span
from dialboard.tallies.links import Links
from dialboard.tallies.sheets import sheets_of
from postmortems.models import StoredRun
from postmortems.parsing import Run
from postmortems.parsing.record import NamedFinding

from .cuts_verdict import saved

OPEN_CUTS = 8
PLOTTED = 40


@dataclass(frozen=True)
class CutRow:
    """`value` is the cut as an address writes it."""

    value: str
    action: str
    place: str
    is_ticked: bool
    saved: TextCell
    missed: TextCell
    support: CutSupport


def cut_rows(planner: CutPlanner, ticked: Sequence[Cut]) -> tuple[list[CutRow], list[CutRow]]:
    """Return the rows to show and those to fold away. Of cuts that come to the same, only the first is shown."""
    singles = [*planner.singles.ranked, *planner.singles.lighter_checks]
    offered = {single.changes[0] for single in singles}
    singles += [planner.replay([cut]) for cut in ticked if cut not in offered]
    shown = []
    folded = []
    results_seen: set[tuple[object, ...]] = set()
    for single in singles:
        [cut] = single.changes
        row = _cut_row(planner, single, cut in ticked)
        result = (cut.profile, single.judged, single.missed, single.tokens_saved, single.money_saved)
        is_repeat = single.share_saved is not None and result in results_seen
        if row.is_ticked or (len(results_seen) < OPEN_CUTS and not is_repeat and not single.at_most):
            shown.append(row)
        else:
            folded.append(row)
        results_seen.add(result)
    return shown, folded


def _cut_row(planner: CutPlanner, single: CutReplay, is_ticked: bool) -> CutRow:
    [cut] = single.changes
    return CutRow(
        value=str(cut),
        action=cut_words.action(cut),
        place=cut_words.place(cut),
        is_ticked=is_ticked,
        saved=_saved_cell(planner, single),
        missed=_missed_cell(planner, single),
        support=support_for(planner.board, cut.profile, cut.dial, cut.to),
    )


def _saved_cell(planner: CutPlanner, single: CutReplay) -> TextCell:
    amount = saved(planner, single)
    if amount is None:
        return absent("unknown")
    if single.share_saved is None:
        return cell(amount)
    return cell(words.percent(single.share_saved), note=[amount])


def _missed_cell(planner: CutPlanner, single: CutReplay) -> TextCell:
    if not single.judged:
        return absent("unknown")
    [cut] = single.changes
    runs = f"in {words.count(single.judged, 'run')}"
    if single.no_answer:
        runs += f"; {single.no_answer:,} more gave no answer"
    findings = words.span(single.missed.low, single.missed.high)
    scope = planner.scope_of(cut.profile)
    if scope is None or not single.missed.high:
        return cell(findings, note=[runs])
    if not dial(cut.dial).in_table:
        # Its runs depend on which other bots are off, which no measure tells.
        return cell(Link(findings, f"{cuts_url(scope, [cut])}#missed"), note=[runs])
    return cell(Links(scope)(findings, SavingMeasure(cut.dial, cut.to, "high")), note=[runs])


def missed_findings(planner: CutPlanner, cuts: Sequence[Cut], run_ids: Sequence[str]) -> TextTable:
    """Return a row for each finding that these runs might have shipped, and one for a review's findings with no id."""
    rows = []
    for stored, sheet in sheets_of(run_ids):
        lowered = planner.past.settings_of(cuts, stored.zone, stored.change_type)
        for part in sheet.parts:
            missed = replay_part(part.outline, lowered).missed
            for number in sorted(missed.ids):
                rows.append(_named_row(stored, part, number, number in missed.sure_ids))
            rows += _rows_with_no_id(stored, part, missed)
    return TextTable(["Finding", "Run", "Caught by", "Missed"], rows)


def _named_row(stored: StoredRun, part: SheetPart, number: int, is_sure: bool) -> list[TextCell]:
    name = part.names[number]
    defect = stored.run.defects.get(name)
    finding = cell(name)
    if defect and defect.title:
        finding = cell(defect.title, note=[", ".join(filter(None, [name, defect.severity]))])
    caught_by = _review_cell(part)
    if isinstance(part.outline.loop, BotOverlap):
        lane = part.outline.loop.findings[number].lane
        finding = _comment_cell(stored.run, lane, name) or finding
        caught_by = cell(words.lane(lane))
    return [finding, _run_cell(stored), caught_by, cell("Surely" if is_sure else "Perhaps")]


def _comment_cell(run: Run, lane: str, defect: str) -> TextCell | None:
    """Return a bot's own words for a defect, as a link to its comment."""
    for review in run.reviews:
        for named in review.findings:
            if review.lane == lane and named.defect == defect and named.title:
                title = Link(named.title, named.url) if named.url else named.title
                return cell(title, note=[", ".join(filter(None, [named.place, named.severity]))])
    return None


def _rows_with_no_id(stored: StoredRun, part: SheetPart, missed: MissedFindings) -> list[list[TextCell]]:
    """Return a row for each finding that a measured review gave a title, and one for the rest."""
    surely = min(missed.unnamed, max(0, missed.low - len(missed.ids)))
    how_sure = "Surely" if surely == missed.unnamed else "Perhaps"
    rows = []
    for report in missed.unnamed_in:
        for named in _titled_findings(stored.run, part.name, report):
            finding = cell(named.title or "", note=[named.place] if named.place else [])
            rows.append([finding, _run_cell(stored), cell(words.review(part.name, None, report.lane)), cell(how_sure)])
    if missed.unnamed > len(rows):
        rows.append(_unnamed_row(stored, part, Span(max(0, surely - len(rows)), missed.unnamed - len(rows))))
    return rows


def _titled_findings(run: Run, loop: str, report: LaneReport) -> list[NamedFinding]:
    findings = []
    for review in run.reviews:
        if (review.loop, review.lane) == (loop, report.lane) and report.first <= review.number <= report.last:
            findings += [named for named in review.findings if named.title]
    return findings[: report.found.unnamed]


def _unnamed_row(stored: StoredRun, part: SheetPart, missed: Span) -> list[TextCell]:
    counted = words.count(missed.high, "finding")
    finding = absent(f"{counted} with no name")
    if part.outline.loop is None:
        finding = cell(f"{counted} of the {in_sentence(dial_words.label(part.name))}")
    how_many = "Perhaps"
    if missed.low == missed.high:
        how_many = "Surely"
    elif missed.low:
        how_many = f"At least {missed.low:,}"
    return [finding, _run_cell(stored), _review_cell(part), cell(how_many)]


def _run_cell(stored: StoredRun) -> TextCell:
    return cell(Link(stored.key, stored.get_absolute_url()), note=[words.day(stored.day)])


def _review_cell(part: SheetPart) -> TextCell:
    return cell(dial_words.label(part.name) if part.outline.loop is None else words.loop(part.name))


def best_combinations_chart(planner: CutPlanner, chosen: CutReplay | None, goal: float | None) -> Chart | None:
    """Plot the best combinations, each of which leads to its cuts, or return None if there are none."""
    front = planner.combinations.front
    total = planner.singles.pricer.total
    if not front or not total:
        return None
    traces = [_front_trace(planner, _spread_out(front), total)]
    if chosen and chosen.share_saved is not None:
        traces.append(_chosen_trace(chosen.share_saved, chosen.missed.high, total))
    unit = "Tokens saved"
    if planner.singles.pricer.unit is SavingUnit.MONEY:
        unit = escape(f"Money saved ({planner.bill.currency})")
    layout: dict[str, Any] = {
        "height": 360,
        "showlegend": True,
        "xaxis": {"title": {"text": unit}, "tickformat": "~s" if total >= 1000 else "~g", "rangemode": "tozero"},
        "yaxis": {"title": {"text": "Findings missed, at most"}, "rangemode": "tozero"},
    }
    if front[-1].missed < 6:
        layout["yaxis"]["dtick"] = 1
    if goal:
        traces.append(_goal_trace(goal, total, front[-1].missed))
    return chart("cuts", "The best combinations. Choose a point to tick its cuts.", traces, **layout)


def _spread_out(front: list[FrontPoint]) -> list[FrontPoint]:
    """Return the first and the last point, and between them those that are far enough apart to tell."""
    least_step = front[-1].saving / PLOTTED
    kept = [front[0]]
    for point in front[1:]:
        if point.saving - kept[-1].saving >= least_step or point is front[-1]:
            kept.append(point)
    return kept


def _front_trace(planner: CutPlanner, points: list[FrontPoint], total: float) -> Trace:
    hovers = []
    for point in points:
        cuts = words.count(len(point.cuts), "cut")
        hovers.append(f"{cuts}: {words.percent(share_of_bill(point))} saved, at most {point.missed:,} missed")
    return trace(
        "scatter",
        x=[share_of_bill(point) * total for point in points],
        y=[point.missed for point in points],
        mode="lines+markers",
        marker={"size": 8},
        name="Best",
        hovertext=hovers,
        hoverinfo="text",
        customdata=[cuts_url(planner.scope, planner.in_rank_order(point.cuts)) for point in points],
        cliponaxis=False,
        meta=0,
    )


def _chosen_trace(share: float, missed: int, total: float) -> Trace:
    return trace(
        "scatter",
        x=[share * total],
        y=[missed],
        mode="markers",
        marker={"size": 15, "symbol": "diamond"},
        name="Ticked",
        hovertext=f"Ticked: {words.percent(share)} saved, at most {missed:,} missed",
        hoverinfo="text",
        cliponaxis=False,
        meta=1,
    )


def _goal_trace(goal: float, total: float, most_missed: int) -> Trace:
    return trace(
        "scatter",
        x=[goal * total, goal * total],
        y=[0, max(1, most_missed)],
        mode="lines",
        line={"dash": "dot"},
        name="Goal",
        hoverinfo="skip",
        meta=2,
    )
