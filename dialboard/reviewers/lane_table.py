"""The table of one loop's lanes. Its findings are the report's and the planner's, and its costs are the bill's."""

from dialboard.display import words
from dialboard.display.bill import cost_text
from dialboard.display.blocks import Link, Text, TextCell, TextTable, absent, cell, listed
from dialboard.figures.findings import OwnFindingsMeasure
from dialboard.profiles.cutting import CutPlanner
from dialboard.rules.cuts import bot_cut
from dialboard.rules.meters import ReviewKind
from dialboard.tallies.links import Links
from postmortems.parsing.vocabulary import BOTS

from .addresses import findings_url
from .work import LaneWork, findings_measures

COLUMNS = ["Reviewer", "Reviews", "Failed", "Findings", "Only this lane", "Cost"]


def lane_table(lanes: list[LaneWork], planner: CutPlanner) -> TextTable:
    link = Links(planner.scope)
    rows = []
    for work in lanes:
        rows.append(
            [
                _name(work, planner),
                _reviews(work, link),
                _failures(work, link),
                _findings(work, link),
                _alone(work, len(lanes) > 1, planner),
                _cost(work, planner),
            ]
        )
    return TextTable(COLUMNS, rows)


def _name(work: LaneWork, planner: CutPlanner) -> TextCell:
    bots = planner.board.bots
    note = []
    if work.loop == BOTS and work.lane in bots.cancelled:
        note = ["cancelled"]
    elif work.loop == BOTS and work.lane in bots.on_trial:
        note = ["off on trial"]
    return cell(words.lane(work.lane), note=note)


def _reviews(work: LaneWork, link: Links) -> TextCell:
    runs = words.count(work.runs, "pull request" if work.loop == BOTS else "run")
    return cell(f"{work.reviews:,}", note=["in ", link(runs, work.measure("reviews"))])


def _failures(work: LaneWork, link: Links) -> TextCell:
    note: Text = []
    if work.unknown:
        note = ["and ", link(f"{work.unknown:,} unknown", work.measure("unknown"))]
    if not work.failed:
        return cell("0", note=note)
    return cell(link(work.failed, work.measure("failed")), note=note)


def _findings(work: LaneWork, link: Links) -> TextCell:
    if not work.has_a_count:
        return absent("unknown")
    marks: list[Text] = []
    if work.cut_short:
        reviews = link(words.count(work.cut_short, "review"), work.measure("cut_short"))
        marks.append(["or more: ", reviews, " not read to the end"])
    if work.addressed:
        marks.append([f"{work.addressed:,} addressed"])
    if work.dismissed:
        marks.append([f"{work.dismissed:,} dismissed"])
    if not work.findings:
        return cell("0", note=listed(marks, ", "))
    return cell(link.any_of(work.findings, findings_measures(work.loop, work.lane)), note=listed(marks, ", "))


def _alone(work: LaneWork, has_others: bool, planner: CutPlanner) -> TextCell:
    if not work.has_a_count:
        return absent("unknown")
    if work.findings and has_others and not work.compared:
        return absent("unknown", ["never answered beside another"])
    if work.loop == BOTS:
        return _alone_among_bots(work, planner)
    totals = planner.scope.totals()
    at_most = OwnFindingsMeasure(work.loop, work.lane, "high")
    if not totals[at_most].total:
        return cell("0")
    low = totals[OwnFindingsMeasure(work.loop, work.lane, "low")].total
    return cell(Links(planner.scope)(words.span(low, totals[at_most].total), at_most))


def _alone_among_bots(work: LaneWork, planner: CutPlanner) -> TextCell:
    missed = planner.singles.replay(bot_cut(work.lane)).missed
    if not missed.high:
        return cell("0")
    note = [f"{work.unconfirmed:,} to confirm"] if work.unconfirmed else []
    return cell(Link(words.span(missed.low, missed.high), findings_url(planner.scope, work.lane)), note=note)


def _cost(work: LaneWork, planner: CutPlanner) -> TextCell:
    bill = planner.bill
    monthly = bill.book.monthly(work.loop, work.lane, bill.today)
    note = [] if monthly is None else [f"{words.money(monthly, bill.currency)} a month"]
    for item in bill.items:
        if (item.kind, item.review, item.lane) != (ReviewKind.LOOP, work.loop, work.lane):
            continue
        if cost := cost_text(item.charges, bill.currency):
            return cell(cost, note=note)
    if work.loop == BOTS and monthly is None:
        return absent("no price yet")
    return absent("unknown", note)
