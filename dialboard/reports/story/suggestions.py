"""At most three things to do, each with its saving and its risk."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.urls import reverse

from dialboard.display import cut_words, words
from dialboard.figures.findings import FindingsMeasure, ReviewerYield
from dialboard.profiles.advice import NoticeKind
from dialboard.profiles.board import Board
from dialboard.profiles.cut_support import support_for
from dialboard.profiles.cutting import CutPlanner, cuts_url
from dialboard.profiles.sentences import cell_url
from dialboard.reports.report import Report
from dialboard.reviewers.choice import choose_bot
from dialboard.rules.cuts import Cut, CutReplay, bot_cut, bots_in
from dialboard.rules.cuts.savings import SavingUnit
from dialboard.rules.dials import OFF, LaneDial, LanesDial, dial, lane_dial_name
from dialboard.rules.scores import State
from dialboard.tallies.bills import bill_of
from dialboard.tallies.periods import NamedPeriod
from postmortems.parsing.vocabulary import BOTS

MOST_SUGGESTIONS = 3
SMALLEST_SHARE = 0.01
USUAL_GOAL = 30
_NO_ADVICE = (State.EARNING, State.HELD)
"""The evidence speaks against these cuts, or a rule on lanes does."""
_RECOMMENDED = "Recommended: the evidence supports it"
_ON_TRIAL = "Being tried now. Recommended for good: the evidence supports it"


@dataclass(frozen=True)
class Suggestion:
    """One cut, in words. `support` says what the evidence makes of it."""

    title: str
    saving: str
    risk: str
    support: str
    is_supported: bool
    url: str


@dataclass(frozen=True)
class Suggestions:
    """`goal_url` asks the planner for the usual goal. It is empty where no cut has a known saving."""

    intro: str
    entries: list[Suggestion]
    goal_url: str


def planner_for(report: Report) -> CutPlanner:
    """Return the planner of the report's weeks, or of four if it has fewer: one week says too little of a risk."""
    four_weeks_ago = NamedPeriod.FOUR_WEEKS.first_week(report.last)
    if report.scope.first and four_weeks_ago and report.scope.first > four_weeks_ago:
        scope = replace(report.scope, first=four_weeks_ago)
        return CutPlanner(scope, report.board, bill_of(scope, report.period.bill.today))
    return CutPlanner(report.scope, report.board, report.period.bill)


def suggest(report: Report, planner: CutPlanner) -> Suggestions:
    entries = _first_of_each_subject(report, planner)
    has_savings = any(replayed.share_saved for replayed in planner.singles.ranked)
    goal_url = cuts_url(planner.scope, goal=USUAL_GOAL) if has_savings else ""
    return Suggestions(_intro(report, planner, entries), entries, goal_url)


def _first_of_each_subject(report: Report, planner: CutPlanner) -> list[Suggestion]:
    """Return the table's recommended dial-down, the bot to cancel, and the cuts that miss least for their saving."""
    by_subject = {}
    if recommended := _recommended(report, planner):
        cut, url = recommended
        advice = _ON_TRIAL if _is_being_tried(cut, report.board) else _RECOMMENDED
        by_subject[_subject(cut)] = _suggestion(planner.singles.replay(cut), planner, advice, True, url)
    if bot := _bot_to_cancel(planner):
        by_subject[f"lanes of {BOTS}"] = bot
    for replayed in _worthwhile(planner):
        [cut] = replayed.changes
        if len(by_subject) == MOST_SUGGESTIONS:
            break
        if _subject(cut) in by_subject:
            continue
        support = support_for(report.board, cut.profile, cut.dial, cut.to)
        if not support.refusal and support.state not in _NO_ADVICE:
            url = _url(cut, support.supported, planner)
            by_subject[_subject(cut)] = _suggestion(replayed, planner, support.text, support.supported, url)
    return list(by_subject.values())


def _url(cut: Cut, is_supported: bool, planner: CutPlanner) -> str:
    """Return where the lead can act on a cut: its cell if the table can go down, or else the planner, for a trial."""
    if is_supported and cut.profile:
        return cell_url(cut.profile, cut.dial, cut.to)
    return cuts_url(planner.scope, [cut])


