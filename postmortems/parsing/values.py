"""Scalars as people write them. Each reader takes text and returns a value or raises ValueError."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import lru_cache, wraps
from typing import TypeVar

from dateutil import parser as dates

from .vocabulary import Setting

T = TypeVar("T")

MAX_COUNT = 10_000
MAX_PASSES = 100
MAX_AMOUNT = 10**12
MAX_SECONDS = 366 * 86_400

_UNKNOWN = re.compile(
    r"(?:unknown|null|n/?a|tbd|unavailable|not[ _-](?:known|recorded|measured|available|tracked))\b"
    r"|[~?\-–—]*$"
)
_ROUGHLY = r"(?:[~≈≥>]=?|about|approx(?:\.|imately)?|roughly|at least|over)?\s*"
# What may follow a value: nothing, or a remark that is not more arithmetic.
_REMARK = r"(?!\w|[.,:]\d|\s*(?:[/+x×]|or|to|→|->)\s*\d|[-–]\d|\s*[-–]\s*[\d.,]+[kmb]?$|\s+\d|\s*%)"
_NUMBER = re.compile(
    _ROUGHLY + r"(?:(?P<grouped>\d{1,3}(?:[, _'’]\d{3})+(?:\.\d+)?)|(?P<dotted>\d{1,3}(?:\.\d{3}){2,})"
    r"|(?P<plain>\d+(?:\.\d+|,\d\d?(?= ?[kmb]))?(?:e\+?\d\d?)?))"
    r"(?: ?(?P<unit>k|m|b|thousand|million|billion)\b)?" + _REMARK + r"(?!, \d{3}\b)"
)
_UNITS = {"k": 10**3, "t": 10**3, "m": 10**6, "b": 10**9}
_LOWER_BOUND = re.compile(r"(?<!not a )lower[ _-]bound|at least|≥|^>|^over\b|[\dkmb]\+(?!\s*\d)|\bpartial")
_NOT_RUN = re.compile(r"\b(?:not[ _-]run|skipped|did(?: not|n['’]t) run|never ran|disabled)")
_MORE_TIME = re.compile(r" ?(?:[+x×→]|->|or\b|to\b|plus\b) ?\d| ?[-–] ?\d[\d:.]* ?[a-z]{0,7}(?:$| ?\()")
_CLOCK = re.compile(_ROUGHLY + r"(\d{1,5}):([0-5]\d)(?::([0-5]\d))?(?![\d:])\s*(?:(h|min)[a-z]*)?")
_SPAN = re.compile(
    r"(\d[\d,]{0,8}(?:\.\d+)?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"
    r"(?![a-z])(?:,? ?(?:and )?)"
)
_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


def remembered(read: Callable[[str], T]) -> Callable[[str], T]:
    """A team's documents repeat the same few keys and values, so what a short text reads as is kept."""
    kept = lru_cache(maxsize=2048)(read)
    return wraps(read)(lambda text: kept(text) if len(text) <= 64 else read(text))


def plain(text: str) -> str:
    """Lower case, without Markdown emphasis or the quotes that an editor curls."""
    return text.replace("*", "").replace("`", "").strip(" _\"'“”‘’").lower()


@remembered
def is_unknown(text: str) -> bool:
    return bool(_UNKNOWN.match(plain(text)))


def is_nothing(text: str) -> bool:
    return bool(re.match(r"(?:none|no|false|nil)(?![\w-])(?! \w)", plain(text)))


@remembered
def key(text: str) -> str:
    """`Post-PR`, `post pr` and `post_pr` are one key."""
    return re.sub(r"[\W_]+", "_", plain(text)).strip("_")


@remembered
def name(text: str) -> str:
    """A role, surface or effort, less any remark."""
    return _short(key(re.split(r"[(;,]", text)[0]))


@remembered
def label(text: str) -> str:
    """A lane, model or change type, in which dots and hyphens matter."""
    return _short(re.sub(r"[^\w.]+", "-", re.split(r"[(;,]", plain(text))[0]).strip("-."))


def _short(text: str) -> str:
    if not 0 < len(text) <= 60:
        raise ValueError("a name of up to 60 characters")
    return text


def whole(text: str, most: int = MAX_AMOUNT) -> int:
    match = _NUMBER.match(plain(text))
    if not match:
        raise ValueError("a whole number")
    digits = re.sub(r"[, _'’]", "", match["grouped"] or "") or (match["dotted"] or "").replace(".", "")
    if not match["unit"] and re.fullmatch(r"\d{1,3}\.\d{3}", match["plain"] or ""):
        raise ValueError("a whole number: the dot could be a decimal point or mark thousands")
    number = Decimal(digits or match["plain"].replace(",", "."))
    if match["unit"]:
        number = (number * _UNITS[match["unit"][0]]).to_integral_value()
    if number > most or number != number.to_integral_value():
        raise ValueError(f"a whole number up to {most:,}")
    return int(number)


