"""The judgment and the acceptance, which agents write as sentences."""

import re
from collections.abc import Iterable
from contextlib import suppress

from . import values
from .choices import Choices
from .vocabulary import (
    FRONTEND,
    PLAN,
    POST_PR,
    QA_PASS,
    STARTER_LOOPS,
    STARTER_VERIFIERS,
    Acceptance,
    Loop,
    Verdict,
    Verifier,
)

_WORD = r"(?:over[ -]?done|right[ _-]?sized|under[ -]?done)"
_VERDICT = re.compile(rf"\b{_WORD}\b(?!\?)")
_VERDICTS = {"o": Verdict.OVERDONE, "r": Verdict.RIGHT_SIZED, "u": Verdict.UNDERDONE}
VERDICT_CHOICES = Choices(_WORD)
ACCEPTANCE_CHOICES = Choices(
    r"merged[ _]as[ _-]is|merged[ _](?:after|with)[ _]rework(?: \([^()]{0,30}\))?|rejected|awaiting[ _]review|reverted"
)
_NOT = (
    r"(?:\b(?:not|never|neither|nor|no|without|hardly|than|instead of|far from|if anything,?|(?:would|could) have)"
    r"|n['’]t)"
)
_HEDGES = r"(?: (?:be|been|yet|any|at all|really|quite|exactly|clearly|even|so|too|say|think|call it|it was|need\w*))*"
_DENIED = re.compile(rf"{_NOT}{_HEDGES}(?: {_WORD} or)? $")

_PLAN = r"\bplan(?:ning)?"
_POST_PR = r"\b(?:post[ _-]?(?:pr|impl\w*)|code[ -]review)"
_PASSES = r"(?:pass(?:es)?|cap)\b"
_LANES = r"lanes?\b"


def _loop_dial(loop: str, knob: str) -> re.Pattern[str]:
    """A pattern for "the plan's pass count" and "passes in the plan" alike."""
    loop_first = rf"{loop}(?:[ _-](?:review|loop))*(?:['’]s)?(?:[ _-](?:review|loop))*[ _-]{knob}"
    knob_first = rf"\b{knob} (?:count )?(?:in|on|for|of) (?:the )?{loop}\b"
    return re.compile(f"{loop_first}|{knob_first}")


