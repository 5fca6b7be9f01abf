"""The planner's answer in words: which cuts, and what they would have saved and missed."""

from dataclasses import dataclass
from enum import Enum, auto
from math import floor

from django.urls import reverse

from dialboard.display import bill as bill_words
from dialboard.display import cut_words, words
from dialboard.display.blocks import Link, Text
from dialboard.profiles.cutting import CutPlanner, cuts_url
from dialboard.profiles.startable_cuts import best_startable
from dialboard.profiles.trials import why_not_startable
from dialboard.rules.cuts import Cut, CutReplay
from dialboard.rules.cuts.fronts import FrontPoint
from dialboard.rules.cuts.savings import SavingUnit
from dialboard.rules.cuts.search import share_of_bill


class ChosenBy(Enum):
    TICKS = auto()
    GOAL = auto()
    MOST_ALLOWED = auto()


@dataclass(frozen=True)
class ChosenCuts:
    """`startable` is a riskier way to the goal, where these cuts can't start as a trial."""

    replayed: CutReplay
    by: ChosenBy
    startable: CutReplay | None = None


def choose(planner: CutPlanner, ticked: list[Cut], goal: float | None) -> ChosenCuts | None:
    """Return the ticked cuts, or else the best for the goal, or else those that come nearest to it."""
    if ticked:
        return ChosenCuts(planner.replay(ticked), ChosenBy.TICKS)
    if goal is None or not planner.combinations.front:
        return None
    best = planner.best(goal)
    if best:
        return _for_goal(planner, best, goal)
    most = planner.in_rank_order(planner.combinations.front[-1].cuts)
    return ChosenCuts(planner.replay(most), ChosenBy.MOST_ALLOWED)


def _for_goal(planner: CutPlanner, best: CutReplay, goal: float) -> ChosenCuts:
    """Return the best cuts. If they can't start as a trial, others that can and that miss no more take their place."""
    if not why_not_startable(planner.board, best.changes):
        return ChosenCuts(best, ChosenBy.GOAL)
    startable = best_startable(planner, goal)
    if startable and startable.missed.high <= best.missed.high:
        return ChosenCuts(startable, ChosenBy.GOAL)
    return ChosenCuts(best, ChosenBy.GOAL, startable)


def saved(planner: CutPlanner, replayed: CutReplay) -> str | None:
    in_money = planner.singles.pricer.unit is SavingUnit.MONEY
    return cut_words.saved(replayed, planner.bill.currency, in_money)


def period_line(planner: CutPlanner) -> Text:
    """Say what the period's review cost, since every share is a share of that."""
    bill = planner.bill
    cost = bill_words.cost_text(bill.total, bill.currency)
    if planner.singles.pricer.unit is SavingUnit.TOKENS and bill.total.tokens:
        cost = f"{bill_words.tokens_text(bill.total)} tokens"
    runs = f"{words.count(bill.runs, 'run')} from {words.day(bill.first.monday)} to {words.day(bill.last.sunday)}"
    if cost is None:
        return [f"A replay of {runs}."]
    return [f"A replay of {runs}, whose review cost {cost}."]


def verdict(planner: CutPlanner, chosen: ChosenCuts | None, goal: float | None) -> list[Text]:
    """Return the answer, with its first sentence as the headline."""
    if chosen is None:
        return _without_cuts(planner, goal)
    replayed = chosen.replayed
    number = len(replayed.changes)
    these = "this cut" if number == 1 else f"these {number} cuts"
    if chosen.by is ChosenBy.TICKS:
        return [[f"{words.sentence(these)} ", *_would_have(planner, replayed)]]
    asked = goal_text(goal or 0)
    they = "It" if number == 1 else "They"
    if chosen.by is ChosenBy.GOAL:
        return [
            [f"The safest way to save {asked} is {these}."],
            [f"{they} ", *_would_have(planner, replayed)],
        ]
    most = _rounded_down(replayed.share_saved or 0)
    return [
        [f"{_what_limits(planner)} don't allow you to save {asked}. The most that they allow is {most}."],
        [_what_stays(planner)],
        [f"That takes {these}. {they} ", *_would_have(planner, replayed)],
    ]


