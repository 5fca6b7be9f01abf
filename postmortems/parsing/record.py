"""What one document states, typed but not yet reconciled."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from .bot_reviews import BotsAccount, FindingMark
from .vocabulary import BOTS, DocumentKind, Loop, Stage, ValueOrigin, WarningKind

Facts: TypeAlias = dict[str, Any]
"""Known values by dotted path, such as `passes.plan.used`. An unknown value has no entry, except a zero in doubt."""

NO_DIAL_BLOCK = "There is no dial block, so the dials are unknown."


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


class Usage(Frozen):
    """Tokens by class. `input` leaves out both cache classes. A class that was not stated is None."""

    input: int | None = None
    output: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None

    @property
    def complete(self) -> bool:
        """Whether input and output are both known. Many tools have no cache, and state nothing of one."""
        return self.input is not None and self.output is not None


class Spender(Frozen):
    """What a review and an agent share: who did the work, and what it cost."""

    lane: str | None = None
    role: str | None = None
    model: str | None = None
    models: list[str] = Field(default_factory=list, description="Where it names several, in place of `model`.")
    effort: str | None = None
    wall_clock_s: int | None = None
    tokens: int | None = Field(None, description="Input, output and cache writes. Cache reads are left out.")
    tokens_lower_bound: bool = False
    usage: Usage | None = Field(None, description="The same tokens by class, with the cache reads.")
    cost_usd: float | None = Field(None, description="What it says that it cost.")
    cost_lower_bound: bool = False
    list_usd: float | None = Field(None, description="What its requests come to at list prices.")
    list_lower_bound: bool = False


class NamedFinding(Frozen):
    """A finding as its review worded it. Only a bot's has more than a title and a place."""

    title: str | None = None
    place: str | None = None
    id: str | None = Field(None, description="Unique in its pull request, and the same after another sweep.")
    defect: str | None = Field(None, description="Its key in `defects`, which matched findings share.")
    url: str | None = Field(None, description="Its comment.")
    severity: str | None = Field(None, description="The bot's own word.")
    must_fix: bool = True
    mark: FindingMark | None = Field(None, description="What the bot later said of it. It changes no count.")

    @model_serializer(mode="wrap")
    def _without_a_bots_keys(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        """A return type would take the place of the fields in the JSON Schema."""
        if self.id is None:
            return {"title": self.title, "place": self.place}
        return serialize(self)


class Review(Spender):
    """One lane's look at one pass. With no lane, it was the loop's only one."""

    loop: Loop
    number: int = Field(alias="pass")
    phase: str | None = None
    attempt: int | None = None
    shadow: bool = False
    failed: bool = False
    not_run: bool = Field(False, description="The lane was left out of this pass on purpose.")
    found: list[str] | int | None = None
    found_lower_bound: bool = False
    measured_only: bool = Field(False, description="Only a measurement lists it.")
    parts: list["Review"] = Field(default_factory=list, description="The attempts or reviewers that it adds up.")
    id: str | None = Field(None, description="A measured review's, which is the same on every machine.")
    same_as: list[str] = Field(default_factory=list, description="Its other ids.")
    started_at: datetime | None = None
    commit: str | None = Field(None, description="The commit that it reviewed.")
    findings: list[NamedFinding] = Field(default_factory=list, description="Some or all of what it found.")
    url: str | None = Field(None, description="Where a bot left it.")
    reason: str | None = Field(None, description="Why a bot's review failed.")

    @property
    def ids(self) -> list[str]:
        """All the ids of a measured review, its own first."""
        return [self.id, *self.same_as] if self.id else []

    @property
    def from_transcript(self) -> bool:
        """Whether only a transcript tells of it, so that its pass is just its place in time among those seen."""
        return self.measured_only and self.id is not None and not self.from_bot

    @property
    def from_bot(self) -> bool:
        """Whether it was read from a bot's own comments."""
        return self.loop == BOTS and self.id is not None

    @property
    def size(self) -> int | None:
        return len(self.found) if isinstance(self.found, list) else self.found

    @property
    def stage(self) -> Stage:
        return Stage.PASS1 if self.number == 1 else Stage.LATER

    @property
    def steered(self) -> bool:
        """Whether it ran as a part of its loop: it is no shadow, and was not left out."""
        return not (self.shadow or self.not_run)

    @property
    def path(self) -> str:
        """Its name in corrections and disagreements. Rows with the same path are one review."""
        steps = ["reviews", self.loop]
        if self.phase:
            steps.append(f"phase:{self.phase}")
        steps += [f"pass{self.number}", self.lane or "?"]
        if self.shadow:
            steps.append(f"shadow:{self.model or ''}:{self.effort or ''}")
        return ".".join(steps)


class Agent(Spender):
    dispatches: int | None = None


def agent_paths(agents: Iterable[Agent]) -> list[str]:
    """Each agent's name in corrections, in order. The second agent with one role and lane ends in `:2`."""
    seen: Counter[str] = Counter()
    paths = []
    for agent in agents:
        path = f"agents.{agent.role or '?'}"
        if agent.lane:
            path += f".{agent.lane}"
        seen[path] += 1
        paths.append(path if seen[path] == 1 else f"{path}:{seen[path]}")
    return paths


class SpendingSum(Frozen):
    """One conversation's requests to one model on one day. `review` is for reviews that could get no run."""

    id: str
    at: datetime
    repo: str = ""
    lane: str = ""
    model: str = ""
    requests: int
    in_runs: int = 0
    """How many of the requests are in runs, and so in neither `other` nor `review`."""
    other: Spender | None = None
    review: Spender | None = None


class Address(Frozen):
    """Which run a document is about. `item` is in the form that items are matched by."""

    repo: str
    pr: int | None = None
    item: str = ""
    branch: str = ""
    label: str = ""

    @property
    def key(self) -> str:
        if not (self.pr or self.item):
            # A branch may have slashes, but never a colon.
            return f"{self.repo}@{self.branch}:{self.label}".removesuffix(":")
        base = f"{self.repo}#{self.pr}" if self.pr else f"{self.repo}:{self.item}"
        return f"{base}/{self.label}" if self.label else base


class Thread(Frozen):
    """The pull request or item that a comment was left on."""

    pr: int | None = None
    item: str = ""


class RecordWarning(Frozen):
    kind: WarningKind
    text: str

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, stored: Any) -> Any:
        """The first release stored a warning as its text alone."""
        if not isinstance(stored, str):
            return stored
        kind = WarningKind.NO_DIAL_BLOCK if stored == NO_DIAL_BLOCK else WarningKind.OTHER
        return {"kind": kind, "text": stored}


class Record(Frozen):
    """`steps` are the review passes in a table of the run's steps. They give costs, and never counts.

    `measured_reviews` have ids and no passes yet. A record of `sums` has nothing else, and an empty address.
    """

    address: Address
    names_repo: bool = True
    took_thread: bool = False
    kind: DocumentKind
    has_dials: bool = True
    facts: Facts = {}
    reviews: list[Review] = []
    steps: list[Review] = []
    measured_reviews: list[Review] = Field(default_factory=list)
    bots: BotsAccount | None = None
    sums: list[SpendingSum] = Field(default_factory=list)
    agents: list[Agent] = []
    extra: dict[str, Any] = {}
    warnings: list[RecordWarning] = []

    @property
    def origin(self) -> ValueOrigin:
        return ValueOrigin(self.kind.value)

    @property
    def makes_a_run(self) -> bool:
        return self.kind is not DocumentKind.SPENDING

    @property
    def is_on_the_work(self) -> bool:
        """Whether it tells of how the work was done, as one with only bots' reviews or an outcome does not."""
        return self.has_dials or not self.measured

    @property
    def measured(self) -> bool:
        return self.kind is DocumentKind.MEASUREMENT
