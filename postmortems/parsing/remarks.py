"""What the words beside a count say of its review. The vocabularies are here, as patterns."""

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
    r"|ran out|abort(?:ed)?|cancell?ed|interrupted|killed|terminated|halted|died|hung|stalled|oom|truncated"
    r"|cut (?:off|short)|gave up"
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
    r"|did(?: not|n['’]t) run|never ran|disabled|sat out|not (?:used|applicable)|excluded|bypassed|waived|unneeded"
    r"|(?:dropped|turned off|switched off) (?:on purpose|by design))\b|^off$"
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
    rf"\b{_COST} (?:tracking|reporting|accounting|logging|capture|export|meter|api|endpoint)(?: was| is)? "
    r"(?:failed|down|off|broken|disabled|unavailable|errored|timed out)\b"
    r"|\b(?:(?:usage )?(?:failed to|unable to|could(?: not|n['’]t)(?: be)?) (?:measure|meter)\w*$|(?:un|not )metered)"
    rf"|\b{_COST}(?: (?:and|or) {_COST})?{_NOT_KEPT}(?: (?:by|from|in) (?:the |this )?\w+$)?"
    rf"|\bno {_COST} (?:data|figures|counts?|reported|recorded)\b"
    rf"|\b(?:failed to|unable to|could(?: not|n['’]t)) (?:measure|record|read|get|fetch|capture) (?:the |its )?{_COST}"
)
_COUNT_NOT_KEPT = re.compile(
    rf"\b(?:counts?|numbers?|tally|totals?|findings?|the rest|rest){_NOT_KEPT}"
    r"|\b(?:(?:was|were)n['’]t|not|never) (?:recorded|kept|saved|logged|counted|captured|noted)\b|\bunrecorded\b"
    r"|\b(?:failed to|unable to|could(?: not|n['’]t)) (?:be )?(?:count|record|keep|save|recover|determine)"
)
_AFTER_A_RETRY = re.compile(
    r"\b(?:(?:after|on) (?:an? |one )?)?(?:retry|retried|re ?run|re ?ran|(?:second|third) (?:attempt|try))"
    r"(?: (?:after|following) [\w ]{1,40})?"
)

