"""Scalars as people write them. Each reader takes text and returns a value or raises ValueError."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, wraps
from typing import TypeVar

from .vocabulary import Setting

T = TypeVar("T")

MAX_COUNT = 10_000
MAX_PASSES = 100
MAX_AMOUNT = 10**12

ROUGHLY = r"(?:[~≈≥>]=?|about|approx(?:\.|imately)?|roughly|at least|over)?\s*"

_UNKNOWN = re.compile(
    r"(?:unknown|null|n/?a|tbd|unavailable|not[ _-](?:known|recorded|measured|available|tracked))\b"
    r"|[~?\-–—]*$"
)
_NOTHING = re.compile(r"(?:none|no|false|nil)(?![\w-])(?! \w)")
# What may follow a value: nothing, or a remark that is not more arithmetic.
_REMARK = r"(?!\w|[.,:]\d|\s*(?:[/+x×]|or|to|→|->)\s*\d|[-–]\d|\s*[-–]\s*[\d.,]+[kmb]?$|\s+\d|\s*%)"
_NUMBER = re.compile(
    ROUGHLY + r"(?:(?P<grouped>\d{1,3}(?:[, _'’]\d{3})+(?:\.\d+)?)|(?P<dotted>\d{1,3}(?:\.\d{3}){2,})"
    r"|(?P<plain>\d+(?:\.\d+|,\d\d?(?= ?[kmb]))?(?:e\+?\d\d?)?))"
    r"(?: ?(?P<unit>k|m|b|thousand|million|billion)\b)?" + _REMARK + r"(?!, \d{3}\b)"
)
_UNITS = {"k": 10**3, "t": 10**3, "m": 10**6, "b": 10**9}
_LOWER_BOUND = re.compile(r"(?<!not a )lower[ _-]bound|at least|≥|^>|^over\b|[\dkmb]\+(?!\s*\d)|\bpartial")
_NO_PASSES = re.compile(r"not[ _-]run|skipped|did(?: not|n['’]t) run|never ran|disabled")
_ZONE = re.compile(r"(?:zone[ _-]?|z)?([0-3])(?:\.0)?(?![\w/]|[.,-]\d| or \d)")
_CAMEL_CASE = re.compile(r"[a-z][a-z\d]*(?:[A-Z][A-Za-z\d]*)")
# The opening word decides; only a plain "ran" leaves room for "ran (trimmed)".
_SETTINGS = {
    Setting.DISABLED_BY_ITEM: re.compile(r"disabled"),
    Setting.SKIPPED: re.compile(r"skip|(?:off|no|none|false)\b|not[ _-](?:run|needed|required)|did(?: not|n.t) run"),
    Setting.TRIMMED: re.compile(r"(?!.*\bnot trimmed).{0,80}?\b(?:trimmed|command[ -]shaped)"),
    Setting.RAN: re.compile(r"(?:ran|run|full|yes|true|passed|failed)\b"),
}
_WEB_LINK = re.compile(r"""(?i)https?://[^\s<>"\\]{1,500}""")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


def remembered(read: Callable[[str], T]) -> Callable[[str], T]:
    """Keep what a reader makes of short texts, since a team's documents repeat the same few keys and values."""
    cached = lru_cache(maxsize=2048)(read)

    @wraps(read)
    def read_or_recall(text: str) -> T:
        return cached(text) if len(text) <= 64 else read(text)

    return read_or_recall


def plain(text: str) -> str:
    """Lower case, without Markdown emphasis or the quotes that an editor curls."""
    return text.replace("*", "").replace("`", "").strip(" _\"'“”‘’").lower()


@remembered
def is_unknown(text: str) -> bool:
    return bool(_UNKNOWN.match(plain(text)))


def is_nothing(text: str) -> bool:
    return bool(_NOTHING.match(plain(text)))


@remembered
def key(text: str) -> str:
    """The text in lower case with underscores, so that `Post-PR`, `post pr` and `post_pr` are one key."""
    return re.sub(r"[\W_]+", "_", plain(text)).strip("_")


@remembered
def snake(text: str) -> str:
    """`finishedAt` as `finished_At`. A name that starts with a capital, such as `CodeQL`, is left whole."""
    if not _CAMEL_CASE.fullmatch(text[:200]):
        return text
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", text)


@remembered
def name(text: str) -> str:
    """A role, surface or effort, less any remark."""
    return _short(key(re.split(r"[(;,]", text)[0]))


@remembered
def label(text: str) -> str:
    """A lane or a model, in which dots and hyphens matter, less any remark."""
    before_remark = re.split(r"[(;,]", plain(text))[0]
    return _short(re.sub(r"[^\w.]+", "-", before_remark).strip("-."))


def label_or_login(text: str) -> str:
    """The same as `label`, but a bot's login keeps its brackets, as in `sentry[bot]`."""
    login = text.strip().lower()
    if re.fullmatch(r"[\w.-]{1,55}\[bot\]", login):
        return login
    return label(text)


def change_type(text: str) -> str:
    """A change type in one spelling: `bug-fix` for `bug fix`, `bug_fix` and `Bug-Fix`."""
    return label(text.replace("_", " "))


def _short(text: str) -> str:
    if not 0 < len(text) <= 60:
        raise ValueError("a name of up to 60 characters")
    return text


def whole(text: str, most: int = MAX_AMOUNT) -> int:
    match = _NUMBER.match(plain(text))
    if not match:
        raise ValueError("a whole number")
    number = Decimal(_digits(match))
    if match["unit"]:
        number = (number * _UNITS[match["unit"][0]]).to_integral_value()
    if number > most or number != number.to_integral_value():
        raise ValueError(f"a whole number up to {most:,}")
    return int(number)


def _digits(number: re.Match[str]) -> str:
    """The number without the marks that group its thousands, and with a point for a decimal comma."""
    if number["grouped"]:
        return re.sub(r"[, _'’]", "", number["grouped"])
    if number["dotted"]:
        return number["dotted"].replace(".", "")
    if not number["unit"] and re.fullmatch(r"\d{1,3}\.\d{3}", number["plain"]):
        raise ValueError("a whole number: the dot could be a decimal point or mark thousands")
    return number["plain"].replace(",", ".")


def says_lower_bound(text: str) -> bool:
    return bool(_LOWER_BOUND.search(plain(text)))


@remembered
def passes(text: str) -> int:
    return 0 if _NO_PASSES.match(plain(text)) else whole(text, MAX_PASSES)


def zone(text: str) -> int:
    match = _ZONE.match(plain(text))
    if not match:
        raise ValueError("a zone from 0 to 3")
    return int(match[1])


@remembered
def setting(text: str) -> Setting:
    for found, pattern in _SETTINGS.items():
        if pattern.match(plain(text)):
            return found
    raise ValueError("ran, trimmed, skipped or disabled_by_item")


def web_link(text: str) -> str:
    if not (_WEB_LINK.fullmatch(text) and text.isprintable()):
        raise ValueError("a link that begins with https://")
    return text


def flag(text: str) -> bool:
    if plain(text) not in _FLAGS:
        raise ValueError("true or false")
    return _FLAGS[plain(text)]
