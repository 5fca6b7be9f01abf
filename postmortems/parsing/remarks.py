"""What the words beside a count say of its review. The vocabularies are here, and nothing else knows them."""

import re
from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import NamedTuple

from . import values
from .severities import GRAVE, LESSER, MUST_FIX
from .vocabulary import FRONTEND, PLAN, POST_PR, QA_PASS, USUAL_LANES, Loop, Stage, Verifier

_REPLY = r"(?:answer|output|response|reply|result|report|verdict)s?"
_FAILED = re.compile(
    r"\b(?:fail(?:ed|ure|ing)?s?|error(?:ed|s)?(?! (?:state|handling|path|page|message|case))|crash\w*|time[ds]? ?outs?"
    r"|quota|(?:rate|usage|token|context|session|time|weekly|turn|step|output) ?limit\w*|limit (?:hit|reached|exceeded)"
    r"|max(?:imum)? (?:turns|tokens|steps|iterations)|limit of (?:\d+ )?(?:turns|steps)|budget (?:hit|exceeded)"
    r"|throttled|exhausted|overloaded|outage|unavailable|unreachable|offline|(?:was|is|went) down|out of (?!scope)\w+"
    r"|ran out|abort(?:ed)?|cancell?ed|interrupted|killed|died|hung|stalled|oom|truncated|cut (?:off|short)|gave up"
    r"|stopped (?:early|midway)|refused|expired|incomplete|unfinished|inconclusive|unparse?able|malformed|garbled"
    r"|unauthori[sz]ed|(?:http|status) [45]\d\d|429|(?:invalid|not valid) json|returned nothing|unable to"
    rf"|(?:no|empty|blank|invalid|unreadable) {_REPLY}|{_REPLY} (?:was |were )?(?:dropped|discarded|thrown away|lost)"
    r"|could(?: not|n['’]t)(?! (?:find|reproduce))"
    r"|(?:not|[a-z]{2,5}n['’]t|never) (?:finish|complete|respond|return|answer|start|load|parse)\w*)\b"
)
# In "skipped the tests" the review ran, and left something out.
_NOT_RUN = re.compile(
    r"\b(?:not (?:re ?)?(?:run|asked|dispatched|invoked|requested|needed|required|scheduled|called)"
    r"|(?:skip(?:ped)?|left out|omitted)(?! (?:the|some|most|all|an?|\d+) (?!(?:pass|round)\b))"
    r"|did(?: not|n['’]t) run|never ran|disabled|sat out)\b"
)
_NO_TROUBLE = re.compile(
    r"\b(?:no|none|nothing|without|zero|(?<=[(,;] )0|(?<=\()0) (?:(?:checks?|tests?|console|was|were) )?"
    r"(?:failed|skipped|failures?|errors?|crash(?:es)?|timeouts?)\b|(?<=.)\b\d+ (?:checks?|tests?) skipped"
)
_NOT_KEPT = (
    r"(?: (?:counts?|figures?|data|numbers?|stats|info|totals?|was|were|is|are))*:? "
    r"(?:unavailable|unknown|missing|lost|unrecorded|unmeasured|unreported|n/a|incomplete|error"
    r"|(?:could(?: not|n['’]t)|(?:was|were)n['’]t|not|never)(?: be)? "
    r"(?:available|known|recorded|measured|kept|saved|logged|captured|reported|tracked|noted|read|returned))\b"
)
_COST = r"(?:token usage|usage|tokens?|costs?|price|billing|spend|timings?|duration|wall clock|telemetry|metrics)"
_COST_NOT_KEPT = re.compile(
    rf"\b{_COST}(?: (?:and|or) {_COST})?{_NOT_KEPT}|\bno {_COST} (?:data|figures|counts?|reported|recorded)\b"
    rf"|\b(?:failed to|unable to|could(?: not|n['’]t)) (?:measure|record|read|get|fetch|capture) (?:the |its )?{_COST}"
)
_COUNT_NOT_KEPT = re.compile(
    rf"\b(?:counts?|numbers?|tally|totals?|findings?|the rest|rest){_NOT_KEPT}"
    r"|\b(?:(?:was|were)n['’]t|not|never) (?:recorded|kept|saved|logged|counted|captured|noted)\b|\bunrecorded\b"
    r"|\b(?:failed to|unable to|could(?: not|n['’]t)) (?:count|record|keep|save|recover)\b"
)
_AFTER_A_RETRY = re.compile(
    r"\b(?:retry|retried|re ?run|re ?ran|(?:second|third) (?:attempt|try))(?: (?:after|following) [\w ]{1,40})?"
)
_PARTIAL = re.compile(
    r"\b(?:at least|or more|lower bound|partial(?:ly)?(?! fix)|so far|the rest|other passes|remaining passes)\b"
    r"|^[≥>]|^\d+\+(?! ?\d)"
)
_PASS = r"(?:pass(?:es)?|rounds?)"
_PASS_RANGE = re.compile(rf"\b{_PASS} ?(\d{{1,3}}) ?(?:to|through|[-–]|\.\.) ?(\d{{1,3}})")
_PASS_LIST = re.compile(rf"\b{_PASS} ?(\d{{1,3}}(?:(?:, | and | & )\d{{1,3}})*)")
_SMALL = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_SO_MANY_PASSES = re.compile(
    rf"\b(?:(?:first|last|only|covers?|covering) )?(\d{{1,3}}|{'|'.join(_SMALL)})( of (?:the )?\d+)? (?:later )?{_PASS}"
)
_LIMITS_ITSELF = re.compile(r"\b(?:only|just|covers?|covering|first|last)\b")

