"""What one document states, typed but not yet reconciled."""

from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from .vocabulary import DocumentKind, Loop

Facts: TypeAlias = dict[str, Any]
"""Known values by dotted path, such as `passes.plan.used`. An unknown value has no entry, except a zero in doubt."""


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


class Review(Frozen):
    """One lane's look at one pass. With no lane, it was the loop's only one."""

    loop: Loop
    number: int = Field(alias="pass")
    lane: str | None = None
    phase: str | None = None
    model: str | None = None
    effort: str | None = None
    shadow: bool = False
    failed: bool = False
    found: list[str] | int | None = None
    tokens: int | None = None
    tokens_lower_bound: bool = False
    wall_clock_s: int | None = None

    @property
    def size(self) -> int | None:
        return len(self.found) if isinstance(self.found, list) else self.found


class Agent(Frozen):
    role: str | None = None
    lane: str | None = None
    model: str | None = None
    effort: str | None = None
    dispatches: int | None = None
    wall_clock_s: int | None = None
    tokens: int | None = None
    tokens_lower_bound: bool = False


class Address(Frozen):
    """Which run a document is about. `item` is in the form that items are matched by."""

    repo: str
    pr: int | None = None
    item: str = ""
    label: str = ""

    @property
    def key(self) -> str:
        base = f"{self.repo}#{self.pr}" if self.pr else f"{self.repo}:{self.item}"
        return f"{base}/{self.label}" if self.label else base


class Thread(Frozen):
    """The pull request or item that a comment was left on."""

    pr: int | None = None
    item: str = ""


class Record(Frozen):
    address: Address
    names_repo: bool
    took_thread: bool = False
    kind: DocumentKind
    has_dials: bool
    facts: Facts
    reviews: list[Review] = []
    agents: list[Agent] = []
    extra: dict[str, Any] = {}
    warnings: list[str] = []