def saving_with_no_miss(planner: CutPlanner, chosen: ChosenCuts) -> Text:
    """Return what could have been saved with no finding missed, if the way to the goal misses some."""
    if chosen.by is ChosenBy.TICKS or not chosen.replayed.missed.high:
        return []
    safest = planner.combinations.front[0]
    if safest.missed:
        return []
    return ["A smaller step: you could have saved ", _link_to_saving(planner, safest), " and missed no finding."]


def _link_to_saving(planner: CutPlanner, point: FrontPoint) -> Link:
    return Link(_rounded_down(share_of_bill(point)), cuts_url(planner.scope, planner.in_rank_order(point.cuts)))


def startable_instead(planner: CutPlanner, replayed: CutReplay) -> Text:
    link = Link("The best combination that can start", cuts_url(planner.scope, replayed.changes))
    share = words.percent(replayed.share_saved or 0)
    return [link, f" would have saved {share} and missed {cut_words.missed(replayed)}."]


def _would_have(planner: CutPlanner, replayed: CutReplay) -> Text:
    if not replayed.judged and not replayed.money_saved:
        return [f"can't be judged: {_why_not_judged(replayed)}."]
    amount = saved(planner, replayed) or "an unknown amount"
    if replayed.share_saved is not None:
        amount += f", {words.percent(replayed.share_saved)} of the bill,"
    findings = cut_words.missed(replayed)
    missed = Link(findings, "#missed") if replayed.missed.high else findings
    return [f"would have saved {amount} and missed ", missed, "."]


def _why_not_judged(replayed: CutReplay) -> str:
    if replayed.no_answer:
        return "no run that paid for more gave an answer"
    if replayed.protected:
        return "every run that paid for more is on a floor"
    return "no run here paid for more"


def _what_limits(planner: CutPlanner) -> str:
    return "The floors" if planner.singles.floors_protect else "These runs"


def _what_stays(planner: CutPlanner) -> str:
    stays = "Each loop keeps one lane and one pass"
    if planner.singles.floors_protect:
        stays += ", and runs on a floor keep every lane and full QA"
    if len(planner.board.bots.known) > 1:
        stays += ". Two bots that cover for each other never both go"
    return f"{stays}. What a review with no answer cost is never counted as saved."


def _without_cuts(planner: CutPlanner, goal: float | None) -> list[Text]:
    if not planner.bill.runs:
        return [["There are no runs in this period, so there is nothing to replay."]]
    if not planner.combinations.front and planner.board.ingest_settings.is_rebuilding:
        return [["The runs are being counted again. The cuts will appear here as that goes on."]]
    if not planner.singles.pricer.total:
        return [
            ["These runs don't say what review cost, so no saving can be worked out."],
            ["Give each review's tokens in the records, or set a flat price under ", settings_link(), "."],
        ]
    if not planner.combinations.front:
        return _nothing_to_save(planner, goal)
    front = planner.combinations.front
    most = _rounded_down(share_of_bill(front[-1]))
    if front[0].missed:
        headline: Text = [f"Every cut might have missed a finding. The most that you can save is {most}."]
    else:
        free = _link_to_saving(planner, front[0])
        headline = ["You could have saved ", free, f" and missed no finding. The most that you can save is {most}."]
    return [headline, ["Name a goal above, or tick cuts below."]]


def _nothing_to_save(planner: CutPlanner, goal: float | None) -> list[Text]:
    asked = goal_text(goal) if goal else "anything"
    if planner.singles.ranked:
        return [[f"No cut is known to save {asked}: the records don't say what the reviews that could go cost."]]
    headline = f"{_what_limits(planner)} don't allow you to save {asked}. There is nothing left to cut."
    return [[headline], [_what_stays(planner)]]


def settings_link() -> Link:
    return Link("Settings", reverse("settings"))


def goal_text(share: float) -> str:
    return f"{share * 100:g}%"


def _rounded_down(share: float) -> str:
    """Write a share so that it can be reached if it is typed as a goal."""
    percent = floor(round(share * 100, 6))
    return f"{percent}%" if percent else "under 1%"