_DIALS = {
    f"{PLAN}_lanes": _loop_dial(_PLAN, _LANES),
    f"{POST_PR}_lanes": _loop_dial(_POST_PR, _LANES),
    f"{PLAN}_passes": _loop_dial(_PLAN, _PASSES),
    f"{POST_PR}_passes": _loop_dial(_POST_PR, _PASSES),
    QA_PASS: re.compile(r"\bqa(?:\b|_pass)"),
    FRONTEND: re.compile(r"\bfront-?end\b(?! (?:change|code|work|only))"),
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
_NEED_THE_RUN_AS_SUBJECT = (Acceptance.AWAITING_REVIEW, Acceptance.REJECTED)

_UNDONE = re.compile(
    r"\b(?:reverted|undone|undid|rolled (?:it )?back|backed (?:it )?out"
    r"|(?:needed|required|followed by|then) an? (?:revert|rollback)|revert (?:pr|in|merged|landed)|un-merged"
    r"|had to (?:revert|undo|roll (?:it )?back|back (?:it )?out)|reverts (?:it|this)|(?:revert|rollback) followed"
    r"|rollback on \d+|revert(?=: ?#\d)|pulled (?:from|out of) (?:main|master|production))\b"
)
_A_PART = (
    r"(?:(?<!merge )(?<!squash )commit|fix|suggestion|file|hunk|line|test|tweak|edit|rename|part|nit|refactor)(?:e?s)?"
)
# What was undone is a part of the work, or it is only supposed.
_NOT_THE_RUN_BEFORE = re.compile(
    rf"(?:\b(?:{_A_PART}|(?:one|a|some|two) (?:\w+ )?changes?|nothing|none)\b(?: (?!and|but|then|it\b)\w+){{0,5}}"
    r"|\b(?:may|might|could|can|will|would|should|if|unless|needs? to|easily)(?: \w+)? (?:be|been|get)"
    r"|\b(?:if|unless)) $"
)
_NOT_THE_RUN_AFTER = re.compile(
    r":? (?:no|false)\b|[^.;]{0,30}\b(?:before|prior to) (?:the )?merg|\?"
    r"| (?:the|an?|one|two|some|\d+) (?!(?:\w+ )?(?:pr|pull|merge|change|next|same|following|day|hour|week|minute))"
)
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COMMITS = re.compile(rf"(?<![\w#,.-])(\d{{1,4}}|{'|'.join(_NUMBER_WORDS)}) (?:[a-z-]+ ){{0,2}}commits?\b")


def verdict(text: str) -> Verdict:
    """The first verdict that the text asserts, as opposed to denies or lists as a choice."""
    text = _words(VERDICT_CHOICES.in_text(text))
    for match in _VERDICT.finditer(text):
        if _is_asserted(text, match):
            return _VERDICTS[match[0][0]]
    raise ValueError("overdone, right-sized or underdone")


def dial(text: str, loops: Iterable[Loop] = (), verifiers: Iterable[Verifier] = ()) -> str:
    """The dial that the text names, when it names exactly one. It may be of the record's other loops or verifiers."""
    text = values.plain(values.snake(text))
    dials = _DIALS | _other_dials(loops, verifiers, text)
    named = {name for name, pattern in dials.items() if pattern.search(text)}
    for match in _EFFORT.finditer(text):
        named.add(f"effort.{values.key(match[1] or match[2])}")
    lane_of_no_loop = re.search(r"\blanes?\b", text) and not any(name.endswith("_lanes") for name in named)
    if len(named) != 1 or lane_of_no_loop or _BOTH_LOOPS.search(text):
        raise ValueError("one dial, such as plan_passes")
    return named.pop()


def any_dial(text: str) -> str:
    """The dial in a correction, which may be of any loop, as `security_passes` is, or any verifier, as `a11y` is."""
    with suppress(ValueError):
        return dial(text)
    if not re.fullmatch(r"[^\W\d]\w{0,70}", text):
        raise ValueError("one dial, such as plan_passes")
    return text.lower()


def _other_dials(loops: Iterable[Loop], verifiers: Iterable[Verifier], text: str) -> dict[str, re.Pattern[str]]:
    """The patterns for those names that the text may mention. A verifier's name alone must be the whole text."""
    dials = {}
    for loop in loops:
        if loop not in STARTER_LOOPS and loop.partition("_")[0] in text:
            dials[f"{loop}_lanes"] = _loop_dial(_in_any_spelling(loop), _LANES)
            dials[f"{loop}_passes"] = _loop_dial(_in_any_spelling(loop), _PASSES)
    for verifier in verifiers:
        if verifier not in STARTER_VERIFIERS:
            name = _in_any_spelling(verifier)
            dials[verifier] = re.compile(rf"^{name}$|{name}[ _-](?:verifier|check|pass)\b")
    return dials


def _in_any_spelling(name: str) -> str:
    return r"\b" + re.escape(name).replace("_", "[ _-]")


def acceptance(text: str) -> Acceptance:
    """The first outcome that the text asserts of the run."""
    text = _words(ACCEPTANCE_CHOICES.in_text(text))
    said = []
    for outcome, pattern in _OUTCOMES.items():
        for match in re.finditer(pattern, text):
            if _is_asserted(text, match) and _is_about_the_run(outcome, text, match):
                said.append((match.start(), outcome))
    if not said or text.startswith("<"):
        raise ValueError("merged as-is, merged after rework, rejected or awaiting review")
    return min(said)[1]


def says_reverted(text: str) -> bool:
    """Whether the text asserts that the run as a whole was undone."""
    text = _words(ACCEPTANCE_CHOICES.in_text(text))
    for match in _UNDONE.finditer(text):
        before = text[max(0, match.start() - 80) : match.start()]
        of_something_else = _NOT_THE_RUN_BEFORE.search(before) or _NOT_THE_RUN_AFTER.match(text, match.end())
        if _is_asserted(text, match) and not of_something_else:
            return not text.startswith("<")
    return False


def rework_commits(text: str) -> int | None:
    match = _COMMITS.search(values.plain(text))
    if match is None:
        return None
    return int(match[1]) if match[1].isdecimal() else _NUMBER_WORDS.index(match[1])


def _words(text: str) -> str:
    return values.plain(values.snake(text)).replace("_", " ")


def _is_asserted(text: str, match: re.Match[str]) -> bool:
    return not _DENIED.search(text[max(0, match.start() - 60) : match.start()])


def _is_about_the_run(outcome: Acceptance, text: str, match: re.Match[str]) -> bool:
    if outcome not in _NEED_THE_RUN_AS_SUBJECT or _NAMES_THE_RUN.search(match[0]):
        return True
    return bool(_OF_THE_RUN.search(text, max(0, match.start() - 80), match.start()))
