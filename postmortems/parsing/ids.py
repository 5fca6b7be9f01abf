"""The ids of defects, as a review lists them: with remarks, and in ranges."""

import re
from collections.abc import Iterable

from .errors import MAX_ROWS

_ID = r"(?![PS]\d\b)[A-Z]{0,10}[-_#]?\d[\w.-]*"
_REMARK_AFTER = [
    re.compile(r"(\S+?) ?[(\[](.+)[)\]]"),
    re.compile(rf"({_ID}|[A-Z]|[PS]\d)(?: ?[:—]| [-–]) (?![A-Z]{{0,10}}-?\d+$|[A-Z]$)(.+)"),
    re.compile(rf"({_ID}) (?!(?:TO|THROUGH|THRU|AND) )([A-Z]{{2}}.*)"),
    re.compile(r"(.+?) \(?((?:IS )?(?:STILL|AGAIN|REOPENED|REPEAT|UNFIXED|UNRESOLVED|NOT FIXED|CARRIED)\b.*)"),
]
_TO = r"(?: ?(?:[-–—…]|\.{2,3}) ?| (?:TO|THROUGH|THRU) )"
_NUMBER_RANGE = re.compile(
    rf"(?P<prefix>\D{{0,20}})(?P<first>\d{{1,6}}){_TO}(?P<again>(?P=prefix))?(?P<last>\d{{1,6}})"
)
_LETTER_RANGE = re.compile(rf"([A-Z]){_TO}([A-Z])")
_HYPHENATED = re.compile(r"\D{0,20}(\d{1,6})-(\d{1,6})")


def with_remark(text: str) -> tuple[str, str]:
    """The id in capitals, and the remark after it: `A` and `still open` for `a (still open)`."""
    text = text.replace("`", "").replace("*", "").strip().upper()[:200]
    for pattern in _REMARK_AFTER:
        if match := pattern.fullmatch(text):
            return match[1][:80], match[2].lower()
    return text[:80], ""


def is_range(text: str) -> bool:
    """Whether the text is plainly a range of ids, such as `F1-F9`, and no range of numbers."""
    match = _NUMBER_RANGE.fullmatch(text[:200].upper())
    return bool(match and match["again"])


def could_be_one_id(name: str) -> bool:
    """Whether a range could as well be one id: `R1-3` may be the third finding of round 1."""
    return bool(_HYPHENATED.fullmatch(name))


def are_hyphenated(names: Iterable[str]) -> bool:
    """Whether ids such as `R1-1` or `R2-1`, which no range could be, show that the hyphen is a part of each id."""
    for name in names:
        match = _HYPHENATED.fullmatch(name)
        if match and int(match[2]) <= int(match[1]):
            return True
    return False


def expanded(name: str) -> list[str]:
    """Every id in a range such as `F1-F9`, `F1..9` or `A to D`. Anything else is one id.

    Raises ValueError for a range that is over the limit.
    """
    if letters := _LETTER_RANGE.fullmatch(name):
        codes = range(ord(letters[1]), ord(letters[2]) + 1)
        return [chr(code) for code in codes] or [name]
    match = _NUMBER_RANGE.fullmatch(name)
    if match is None:
        return [name]
    numbers = range(int(match["first"]), int(match["last"]) + 1)
    if len(numbers) <= MAX_ROWS:
        width = len(match["first"])
        return [f"{match['prefix']}{number:0{width}}" for number in numbers] or [name]
    if could_be_one_id(name):
        return [name]
    raise ValueError(f"the range {name} has {len(numbers):,} ids; the limit is {MAX_ROWS}")
