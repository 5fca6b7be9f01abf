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
    re.compile(r"(\S+) ((?:PERSISTS|REMAINS|REGRESSED|REGRESSION|OPEN|FROM (?:PASS|ROUND) \d+))"),
    re.compile(rf"({_ID}|[A-Z])—(?![A-Z]$)([A-Z]+)"),
    re.compile(rf"(?:STILL )?({_ID}|[A-Z])([?!.]*)"),
]
_TO = r"(?: ?(?:->|[-–—…~→]|\.{2,3}) ?| (?:TO|THROUGH|THRU) )"
_NUMBER_RANGE = re.compile(
    rf"(?P<prefix>\D{{0,20}})(?P<first>\d{{1,6}}){_TO}(?P<again>(?P=prefix))?(?P<last>\d{{1,6}})"
)
_PREFIXED_RANGE = re.compile(rf"(?P<prefix>.{{0,20}}\D)(?P<first>\d{{1,6}}){_TO}(?P=prefix)(?P<last>\d{{1,6}})")
_PLAIN_ID = r"(?:[A-Z]|(?![PS]\d\b)[A-Z]{1,4}-?\d{1,6}(?:\.\d{1,3})?)"
_PLAIN_IDS = rf"{_PLAIN_ID}(?:{_TO}{_PLAIN_ID})?"
_BETWEEN_IDS = r"(?: ?[,;/&+] ?| AND | (?!TO|THR|[-–—…~→.]))"
_SEVERAL = re.compile(rf"{_PLAIN_IDS}(?:{_BETWEEN_IDS}{_PLAIN_IDS}){{0,{MAX_ROWS}}}")
_LETTER_RANGE = re.compile(rf"([A-Z]){_TO}([A-Z])")
_HYPHENATED = re.compile(r"\D{0,20}(\d{1,6})-(\d{1,6})")


def with_remark(text: str) -> tuple[str, str]:
    """The id in capitals, and the remark after it: `A` and `still open` for `a (still open)`."""
    text = text.replace("`", "").replace("*", "").strip().upper()[:200]
    for pattern in _REMARK_AFTER:
        if match := pattern.fullmatch(text):
            return match[1][:80], match[2].lower()
    return text[:80], ""


def is_plain_id(text: str) -> bool:
    """Whether the text is an id such as `A` or `F12`, which no word or number could be."""
    return bool(re.fullmatch(_PLAIN_ID, text))


def are_plain_ids(text: str) -> bool:
    """Whether the text is plainly ids, such as `F1`, `F1-F9` or `A, B`, and no count."""
    match = _NUMBER_RANGE.fullmatch(text[:200].upper())
    return bool(match and match["again"]) or (text != "N/A" and bool(_SEVERAL.fullmatch(text[:2000])))


def separated(text: str) -> list[str]:
    """Each id or range in an entry such as `F1 F2` or `A and B`. Any other entry is one."""
    written = text[:2000].replace(" and ", " AND ")
    if written == "N/A" or not _SEVERAL.fullmatch(written):
        return [text]
    return re.findall(rf"(?<![A-Z])(?!AND){_PLAIN_IDS}(?![A-Z\d])", written)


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
    match = _NUMBER_RANGE.fullmatch(name) or _PREFIXED_RANGE.fullmatch(name)
    if match is None:
        return [name]
    numbers = range(int(match["first"]), int(match["last"]) + 1)
    if len(numbers) <= MAX_ROWS:
        width = len(match["first"])
        return [f"{match['prefix']}{number:0{width}}" for number in numbers] or [name]
    if could_be_one_id(name):
        return [name]
    raise ValueError(f"the range {name} has {len(numbers):,} ids; the limit is {MAX_ROWS}")
