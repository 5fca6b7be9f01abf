"""The other words in which a harness may say what a study's own keys say.

Each is written as `squeezed` gives it, so that timed_out, timedOut and "Timed out" are one word.
"""

import re
from functools import lru_cache

_NOT_A_LETTER = re.compile(r"[\W_]+")
_LONGEST_WORD = 60


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


YES = _words("true yes y")
NO = _words("false no n none null 0")

# Keys of a review.
FAILED_IF_TRUE = _words(
    "failed fail failure isfailed hasfailed error errored iserror haserror crash crashed timeout timedout aborted "
    "cancelled canceled killed interrupted skipped ratelimited refused unavailable noanswer"
)
FAILED_IF_GIVEN = _words("error err errormessage errormsg errortype exception traceback failure failurereason")
FAILED_IF_FALSE = _words("ok success successful succeeded complete completed finished done answered responded ran")
PARTIAL_IF_TRUE = _words("partial incomplete truncated")
# A key that only contains one of these, such as error_count, may or may not mean that the review failed.
FAILURE_STEMS = ("error", "fail", "exception", "crash", "abort", "timedout", "skipreason", "skipped")
EXIT_CODES = _words("exit exitcode exitstatus returncode rc")
HTTP_STATUSES = _words("httpstatus statuscode")
FOUND = _words("found caught hits matched detected bugs issues mustfix mustfixes findingcount findingscount")
DOLLARS = _words("costusd usd usdcost dollars costdollars priceusd spendusd totalusd totalcostusd costinusd")
MONEY_OF_UNKNOWN_UNIT = _words("cost totalcost price spend money cents costcents eur costeur gbp costgbp")
ATTEMPT = _words("try attemptno attemptnumber trynumber")
RETRY = _words("retry isretry retryno retrynumber retrycount")
VERDICT = _words("decision recommendation")
APPROVED_IF_TRUE = _words("approved approve lgtm")

# Keys of a finding.
GATING = _words("blocking blocks blocker isblocking gates mustfix")
NOT_JUDGED_IF_TRUE = _words("unjudged notjudged pending needsjudging unreviewed unscored ungraded")
NOT_JUDGED_IF_FALSE = _words("judged isjudged adjudicated assessed evaluated graded labeled labelled scored")

# Values.
NOT_COMPLETED = _words(
    "failed failure error errored exception crash crashed timeout timedout aborted cancelled canceled killed "
    "interrupted skipped ratelimit ratelimited refused unavailable noanswer noresponse notrun incomplete truncated"
)
NOT_JUDGED = _words("pending unjudged notjudged notyetjudged unreviewed unscored ungraded undecided todo tbd")
_APPROVAL = re.compile(
    r"(approve[ds]?|approval|accept(ed)?|pass(ed|es)?|allow(ed)?|ok(ay)?|clean|lgtm|looksgood(tome)?|ship(it)?"
    r"|merge|mergeable|(ready|safe|ok|good)to(merge|ship|go)|no(issues|blockers|mustfix(es)?)|nonblocking)"
    r"(with(minor)?(nits|comments|suggestions|notes|warnings))?"
)


def squeezed(text: str) -> str:
    """Return only the letters and digits of a key or a short value, in lower case. Long text is no word."""
    return _squeezed(text) if len(text) <= _LONGEST_WORD else ""


@lru_cache(maxsize=4096)
def _squeezed(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).lower()


def is_one_of(value: object, words: frozenset[str]) -> bool:
    return isinstance(value, str) and squeezed(value) in words


def is_yes(value: object) -> bool:
    return value is True or is_one_of(value, YES)


def is_no(value: object) -> bool:
    return value == 0 or is_one_of(value, NO)


def is_given(value: object) -> bool:
    """Say whether a value says anything: it is not empty, zero or a word for no."""
    return bool(value) and not is_no(value)


def is_approval(verdict: str | None) -> bool:
    """Say whether a review's verdict lets the change through."""
    return bool(verdict and _APPROVAL.fullmatch(squeezed(verdict)))
