"""Durations and dates as people write them. Each reader takes text and returns a value or raises ValueError."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser as dates

from .values import ROUGHLY, plain

MAX_SECONDS = 366 * 86_400

_MORE_TIME = re.compile(r" ?(?:[+x×→]|->|or\b|to\b|plus\b) ?\d| ?[-–] ?\d[\d:.]* ?[a-z]{0,7}(?:$| ?\()")
_CLOCK = re.compile(ROUGHLY + r"(\d{1,5}):([0-5]\d)(?::([0-5]\d))?(?![\d:])\s*(?:(h|min)[a-z]*)?")
_SPAN = re.compile(
    r"(\d[\d,]{0,8}(?:\.\d+)?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"
    r"(?![a-z])(?:,? ?(?:and )?)"
)
_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}

_ISO = re.compile(r"\d{4}-?\d\d-?\d\dT\S+$")
_OFFSET = re.compile(r"(?i)(?:(?:UTC|GMT) ?|^|, )([+-]) ?(\d\d?)(?::?([0-5]\d))?(?!\w| ?[a-z]|\.\d)")
_UTC = re.compile(r"(?i)(?:in )?(?:UTC|GMT|Z|zulu)(?: time)?")
_PLACE = re.compile(r"[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+){1,2}")
_ZONE_NAME = re.compile(r"\b[A-Z]{1,3}T\b|(?i:\b(?:pacific|eastern|central|mountain|utc|gmt)\b|(?<!local) time\b)")


def hours(text: str) -> int:
    """A run's duration in seconds, where `2:13` is hours and minutes."""
    return _duration(text, clock_unit=60)


def minutes(text: str) -> int:
    """An agent's duration in seconds, where `2:13` is minutes and seconds."""
    return _duration(text, clock_unit=1)


def _duration(text: str, clock_unit: int) -> int:
    text = plain(text)
    if clock := _CLOCK.match(text):
        _check_stands_alone(text[clock.end() :])
        seconds = _clock_seconds(clock, clock_unit)
    else:
        seconds = _span_seconds(re.sub(f"^{ROUGHLY}", "", text))
    if seconds > MAX_SECONDS:
        raise ValueError("a duration under a year")
    return seconds


def _clock_seconds(clock: re.Match[str], clock_unit: int) -> int:
    first_two = int(clock[1]) * 60 + int(clock[2])
    if clock[3]:
        return first_two * 60 + int(clock[3])
    return first_two * {"h": 60, "min": 1}.get(clock[4], clock_unit)


def _span_seconds(text: str) -> int:
    """The sum of spans in falling units, such as `1h 47m 29s`."""
    text = re.sub(r"^(\d+ ?h ?\d\d)(?=$| ?\()", r"\1m", text)
    seconds = 0.0
    position = 0
    previous_unit = MAX_SECONDS
    while span := _SPAN.match(text, position):
        unit = _SECONDS[span[2][0]]
        if unit >= previous_unit:
            break
        number = re.sub(r",(?=\d{3})", "", span[1]).replace(",", ".")
        seconds += float(number) * unit
        previous_unit = unit
        position = span.end()
    if not position:
        raise ValueError("a duration such as 2:13 or 1h47m")
    _check_stands_alone(text[position:])
    return round(seconds)


def _check_stands_alone(rest: str) -> None:
    if _MORE_TIME.match(rest):
        raise ValueError("one duration, not a range or a sum")


def moment(text: str) -> str:
    """An ISO date, with its time and offset where they were written. The offset may stand in brackets."""
    written, *remarks = re.split(r"\s*[(\[]", text.replace("−", "-"))
    written = written.strip("*`")
    try:
        found = _with_remarked_zone(written, [remark.strip(" )]*`") for remark in remarks])
        offset = found.utcoffset()
    except (ValueError, OverflowError, ZoneInfoNotFoundError):
        raise ValueError("an unambiguous date such as 2026-07-21T14:05:00Z") from None
    if not 2000 <= found.year < 2100:
        raise ValueError("a date from 2000 to 2099")
    if offset is None and not _has_time(written):
        return found.date().isoformat()
    return found.isoformat().replace("+00:00", "Z")


def _has_time(written: str) -> bool:
    return bool(re.search(r"(?i):|\d ?[ap]m\b", written))


def _with_remarked_zone(written: str, remarks: list[str]) -> datetime:
    if not (remarks and _has_time(written)):
        return _parsed(written)
    zone = next(filter(None, map(_zone_in, remarks)), None)
    if zone:
        # The brackets explain a name such as PST, which alone would be refused.
        written = re.sub(r" (?!GMT)[A-Z]{1,3}T$", "", written)
    found = _parsed(written)
    if found.tzinfo:
        return found
    if zone is None and any(map(_ZONE_NAME.search, remarks)):
        raise ValueError
    return found.replace(tzinfo=zone)


def _zone_in(remark: str) -> tzinfo | None:
    if offset := _OFFSET.search(remark):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(ahead if offset[1] == "+" else -ahead)
    if _UTC.fullmatch(remark):
        return timezone(timedelta())
    if _PLACE.fullmatch(remark[:60]):
        return ZoneInfo(remark[:60])
    return None


def _parsed(text: str) -> datetime:
    """The moment in the text. dateutil fills gaps and picks a day order, so both of its choices must agree."""
    # dateutil reads GMT+2 the POSIX way, as two hours behind.
    text = re.sub(r"(?i)(?:GMT|UTC) ?(?=[+-]\d)", "", text)
    if _ISO.match(text):
        return dates.isoparse(text)
    day_first = not re.match(r"\d{4}", text)
    one = dates.parse(text[:60], default=datetime(2001, 1, 1), tzinfos=_fixed_offset)
    other = dates.parse(text[:60], default=datetime(2002, 3, 3), tzinfos=_fixed_offset, dayfirst=day_first)
    if one != other:
        raise ValueError
    return one


def _fixed_offset(name: str | None, seconds: int | None) -> tzinfo | None:
    """The zone of a written offset. A name such as CST stands for several, and dateutil would ask the machine."""
    if name and seconds is None:
        raise ValueError
    return None if seconds is None else timezone(timedelta(seconds=seconds))
