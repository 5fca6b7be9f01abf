"""The synthetic team: what it works on, and how it reviews each zone. Every name and number here is invented."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from dialboard.rules.dials import Settings, Value

ORIGIN = "synthetic demo"
LOOPS = ("plan", "post_pr")
SHADOW_LANE = "scout"
ORCHESTRATOR = "token orchestrator"
_QA_AS_RECORDED: dict[Value, str] = {"full": "ran", "trimmed": "trimmed", "off": "skipped"}


class CostReport(Enum):
    """How a lane's harness tells what a review cost."""

    TOTAL = auto()
    BY_CLASS = auto()
    DOLLARS = auto()


@dataclass(frozen=True)
class Reviewer:
    """A lane, with the tokens that a pass usually takes in each loop."""

    lane: str
    model: str
    catch_chance: float
    first_chance: float
    """The chance that it catches a defect which the lanes listed before it have missed."""
    usual_tokens: dict[str, int]
    cost_report: CostReport = CostReport.TOTAL


CODEX = Reviewer("codex", "gpt-5", 0.65, 0.65, {"plan": 38_000, "post_pr": 85_000})
CLAUDE = Reviewer("claude", "opus", 0.55, 0.55, {"plan": 30_000, "post_pr": 90_000}, CostReport.BY_CLASS)
COPILOT = Reviewer("copilot", "gpt-5", 0.3, 0.9, {"post_pr": 40_000})
GEMINI = Reviewer("gemini", "gemini-2.5-pro", 0.5, 1.0, {"post_pr": 190_000}, CostReport.DOLLARS)
EVERY_LANE = (CODEX, CLAUDE, COPILOT, GEMINI)

PRICES = {
    "codex": 4.0,
    "opus": {"input": 5.0, "output": 25.0, "cache_read": 0.5, "cache_write": 6.25},
    "sonnet": 5.0,
}
FLAT_PRICES = [
    {"loop": "post_pr", "lane": COPILOT.lane, "monthly": 19.0, "seats": 4},
    {"loop": "bots", "lane": "coderabbit", "monthly": 15.0, "seats": 4},
    {"loop": "bots", "lane": "bugbot", "monthly": 35.0, "seats": 1},
    {"loop": "bots", "lane": "greptile", "monthly": 30.0, "seats": 1},
    {"loop": "bots", "lane": "sourcery", "monthly": 12.0, "seats": 4},
]
DOLLARS_A_MILLION = 7.0
"""What the lane that states its own cost is charged for its tokens."""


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
    reviewers: dict[str, tuple[Reviewer, ...]]
    caps: dict[str, int]
    effort: str
    qa_pass: str
    first_pass_chance: float
    later_pass_chance: float
    qa_chance: float
    items: tuple[WorkItem, ...]

    def under(self, dials: Settings) -> "ZonePractice":
        """Returns the practice with the lanes and the QA that a plan's dials ask for."""
        reviewers = {}
        for loop, usual in self.reviewers.items():
            reviewers[loop] = usual[:1] if dials[f"{loop}_lanes"] == "single" else usual
        return replace(self, reviewers=reviewers, qa_pass=_QA_AS_RECORDED[dials["qa_pass"]])


PRACTICES = (
    ZonePractice(
        zone=0,
        weight=2,
        reviewers={"plan": (CODEX, CLAUDE), "post_pr": EVERY_LANE},
        caps={"plan": 3, "post_pr": 3},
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
        reviewers={"plan": (CODEX,), "post_pr": EVERY_LANE},
        caps={"plan": 3, "post_pr": 3},
        effort="high",
        qa_pass="ran",
        first_pass_chance=0.6,
        later_pass_chance=0.0,
        qa_chance=0.1,
        items=(
            WorkItem("saved-carts", "feature", "ui"),
            WorkItem("search-ranking", "feature", "api"),
            WorkItem("retry-queue", "fix", "infra"),
        ),
    ),
    ZonePractice(
        zone=2,
        weight=4,
        reviewers={"plan": (CODEX,), "post_pr": (CODEX, replace(CLAUDE, first_chance=0))},
        caps={"plan": 1, "post_pr": 1},
        effort="medium",
        qa_pass="trimmed",
        first_pass_chance=0.3,
        later_pass_chance=0.0,
        qa_chance=0.08,
        items=(
            WorkItem("empty-states", "fix", "ui"),
            WorkItem("api-guide", "docs", "docs"),
            WorkItem("flaky-tests", "chore", "tests"),
        ),
    ),
    ZonePractice(
        zone=3,
        weight=1,
        reviewers={"plan": (CODEX,), "post_pr": (CODEX,)},
        caps={"plan": 1, "post_pr": 1},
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
