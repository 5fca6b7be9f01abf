"""What a review's status and its improvised keys say of whether it gave an answer."""

import re
from collections.abc import Callable
from typing import NamedTuple

from . import remarks, values
from .remarks import Sign
from .severities import GRAVE, LESSER, MUST_FIX
from .tree import Tree, flatten


def _key_with(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b")


_SUCCESS = _key_with(
    r"ok|ran|done|succe\w+|complete[d]?|finished|answered|responded|replied|returned|parsed|parse?able|valid|usable"
)
_ASKED = _key_with(r"ran|asked|dispatched|invoked|requested|scheduled|needed|required|enabled")
_TROUBLE = _key_with(
    r"errors?|exception|exit|rc|returncode|dropped|discarded|stopped|partial|(?:limit|cap) hit|hit \w+|signal"
)
_A_CODE = re.compile(r"\b(?:code|http|http status)$")
_REPLY = re.compile(r"^(?:\w+ )?(?:output|reply|response|answer|stdout)$")
_NEEDS_A_VALUE = re.compile(f"{_REPLY.pattern}|{_SUCCESS.pattern}|^files$")
_TURNS = re.compile(r"^(?:num )?(?:turns|steps|iterations)(?: used)?$")
_WAS_REACHED = _key_with(r"hit|reached|exceeded")
# These hold names and commands, in which a word such as "timeout" tells nothing of this review.
_QUOTED = _key_with(r"command|prompt|branch|head|base|path|files?|url|link|skill|trigger|artifact")
_A_LIMIT = _key_with(r"timeout|max|limit|budget|cap")
_COVERAGE = _key_with(r"reviewed|read(?! only)|checked|seen|covered|coverage|^files$|^diff")
_FINDINGS = _key_with(rf"findings?|issues?|bugs?|defects?|problems?|{MUST_FIX}|{GRAVE}")
_LESSER_FINDINGS = _key_with(LESSER)
_COST = _key_with(
    r"usage|tokens?|cost|usd|price|spend|metered|cached?|duration|elapsed|latency|seconds|minutes|ms|time|timing|turns"
    r"|steps"
)
_DESCRIPTIVE = _key_with(
    r"id|uuid|name|label|url|link|commit|sha|head|base|branch|pr|repo|at|date|started|start|end|ended|timestamp|version"
    r"|model|effort|provider|vendor|harness|cli|tool|tools|agent|runtime|runner|host|session|thread|sandbox|mode|prompt"
    r"|skill|command|kind|type|tags?|path|files?|log|artifact|temperature|trigger|author|by|lane|loop|stage"
)
_TELLS_HOW_IT_WENT = _key_with(r"status|state|reason|result|outcome|notes?|comments?|remarks?|message|verdict")
_MAY_TELL_MORE = _key_with(r"log|session|end|ended|mode|kind|type")
_EARLIER_FINDINGS = re.compile(r"^(?:fixed|resolved|verified)$")
_A_NORMAL_STOP = ("stop", "end_turn", "stop_sequence")
_NO = ("", "null", "~", "n/a", "0", "[]")
_RANKS = list(Sign)


class ReviewSign(NamedTuple):
    """`remark` is what was written. `outright` means that a status or a flag said it, and no free text."""

    sign: Sign
    remark: str = ""
    outright: bool = False

    @property
    def is_outright_failure(self) -> bool:
        return self.outright and self.sign is Sign.FAILED


def of_status(status: str) -> ReviewSign:
    """A verdict, such as `LGTM` or `needs changes`, is an answer like `ok`."""
    sign = remarks.sign(status)
    if sign is Sign.HARMLESS and not remarks.says_answered(status):
        sign = Sign.NOT_UNDERSTOOD
    return ReviewSign(sign, status, outright=True)


def of_other_keys(entries: dict[str, Tree], is_retry: bool) -> ReviewSign:
    """The worst sign among the keys that the reader has no use for, such as `error: timeout` or `parsed: false`."""
    signs = [ReviewSign(Sign.HARMLESS)]
    for written, value in entries.items():
        text = remarks.without_retry(flatten(value)) if is_retry else flatten(value)
        key = values.key(values.snake(written)).replace("_", " ")
        if is_retry:
            key = remarks.without_retry(key)
        sign, outright = _of_key(key, text)
        signs.append(ReviewSign(sign, f"{written}: {flatten(value)}", outright))
    if _used_all_turns(entries):
        signs.append(ReviewSign(Sign.FAILED, flatten(entries), outright=True))
    return worst(signs)


def worst(signs: list[ReviewSign]) -> ReviewSign:
    """The first of the signs that rank worst."""
    return max(signs, key=lambda found: _RANKS.index(found.sign))


def _of_key(key: str, text: str) -> tuple[Sign, bool]:
    """One entry's sign, and whether it says so outright."""
    is_no = values.is_nothing(text) or values.plain(text) in _NO
    if not remarks.words(key) or _sets_a_limit(key, text):
        return Sign.HARMLESS, False
    if remarks.says_not_run(key):
        return Sign.HARMLESS if is_no else Sign.NOT_RUN, True
    if remarks.says_failed(key) or _TROUBLE.search(key):
        return Sign.HARMLESS if is_no else Sign.FAILED, True
    if values.plain(text) in ("false", "no", "0"):
        return _of_denial(key), True
    return _of_value(key, text), key.endswith(("reason", "status"))


def _sets_a_limit(key: str, text: str) -> bool:
    """Whether the entry, such as `timeout: 600`, only gives a limit, and doesn't say that it was reached."""
    return bool(_A_LIMIT.search(key)) and text[:1].isdecimal() and not _WAS_REACHED.search(key)


def _of_denial(key: str) -> Sign:
    """What it says that this key is false or zero."""
    if _ASKED.fullmatch(key):
        return Sign.NOT_RUN
    if _SUCCESS.search(key):
        return Sign.FAILED
    if _COVERAGE.search(key) or _REPLY.search(key):
        return Sign.NOT_UNDERSTOOD
    is_known = any(pattern.search(key) for pattern in (_COST, _DESCRIPTIVE, _FINDINGS, _LESSER_FINDINGS))
    return Sign.HARMLESS if is_known or key in ("retries", "retried") else remarks.sign(key)


def _of_value(key: str, text: str) -> Sign:
    """What a value says, read by the kind of its key."""
    plain = values.plain(text)
    if plain in _NO:
        return Sign.NOT_UNDERSTOOD if _NEEDS_A_VALUE.search(key) else Sign.HARMLESS
    if values.key(text) in _A_NORMAL_STOP:
        return Sign.HARMLESS
    for pattern, read in _BY_KIND_OF_KEY:
        if pattern.search(key):
            return read(key, plain)
    return _of_unknown_key(key, plain)


def _of_cost(key: str, plain: str) -> Sign:
    return Sign.FAILED if remarks.says_failed(f"usage {plain}") else Sign.HARMLESS


def _of_code(key: str, plain: str) -> Sign:
    return Sign.FAILED if re.fullmatch(r"[45]\d\d", plain) else _of_unknown_key(key, plain)


def _of_account(key: str, plain: str) -> Sign:
    return remarks.sign(plain)


def _of_coverage(key: str, plain: str) -> Sign:
    """`3/10` and `40%` say that a part went unread. A list of files only describes the review."""
    is_a_name = _DESCRIPTIVE.search(key) and not plain[:1].isdecimal()
    return Sign.HARMLESS if is_a_name else _of_unknown_key(key, plain)


def _of_other_findings(key: str, plain: str) -> Sign:
    return Sign.HARMLESS


def _of_turns(key: str, plain: str) -> Sign:
    """`30/30` and `30 (limit)` say that the turns ran out. `9 of 30` and `9 (max 30)` say that they didn't."""
    numbers = re.findall(r"\d+", plain)
    if len(numbers) == 2:
        return Sign.FAILED if numbers[0] == numbers[1] else Sign.HARMLESS
    if _A_LIMIT.search(plain):
        return Sign.FAILED
    return Sign.HARMLESS if values.is_unknown(plain) else remarks.sign(plain.lstrip("0123456789"))


def _of_description(key: str, plain: str) -> Sign:
    """A description is harmless, unless it names a failure in words: `session: timed out`, not `name: error-paths`."""
    is_a_name = re.fullmatch(r"\S*[-_./:\d]\S*", plain)
    if is_a_name or _QUOTED.search(key) or values.is_unknown(plain):
        return Sign.HARMLESS
    if remarks.says_failed(plain):
        return Sign.FAILED
    return Sign.NOT_UNDERSTOOD if _MAY_TELL_MORE.search(key) and remarks.is_unread_sentence(plain) else Sign.HARMLESS


def _of_unknown_key(key: str, plain: str) -> Sign:
    """A number under an unknown key only measures something, unless it counts findings."""
    if re.fullmatch(r"[\d.,:]+ ?[a-z]{0,3}|100 ?%", plain):
        return Sign.NOT_UNDERSTOOD if _FINDINGS.search(key) else Sign.HARMLESS
    if plain in ("true", "yes"):
        return Sign.HARMLESS if _SUCCESS.search(key) or _ASKED.search(key) else remarks.sign(key)
    if (key, plain) == ("confidence", "low"):
        return Sign.NOT_UNDERSTOOD
    return remarks.sign(plain)


_BY_KIND_OF_KEY: list[tuple[re.Pattern[str], Callable[[str, str], Sign]]] = [
    (_TURNS, _of_turns),
    (_COST, _of_cost),
    (_A_CODE, _of_code),
    (_TELLS_HOW_IT_WENT, _of_account),
    (_REPLY, _of_account),
    (_COVERAGE, _of_coverage),
    (_LESSER_FINDINGS, _of_other_findings),
    (_EARLIER_FINDINGS, _of_other_findings),
    (_DESCRIPTIVE, _of_description),
]
"""How the value of each kind of key is read. The first kind that fits is taken."""


def _used_all_turns(entries: dict[str, Tree]) -> bool:
    by_key = {values.key(values.snake(written)): value for written, value in entries.items()}
    turns = by_key.get("turns") or by_key.get("num_turns")
    return turns is not None and turns in (by_key.get("max_turns"), by_key.get("turn_limit"))
