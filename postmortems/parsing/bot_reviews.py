"""What review bots said on one pull request, as a document holds it."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, TypeAlias

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field


def _in_utc(moment: datetime) -> datetime:
    if not 2000 <= moment.year < 2100:
        raise ValueError("a date from 2000 to 2099")
    return moment.astimezone(UTC)


Moment: TypeAlias = Annotated[AwareDatetime, AfterValidator(_in_utc)]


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

    @property
    def place(self) -> str | None:
        """Its file and lines, as in `src/cart.py:10-12`."""
        if not (self.path and self.last_line):
            return self.path
        if self.first_line in (None, self.last_line):
            return f"{self.path}:{self.last_line}"
        return f"{self.path}:{self.first_line}-{self.last_line}"


class BotReview(BaseModel):
    """One bot's review of one commit. A bot's passes are its reviews in the order of `at`."""

    model_config = ConfigDict(frozen=True)

    lane: str = Field(min_length=1)
    at: Moment
    url: str
    answer: BotAnswer
    reason: str | None = Field(None, description="Why it failed, such as `rate limited`.")
    commit: str | None = None
    findings: list[BotFinding] = Field(default_factory=list, description="Only those that are new in this review.")
    partial: bool = Field(False, description="It may have found more than these.")


class BotsAccount(BaseModel):
    """All the bots' reviews of one pull request."""

    model_config = ConfigDict(frozen=True)

    reviews: list[BotReview]
    capped: bool = Field(False, description="Some comments were not read, or did not fit.")
    shortened: bool = Field(False, description="The findings' texts were cut to fit.")

    @property
    def findings(self) -> list[BotFinding]:
        findings = []
        for review in self.reviews:
            findings += review.findings
        return findings

    @property
    def findings_by_lane(self) -> dict[str, list[BotFinding]]:
        by_lane: dict[str, list[BotFinding]] = {}
        for review in self.reviews:
            by_lane.setdefault(review.lane, []).extend(review.findings)
        return by_lane
