"""The choice among the bots, in words. Its findings and its saving are the planner's."""

from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Link, Text, listed
from dialboard.figures.reviewers import SharedFindingsMeasure
from dialboard.profiles.cut_support import CutSupport, support_for
from dialboard.profiles.cutting import CutPlanner, cuts_url
from dialboard.rules.cuts import bot_cut
from dialboard.rules.scores import State
from dialboard.tallies.scope import Scope
from postmortems.parsing.vocabulary import BOTS

from .addresses import findings_url, matches_url
from .choice import BotChoice, BotStanding
from .verdicts import Verdict


def bots_verdict(choice: BotChoice, planner: CutPlanner) -> Verdict:
    cautions = _cautions(choice, planner)
    if choice.to_cancel is None:
        return Verdict(_none_to_cancel(choice, planner), _about_the_weakest(choice, planner), [], cautions)
    bot = choice.to_cancel
    cut = bot_cut(bot.lane)
    support = support_for(planner.board, None, cut.dial, cut.to)
    reasons = [_evidence(bot, support), _how_seldom(bot, choice), _who_must_stay(bot, choice)]
    return Verdict(
        headline=[f"{_saving(bot, planner)} ", *_findings_alone(bot, planner)],
        reasons=[reason for reason in reasons if reason],
        actions=_actions(bot, support, planner.scope),
        cautions=cautions,
    )


def _pulls(number: int) -> str:
    return words.count(number, "pull request")


def _saving(bot: BotStanding, planner: CutPlanner) -> str:
    name = words.lane(bot.lane)
    if bot.monthly is None:
        return f"Cancelling {name} saves an unknown amount, as it has no price yet."
    if not bot.monthly:
        return f"Cancelling {name} saves no money: it is free."
    amount = words.money(bot.monthly, planner.bill.currency).removesuffix(".00")
    return f"Cancelling {name} saves {amount} a month."


def _findings_alone(bot: BotStanding, planner: CutPlanner) -> Text:
    replayed = planner.singles.replay(bot_cut(bot.lane))
    if not replayed.judged:
        return ["It answered in none of the pull requests that are chosen here."]
    start = f"In {_pulls(replayed.judged)}, "
    missed = replayed.missed
    if not missed.high:
        return [f"{start}no grave finding was its alone."]
    url = findings_url(planner.scope, bot.lane)
    if missed.low == missed.high == 1:
        return [start, Link("1 grave finding", url), " was its alone."]
    return [start, Link(f"{words.span(missed.low, missed.high)} grave findings", url), " were its alone."]


def _evidence(bot: BotStanding, support: CutSupport) -> Text:
    """Say whether the cut is supported, or what would make it so."""
    if support.supported:
        return ["The evidence supports this cut. Cancel it at its vendor: Dialboard doesn't switch a bot off."]
    score = bot.evidence.score
    if score.state is State.HELD:
        return ["Not supported while another bot is off on trial, since bots cover for each other."]
    confirm = f"confirm the proposed matches of {words.count(bot.work.unconfirmed, 'finding')}"
    if support.awaits_confirming and bot.work.unconfirmed:
        return [f"Not supported yet. It will be if you {confirm}: until then, each may be its alone."]
    if score.state is State.SUPPORTED:
        return [f"{support.text}."]
    if score.state is State.UNANSWERED:
        unanswered = f"{score.counts.no_answer:,} of its {_pulls(score.counts.paid)}"
        return [f"Not supported yet: in {unanswered} it failed or gave no known answer, which may hide findings."]
    if score.state is State.EARNING:
        return [
            f"Not supported: in {_pulls(score.counts.hits)} it had a finding that matches no other bot's. "
            "Matching misses some pairs, so join those that are the same."
        ]
    needed = f"Not supported yet. It needs {words.count(score.clean_runs_needed, 'more pull request')} "
    needed += "with no finding of its own"
    if bot.evidence.weeks_needed:
        needed += f", about {words.count(bot.evidence.weeks_needed, 'week')} at your pace"
    if bot.work.unconfirmed:
        return [f"{needed}. You must also {confirm}."]
    return [f"{needed}."]


