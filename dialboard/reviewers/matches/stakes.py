"""What hangs on a proposal, so that the lead starts with those that would change a decision."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from enum import IntEnum

from django.utils.text import get_text_list

from dialboard.display import words
from dialboard.profiles.board import Board
from dialboard.rules.scores import State
from postmortems.parsing import Run
from postmortems.parsing.bot_covers import covers


class Weight(IntEnum):
    NOTHING = 0
    """Each bot's Must Fix is surely covered already, or there is none to cover."""
    ONE_FINDING = 1
    """Confirmed, a Must Fix is no longer possibly its bot's alone."""
    CLEAN_RUN = 2
    """With the pull request's other proposals, that leaves the bot with nothing of its own there."""
    CANCELLING = 3
    """And only unconfirmed proposals keep the evidence from supporting that bot's cancellation."""


@dataclass(frozen=True)
class Stake:
    weight: Weight = Weight.NOTHING
    lanes: tuple[str, ...] = ()

    @property
    def in_words(self) -> str:
        if self.weight is Weight.NOTHING:
            return ""
        lanes = _any_of(self.lanes)
        if self.weight is Weight.CANCELLING:
            return f"Decides whether {lanes} can be cancelled"
        return f"May be a Must Fix that only {lanes} had"


NO_STAKE = Stake()


@dataclass(frozen=True)
class Standing:
    """The bots that are `off` cover nothing. Those `waiting` could be cancelled if their proposals were confirmed."""

    known: Sequence[str]
    off: Set[str]
    waiting: Set[str]


def read_standing() -> Standing:
    board = Board()
    waiting = set()
    for lane in set(board.bots.known) - board.bots.off:
        today = board.bot_evidence.of(lane).score.state
        if_confirmed = board.bot_evidence.of(lane, trusting_proposals=True).score.state
        if if_confirmed is State.SUPPORTED and today is not State.SUPPORTED:
            waiting.add(lane)
    return Standing(board.bots.known, board.bots.off, waiting)


def stakes_in(run: Run, standing: Standing, only_lane: str = "") -> dict[str, Stake]:
    """Return the stake of each defect that has one, by its name."""
    unconfirmed = []
    alone_lanes = set()
    for cover in covers(run):
        if cover.lane in standing.off or cover.confirmed - standing.off or only_lane not in ("", cover.lane):
            continue
        if cover.proposed - standing.off:
            unconfirmed.append(cover)
        else:
            alone_lanes.add(cover.lane)

    lanes_by_weight: defaultdict[str, defaultdict[Weight, list[str]]] = defaultdict(lambda: defaultdict(list))
    for cover in unconfirmed:
        weight = Weight.CLEAN_RUN
        if cover.lane in alone_lanes:
            weight = Weight.ONE_FINDING
        elif cover.lane in standing.waiting:
            weight = Weight.CANCELLING
        lanes_by_weight[cover.defect][weight].append(cover.lane)
    return {name: Stake(max(lanes), tuple(sorted(lanes[max(lanes)]))) for name, lanes in lanes_by_weight.items()}


def what_is_decided(stakes: Sequence[Stake]) -> str:
    """Return a sentence on the proposals that a cancellation waits for, or nothing if none does."""
    deciding = [stake for stake in stakes if stake.weight is Weight.CANCELLING]
    if not deciding:
        return ""
    lanes = _any_of({lane for stake in deciding for lane in stake.lanes})
    if len(deciding) == len(stakes):
        return f"Whether {lanes} can be cancelled hangs on that."
    return f"Whether {lanes} can be cancelled hangs on the first {len(deciding):,}."


def _any_of(lanes: Iterable[str]) -> str:
    return get_text_list([words.lane(lane) for lane in sorted(lanes)], "or")
