"""The fixed vocabulary of a run."""

from enum import StrEnum
from typing import TypeAlias, TypeGuard

Loop: TypeAlias = str
"""The name of a review loop, as the records give it."""

Verifier: TypeAlias = str
"""The name of a verifier, as the records give it."""

PLAN, POST_PR = "plan", "post_pr"
BOTS = "bots"
"""The loop of review bots, which answer on their own and are no part of the pipeline that a plan steers."""
QA_PASS, FRONTEND = "qa_pass", "frontend"

STARTER_LOOPS = (PLAN, POST_PR)
STARTER_VERIFIERS = (QA_PASS, FRONTEND)
"""The starter table has dials for these loops and verifiers, and every run speaks of them."""


def count_key(verifier: Verifier) -> str:
    """The key that holds a verifier's number of findings."""
    return "qa_findings" if verifier == QA_PASS else f"{verifier}_findings"


def counted_verifier(key: str) -> Verifier | None:
    """The verifier whose number of findings this key holds, if it is such a key."""
    if key == count_key(QA_PASS):
        return QA_PASS
    if key.endswith("_findings") and "." not in key:
        return key.removesuffix("_findings")
    return None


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


class Match(StrEnum):
    """How sure it is that findings are of one defect."""

    PROPOSED = "proposed"
    CONFIRMED = "confirmed"


class DocumentKind(StrEnum):
    POSTMORTEM = "postmortem"
    WRAP_UP = "wrap-up-report"
    MEASUREMENT = "measurement"
    """What a program counted, as opposed to what an agent reports of itself."""
    SPENDING = "spending"
    """Sums of what was spent outside any run."""


class ValueOrigin(StrEnum):
    """Where a value of a run came from. Each kind of document is an origin of the same name."""

    PULL_REQUEST = "pull-request"
    MEASUREMENT = "measurement"
    WRAP_UP = "wrap-up-report"
    POSTMORTEM = "postmortem"
    CORRECTION = "correction"

    @property
    def label(self) -> str:
        return self.name.lower().replace("wrap_up", "wrap-up").replace("_", " ")


class WarningKind(StrEnum):
    NO_DIAL_BLOCK = "no_dial_block"
    NOT_READ = "not_read"
    DOUBT = "doubt"
    CONTRADICTION = "contradiction"
    OTHER = "other"


Count: TypeAlias = int | NoCount

SINGLE, DUAL = "single", "dual"
USUAL_LANES = ("codex", "claude")
AGENTS_AND_BOTS = ("claude", "codex", "copilot", "gemini")
"""The names that both a coding agent and a review bot go by."""
LANE_KEYS = ("lanes", "requested_lanes", "effective_lanes")


def weight(count: Count | None) -> float:
    """The rank of a count. The larger wins, `failed` and a zero in doubt beat zero, and anything beats silence."""
    if isinstance(count, int):
        return count
    return _WEIGHTS[count]


def is_positive(count: Count | None) -> TypeGuard[int]:
    return isinstance(count, int) and count > 0


_WEIGHTS = {NoCount.FAILED: 0.5, NoCount.UNKNOWN: 0.25, NoCount.NOT_RUN: -1, None: -2}
