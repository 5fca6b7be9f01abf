"""The names of loops, stages and verifiers, however a record spells them."""

import re

from . import values
from .vocabulary import FRONTEND, PLAN, POST_PR, QA_PASS, USUAL_LANES, Loop, Verifier

_STARTER_LOOPS = {
    PLAN: re.compile(r"plan(?:ning)?(?:_(?:review|loop))*"),
    POST_PR: re.compile(r"post_?(?:pr|impl[a-z]*)(?:_(?:review|loop))*"),
}
_STARTER_VERIFIERS = {
    QA_PASS: re.compile(r"qa(?:_?(?:pass|verifier))?"),
    FRONTEND: re.compile(r"front_?end(?:_(?:verifier|verification))?"),
}
_NOTES = re.compile(r"(?:\w+_)?(?:notes?|comments?|remarks?)|reason|details?|status|errors?|failure|warning|caveat")
_SUMS = re.compile(
    r"(?:\w+_)?(?:totals?|sum|summary)|total_\w+|all|overall|combined|count"
    r"|used|caps?|max|limit|source|description|unknown|none|default"
)
# Words that sort findings in some other way than by the review that made them.
_KINDS_OF_FINDING = re.compile(
    r"(?:num|n|no|number|by|per)_\w+|must_?fix(?:es)?|should_?fix(?:es)?|nits?|p\d|critical|blocking|non_blocking|high"
    r"|medium|low|major|minor|new|open|closed|fixed|unfixed|resolved|unresolved|remaining|outstanding|deferred|refuted"
    r"|rejected|accepted|dismissed|confirmed|waived|false_positive|duplicate|repeat(?:ed)?|unique|shared|overlap"
    r"|raw|key|top|notable|other|later|missed|escaped|has|num|n"
)

_ORDINALS = ("zeroth", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CARDINALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERED = {
    **{word: number for number, word in enumerate(_ORDINALS)},
    **{word: number for number, word in enumerate(_CARDINALS)},
    "initial": 1,
    "opening": 1,
}
_PASS_WORD = r"(?:(?:review_)?(?:pass|round)|iteration|iter|cycle|attempt|loop|run|review|rev|p|r)"
_ONE_PASS = re.compile(rf"(?:{_PASS_WORD}_?)?(\d{{1,3}}|{'|'.join(_NUMBERED)})(?:st|nd|rd|th)?(?:_?{_PASS_WORD})?")


@values.remembered
def is_sum_or_note(written: str) -> bool:
    """Whether a key, such as `total` or `notes`, stands among names without being one."""
    return is_note(written) or bool(_SUMS.fullmatch(values.key(written)))


@values.remembered
def is_note(written: str) -> bool:
    return bool(_NOTES.fullmatch(values.key(written)))


@values.remembered
def loop(text: str) -> Loop:
    name = _own_name(text, "a loop")
    for starter, pattern in _STARTER_LOOPS.items():
        if pattern.fullmatch(name):
            return starter
    if name in USUAL_LANES or pass_number(name) is not None:
        raise ValueError("the name of a loop, such as plan or post_pr")
    return name


@values.remembered
def verifier(text: str) -> Verifier:
    name = _own_name(text, "a verifier")
    for starter, pattern in _STARTER_VERIFIERS.items():
        if pattern.fullmatch(name):
            return starter
    return name


@values.remembered
def pass_number(text: str) -> int | None:
    """The number in a name such as `pass2`, `round_3` or `first`. A name such as `final` has none."""
    if "+" in text:
        return None
    match = _ONE_PASS.fullmatch(values.key(text.partition("(")[0]))
    if match is None:
        return None
    return int(match[1]) if match[1].isdecimal() else _NUMBERED[match[1]]


def _own_name(text: str, what: str) -> str:
    name = values.name(values.snake(text))
    if is_sum_or_note(name) or _KINDS_OF_FINDING.fullmatch(name):
        raise ValueError(f"the name of {what}")
    return name
