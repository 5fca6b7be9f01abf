"""What review bots said on one pull request, as a document holds it."""

from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field


class BotAnswer(StrEnum):
    OK = "ok"
    """It has findings, or it says that it found none."""
    FAILED = "failed"
    """The bot refused or broke."""
    UNKNOWN = "unknown"
    """It has no findings, and none of the bot's known marks."""


class FindingMark(StrEnum):
    """What the bot later said of its own finding. It is a hint, and changes no count."""

    ADDRESSED = "addressed"
    DISMISSED = "dismissed"


class BotFinding(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str = Field(description="Unique in its pull request, and the same after an edit or another sweep.")
    url: str
    title: str
    text: str = Field("", description="The bot's own words on the defect, without its badges and boilerplate.")
    severity: str | None = Field(None, description="The bot's own word.")
    must_fix: bool = True
    path: str | None = None
    first_line: int | None = None
    last_line: int | None = None
    commit: str | None = Field(None, description="The commit that the lines belong to.")
    mark: FindingMark | None = None


class BotReview(BaseModel):
    """One bot's review of one commit. A bot's passes are its reviews in the order of `at`."""

    model_config = ConfigDict(frozen=True)

    lane: str
    at: datetime
    url: str
    answer: BotAnswer
    reason: str | None = Field(None, description="Why it failed, such as `rate limited`.")
    commit: str | None = None
    findings: list[BotFinding] = Field(default_factory=list, description="Only those that are new in this review.")
    partial: bool = Field(False, description="It may have found more than these.")
