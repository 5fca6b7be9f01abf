"""The judgment and the acceptance, which agents write as sentences."""

import re

from . import values
from .vocabulary import Acceptance, Verdict

_WORD = r"(?:over[ -]?done|right[ _-]?sized|under[ -]?done)"
_VERDICT = re.compile(rf"\b{_WORD}\b(?!\?)")
_CHOICES = re.compile(rf"{_WORD}(?: ?[|/] ?{_WORD})+|{_WORD}, {_WORD},? or {_WORD}")
_NOT = (
    r"(?:\b(?:not|never|neither|nor|no|without|hardly|than|instead of|far from|if anything,?|(?:would|could) have)"
    r"|n['’]t)"
)
_HEDGES = r"(?: (?:be|been|yet|any|at all|really|quite|exactly|clearly|even|so|too|say|think|call it|it was|need\w*))*"
_DENIED = re.compile(rf"{_NOT}{_HEDGES}(?: {_WORD} or)? $")

_LOOP_WORDS = {"plan": r"\bplan(?:ning)?", "post_pr": r"\b(?:post[ _-]?(?:pr|impl\w*)|code[ -]review)"}
_BETWEEN = r"(?:['’]s)?(?:[ _-](?:review|loop))*[ _-]"
_KNOBS = {"passes": r"(?:pass(?:es)?|cap)\b", "lanes": r"lanes?\b"}
_DIALS = {
    **{
        f"{loop}_{knob}": re.compile(
            rf"{word}{_BETWEEN}{ending}|\b{ending} (?:count )?(?:in|on|for|of) (?:the )?{word}\b"
        )
        for loop, word in _LOOP_WORDS.items()
        for knob, ending in _KNOBS.items()
    },
    "qa_pass": re.compile(r"\bqa(?:\b|_pass)"),
    "frontend": re.compile(r"\bfront-?end\b(?! (?:change|code|work|only))"),
}
_EFFORT = re.compile(
    r"\beffort\.([a-z_]{1,50})|\b((?:plan|code)[ _-]reviewer|implementer)(?:['’]s)? (?:reasoning )?effort"
)
_BOTH_LOOPS = re.compile(r"\bplan (?:and|or|&) post|\bpost[ _-]?pr (?:and|or|&) plan")

_REWORK = r"(?:rework|(?<!merge )(?<!squash )commit|fix|change)"
_NONE = r"\b(?:no|0|zero|without)\b"
_THE_RUN = r"(?:it|this|(?:the |this )?(?:pr|pull request|run|work|change|branch|item)(?: #?\d+)?|#\d+)"
_ENDS_THERE = r"(?= ?(?:$|[^\w\s#])| (?:by|without|as|in|on|after|because|since|for|due|unmerged|outright)\b)"
_OUTCOMES = {
    Acceptance.AWAITING_REVIEW: (
        rf"awaiting|pending(?:{_ENDS_THERE}| (?:\w+ )?(?:review|merge|approval))|still open|(?:under|in) review"
        r"|(?:not|n['’]t) (?:yet |been )+merged|not merged yet"
    ),
    Acceptance.REJECTED: (
        rf"(?:rejected|abandoned|closed(?! as merged))(?: it| th(?:e|is) (?:pr|pull request|run))?{_ENDS_THERE}"
    ),
    Acceptance.MERGED_AFTER_REWORK: rf"merged,? (?:after|with|following)\b(?:(?!{_NONE})[^.]){{0,60}}?{_REWORK}",
    Acceptance.MERGED_AS_IS: (
        r"merged\W{1,3}(?:as[ -]is|unchanged)"
        rf"|merged\b(?:(?!{_REWORK})[^.]){{0,40}}?{_NONE} (?:any |further )?(?:rework|change)"
    ),
}
# A suggestion can be rejected and a thread closed, so these outcomes need the run as their subject, or none.
_OF_THE_RUN = re.compile(
    r"(?:^|[.;,!?—–]| - |(?:status|outcome|result|acceptance):)\W{0,6}"
    rf"(?:{_THE_RUN}(?:['’]s)?:? ?)?"
    r"(?:(?:is|was|has|been|got|remains|still|now|then|later|currently|finally|ultimately|open|reviewed|and|but) ?)*$"
)
_NAMES_THE_RUN = re.compile(r"\b(?:the|this) (?:pr|pull request|run)\b")
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def _asserted(text: str, match: re.Match[str]) -> bool:
    return not _DENIED.search(text[max(0, match.start() - 60) : match.start()])


def verdict(text: str) -> Verdict:
    """The first verdict that the text asserts, as opposed to denies or lists as a choice."""
    text = _CHOICES.sub("", values.plain(text).replace("_", " "))
    for match in _VERDICT.finditer(text):
        if _asserted(text, match):
            return next(found for found in Verdict if found[0] == match[0][0])
    raise ValueError("overdone, right-sized or underdone")


def dial(text: str) -> str:
    """The dial that the text names, when it names exactly one."""
    text = values.plain(text)
    named = {name for name, pattern in _DIALS.items() if pattern.search(text)}
    named |= {f"effort.{values.key(match[1] or match[2])}" for match in _EFFORT.finditer(text)}
    loose_lane = re.search(r"\blanes?\b", text) and not any(name.endswith("_lanes") for name in named)
    if len(named) != 1 or loose_lane or _BOTH_LOOPS.search(text):
        raise ValueError("one dial, such as plan_passes")
    return named.pop()


def acceptance(text: str) -> Acceptance:
    text = values.plain(text).replace("_", " ")
    said = [
        (match.start(), outcome)
        for outcome, pattern in _OUTCOMES.items()
        for match in re.finditer(pattern, text)
        if _asserted(text, match) and (outcome.startswith("merged") or _of_the_run(text, match))
    ]
    if not said or text.startswith("<"):
        raise ValueError("merged as-is, merged after rework, rejected or awaiting review")
    return min(said)[1]


def _of_the_run(text: str, match: re.Match[str]) -> bool:
    return bool(_OF_THE_RUN.search(text, max(0, match.start() - 80), match.start()) or _NAMES_THE_RUN.search(match[0]))


def rework_commits(text: str) -> int | None:
    number = rf"(?<![\w#,.-])(\d{{1,4}}|{'|'.join(_NUMBER_WORDS)})"
    if not (match := re.search(rf"{number} (?:[a-z-]+ ){{0,2}}commits?\b", values.plain(text))):
        return None
    return int(match[1]) if match[1].isdigit() else _NUMBER_WORDS.index(match[1])