NONE = r"(?:no|none|nothing|zero|0)"
_NOTHING_DONE = re.compile(
    rf"\b{NONE} (?:(?:checks?|tests?|files?|was|were|is|of|the|to|an?|full|final|new) )*"
    r"(?:pass(?:ed)?|verified|check(?:s|ed)?|test(?:s|ed)?|review(?:s|ed|er)?|ran|run|done|complete\w*|finished"
    r"|diff|files?|lanes?|count|verdict|success|approv\w+)\b|\bnot\b"
)
_ANSWERS = (
    r"ok(?:ay)?|done|ran|complete[d]?|finished|succe\w+|pass(?:ed)?|approved?|accept(?:ed)?|clean|clear|green|lgtm"
    r"|looks good(?: to me)?|ship it|ready(?: to merge)?|converged|answered|reviewed|commented|end turn"
    r"|needs? (?:changes?|work|fix(?:es)?|revisions?|attention)|changes? (?:requested|required|needed)"
    r"|request(?:s|ed)? changes|revise|rejected|not approved|(?:patch is )?(?:in)?correct"
    r"|(?:findings?|issues?|blockers?|must ?fix(?:es)?)(?: found)?|no (?:objections?|concerns?|comments?)"
)
_ANSWER = re.compile(rf"\b(?:{_ANSWERS})\b")
_HARMLESS = re.compile(
    rf"\b(?:{_ANSWERS}|{MUST_FIX}|{GRAVE}|{LESSER}|{NONE}|{'|'.join(USUAL_LANES)}|\d{{1,3}}"
    r"|looks|looked|good|fine|verified|fixed|resolved|addressed|refuted|found|raised|reported|remaining|left|new"
    r"|bugs?|defects?|problems?|regressions?|comments?|concerns?|check(?:s|ed)?|tests?|to report|total|count(?:s|ed)?"
    r"|command shaped|trimmed|full|fully|whole|final|diff|delta|incremental|files?"
    r"|error (?:state|handling|path|page|message|case)s?"
    r"|review(?:s|er)?|verifier|qa|front ?end|plan|post ?pr|lanes?|passes|rounds?|later|first|second|third|stage|loop"
    r"|all|both|each|every|only|just|and|but|plus|of|were|was|is|are|the|an?|in|on|by|per|with|for|it|what|number"
    r"|yes|true|run|normally|severity|priority)\b"
)
# "A crash in the cart" tells of what was found, not of the review.
_WHERE_IT_WAS_FOUND = re.compile(r"\W*(?:an?|both|all|one|two)(?: \w+){0,3} in the (?!review|run|pass|queue)\w+\W*")

_LOOPS = {PLAN: r"\bplan\b", POST_PR: r"\bpost ?(?:pr|impl)"}
_STAGES: dict[str, str] = {
    Stage.PASS1: r"\bpass ?1\b|\bfirst pass",
    Stage.LATER: r"\blater\b|\bpass ?[2-9]\b|\b(?:second|third) pass",
}
_VERIFIERS = {QA_PASS: r"\bqa\b", FRONTEND: r"\bfront ?end\b"}


