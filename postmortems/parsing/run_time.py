"""A run's time: its wall clock, and how much of that was active and how much idle."""

import re

from . import values
from .notes import Keys, Notes
from .record import Facts
from .tree import Tree
from .vocabulary import WarningKind

WALL_CLOCK, ACTIVE, IDLE = "wall_clock", "active_time", "idle_time"

TIME_KEYS = {
    ACTIVE: "active time_active working_time active_wall_clock wall_clock_active",
    IDLE: "idle time_idle wait_time waiting_time waiting wall_clock_idle",
}
_KEYS = Keys(wall_clock="total elapsed", **TIME_KEYS)

_SPAN = r"\d[\d.,]{0,8} ?(?:d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])"
_DURATION = rf"(?P<time>\d{{1,5}}:\d\d(?::\d\d)?|\d+h\d\d\b|{_SPAN}(?: ?{_SPAN}){{0,3}})"
_WORDS = {
    ACTIVE: r"(?:active(?:ly)?|working|work|busy)",
    IDLE: r"(?:idle|idling|wait(?:ing|ed)?|blocked|paused|stalled)",
}
_NAMES_A_PART = re.compile("|".join([*_WORDS.values(), "total|elapsed|wall"]))
_LINK = r"(?:of (?:it|that|which) |of |was |were |spent |agent ){0,3}"
_NO_TIME_AFTER = r"(?!(?: time| for)?[:= ]+~?\d)"
_TIME_FIRST = {key: re.compile(rf"{_DURATION} {_LINK}{words}\b{_NO_TIME_AFTER}") for key, words in _WORDS.items()}
_WORD_FIRST = {
    key: re.compile(rf"\b{words}(?: time| for)?[:= ]+{values.ROUGHLY}{_DURATION}") for key, words in _WORDS.items()
}
_NO_IDLE_TIME = re.compile(r"\b(?:no|zero|without|never) (?:idle|idling|wait)|\ball (?:of it )?active|idle: none")
_OPENS_WITH_ACTIVE = re.compile(
    rf"(?:\bexcl\w*\.?|not counting|\bplus|\+) ?(?:{values.ROUGHLY}{_DURATION} {_LINK})?{_WORDS[IDLE]}"
    rf"|^\W*\d[^(]*\({_WORDS[ACTIVE]}(?: time)?(?: only)?\)"
)


def read_times(notes: Notes, block: dict[str, Tree]) -> None:
    """Read the three times from their own keys, or from the remarks on the wall clock."""
    written = block.get(WALL_CLOCK, "")
    if isinstance(written, dict):
        stated = notes.known(WALL_CLOCK, written, _KEYS)
    elif isinstance(written, str):
        stated = _parts(written)
    else:
        stated = {WALL_CLOCK: written}
    stated |= {key: block[key] for key in TIME_KEYS if key in block}
    for key, tree in stated.items():
        notes.take(key, tree)
    parts = notes.facts.get(ACTIVE, 0) + notes.facts.get(IDLE, 0)
    if WALL_CLOCK in notes.facts and parts > notes.facts[WALL_CLOCK] * 1.05:
        notes.warn(WarningKind.CONTRADICTION, "The active and the idle time add up to more than the wall clock.")


def _parts(written: str) -> dict[str, Tree]:
    """The times in a text such as `6h (2h active, 4h waiting)`. One that opens with a part gives no whole."""
    text = values.plain(written[:300])
    parts: dict[str, Tree] = {WALL_CLOCK: written}
    if not _NAMES_A_PART.search(text):
        return parts
    opening = re.match(rf"{values.ROUGHLY}{_DURATION}", text)
    for key in _WORDS:
        match = _time_of(key, text)
        if match is None:
            continue
        parts[key] = match["time"]
        if opening is None or opening.start("time") == match.start("time"):
            parts.pop(WALL_CLOCK, None)
    if _NO_IDLE_TIME.search(text):
        parts.setdefault(IDLE, "0s")
    if opening and _OPENS_WITH_ACTIVE.search(text):
        parts.pop(WALL_CLOCK, None)
        parts[ACTIVE] = opening["time"]
    if total := re.search(rf"{_DURATION} (?:in )?(?:total|elapsed|wall)", text):
        parts[WALL_CLOCK] = total["time"]
    return parts


def _time_of(key: str, text: str) -> re.Match[str] | None:
    """The active or the idle time, written as `2h active` or as `active 2h`."""
    return _TIME_FIRST[key].search(text) or _WORD_FIRST[key].search(text)


def time_fields(facts: Facts) -> dict[str, int | None]:
    """The run's three fields of time. Any two give the third, and the active time stands in for a missing whole."""
    whole = facts.get(WALL_CLOCK)
    active = facts.get(ACTIVE)
    idle = facts.get(IDLE)
    if active is None:
        active = _rest(whole, idle)
    elif whole is None:
        whole = active + (idle or 0)
    elif idle is None:
        idle = _rest(whole, active)
    return {"wall_clock_s": whole, "active_s": active, "idle_s": idle}


def _rest(whole: int | None, part: int | None) -> int | None:
    if whole is None or part is None or part > whole:
        return None
    return whole - part
