"""Which bot to cancel. A bot is cancelled for everyone, so the choice takes every pull request, as the evidence does.

Bots are compared as if every proposed match were right. On the first day none is confirmed, and the upper end of
"only this lane" would just pick the bot that says least.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from math import inf

from dialboard.accounts.models import CostSettings
from dialboard.figures.reviewers import LaneWorkMeasure
from dialboard.profiles.board import Board
from dialboard.rules.evidence import Evidence
from dialboard.rules.scores import State
from dialboard.tallies.caching import cached_until_tallies_change
from dialboard.tallies.scope import Scope
from postmortems.parsing.vocabulary import BOTS

from .work import LaneWork, findings_measures, work_of

SILENT_AFTER = timedelta(weeks=4)


@dataclass(frozen=True)
class BotStanding:
    """A bot that is on. `evidence` is what it would be with every proposal confirmed.

    `silent_since` is the day of its last pull request, if other bots have gone on for weeks since.
    """

    work: LaneWork
    evidence: Evidence
    pulls_with_findings: int
    monthly: float | None
    is_seldom: bool
    silent_since: date | None

    @property
    def lane(self) -> str:
        return self.work.lane

    @property
    def mostly_unanswered(self) -> bool:
        """Whether most of its reviews gave no answer, and later ones didn't make up for that."""
        counts = self.evidence.score.counts
        return self.work.mostly_unanswered and counts.no_answer > counts.trials

    @property
    def can_be_judged(self) -> bool:
        return self.evidence.score.counts.trials > 0 and not self.mostly_unanswered

    @property
    def hit_rate(self) -> float:
        """The share of the pull requests that it answered in which it had a finding to itself."""
        counts = self.evidence.score.counts
        return counts.hits / counts.trials

    @property
    def can_be_supported(self) -> bool:
        return self.evidence.score.state in (State.SUPPORTED, State.HELD)


@dataclass(frozen=True)
class BotChoice:
    """`to_cancel` is the best of the `spare` bots, each of which could go if all the others stayed.

    `weakest` is that bot or, where none is spare, the one that adds least.
    """

    bots: list[BotStanding]
    spare: list[BotStanding]
    weakest: BotStanding | None

    @property
    def to_cancel(self) -> BotStanding | None:
        return self.spare[0] if self.spare else None


def choose_bot(board: Board) -> BotChoice:
    """Return the bots that are on, and at most one to cancel, since two may cover for each other."""
    bots = _standings(board)
    judged = [bot for bot in bots if bot.can_be_judged]
    if len(bots) < 2 or not judged:
        return BotChoice(bots, [], None)
    spare = _best_to_cancel_first([bot for bot in judged if _is_spare(bot, judged, board)])
    return BotChoice(bots, spare, (spare or _best_to_cancel_first(judged))[0])


def _standings(board: Board) -> list[BotStanding]:
    lanes = [lane for lane in board.bots.known if lane not in board.bots.off]
    if not lanes:
        return []
    totals = Scope().totals()
    book = CostSettings.current().price_book
    works = [work_of(totals, BOTS, lane) for lane in lanes]
    most_pulls = max(work.runs for work in works)
    latest = max(map(_last_day, lanes))
    standings = []
    for work in works:
        last_day = _last_day(work.lane)
        standing = BotStanding(
            work=work,
            evidence=board.bot_evidence.of(work.lane, trusting_proposals=True),
            pulls_with_findings=max(totals[measure].runs for measure in findings_measures(BOTS, work.lane)),
            monthly=book.monthly(BOTS, work.lane, board.today),
            is_seldom=work.runs * 2 < most_pulls,
            silent_since=last_day if latest - last_day > SILENT_AFTER else None,
        )
        if work.runs:
            standings.append(standing)
    return standings


@cached_until_tallies_change
def _last_day(lane: str) -> date:
    runs = Scope().runs(LaneWorkMeasure(BOTS, lane, "reviews"))
    return runs.order_by("-day").values_list("day", flat=True).first() or date.min


def _is_spare(bot: BotStanding, judged: list[BotStanding], board: Board) -> bool:
    if board.bot_evidence.why_not_off([bot.lane]):
        return False
    if bot.can_be_supported:
        return True
    is_within_tolerance = bot.hit_rate <= board.outline.tolerance and bot.evidence.score.state is not State.EARNING
    return is_within_tolerance or _mostly_repeats(bot, judged)


def _mostly_repeats(bot: BotStanding, judged: list[BotStanding]) -> bool:
    """Say whether it usually repeats other bots, and has a finding to itself less than half as often as any of them.

    The matcher misses some true pairs, so even a bot that adds nothing can seem to have too many findings of its own.
    """
    others = [other.hit_rate for other in judged if other is not bot]
    if not others or bot.hit_rate * 2 >= min(others):
        return False
    return bot.evidence.score.counts.hits * 2 < bot.pulls_with_findings


def _best_to_cancel_first(bots: list[BotStanding]) -> list[BotStanding]:
    """Return the bots with those that add least first: for the money, if every one of them has a price."""
    all_are_priced = all(bot.monthly is not None for bot in bots)

    def place(bot: BotStanding) -> tuple[float, ...]:
        price = bot.monthly if all_are_priced else 1.0
        hits_for_the_money = bot.hit_rate / price if price else inf
        is_little_known = bot.is_seldom and not bot.can_be_supported
        return (
            bot.silent_since is not None,
            not bot.can_be_supported,
            is_little_known,
            hits_for_the_money,
            -(bot.monthly or 0),
            bot.hit_rate,
            bot.work.findings,
        )

    return sorted(bots, key=place)