def _how_seldom(bot: BotStanding, choice: BotChoice) -> Text:
    if not bot.is_seldom:
        return []
    most = max(other.work.runs for other in choice.bots)
    return [f"It seldom reviewed: {_pulls(bot.work.runs)}, where another bot had {most:,}. So it had less to miss."]


def _who_must_stay(bot: BotStanding, choice: BotChoice) -> Text:
    """Name the other bots that look spare, but had some of this one's findings."""
    totals = Scope().totals()
    covering = []
    for other in choice.spare[1:]:
        if totals[SharedFindingsMeasure(BOTS, bot.lane, other.lane, "high")].total:
            covering.append([words.lane(other.lane)])
    if not covering:
        return []
    return ["Keep ", *listed(covering), " for now: bots that cover for each other can't all go."]


def _actions(bot: BotStanding, support: CutSupport, scope: Scope) -> list[Link]:
    in_planner = cuts_url(scope, [bot_cut(bot.lane)])
    if support.supported:
        return [Link("Cancel it in the planner", in_planner)]
    trial = Link("Try it in the planner", in_planner)
    if bot.work.unconfirmed:
        return [Link("Confirm its matches", matches_url(bot.lane)), trial]
    return [trial]


def _none_to_cancel(choice: BotChoice, planner: CutPlanner) -> Text:
    if not choice.bots:
        return ["Every bot is off."]
    if len(choice.bots) == 1:
        [bot] = choice.bots
        only = "the only bot that is still on" if planner.board.bots.off else "your only bot"
        return [f"{words.lane(bot.lane)} is {only}, so no other bot would cover for it."]
    if choice.weakest is None:
        return ["No bot can be judged: most of their reviews gave no answer."]
    if all(bot.can_be_judged and bot.evidence.score.state is State.EARNING for bot in choice.bots):
        return ["Every bot earns its place: each often has grave findings that no other has."]
    return ["No bot can be cancelled on the evidence so far."]


def _about_the_weakest(choice: BotChoice, planner: CutPlanner) -> list[Text]:
    if len(choice.bots) == 1:
        return [_findings_alone(choice.bots[0], planner)]
    if choice.weakest is None:
        return []
    name = words.lane(choice.weakest.lane)
    replay = Link("Replay it", cuts_url(planner.scope, [bot_cut(choice.weakest.lane)]))
    return [[f"The weakest is {name}. ", *_findings_alone(choice.weakest, planner), " ", replay]]


def _cautions(choice: BotChoice, planner: CutPlanner) -> list[Text]:
    said: list[Text] = []
    if choice.to_cancel and (no_answer := planner.singles.replay(bot_cut(choice.to_cancel.lane)).no_answer):
        said.append([f"Left out: {_pulls(no_answer)} in which it failed or gave no known answer."])
    for bot in choice.bots:
        name = words.lane(bot.lane)
        if bot.mostly_unanswered:
            unanswered = f"{bot.work.unanswered:,} of {words.count(bot.work.reviews, 'review')}"
            said.append([f"{name} can't be judged: {unanswered} failed or gave no known answer. Look at its quota."])
        if bot.work.cut_short:
            reviews = words.count(bot.work.cut_short, "review")
            said.append([f"{name} may have found more than is counted: {reviews} could not be read to the end."])
        if bot.silent_since:
            since = words.day(bot.silent_since)
            said.append([f"{name} has left nothing since {since}. If it is gone, it covers for no other bot."])
    for lane in sorted(planner.board.bots.off):
        state = "is cancelled" if lane in planner.board.bots.cancelled else "is off on trial"
        ledger = Link("See what that saved", reverse("savings"))
        said.append([f"{words.lane(lane)} {state}, so it covers for no other bot. ", ledger])
    if choice.to_cancel and (planner.scope.first or planner.scope.filters):
        said.append(["A bot is cancelled for everyone, so the choice and the evidence take all your pull requests."])
    return said
