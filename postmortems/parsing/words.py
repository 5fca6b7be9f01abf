"""The fixed vocabulary of a run."""

from enum import StrEnum
from typing import TypeAlias


class Loop(StrEnum):
    PLAN = "plan"
    POST_PR = "post_pr"


class Stage(StrEnum):
    PASS1 = "pass1"
    LATER = "later"


class Verifier(StrEnum):
    QA_PASS = "qa_pass"
    FRONTEND = "frontend"

    @property
    def count_key(self) -> str:
        return "qa_findings" if self is Verifier.QA_PASS else "frontend_findings"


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


class Kind(StrEnum):
    POSTMORTEM = "postmortem"
    WRAP_UP = "wrap-up-report"


Count: TypeAlias = int | NoCount

SINGLE, DUAL = "single", "dual"
USUAL_LANES = ("codex", "claude")
