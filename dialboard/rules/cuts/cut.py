"""One cut, and what some cuts would have done together."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from dialboard.rules.dials import OFF, BotDial, Dial, Value, dial, lane_dial_name
from dialboard.rules.table import read_profile
from dialboard.rules.yields import Span
from postmortems.parsing.vocabulary import BOTS

NO_ZONE_ROW = "no zone"
"""Stands beside the table's rows for the runs that have none. Only a cut of all runs reaches them."""

# A lane's name and a change type may both hold a colon.
_WRITTEN_CUT = re.compile(r"(?P<dial>.+?):(?P<to>\w+)(?::(?P<profile>zone.*))?", re.IGNORECASE)


class DialTarget(NamedTuple):
    dial: str
    to: Value


Lowered: TypeAlias = frozenset[DialTarget]
"""The lower settings that one run gets, with each dial at most once."""


@dataclass(frozen=True)
class Cut:
    """One dial at a lower setting. With no `profile`, it applies to every run."""

    dial: str
    to: Value
    profile: str = ""

    def __str__(self) -> str:
        """Return the cut as an address writes it: `post_pr_passes:1:zone-0`."""
        return f"{self.dial}:{self.to}:{self.profile}".removesuffix(":")

    @property
    def target(self) -> DialTarget:
        return DialTarget(self.dial, self.to)

    def as_json(self) -> dict[str, Value]:
        change: dict[str, Value] = {"dial": self.dial, "to": self.to}
        if self.profile:
            return {"profile": self.profile, **change}
        return change


def bot_cut(lane: str) -> Cut:
    return Cut(lane_dial_name(BOTS, lane), OFF)


def bots_in(cuts: Iterable[Cut | DialTarget]) -> frozenset[str]:
    """Return the bots that these cuts turn off."""
    lanes = set()
    for cut in cuts:
        its_dial = dial(cut.dial)
        if isinstance(its_dial, BotDial) and cut.to == OFF:
            lanes.add(its_dial.lane)
    return frozenset(lanes)


def already_off(bot: str) -> DialTarget:
    """Return the setting of a bot that no cut has to take away. It saves nothing more, and covers for no other."""
    return DialTarget(lane_dial_name(BOTS, bot), "already_off")


def require_fitting_profile(named: Dial, profile: str | None) -> None:
    """Raise ValueError, with what was expected, if a cut names a row for a dial that is the same in all runs."""
    if profile and not named.in_table:
        raise ValueError(f"no profile for {named.name}, since a bot is on or off for everyone")


def read_cut(text: str, read_dial: Callable[[str], Dial] = dial) -> Cut:
    """Return the cut that an address names. Raises ValueError with what was expected."""
    written = _WRITTEN_CUT.fullmatch(text.strip())
    if not written:
        raise ValueError("a cut such as qa_pass:off or post_pr_passes:1:zone-2")
    named = read_dial(written["dial"])
    profile = read_profile(written["profile"]) if written["profile"] else ""
    require_fitting_profile(named, profile)
    return Cut(named.name, named.read(written["to"]), profile)


def lowest_of(cuts: Iterable[Cut]) -> Lowered:
    """Return the settings of a run that all of these cuts apply to. Of two on one dial, the lower holds."""
    lowest: dict[str, DialTarget] = {}
    for cut in cuts:
        earlier = lowest.get(cut.dial)
        if earlier is None or dial(cut.dial).is_below(cut.to, earlier.to):
            lowest[cut.dial] = cut.target
    return frozenset(lowest.values())


@dataclass(frozen=True)
class CutReplay:
    """What some cuts would have done together. A saving that no run tells is None.

    `runs` paid for something that a cut takes away. A run with several loops may be `judged` in one, and give
    `no_answer` or be `protected` in another.
    """

    changes: tuple[Cut, ...]
    runs: int
    judged: int
    no_answer: int
    protected: int
    missed: Span
    tokens_saved: int | None
    money_saved: float | None
    share_saved: float | None
    lower_bound: bool = False
    """Some of what would have been saved has no recorded cost, or no price."""
    rough: bool = False
    """Some of the saving is an even share of a loop's cost."""
    at_most: bool = False
    """Some of the saving is the whole cost of a check that would only have been lighter."""
