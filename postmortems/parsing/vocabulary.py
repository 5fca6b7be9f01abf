"""The fixed vocabulary of a run."""

from enum import StrEnum
from typing import TypeAlias

Loop: TypeAlias = str
"""The name of a review loop, as the records give it."""

Verifier: TypeAlias = str
"""The name of a verifier, as the records give it."""

PLAN, POST_PR = "plan", "post_pr"
QA_PASS, FRONTEND = "qa_pass", "frontend"

STARTER_LOOPS = (PLAN, POST_PR)
STARTER_VERIFIERS = (QA_PASS, FRONTEND)
"""The starter table has dials for these loops and verifiers, and every run speaks of them."""


def count_key(verifier: Verifier) -> str:
    """The key that holds a verifier's number of findings."""
    return "qa_findings" if verifier == QA_PASS else f"{verifier}_findings"


class Stage(StrEnum):
    PASS1 = "pass1"
    LATER = "later"


class Setting(StrEnum):
    """What a verifier did in one run."""

    RAN = "ran"
    TRIMMED = "trimmed"
    SKIPPED = "skipped"
    DISABLED_BY_ITEM = "disabled_by_item"

    @property
    def ran(self) -> bool:
        return self in (Setting.RAN, Setting.TRIMMED)


class NoCount(StrEnum):
    """Why there is no number of findings."""

    UNKNOWN = "unknown"
    FAILED = "failed"
    NOT_RUN = "not_run"


class Verdict(StrEnum):
    OVERDONE = "overdone"
    RIGHT_SIZED = "right-sized"
    UNDERDONE = "underdone"


class Acceptance(StrEnum):
    MERGED_AS_IS = "merged_as_is"
    MERGED_AFTER_REWORK = "merged_after_rework"
    MERGED = "merged"
    """The pull request merged, and nothing says whether it was reworked."""
    REJECTED = "rejected"
    AWAITING_REVIEW = "awaiting_review"


class DocumentKind(StrEnum):
    POSTMORTEM = "postmortem"
    WRAP_UP = "wrap-up-report"


Count: TypeAlias = int | NoCount

SINGLE, DUAL = "single", "dual"
USUAL_LANES = ("codex", "claude")
