"""The dial block as it should be written, for editors and agents. The reader accepts more."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, Field

from .vocabulary import STARTER_VERIFIERS, Acceptance, Loop, NoCount, Setting, Stage, Verdict, Verifier, count_key

Unknown: TypeAlias = Literal["unknown"]
Whole: TypeAlias = Annotated[int, Field(ge=0)]
Zone: TypeAlias = Annotated[int, Field(ge=0, le=3)] | Unknown
Amount: TypeAlias = Whole | Annotated[str, Field(pattern=r"^([~≈≥] ?)?[0-9]|^unknown$")]
Lanes: TypeAlias = str | list[str]


class ReviewEntry(BaseModel):
    loop: Loop
    number: int = Field(alias="pass", ge=1)
    lane: str
    phase: str | int | None = None
    model: str | None = None
    effort: str | None = None
    tokens: Amount | None = None
    wall_clock: str | None = Field(None, description="m:ss, or with units")
    shadow: bool = Field(False, description="It did not steer the run, and is no part of yield.")
    status: Literal["ok", "failed"] = "ok"
    found: list[str] | Whole | Unknown | None = Field(None, description="One id is one defect, whoever reports it.")


class DefectEntry(BaseModel):
    severity: str = Field("must_fix", examples=["must_fix", "should_fix", "nit"])
    outcome: str | None = Field(None, examples=["fixed", "refuted"])
    title: str | None = None


class AgentEntry(BaseModel):
    role: str
    lane: str | None = None
    model: str | None = None
    effort: str | None = None
    dispatches: Whole | Unknown | None = None
    wall_clock: str | None = Field(None, description="m:ss, or with units")
    tokens: Amount | None = None


class TokenSource(BaseModel):
    total: Amount | None = None
    by_role: dict[str, Amount] | Unknown | None = None


class JudgmentEntry(BaseModel):
    verdict: Verdict
    dial: str | None = Field(None, examples=["post_pr_lanes", "plan_passes", "qa_pass"])


class DialBlock(BaseModel):
    """What one run's reviews were set to, found and cost. Every key is optional; others are kept."""

    type: Literal["postmortem", "wrap-up-report"] | None = None
    repo: str | None = Field(None, examples=["acme/shop"])
    pr: int | str | None = Field(None, description="The pull request's number or URL.")
    item: int | str | None = None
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
    deviations: str | None = None
    pr_size: dict[Literal["files_changed", "additions", "deletions"], Amount] | Unknown | None = None
    tokens: dict[str, Amount | TokenSource] | Unknown | None = None
    spend_ratio: float | str | None = None
    agents: list[AgentEntry] | Unknown | None = None
    judgment: JudgmentEntry | str | None = None
    acceptance: Acceptance | Unknown | None = None


KEYS = tuple(DialBlock.model_fields)
DIAL_KEYS = frozenset(
    ("zone", "effective_zone", "lanes", "passes", "findings", "findings_per_lane", "reviews", "verifiers")
) | {count_key(verifier) for verifier in STARTER_VERIFIERS}


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **DialBlock.model_json_schema()}
