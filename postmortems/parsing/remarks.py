"""What the words beside a count say: that the review gave no answer, or how many findings were Must Fixes."""

import re
from collections.abc import Collection

from . import values
from .vocabulary import USUAL_LANES, Count, NoCount

_FAILED = re.compile(
    r"\b(?:fail(?:ed|ure|ing)?s?|error(?:ed|s)?(?! (?:state|handling|path|page|message|case))|crash\w*|time[ds]? ?outs?"
    r"|quota|(?:rate|usage|token|context|session|time|weekly) ?limit\w*|limit (?:hit|reached|exceeded)|throttled"
    r"|exhausted|overloaded|outage|unavailable|unreachable|offline|(?:was|is|went) down|out of (?!scope)\w+|ran out"
    r"|abort(?:ed)?|cancell?ed|interrupted|killed|died|hung|stalled|oom|truncated|cut off|gave up|refused|expired"
    r"|incomplete|unfinished|inconclusive|unparse?able|malformed|unauthori[sz]ed|(?:http|status) [45]\d\d|429"
    r"|(?:no|empty|blank) (?:answer|output|response|reply|result|report|verdict)s?|returned nothing|unable to"
    r"|could(?: not|n['’]t)(?! (?:find|reproduce))"
    r"|(?:not|[a-z]{2,5}n['’]t|never) (?:finish|complete|respond|return|answer|start|load)\w*)\b"
)
_NOT_RUN = re.compile(r"\b(?:not run|skipped|did(?: not|n['’]t) run|never ran|disabled)")
# In `0 (2 checks skipped)` it was the checks that were skipped, not the review.
_NO_TROUBLE = re.compile(
    r"\b(?:no|none|nothing|without|zero|(?<=[(,;] )0|(?<=\()0) (?:(?:checks?|tests?|console|was|were) )?"
    r"(?:failed|skipped|failures?|errors?|crash(?:es)?|timeouts?)\b|(?<=.)\b\d+ (?:checks?|tests?) skipped"
)
_NONE = r"(?:no|none|nothing|zero|0)"
_NOTHING_DONE = re.compile(rf"\b{_NONE} (?:(?:checks?|tests?|was|were) )*(?:pass(?:ed)?|verified|checks?|tests?)\b")
_MUST = r"must ?fix(?:es)?"
_LESSER = r"(?:(?:should|could) ?fix(?:es)?|nit(?:pick)?s?|minor|suggestions?|nice to haves?|non blocking|optional)"
_HARMLESS = re.compile(
    rf"\b(?:\d{{1,2}}|{_NONE}|{_MUST}|{_LESSER}|{'|'.join(USUAL_LANES)}|clean|clear|approved?|lgtm|ok|green|converged"
    r"|looks|looked|good|fine|pass(?:ed)?|verified|fixed|resolved|addressed|refuted|found|raised|remaining|left|new"
    r"|findings?|issues?|bugs?|defects?|problems?|blockers?|blocking|checks?|tests?|all|only|just|and|but|plus|of|were"
    r"|to report|total)\b"
)
_AMOUNT = r"(?<![\w.])(\d{1,4}|no|zero)"
_FOUND = re.compile(rf"{_AMOUNT} (?:new )?(?:finding|issue|bug|defect)s?\b|\b(?:found|findings:) (\d{{1,4}}|no\w*)\b")
_SUBJECTS = (
    {"plan": r"\bplan\b", "post_pr": r"\bpost ?(?:pr|impl)"},
    {"pass1": r"\bpass ?1\b|\bfirst pass", "later": r"\blater\b|\bpass ?[2-9]\b|\b(?:second|third) pass"},
    {"qa_pass": r"\bqa\b", "frontend": r"\bfront ?end\b"},
)


@values.remembered
def _words(text: str) -> str:
    return re.sub(r"(?<=[a-z])[_-](?=[a-z])", " ", values.plain(text[:2000]))


@values.remembered
def says_failed(text: str) -> bool:
    return bool(_FAILED.search(_NO_TROUBLE.sub("", _words(text))))


@values.remembered
def says_not_run(text: str) -> bool:
    return bool(_NOT_RUN.search(_NO_TROUBLE.sub("", _words(text))))


def concerns(text: str, subject: Collection[str], lanes: Collection[str] = ()) -> bool:
    """A remark that several counts share is about each, unless it names another lane, loop, stage or verifier."""
    text = _words(text)
    by_lane = {lane: rf"\b{re.escape(_words(lane))}\b" for lane in (*USUAL_LANES, *lanes)}
    for group in (*_SUBJECTS, by_lane):
        named = {name for name, pattern in group.items() if re.search(pattern, text)}
        if named and named.isdisjoint(subject) and not group.keys().isdisjoint(subject):
            return False
    return True


@values.remembered
def count(text: str) -> Count:
    """A number of Must Fixes. A zero stands only where each word beside it is known to be harmless."""
    words = _words(text)
    try:
        number = must_fixes(text)
        if number is None:
            number = 0 if is_none(text) else _total(text)
    except ValueError:
        if reason := _no_count(text):
            return reason
        raise
    if number:
        return number
    rest = _NO_TROUBLE.sub("", words)
    doubtful = _NOTHING_DONE.search(rest.removeprefix("0")) or re.search(r"[\w?]", _HARMLESS.sub("", rest))
    return _no_count(text) or (NoCount.UNKNOWN if doubtful else 0)


def is_none(text: str) -> bool:
    return bool(re.match(r"(?:none|nothing|zero|clean|no (?:finding|issue|bug|defect)s?)\b", _words(text)))


def _total(text: str) -> int:
    if re.match(rf"\d+ {_LESSER}\b", _words(text)):
        raise ValueError("the number of Must Fixes")
    return values.whole(text, values.MAX_COUNT)


def _no_count(text: str) -> NoCount | None:
    return NoCount.FAILED if says_failed(text) else NoCount.NOT_RUN if says_not_run(text) else None


def must_fixes(text: str) -> int | None:
    """The Must Fixes in a count by severity. In `3 (1 Must Fix still open)` they are not all of them."""
    words = _words(text)
    must, rest = _tally(_MUST, words)
    lesser, rest = _tally(_LESSER, rest)
    total = re.match(r"\d{1,4}\b(?: (?:findings?|issues?|total))?", rest)
    if not total:
        return must
    rest = rest[total.end() :]
    if must is None:
        return 0 if re.fullmatch(rf"\W*(?:all {_LESSER}|{_LESSER} only)\W*", rest) else None
    stated = int(total[0].split()[0])
    adds_up = must + (lesser or 0) >= stated
    return must if adds_up or not re.search(r"\w", rest) else None


def _tally(severity: str, words: str) -> tuple[int | None, str]:
    """The sum of a severity's counts, and the words without them."""
    pattern = re.compile(rf"\b{severity} ?[:=] ?(\d{{1,4}}|none)\b|{_AMOUNT} {severity}\b(?! ?[:=] ?\d)")
    found = [_number(match[1] or match[2]) for match in pattern.finditer(words)]
    return sum(found) if found else None, pattern.sub("", words)


def findings_in(text: str) -> int | None:
    """The count that a verifier's setting mentions, as in `ran, 2 findings`."""
    words = _words(text)
    found = _FOUND.search(words)
    if found and (must := must_fixes(words[found.start() :].removeprefix("found "))) is not None:
        return must
    if found:
        return None if re.match(rf" {_LESSER}", words[found.end() :]) else _number(found[1] or found[2])
    return _tally(_MUST, words)[0]


def _number(word: str) -> int:
    return int(word) if word.isdigit() else 0
