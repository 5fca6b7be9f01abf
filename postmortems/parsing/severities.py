"""The words for how grave a finding is, and for one that was shown to be wrong."""

import re

from .values import remembered

MUST_FIX = r"(?:must ?fix(?:es)?|mfs?|musts?|blockers?|(?<!non )(?<!not )blocking)"
GRAVE = r"(?:p[01]s?|s[01]|sev ?[01]|criticals?|crit|highs?|majors?|severe|serious|important)"
"""Each of these is one kind of Must Fix among several."""
LESSER = (
    r"(?:(?:should|could|may) ?fix(?:es)?|sfs?|shoulds?|nit ?picks?|nits?|minors?|lows?|mediums?|moderate"
    r"|p[2-5]s?|s[3-5]|sev ?[3-5]|suggestions?|nice to haves?|non ?blocking|non ?blockers?|not blocking|optional"
    r"|consider|info|informational|notes?|questions?|trivial|cosmetics?|style|stylistic|advisory|polish|fyi)"
)

_FILLER = re.compile(r"\b(?:severity|priority|prio|level|findings?|issues?|only|just|very|an?)\b")
_ALL_LESSER = re.compile(rf"{LESSER}(?: {LESSER})*")

_WRONG = re.compile(
    r"\b(?:refuted|rebutted|disproved|disproven|debunked|false ?(?:positives?|alarm)|fps?|invalid|invalidated"
    r"|withdrawn|retracted|hallucinat\w+|bogus|spurious|unfounded|non ?issue"
    r"|not (?:an? )?(?:real |actual )?(?:bug|issue|defect|problem)|not (?:real|valid)"
    r"|(?:shown|proved|proven|found|turned out|was) (?:to be )?(?:wrong|false|incorrect|mistaken))\b"
    r"|^(?:wrong|incorrect|mistaken)$"
)
# Beside one of these, the finding may still stand: "not refuted", "partly refuted", "invalid input, fixed".
_STILL_STANDS = re.compile(
    r"\b(?:not|never|no|\w+n t|cannot|partly|partially|half|maybe|possibly|possible|probably|likely|suspected"
    r"|unless|if|but|then|fixed|reinstated|upheld|open|pending|disputed)\b"
)


@remembered
def is_lesser(severity: str) -> bool:
    """Whether a severity, such as `should_fix` or `p3`, is plainly less than a Must Fix."""
    words = _FILLER.sub("", severity.replace("_", " ")).split()
    return bool(_ALL_LESSER.fullmatch(" ".join(words)))


@remembered
def is_refuted(outcome: str) -> bool:
    """Whether an outcome, such as `refuted_by_the_verifier`, says that the finding was wrong."""
    rest, times_said = _WRONG.subn("", outcome.replace("_", " "))
    return times_said > 0 and not _STILL_STANDS.search(rest)