def says_lower_bound(text: str) -> bool:
    return bool(_LOWER_BOUND.search(plain(text)))


def passes(text: str) -> int:
    return 0 if _NOT_RUN.match(plain(text)) else whole(text, MAX_PASSES)


def zone(text: str) -> int:
    match = re.match(r"(?:zone[ _-]?|z)?([0-3])(?:\.0)?(?![\w/]|[.,-]\d| or \d)", plain(text))
    if not match:
        raise ValueError("a zone from 0 to 3")
    return int(match[1])


def setting(text: str) -> Setting:
    text = plain(text)
    # The opening word decides; only a plain "ran" leaves room for "ran (trimmed)".
    for pattern, found in (
        (r"disabled", Setting.DISABLED_BY_ITEM),
        (r"(?:skip|off\b|no\b|none\b|false\b|not[ _-](?:run|needed|required)|did(?: not|n.t) run)", Setting.SKIPPED),
        (r"(?!.*\bnot trimmed).{0,80}?\b(?:trimmed|command[ -]shaped)", Setting.TRIMMED),
        (r"(?:ran|run|full|yes|true|passed|failed)\b", Setting.RAN),
    ):
        if re.match(pattern, text):
            return found
    raise ValueError("ran, trimmed, skipped or disabled_by_item")


def flag(text: str) -> bool:
    if plain(text) not in ("true", "yes", "false", "no"):
        raise ValueError("true or false")
    return plain(text) in ("true", "yes")


def hours(text: str) -> int:
    """A run's duration in seconds, where `2:13` is hours and minutes."""
    return _duration(text, clock_unit=60)


def minutes(text: str) -> int:
    """An agent's duration in seconds, where `2:13` is minutes and seconds."""
    return _duration(text, clock_unit=1)


def _duration(text: str, clock_unit: int) -> int:
    text = plain(text)
    if clock := _CLOCK.match(text):
        _stands_alone(text[clock.end() :])
        first = int(clock[1]) * 60 + int(clock[2])
        unit = {"h": 60, "min": 1}.get(clock[4], clock_unit)
        seconds = first * 60 + int(clock[3]) if clock[3] else first * unit
    else:
        seconds = _spans(re.sub(f"^{_ROUGHLY}", "", text))
    if seconds > MAX_SECONDS:
        raise ValueError("a duration under a year")
    return seconds


def _spans(text: str) -> int:
    text = re.sub(r"^(\d+ ?h ?\d\d)(?=$| ?\()", r"\1m", text)
    seconds, position, larger = 0.0, 0, float("inf")
    while (span := _SPAN.match(text, position)) and _SECONDS[span[2][0]] < larger:
        larger = _SECONDS[span[2][0]]
        seconds += float(re.sub(r",(?=\d{3})", "", span[1]).replace(",", ".")) * larger
        position = span.end()
    if not position:
        raise ValueError("a duration such as 2:13 or 1h47m")
    _stands_alone(text[position:])
    return round(seconds)


def _stands_alone(rest: str) -> None:
    if _MORE_TIME.match(rest):
        raise ValueError("one duration, not a range or a sum")


def moment(text: str) -> str:
    """An ISO date, with its time and offset where they were written."""
    text = re.sub(r"\s*\(.*", "", text).strip("*`")
    # dateutil reads GMT+2 the POSIX way, as two hours behind.
    text = re.sub(r"(?i)(?:GMT|UTC) ?(?=[+-]\d)", "", text)
    try:
        found = dates.isoparse(text) if re.match(r"\d{4}-?\d\d-?\d\dT\S+$", text) else _written(text)
        offset = found.utcoffset()
    except (ValueError, OverflowError):
        raise ValueError("an unambiguous date such as 2026-07-21T14:05:00Z") from None
    if not 2000 <= found.year < 2100:
        raise ValueError("a date from 2000 to 2099")
    if offset is None and ":" not in text:
        return found.date().isoformat()
    return found.isoformat().replace("+00:00", "Z")


def _written(text: str) -> datetime:
    """dateutil fills gaps and picks a day order, so only a reading that both choices share is taken."""
    day_first = not re.match(r"\d{4}", text)
    one = dates.parse(text[:60], default=datetime(2001, 1, 1), tzinfos=_offset)
    other = dates.parse(text[:60], default=datetime(2002, 3, 3), tzinfos=_offset, dayfirst=day_first)
    if one != other:
        raise ValueError
    return one


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    """A name such as CST stands for several zones, and dateutil would drop it or ask the machine."""
    if name and seconds is None:
        raise ValueError
    return None if seconds is None else timezone(timedelta(seconds=seconds))
