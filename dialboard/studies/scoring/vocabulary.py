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
    "cancelled canceled killed interrupted skipped ratelimited refused unavailable noanswer oom didnotfinish"
)
FAILED_IF_GIVEN = _words("error err errormessage errormsg errortype exception traceback failure failurereason")
FAILED_IF_FALSE = _words(
    "ok success successful succeeded complete completed finished done answered responded ran parsed"
)
PARTIAL_IF_TRUE = _words("partial incomplete truncated")
# A key that only contains one of these, such as error_count, may or may not mean that the review failed.
FAILURE_STEMS = ("error", "fail", "exception", "crash", "abort", "timedout", "skipreason", "skipped")
EXIT_CODES = _words("exit exitcode exitstatus returncode rc")
HTTP_STATUSES = _words("httpstatus statuscode")
# The text under these says how the review ended, and not what it thought of the change.
ENDINGS = _words("state outcome result reason stopreason finishreason subtype signal verdict")
# The text under these names something, such as a branch called fix-timeout.
NAMES = _words("id name title model branch path file url link prompt command group runid")
FOUND = _words(
    "found caught hits matched detected bugs issues problems mustfix mustfixes findingcount findingscount numfindings"
)
DOLLARS = _words(
    "costusd usd usdcost dollars dollarcost costdollars priceusd spendusd spentusd usdspent totalusd totalcostusd "
    "costinusd"
)
TOKENS = _words("totaltokens tokensused tokencount")
MONEY_OF_UNKNOWN_UNIT = _words("cost totalcost price spend money cents costcents eur costeur gbp costgbp")
ATTEMPT = _words("try attemptno attemptnumber trynumber")
RETRY = _words("retry isretry retryno retrynumber retrycount rerun isrerun")
VERDICT = _words("decision recommendation")
APPROVED_IF_TRUE = _words("approved approve lgtm")
APPROVED_IF_FALSE = _words("blocked blocking blocksmerge changesrequested")

# Keys of a finding.
GATING = _words("blocking blocks blocker isblocking gates mustfix")
NOT_GATING = _words("nonblocking nongating advisory nit")
TRUE_IF_TRUE = _words("truepositive istruepositive tp correct iscorrect matched hit")
NOT_JUDGED_IF_GIVEN = _words("judgeerror judgefailed")
NOT_JUDGED_IF_TRUE = _words("unjudged notjudged pending needsjudging unreviewed unscored ungraded")
NOT_JUDGED_IF_FALSE = _words("judged isjudged adjudicated assessed evaluated graded labeled labelled scored reviewed")

# Values.
NOT_COMPLETED = _words(
    "failed failure error errored exception crash crashed timeout timedout aborted cancelled canceled killed "
    "interrupted skipped ratelimit ratelimited refused unavailable noanswer noresponse notrun incomplete truncated"
)
NOT_JUDGED = _words("pending unjudged notjudged notyetjudged unreviewed unscored ungraded undecided todo tbd")
APPROVED = _words("approve approved lgtm")
TRUE_FINDING = _words("tp truepositive")
_FAILURE_PHRASE = re.compile(
    r"(?<![a-z])(?<!no )(?:errors?|errored|failed|crash(?:ed)?|timed?[ _-]?out|abort(?:ed)?|cancell?ed|killed"
    r"|rate[ _-]?limit(?:ed)?|quota|overloaded|oom|out of memory|sig(?:kill|term|segv)|traceback"
    r"|max[ _-]?(?:turns|tokens)|no (?:answer|output|response)|did not (?:run|finish))(?![a-z])",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;:.!(—–]| [ -] ")
_CONDITION = re.compile(r"\b(?:after|once|if|but|when|unless|until|pending|provided|subject|except|not)\b", re.I)
_APPROVAL = re.compile(
    r"(approve[ds]?|approval|accept(ed)?|pass(ed|es)?|allow(ed)?|ok(ay)?|clean|lgtm|looksgood(tome)?|ship(it)?"
    r"|merge|mergeable|(ready|safe|ok|good)to(merge|ship|go)|no(issues|blockers|mustfix(es)?)|nonblocking"
    r"|nochanges(requested|needed)|patchiscorrect)"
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
    """Say whether a review's verdict lets the change through, as "LGTM, two nits" does and "LGTM, once fixed" not."""
    if not verdict:
        return False
    spaced = verdict.replace("_", " ")
    first_clause = _CLAUSE_END.split(spaced, maxsplit=1)[0]
    if _CONDITION.search(spaced, len(first_clause)):
        return False
    return _APPROVAL.fullmatch(squeezed(first_clause)) is not None


def tells_of_failure(value: object) -> bool:
    """Say whether a value is a text with words such as "timed out"."""
    return isinstance(value, str) and _FAILURE_PHRASE.search(value) is not None
