"""The words for how grave a finding is, and for one that was shown to be wrong."""

import re

from . import values

MUST_FIX = r"(?:must ?fix(?:es)?|mfs?|musts?|blockers?|(?<!non )(?<!not )blocking)"
GRAVE = r"(?:p[01]s?|s[01]|sev ?[01]|criticals?|crit|highs?|majors?|severe|serious|important)"
"""Each of these is one kind of Must Fix among several."""
LESSER = (
    r"(?:(?:should|could|may) ?fix(?:es)?|sfs?|shoulds?|nit ?picks?|nits?|minors?|lows?|mediums?|moderate"
    r"|p[2-5]s?|s[3-5]|sev ?[3-5]|suggestions?|nice to haves?|non ?blocking|non ?blockers?|not blocking|optional"
    r"|consider|info|informational|notes?|questions?|trivial|cosmetics?|style|stylistic|advisory|polish|fyi"
    r"|med|lesser|improvements?|enhancements?|tiny|negligible|hints?|observations?|not (?:a )?must ?fix)"
)

_FILLER = re.compile(r"\b(?:severity|priority|prio|level|findings?|issues?|only|just|very|an?)\b")
_ALL_LESSER = re.compile(rf"{LESSER}(?: {LESSER})*")

_WRONG = re.compile(
    r"\b(?:refuted|rebutted|disproved|disproven|debunked|false ?(?:positives?|alarm)|fps?|invalidated|overturned"
    r"|invalid(?! (?:input|state|data|value|json|url|id|token|config|date)s?\b)|misread|reviewer (?:error|mistake)"
    r"|no (?:bug|defect)|(?:incorrect|wrong|false) finding|work(?:s|ing) as (?:intended|designed)"
    r"|withdrawn|retracted|hallucinat\w+|bogus|spurious|unfounded|non ?issue"
    r"|not (?:an? )?(?:real |actual )?(?:bug|issue|defect|problem)|not (?:real|valid)"
    r"|(?:shown|proved|proven|found|turned out|was|as) (?:to be )?(?:wrong|false|incorrect|mistaken))\b"
    r"|^(?:wrong|incorrect|mistaken)(?=$| see | because )"
)
# After one of these, the finding may still stand: "not refuted", "partly refuted", "fixed the invalid path".
_DOUBT_BEFORE = re.compile(
    r"\b(?:not|never|no|\w+n t|cannot|partly|partially|half|maybe|possibly|possible|probably|likely|suspected"
    r"|unless|if|but|then|fixed|reinstated|upheld|open|pending|disputed)\b"
)
# So it may before one of these. A reason, as in "refuted: it is not reachable", changes nothing.
_DOUBT_AFTER = re.compile(
    r"\b(?:partly|partially|in part|maybe|possibly|probably|likely|suspected|unless|if|but|then|(?<!not )fixed"
    r"|reinstated|upheld|still open|pending|disputed|not (?:yet|sure|confirmed|verified))\b|^ (?:no|not|open)$"
)
_RAISED = re.compile(rf"\b(?:raised|upgraded|promoted|escalated|really|actually|now|but)\b.*\b(?:{MUST_FIX}|{GRAVE})\b")


@values.remembered
def is_lesser(severity: str) -> bool:
    """Whether a severity, such as `should_fix` or `p3`, is plainly less than a Must Fix."""
    words = _FILLER.sub("", severity.replace("_", " ")).split()
    return bool(_ALL_LESSER.fullmatch(" ".join(words)))


@values.remembered
def is_refuted(outcome: str) -> bool:
    """Whether an outcome, such as `refuted_by_the_verifier`, says that the finding was wrong."""
    said = outcome.replace("_", " ")
    wrong = _WRONG.search(said)
    if wrong is None:
        return False
    return not (_DOUBT_BEFORE.search(said[: wrong.start()]) or _DOUBT_AFTER.search(said[wrong.end() :]))


def severity(text: str) -> str:
    """A severity as a key, less any remark. One that raises it stays, since `low, raised to high` is not `low`."""
    whole = values.key(text)
    return whole[:60] if _RAISED.search(whole.replace("_", " ")) else values.name(text)
