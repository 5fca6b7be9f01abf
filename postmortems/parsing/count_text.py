"""A number of Must Fixes, from a count as it is written: `2`, `none`, `3 (2 Must Fix, 1 nit)` or `1 P0, 2 P1`."""

import re

from . import remarks, values
from .remarks import Sign
from .severities import GRAVE, LESSER, MUST_FIX
from .vocabulary import Count, NoCount

_AMOUNT = r"(?<![\w.])(\d{1,4}|no|zero)"
_NONE = re.compile(r"(?:none|nothing|zero|clean|no (?:finding|issue|bug|defect)s?)\b")
_FOUND = re.compile(rf"{_AMOUNT} (?:new )?(?:finding|issue|bug|defect)s?\b|\b(?:found|findings:) (\d{{1,4}}|no\w*)\b")
_TOTAL = re.compile(r"(\d{1,4})\b(?: (?:findings?|issues?|total))?")
_ALL_LESSER = re.compile(
    rf"\W*(?:(?:all|both|only|just|an?|are|were) )*{LESSER}(?:(?:,| and| or|/)? ?{LESSER})*"
    r"(?: (?:only|ones?|issues?|findings?|severity|priority))*\W*"
)


def _tally_pattern(severity: str) -> re.Pattern[str]:
    labelled = rf"\b{severity} ?[:=×] ?(\d{{1,4}}|none)\b"
    counted = rf"{_AMOUNT}(?: ?[x×] ?| ){severity}\b(?! ?[:=] ?\d)"
    return re.compile(f"{labelled}|{counted}")


_MUST_FIXES = _tally_pattern(MUST_FIX)
_GRAVE_ONES = _tally_pattern(GRAVE)
_LESSER_ONES = _tally_pattern(LESSER)
_NO_COUNT = {Sign.FAILED: NoCount.FAILED, Sign.NOT_RUN: NoCount.NOT_RUN, Sign.NOT_UNDERSTOOD: NoCount.UNKNOWN}


@values.remembered
def count(text: str) -> Count:
    """The number of Must Fixes. A zero stands only where each word beside it is known to be harmless."""
    sign = remarks.sign(text)
    try:
        number = _number_of(text)
    except ValueError:
        if sign in (Sign.FAILED, Sign.NOT_RUN) or remarks.says_count_not_kept(text):
            return _NO_COUNT.get(sign, NoCount.UNKNOWN)
        raise
    return number or _NO_COUNT.get(sign, 0)


def is_none(text: str) -> bool:
    return bool(_NONE.match(remarks.words(text)))


def has_severities(text: str) -> bool:
    """Whether the text counts findings by severity."""
    said = remarks.words(text)
    return any(pattern.search(said) for pattern in (_MUST_FIXES, _GRAVE_ONES, _LESSER_ONES))


def _number_of(text: str) -> int:
    by_severity = must_fixes(text)
    if by_severity is not None:
        return by_severity
    if is_none(text):
        return 0
    if re.match(rf"[1-9]\d* {LESSER}\b", remarks.words(text)):
        raise ValueError("the number of Must Fixes")
    return values.whole(text, values.MAX_COUNT)


def must_fixes(text: str) -> int | None:
    """The Must Fixes in a count by severity, if it gives them all. `3 (1 Must Fix still open)` does not."""
    said = _without_breakdown(remarks.words(text))
    named, rest = _tally(_MUST_FIXES, said)
    grave, rest = _tally(_GRAVE_ONES, rest)
    lesser, rest = _tally(_LESSER_ONES, rest)
    must = _sum_of_known(named, grave)
    total = _TOTAL.match(rest)
    if total is None:
        return must
    stated = int(total[1])
    rest = rest[total.end() :]
    if must is None:
        return 0 if _are_all_lesser(stated, lesser, rest) else None
    adds_up = must + (lesser or 0) >= stated
    # "3 (2 Must Fix)" leaves one lesser finding. Beside "3 (1 P0)", the other two may be P1s.
    rest_are_lesser = grave is None and not re.search(r"\w", rest)
    return must if adds_up or rest_are_lesser else None


def _sum_of_known(*numbers: int | None) -> int | None:
    known = [number for number in numbers if number is not None]
    return sum(known) if known else None


def _without_breakdown(said: str) -> str:
    """`2 Must Fix (1 P0, 1 P1)` without its brackets, which would count the same findings again."""
    outside = re.sub(r"\([^()]*\)", "", said)
    if _MUST_FIXES.search(outside) or _GRAVE_ONES.search(outside):
        return outside
    return said


def _are_all_lesser(stated: int, lesser: int | None, rest: str) -> bool:
    if lesser is None:
        return bool(_ALL_LESSER.fullmatch(rest))
    return lesser == stated and not re.search(r"[\w+]", rest.replace("and", ""))


def _tally(pattern: re.Pattern[str], said: str) -> tuple[int | None, str]:
    """The sum of one severity's counts, and the words without them."""
    numbers = [_as_number(match[1] or match[2]) for match in pattern.finditer(said)]
    if not numbers:
        return None, said
    return sum(numbers), pattern.sub("", said)


@values.remembered
def findings_in(text: str) -> int | None:
    """The count that a verifier's setting mentions, as in `ran, 2 findings`."""
    said = remarks.words(text)
    found = _FOUND.search(said)
    if found is None:
        return must_fixes(said.replace("(", " ").replace(")", " "))
    by_severity = must_fixes(said[found.start() :].removeprefix("found "))
    if by_severity is not None:
        return by_severity
    if re.match(rf" {LESSER}\b", said[found.end() :]):
        return None
    return _as_number(found[1] or found[2])


def _as_number(word: str) -> int:
    return int(word) if word.isdecimal() else 0
