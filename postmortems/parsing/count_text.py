"""A number of Must Fixes, from a count as it is written: `2`, `none`, `3 (2 Must Fix, 1 nit)` or `1 P0, 2 P1`."""

import re
from contextlib import suppress

from . import remarks, values
from .remarks import Sign
from .severities import GRAVE, LESSER, MUST_FIX
from .vocabulary import Count, NoCount

_AMOUNT = r"(?<![\w.])(\d{1,4}|no|zero)"
_NONE = re.compile(r"(?:none|nil|nothing|zero|clean|no (?:finding|issue|bug|defect)s?)\b")
_FOUND = re.compile(rf"{_AMOUNT} (?:new )?(?:finding|issue|bug|defect)s?\b|\b(?:found|findings:) (\d{{1,4}}|no\w*)\b")
_TOTAL = re.compile(r"(\d{1,4})\b(?: (?:findings?|issues?|total))?")
_ALL_LESSER = re.compile(
    rf"\W*(?:(?:all|both|only|just|an?|are|were) )*{LESSER}(?:(?:,| and| or|/)? ?{LESSER})*"
    r"(?: (?:only|ones?|issues?|findings?|severity|priority))*\W*"
)


def _tally_pattern(severity: str) -> re.Pattern[str]:
    labelled = rf"\b{severity}(?: ?[:=×] ?| x)(\d{{1,4}}|none)\b"
    counted = rf"{_AMOUNT}(?: ?[x×] ?| ?){severity}\b(?! ?[:=] ?\d| x\d)"
    return re.compile(f"{labelled}|{counted}")


_MUST_FIXES = _tally_pattern(MUST_FIX)
_GRAVE_ONES = _tally_pattern(GRAVE)
_LESSER_ONES = _tally_pattern(LESSER)
_NAME_THEN_NUMBER = re.compile(rf"\b({MUST_FIX}|{GRAVE}|{LESSER}) (?=\d)")
_SOME_ARE_LESSER = re.compile(r"\b(?:of which|incl(?:uding|\.)?) ")
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER_WORD = re.compile(rf"(?:^|(?<=, )|(?<=and ))(?:{'|'.join(_NUMBER_WORDS[1:])})\b(?! (?:pass|round|lane|of|att))")
_SUM = re.compile(r"\d{1,4}(?: ?\+ ?\d{1,4}){1,20}")
_AT_LEAST = re.compile(
    rf"^([1-9]\d{{0,3}}) ?(?:[-–/+]|or|to) ?\d{{1,4}}\b(?![-/.])"
    rf"|(?<![\w.])([1-9]\d{{0,3}}) (?:found|finding|issue|bug|{MUST_FIX})"
)
_NO_COUNT = {
    Sign.FAILED: NoCount.FAILED,
    Sign.NOT_RUN: NoCount.NOT_RUN,
    Sign.NOT_UNDERSTOOD: NoCount.UNKNOWN,
    Sign.OBJECTS: NoCount.UNKNOWN,
}


@values.remembered
def count(text: str) -> Count:
    """The number of Must Fixes. A zero stands only where each word beside it is known to be harmless."""
    try:
        number = _number_of(in_digits(text))
    except ValueError:
        if least := at_least(text):
            return least
        sign = remarks.sign(text)
        if sign in (Sign.FAILED, Sign.NOT_RUN) or remarks.says_count_not_kept(text):
            return _NO_COUNT.get(sign, NoCount.UNKNOWN)
        raise
    return number or _NO_COUNT.get(remarks.sign(text), 0)


def in_digits(text: str) -> str:
    """The text with `two` as `2`, where that is a number of findings."""
    return _NUMBER_WORD.sub(lambda word: str(_NUMBER_WORDS.index(word[0])), values.plain(text))


@values.remembered
def at_least(text: str) -> int | None:
    """The least that was found, where a text such as `2 or 3` or `crashed after 2 findings` gives no exact count."""
    with suppress(ValueError):
        _number_of(in_digits(text))
        return None
    match = _AT_LEAST.search(remarks.words(text))
    return int(match[1] or match[2]) if match else None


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
    if _SUM.fullmatch(text):
        return sum(map(int, text.split("+")))
    if beside_lesser := re.fullmatch(rf"(\d{{1,4}}) ?\+ ?\d+ {LESSER}", remarks.words(text)):
        return int(beside_lesser[1])
    if re.match(rf"[1-9]\d* {LESSER}\b", remarks.words(text)):
        raise ValueError("the number of Must Fixes")
    return values.whole(text, values.MAX_COUNT)


def must_fixes(text: str) -> int | None:
    """The Must Fixes in a count by severity, if it gives them all. `3 (1 Must Fix still open)` does not."""
    said = _without_breakdown(remarks.words(text))
    if _NAME_THEN_NUMBER.match(said):
        said = _NAME_THEN_NUMBER.sub(r"\1: ", said)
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
        return _less_the_lesser(stated, lesser, rest)
    if must and not stated:
        # In "0 (2 Must Fix fixed)" the count is the zero, and the rest is a remark on it.
        return None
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


def _less_the_lesser(stated: int, lesser: int | None, rest: str) -> int | None:
    """What is left of a total in `2 (minor)`, `2 (2 nits)` or `3 (of which 2 nits)`. `3 (2 nits)` may mean five."""
    if lesser is None:
        return 0 if _ALL_LESSER.fullmatch(rest) else None
    rest, are_among_them = _SOME_ARE_LESSER.subn("", rest)
    if re.search(r"[\w+]", rest.replace("and", "")):
        return None
    if lesser == stated or (are_among_them and lesser < stated):
        return stated - lesser
    return None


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