def url_without(reviewer: ReviewerYield | None, planner: CutPlanner) -> str:
    """Return the planner's address with this reviewer turned off everywhere, or nothing if it can't be."""
    if reviewer is None:
        return ""
    name = lane_dial_name(reviewer.review, reviewer.lane) if reviewer.lane else reviewer.review
    for replayed in planner.singles.ranked:
        if (replayed.changes[0].dial, replayed.changes[0].to) == (name, OFF):
            return cuts_url(planner.scope, [Cut(name, OFF)])
    return ""


def _recommended(report: Report, planner: CutPlanner) -> tuple[Cut, str] | None:
    """Return the table's recommended dial-down and its preview, unless the report's filters leave out its row."""
    for notice in report.advice.notices:
        if notice.kind == NoticeKind.RECOMMENDATION:
            assert notice.dial
            assert notice.to is not None
            cut = Cut(notice.dial, notice.to, notice.profile or "")
            return (cut, notice.url) if planner.scope_of(cut.profile) else None
    return None


def _bot_to_cancel(planner: CutPlanner) -> Suggestion | None:
    """Return the bot that the Reviewers page names, unless it had no part in these runs or catches too much."""
    bot = choose_bot(planner.board).to_cancel
    if bot is None or bot.evidence.score.state is State.EARNING:
        return None
    cut = bot_cut(bot.lane)
    replayed = planner.singles.replay(cut)
    if not replayed.judged:
        return None
    support = support_for(planner.board, None, cut.dial, cut.to)
    return _suggestion(replayed, planner, support.text, support.supported, reverse("reviewers"))


def _worthwhile(planner: CutPlanner) -> Iterator[CutReplay]:
    """Yield the cuts that take a larger share of the bill than of the findings, and are not being tried already."""
    findings = planner.bill.sum_of(FindingsMeasure("high")).total
    for replayed in planner.singles.ranked:
        if bots_in(replayed.changes):
            continue
        share = replayed.share_saved or 0
        is_a_bargain = share >= SMALLEST_SHARE and replayed.missed.high <= share * findings
        if is_a_bargain and not _is_being_tried(replayed.changes[0], planner.board):
            yield replayed


def _is_being_tried(cut: Cut, board: Board) -> bool:
    lowered = [(exception.profile, exception.dial) for exception in board.table.in_force(board.now)]
    for trial in board.trials:
        if trial.runs_at(board.now):
            lowered += [(cell.profile, cell.dial) for cell in trial.cells]
    return any(profile and name == cut.dial and cut.profile in ("", profile) for profile, name in lowered)


def _subject(cut: Cut) -> str:
    """Return what two suggestions may not share. A loop's lanes are one subject, since they cover for each other."""
    its_dial = dial(cut.dial)
    return f"lanes of {its_dial.loop}" if isinstance(its_dial, LaneDial | LanesDial) else cut.dial


def _suggestion(replayed: CutReplay, planner: CutPlanner, support: str, is_supported: bool, url: str) -> Suggestion:
    title = cut_words.label(replayed.changes[0])
    return Suggestion(title, _saving(replayed, planner), _risk(replayed), support, is_supported, url)


def _saving(replayed: CutReplay, planner: CutPlanner) -> str:
    if not replayed.share_saved:
        # A bot's price is no share of a bill that is in tokens.
        if replayed.money_saved and bots_in(replayed.changes):
            return words.money(replayed.money_saved, planner.bill.currency)
        return "unknown"
    in_money = planner.singles.pricer.unit is SavingUnit.MONEY
    saved = cut_words.saved(replayed, planner.bill.currency, in_money)
    return f"{saved}, {words.percent(replayed.share_saved)} of the bill"


def _risk(replayed: CutReplay) -> str:
    if not replayed.judged:
        return "no run to judge by in these weeks"
    return f"{cut_words.missed(replayed)} missed in {words.count(replayed.judged, 'run')}"


def _intro(report: Report, planner: CutPlanner, entries: list[Suggestion]) -> str:
    if entries:
        weeks = "this period" if planner.scope == report.scope else f"the four weeks to {report.week}"
        return f"What each cut alone would have done in {weeks}."
    nearest = [notice.text for notice in report.advice.notices if notice.kind == NoticeKind.NO_CHANGE]
    return " ".join(["No cut is known to save more than it misses.", *nearest])
