"""The dial block as it should be written, for editors and agents. The reader accepts more."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from .vocabulary import (
    STARTER_VERIFIERS,
    Acceptance,
    DocumentKind,
    Loop,
    Match,
    NoCount,
    Setting,
    Stage,
    Verdict,
    Verifier,
    count_key,
)

Unknown: TypeAlias = Literal["unknown"]
Whole: TypeAlias = Annotated[int, Field(ge=0)]
Zone: TypeAlias = Annotated[int, Field(ge=0, le=3)] | Unknown
Amount: TypeAlias = Whole | Annotated[str, Field(pattern=r"^([~≈≥] ?|at least )?[0-9]|^unknown$")]
Lanes: TypeAlias = str | list[str]
Dollars: TypeAlias = (
    Annotated[float, Field(ge=0)] | Annotated[str, Field(pattern=r"^([~≈≥] ?|at least )?\$?[0-9]|^unknown$")]
)


class TokensByClass(BaseModel):
    input: Amount | None = Field(None, description="Leaves out both cache classes.")
    output: Amount | None = Field(None, description="With any reasoning.")
    cache_read: Amount | None = None
    cache_write: Amount | None = None
    total: Amount | None = None


class ReviewEntry(BaseModel):
    loop: Loop
    number: int = Field(alias="pass", ge=1)
    lane: str
    phase: str | int | None = None
    role: str | None = Field(None, description="Tells apart two reviewers of one lane in one pass.")
    attempt: int | None = Field(None, ge=1, description="A retry answers for the attempts before it.")
    model: str | list[str] | None = Field(None, description="The one that ran.")
    effort: str | None = Field(None, description="The one that ran.")
    tokens: Amount | TokensByClass | None = None
    cost_usd: Dollars | None = Field(None, description="What it cost, in US dollars.")
    list_usd: Dollars | None = Field(None, description="In a measurement, its requests at list prices.")
    wall_clock: str | None = Field(None, description="m:ss, or with units")
    shadow: bool = Field(False, description="It did not steer the run, and is no part of yield.")
    status: Literal["ok", "failed", "skipped"] = "ok"
    partial: bool = Field(False, description="`found` is only a part of what it found.")
    found: list[str] | Whole | Unknown | None = Field(None, description="One id is one defect, whoever reports it.")


class DefectEntry(BaseModel):
    severity: str = Field("must_fix", examples=["must_fix", "should_fix", "nit"])
    outcome: str | None = Field(None, examples=["fixed", "refuted"])
    title: str | None = None
    links: list[str] | None = Field(None, description="The URLs of the comments that report it.")
    match: Match | None = Field(None, description="In the loop `bots`, whether its lanes surely had the same defect.")


class AgentEntry(BaseModel):
    role: str
    lane: str | None = None
    model: str | list[str] | None = Field(None, description="The one that ran.")
    effort: str | None = Field(None, description="The one that ran.")
    dispatches: Whole | Unknown | None = None
    wall_clock: str | None = Field(None, description="m:ss, or with units")
    tokens: Amount | TokensByClass | None = None
    cost_usd: Dollars | None = Field(None, description="What it cost, in US dollars.")
    list_usd: Dollars | None = Field(None, description="In a measurement, its requests at list prices.")


class TokenSource(BaseModel):
    total: Amount | None = None
    by_role: dict[str, Amount] | Unknown | None = None


class JudgmentEntry(BaseModel):
    verdict: Verdict
    dial: str | None = Field(None, examples=["post_pr_lanes", "plan_passes", "qa_pass"])


_COUNT: dict[str, Any] = {"anyOf": [{"type": "integer", "minimum": 0}, {"enum": [*map(str, NoCount), None]}]}


class DialBlock(BaseModel):
    """What one run's reviews were set to, found and cost. Every key is optional; others are kept.

    Loops, verifiers and lanes may have any name. A verifier's count goes under `NAME_findings`.
    """

    model_config = ConfigDict(json_schema_extra={"patternProperties": {"^[a-z][a-z0-9_]*_findings$": _COUNT}})

    type: Literal[DocumentKind.POSTMORTEM, DocumentKind.WRAP_UP, DocumentKind.MEASUREMENT] | None = None
    repo: str | None = Field(None, examples=["acme/shop"])
    pr: int | str | None = Field(None, description="The pull request's number or URL.")
    item: int | str | None = None
    branch: str | None = Field(None, description="Joins the reviews that were measured on it to this run.")
    anchor: int | str | None = None
    run: str | None = Field(None, description="Keeps two runs on one pull request apart.")
    finished_at: str | None = Field(None, examples=["2026-07-21T14:05:00Z"])
    date: str | None = Field(None, examples=["2026-07-21"])
    plan: str | None = Field(None, description="The id of the plan that the run followed.")
    zone: Zone | None = None
    effective_zone: Zone | None = None
    change_type: str | None = None
    surfaces: list[str] | Unknown | None = None
    lanes: Lanes | dict[Loop, Lanes] | None = Field(None, examples=["dual", "single", "single-codex"])
    requested_lanes: Lanes | dict[Loop, Lanes] | None = None
    effective_lanes: Lanes | dict[Loop, Lanes] | None = None
    runtime_fallback: str | None = None
    fallback_cause: str | None = None
    passes: dict[Loop, str | Whole] | Unknown | None = Field(None, description="used/cap, such as 2/3")
    findings: dict[Loop, dict[Stage, dict[str, Whole | NoCount] | Unknown] | Unknown] | Unknown | None = Field(
        None, description="Must Fixes by loop, stage and lane."
    )
    reviews: list[ReviewEntry] | None = Field(None, description="Replaces `findings`.")
    defects: dict[str, DefectEntry] | None = None
    verifiers: dict[Verifier, Setting | Unknown] | Unknown | None = None
    qa_findings: Whole | NoCount | None = None
    frontend_findings: Whole | NoCount | None = None
    wall_clock: str | None = Field(None, description="h:mm, or with units")
    active_time: str | None = Field(None, description="The part of the wall clock in which agents worked.")
    idle_time: str | None = Field(None, description="The part of the wall clock in which the run waited.")
    deviations: str | None = None
    pr_size: dict[Literal["files_changed", "additions", "deletions"], Amount] | Unknown | None = None
    tokens: dict[str, Amount | TokenSource] | Unknown | None = None
    cost_usd: Dollars | None = Field(None, description="What the whole run cost, in US dollars.")
    spend_ratio: float | str | None = None
    agents: list[AgentEntry] | Unknown | None = None
    judgment: JudgmentEntry | str | None = None
    acceptance: Acceptance | Unknown | None = None
    reverted: bool | None = Field(None, description="The change was undone after it merged.")


_STARTER_COUNTS = [count_key(verifier) for verifier in STARTER_VERIFIERS]
_SETTINGS_AND_FINDINGS = ["zone", "effective_zone", "lanes", "passes", "findings", "reviews", "verifiers"]

KEYS = tuple(key for key in DialBlock.model_fields if key not in _STARTER_COUNTS)
"""The keys that the reader looks for, apart from the verifiers' counts, which may have any name."""

DIAL_KEYS = frozenset([*_SETTINGS_AND_FINDINGS, *_STARTER_COUNTS, "findings_per_lane"])
"""One of these makes a mapping a dial block."""


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **DialBlock.model_json_schema()}
