"""The synthetic team: what it works on, and how it reviews each zone. Every name and number here is invented."""

from dataclasses import dataclass

ORIGIN = "synthetic demo"
LOOPS = ("plan", "post_pr")
SHADOW_LANE = "scout"


@dataclass(frozen=True)
class Reviewer:
    """A lane, with the tokens that a pass usually takes in each loop."""

    lane: str
    model: str
    catch_chance: float
    usual_tokens: dict[str, int]


CODEX = Reviewer("codex", "gpt-5", catch_chance=0.8, usual_tokens={"plan": 38_000, "post_pr": 85_000})
CLAUDE = Reviewer("claude", "opus", catch_chance=0.55, usual_tokens={"plan": 30_000, "post_pr": 120_000})


@dataclass(frozen=True)
class WorkItem:
    name: str
    change_type: str
    surface: str


@dataclass(frozen=True)
class ZonePractice:
    """How the team reviews a zone, and the chance that each review has something to find."""

    zone: int
    weight: int
    """How many runs it has, relative to the other zones."""
    reviewers: tuple[Reviewer, ...]
    cap: int
    effort: str
    qa_pass: str
    first_pass_chance: float
    later_pass_chance: float
    qa_chance: float
    items: tuple[WorkItem, ...]

    @property
    def is_dual(self) -> bool:
        return len(self.reviewers) > 1


PRACTICES = (
    ZonePractice(
        zone=0,
        weight=3,
        reviewers=(CODEX, CLAUDE),
        cap=3,
        effort="high",
        qa_pass="ran",
        first_pass_chance=0.8,
        later_pass_chance=0.45,
        qa_chance=0.3,
        items=(
            WorkItem("refunds", "feature", "money"),
            WorkItem("session-expiry", "fix", "auth"),
            WorkItem("order-engine", "feature", "api"),
            WorkItem("checkout-flow", "feature", "ui"),
        ),
    ),
    ZonePractice(
        zone=1,
        weight=4,
        reviewers=(CODEX,),
        cap=3,
        effort="high",
        qa_pass="ran",
        first_pass_chance=0.6,
        later_pass_chance=0.0,
        qa_chance=0.2,
        items=(
            WorkItem("saved-carts", "feature", "ui"),
            WorkItem("search-ranking", "feature", "api"),
            WorkItem("retry-queue", "fix", "infra"),
        ),
    ),
    ZonePractice(
        zone=2,
        weight=3,
        reviewers=(CODEX,),
        cap=1,
        effort="medium",
        qa_pass="trimmed",
        first_pass_chance=0.3,
        later_pass_chance=0.0,
        qa_chance=0.04,
        items=(
            WorkItem("empty-states", "fix", "ui"),
            WorkItem("api-guide", "docs", "docs"),
            WorkItem("flaky-tests", "chore", "tests"),
        ),
    ),
    ZonePractice(
        zone=3,
        weight=1,
        reviewers=(CODEX,),
        cap=1,
        effort="medium",
        qa_pass="skipped",
        first_pass_chance=0.08,
        later_pass_chance=0.0,
        qa_chance=0.0,
        items=(
            WorkItem("faq-copy", "docs", "docs"),
            WorkItem("bump-linter", "chore", "dependencies"),
        ),
    ),
)