class Sign(Enum):
    """What a remark says of whether the review gave an answer."""

    HARMLESS = auto()
    NOT_UNDERSTOOD = auto()
    NOT_RUN = auto()
    FAILED = auto()


class CountOwner(NamedTuple):
    """Whose count it is. `lanes` are the others that are counted beside it."""

    loop: Loop | None = None
    stage: Stage | None = None
    lane: str | None = None
    verifier: Verifier | None = None
    lanes: Collection[str] = ()


@values.remembered
def words(text: str) -> str:
    """The text in plain, separate words, less what it says of a cost that wasn't measured."""
    separate = re.sub(r"(?<=[a-z])[_-](?=[a-z])", " ", values.plain(text[:2000]))
    return _COST_NOT_KEPT.sub("", separate)


@values.remembered
def sign(text: str) -> Sign:
    if says_failed(text):
        return Sign.FAILED
    if says_not_run(text):
        return Sign.NOT_RUN
    return Sign.HARMLESS if _is_harmless(text) else Sign.NOT_UNDERSTOOD


@values.remembered
def says_failed(text: str) -> bool:
    about_the_review = _COUNT_NOT_KEPT.sub("", _NO_TROUBLE.sub("", words(text)))
    return bool(_FAILED.search(about_the_review))


@values.remembered
def says_not_run(text: str) -> bool:
    return bool(_NOT_RUN.search(_NO_TROUBLE.sub("", words(text))))


def says_count_not_kept(text: str) -> bool:
    return bool(_COUNT_NOT_KEPT.search(words(text)))


def says_answered(status: str) -> bool:
    """Whether a status has a word for a review that finished, or a verdict."""
    return bool(_ANSWER.search(words(status)))


def tells_of_findings(text: str) -> bool:
    return bool(_WHERE_IT_WAS_FOUND.fullmatch(words(text)))


def without_retry(text: str) -> str:
    """A retry's remark, less what it says of the attempt before."""
    return _AFTER_A_RETRY.sub("", words(text))


def _is_harmless(text: str) -> bool:
    """Whether every word is known to leave a zero standing. A long remark has more to say than that."""
    if len(text) > 300:
        return False
    rest = _NO_TROUBLE.sub("", words(text))
    if _NOTHING_DONE.search(re.sub(r"^0|not (?:approved|blocking)", "", rest)):
        return False
    return not re.search(r"[\w?]", _HARMLESS.sub("", rest))


def says_partial(text: str, passes: int | None) -> bool:
    """Whether a count says that it covers only a part of its `passes`."""
    said = words(text)
    if said.isdecimal():
        return False
    if _PARTIAL.search(said) or _COUNT_NOT_KEPT.search(said):
        return True
    so_many = _SO_MANY_PASSES.search(said)
    if so_many and so_many[2]:
        return True
    covered = _passes_covered(said)
    return covered is not None and (passes is None or covered < passes)


def _passes_covered(said: str) -> int | None:
    """How many passes a remark confines its count to: `passes 2 to 4`, `pass 2 only` or `last 3 passes`."""
    if span := _PASS_RANGE.search(said):
        return int(span[2]) - int(span[1]) + 1
    if not _LIMITS_ITSELF.search(said):
        return None
    if listed := _PASS_LIST.search(said):
        return len(re.findall(r"\d+", listed[1]))
    if so_many := _SO_MANY_PASSES.search(said):
        return _SMALL.get(so_many[1]) or int(so_many[1])
    return 1 if re.search(r"\b(?:last|final|second|third) (?:pass|round)\b", said) else None


def concerns(text: str, owner: CountOwner) -> bool:
    """Whether a shared remark is about this count. It is, unless it names another lane, loop, stage or verifier."""
    said = words(text)
    lanes = {lane: _as_word(lane) for lane in (*USUAL_LANES, *owner.lanes)}
    groups = [(owner.loop, _LOOPS), (owner.stage, _STAGES), (owner.verifier, _VERIFIERS), (owner.lane, lanes)]
    return not any(_names_only_others(said, own_name, patterns) for own_name, patterns in groups if own_name)


def _names_only_others(said: str, own_name: str, patterns: Mapping[str, str]) -> bool:
    if re.search(patterns.get(own_name) or _as_word(own_name), said):
        return False
    return any(re.search(pattern, said) for pattern in patterns.values())


def _as_word(name: str) -> str:
    return rf"\b{re.escape(words(name))}\b"