NONE = r"(?:no|none|nothing|zero|0)"
_NOTHING_DONE = re.compile(
    rf"\b{NONE} (?:(?:checks?|tests?|files?|was|were|is|of|the|to|an?|full|final|new) )*"
    r"(?:pass(?:ed)?|verified|check(?:s|ed)?|test(?:s|ed)?|review(?:s|ed|er)?|ran|run|done|complete\w*|finished"
    r"|diff|files?|lanes?|count|verdict|success|approv\w+|codex|claude|qa|verifier)\b|\bnot\b"
)
# The zero that is the count itself, and verdicts that hold a "not".
_NO_DENIALS = re.compile(r"^0(?! (?:files?|checks?|tests?)\b)|not (?:approved|blocking|ready|lgtm|merge)")
_A_PART = r"(?:files?|tests?|checks?|plan)"
# Each word is harmless, but together they say that something was left unreviewed, or give an HTTP error.
_LEFT_UNDONE = re.compile(
    rf"\b(?:only|just) (?:(?:the|first|an?|\d+) )*{_A_PART}\b|\b{_A_PART} (?:only|left|remaining)\b"
    r"|(?<![\w.])[45]\d\d\b(?! \w)|(?:^|[(,;:–—-] ?|\b[1-9]\d* )left\b"
)
_SO_MANY_OF = re.compile(r"(?<![\w.])(\d{1,6})(?: ?/ ?| of (?:the )?)(\d{1,6})\b(?! ?[a-z]{1,2}\d?\b)")
_TICKS = "✅✔✓☑👍🟢🎉"
_SAYS_MORE = re.compile(rf"[^\s{_TICKS}\ufe0f.,;:()\[\]{{}}/|&+×=~≈≥>#'\"“”‘’·•→–—-]")
_APPROVALS = (
    r"ok(?:ay)?|done|ran|complete[d]?|finished|succe\w+|pass(?:ed)?|approved?|accept(?:ed)?|clean|clear|green|lgtm"
    r"|(?:looks|all) (?:good|fine)(?: to me)?|good to (?:go|merge)|ship(?: it)?|ready(?: to merge)?|mergeable|converged"
    r"|answered|reviewed|commented|signed off|satisfied|end turn|(?:patch is )?correct|nothing (?:found|new|to \w+)"
    r"|no (?:objections?|concerns?|comments?|(?:action|changes?) (?:needed|required|requested))"
)
_OBJECTIONS = (
    r"needs? (?:changes?|work|fix(?:es)?|revisions?|attention)|(?:changes?|fix(?:es)?) (?:requested|required|needed)"
    r"|request(?:s|ed)? changes|revise|^rejected|not (?:approved|ready|lgtm)|patch is incorrect|^incorrect$"
    r"|do not merge|no go|nac?k|^blocked$|^red$"
)
_FINDINGS = rf"(?:findings?|issues?|bugs?|defects?|problems?|concerns?|regressions?|{MUST_FIX}|{GRAVE})"
_ANSWERS = rf"{_OBJECTIONS}|{_APPROVALS}|(?:findings?|issues?|concerns|{MUST_FIX})(?: found)?"
_ANSWER = re.compile(rf"\b(?:{_ANSWERS})\b|^(?:[{_TICKS}]|\+1$|true$)")
# A plain request for changes is not among these, since lesser findings may be its cause.
_TELLS_OF_MUST_FIXES = re.compile(
    rf"^(?:blocked|red)$|(?<![\w.])[1-9]\d* (?:new )?{_FINDINGS}\b(?!: ?0)|\bfound [1-9]"
    rf"|(?:^|[(,;:–—-] ?){_FINDINGS} found\b(?!: ?(?:0|no))"
)
# Findings that are over and done with, or that were less than Must Fixes, leave a zero standing.
_SETTLED = re.compile(r"\b(?:fixed|resolved|addressed|refuted|verified)\b")
_ALL_LESSER = re.compile(rf"(?:\b(?:all|both|only) |\(){LESSER}\b|\b(?:no|0|none) {MUST_FIX}|\bfound \d+ {LESSER}\b")
_HARMLESS = re.compile(
    rf"\b(?:{_ANSWERS}|{MUST_FIX}|{GRAVE}|{LESSER}|{NONE}|{'|'.join(USUAL_LANES)}|\d{{1,3}}"
    r"|looks|looked|good|fine|verified|fixed|resolved|addressed|refuted|found|raised|reported|remaining|left|new"
    r"|bugs?|defects?|problems?|regressions?|comments?|concerns?|check(?:s|ed)?|tests?|to report|total|count(?:s|ed)?"
    r"|command shaped|trimmed|full|fully|whole|final|diff|delta|incremental|files?"
    r"|error (?:state|handling|path|page|message|case)s?"
    r"|review(?:s|er)?|verifier|qa|front ?end|plan|post ?pr|lanes?|passes|rounds?|later|first|second|third|stage|loop"
    r"|all|both|each|every|only|just|and|but|plus|of|were|was|is|are|the|an?|in|on|by|per|with|for|it|what|number"
    r"|nil|one|two|three|four|five|six|seven|eight|nine|ten|which|incl(?:uding)?|\d+(?:mf|sf)|x\d+"
    r"|yes|true|run|normally|severity|priority|fixes"
    r"|confirmed|previous|prior|re ?review|read only|integer|screenshots?)\b"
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
    OBJECTS = auto()
    """It answered, and its words tell of Must Fixes, which a zero beside them would deny."""
    NOT_UNDERSTOOD = auto()
    NOT_RUN = auto()
    FAILED = auto()

    @property
    def is_an_answer(self) -> bool:
        return self in (Sign.HARMLESS, Sign.OBJECTS)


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
    if not _is_understood(text):
        return Sign.NOT_UNDERSTOOD
    return Sign.OBJECTS if _objects(words(text)) else Sign.HARMLESS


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


def is_unread_sentence(text: str) -> bool:
    """Whether a remark is no mere name, such as `gpt-5` or `via CLI`, but a sentence that is not understood."""
    return len(re.findall(r"(?<!\S)[a-z'’]+(?![\w.])", words(text))) > 2 and sign(text) is Sign.NOT_UNDERSTOOD


def without_retry(text: str) -> str:
    """A retry's remark, less what it says of the attempt before."""
    return _AFTER_A_RETRY.sub("", words(text))


def _is_understood(text: str) -> bool:
    """Whether every word and symbol is known, and the review was whole. A long remark has more to say than that."""
    if len(text) > 300:
        return False
    rest = _NO_TROUBLE.sub("", words(text))
    if _NOTHING_DONE.search(_NO_DENIALS.sub("", rest)) or _LEFT_UNDONE.search(rest):
        return False
    if any(int(done) < int(due) for done, due in _SO_MANY_OF.findall(rest)):
        return False
    return not _SAYS_MORE.search(_HARMLESS.sub("", rest))


def _objects(said: str) -> bool:
    return bool(_TELLS_OF_MUST_FIXES.search(said)) and not (_SETTLED.search(said) or _ALL_LESSER.search(said))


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
