"""From a name to its dial.

Beside the registered dials there is one for each role's effort and one for each lane of a loop. There are also the
open dials: the lanes and passes of any other loop, and any other verifier. A row sets those only once the lead has
added them.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from dialboard.rules.loops import is_agent_loop
from postmortems.parsing import Run, values
from postmortems.parsing.vocabulary import Loop, Verifier

from .base import Dial, RunFacts, Settings
from .bots import BotDial
from .effort import EffortDial, roles_with_effort
from .lanes import LanesDial
from .one_lane import LaneDial, lane_dial_name
from .passes import PassesDial
from .registry import DIALS
from .verifiers import VerifierDial

ZONE = "zone"
"""A deviation may move the zone as it moves a dial, so no dial has this name."""

_ONE_LANE = re.compile(r"(?P<loop>[^.]+)[ _-]lane\.(?P<lane>.+)", re.IGNORECASE)


@lru_cache(maxsize=1024)
def dial(text: str) -> Dial:
    """Return the dial that a name stands for. Any name may be a verifier's, so read typed text with `read_dial`."""
    one_lane = _ONE_LANE.fullmatch(text[:200])
    if one_lane:
        loop = values.name(one_lane["loop"])
        lane = _lane(one_lane["lane"])
        return LaneDial(loop, lane) if is_agent_loop(loop) else BotDial(lane)
    name = values.key(text[:100])
    if not name:
        raise ValueError("a dial's name")
    if name in DIALS:
        return DIALS[name]
    if name.startswith("effort_"):
        return EffortDial(values.name(name.removeprefix("effort_")))
    if name.endswith("_lanes"):
        return LanesDial(name.removesuffix("_lanes"))
    if name.endswith("_passes"):
        return PassesDial(name.removesuffix("_passes"))
    return VerifierDial(name)


def _lane(text: str) -> str:
    """Return a lane as runs spell it. One that is already so is kept, since reading it twice may change it."""
    if re.fullmatch(r"[\w.-]{1,60}", text) and text == text.lower():
        return text
    return values.label_or_login(text)


def lane_dial(loop: Loop, lane: str) -> Dial:
    return dial(lane_dial_name(loop, lane))


def is_open(named: Dial) -> bool:
    """Say whether it is the dial of a loop or verifier that only the runs tell of."""
    return named.name not in DIALS and not isinstance(named, EffortDial | LaneDial)


def read_dial(text: str, open_names: Collection[str]) -> Dial:
    """Return the dial that someone typed. Raises ValueError for an open dial that is not one of `open_names`."""
    typed = dial(text)
    if is_open(typed) and typed.name not in open_names:
        raise ValueError(f"one of {', '.join([*DIALS, *sorted(open_names)])}, LOOP_lane.LANE or effort.ROLE")
    return typed


def in_order(*named: Iterable[str]) -> list[Dial]:
    """Return the dials that any of these names or sets: registered ones, open ones, single lanes, then efforts."""
    names = set().union(*named)
    registered = [DIALS[name] for name in DIALS if name in names]
    others = [dial(name) for name in sorted(names - DIALS.keys())]
    others.sort(key=lambda other: (isinstance(other, EffortDial), isinstance(other, LaneDial)))
    return registered + others


def dials_shown(loops: Iterable[Loop], verifiers: Iterable[Verifier]) -> set[str]:
    """Return the names of the dials of these loops and verifiers. One whose name reads as another dial has none."""
    names = set()
    for loop in loops:
        if is_agent_loop(loop) and isinstance(dial(f"{loop}_lanes"), LanesDial):
            names.add(f"{loop}_lanes")
            names.add(f"{loop}_passes")
    for verifier in verifiers:
        if verifier != ZONE and isinstance(dial(verifier), VerifierDial):
            names.add(verifier)
    return names


def dials_of(facts: RunFacts, *settings: Settings) -> list[Dial]:
    """Return the dials that a run may have something to say about, and those that the settings set."""
    efforts = [f"effort.{role}" for role in roles_with_effort(facts.run)]
    lanes = []
    for loop in facts.run.loops:
        lanes += [lane_dial_name(loop, lane) for lane in facts.lanes_due(loop)]
    return in_order(DIALS, dials_shown(facts.run.loops, facts.run.verifiers), lanes, efforts, *settings)


def judged_dial(run: Run) -> str | None:
    """Return the dial that a run's judgment is about: as the reader found it, or else the one that its text calls."""
    if run.judgment is None:
        return None
    if run.judgment.dial or not run.judgment.text:
        return run.judgment.dial
    candidates = in_order(DIALS, dials_shown(run.loops, run.verifiers))
    called = [candidate.name for candidate in candidates if candidate.is_called_in(run.judgment.text)]
    return called[0] if len(called) == 1 else None
