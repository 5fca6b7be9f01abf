"""The synthetic team's postmortems. Every name and number here is invented."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random
from typing import Any

from postmortems.ingest import Incoming
from postmortems.models import Source

DAYS = 14 * 7
RUNS_A_DAY = 6
OUTAGE_DAYS = (2, 3)
SHADOW_LANE = "scout"
SHADOW_DAYS = 10
ORIGIN = "synthetic demo"


@dataclass(frozen=True)
class _Habit:
    """How a zone is reviewed, and the chance that each review finds something."""

    lanes: tuple[str, ...]
    cap: int
    qa: str
    first_pass: float
    later_pass: float
    qa_finds: float
    work: tuple[tuple[str, str, str], ...]


_ZONES = (
    _Habit(("codex", "claude"), 3, "ran", 0.8, 0.45, 0.3,
           (("refunds", "feature", "money"), ("session-expiry", "fix", "auth"), ("order-engine", "feature", "api"),
            ("checkout-flow", "feature", "ui"))),
    _Habit(("codex",), 3, "ran", 0.6, 0.0, 0.2,
           (("saved-carts", "feature", "ui"), ("search-ranking", "feature", "api"), ("retry-queue", "fix", "infra"))),
    _Habit(("codex",), 1, "trimmed", 0.3, 0.0, 0.04,
           (("empty-states", "fix", "ui"), ("api-guide", "docs", "docs"), ("flaky-tests", "chore", "tests"))),
    _Habit(("codex",), 1, "skipped", 0.08, 0.0, 0.0,
           (("faq-copy", "docs", "docs"), ("bump-linter", "chore", "dependencies"))),
)  # fmt: skip
_MODELS = {"codex": "gpt-5", "claude": "opus"}
_TOKENS = {
    ("plan", "codex"): 38_000,
    ("plan", "claude"): 30_000,
    ("post_pr", "codex"): 85_000,
    ("post_pr", "claude"): 120_000,
}


def documents(now: datetime, runs_a_day: int = RUNS_A_DAY) -> Iterator[Incoming]:
    """The same runs whatever the day, counted back from it."""
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    random = Random(7)
    for number in range(DAYS * runs_a_day):
        days_ago = DAYS - 1 - number // runs_a_day
        at = midnight - timedelta(days_ago) + (timedelta(1) if days_ago else now - midnight) * random.random()
        text = _postmortem(random, 100 + number, at, outage=days_ago in OUTAGE_DAYS, shadowed=days_ago < SHADOW_DAYS)
        yield Incoming(text.encode(), Source.API, ORIGIN, written_at=at)
    broken = "# Postmortem — synthetic\n\n**PR:** demo/shop#99\n\n## Dial record\n"
    broken += "```yaml\nzone: 2\nqa_findings: 0\nqa_findings: 3\n```\n"
    yield Incoming(broken.encode(), Source.API, ORIGIN, written_at=now)


def _postmortem(random: Random, pr: int, at: datetime, outage: bool, shadowed: bool) -> str:
    zone = random.choices(range(4), (3, 4, 3, 1))[0]
    habit = _ZONES[zone]
    item, change_type, surface = random.choice(habit.work)
    reviews = [review for loop in ("plan", "post_pr") for review in _loop(random, habit, loop, outage)]
    used = {loop: max(r["pass"] for r in reviews if r["loop"] == loop) for loop in ("plan", "post_pr")}
    frontend = surface == "ui"
    block: dict[str, Any] = {
        "finished_at": f"{at:%Y-%m-%dT%H:%M:%SZ}",
        "zone": zone,
        "change_type": change_type,
        "surfaces": [surface],
        "lanes": "dual" if len(habit.lanes) > 1 else "single",
        "passes": {loop: f"{passes}/{habit.cap}" for loop, passes in used.items()},
        "reviews": reviews + [_shadow(pr)] * (shadowed and zone < 2),
        "verifiers": {"frontend": "ran" if frontend else "skipped", "qa_pass": habit.qa},
        "qa_findings": "unknown" if random.random() < 0.02 else int(random.random() < habit.qa_finds),
        "wall_clock": f"{random.randint(25, 300)} min",
        "pr_size": {
            "files_changed": random.randint(1, 30),
            "additions": random.randint(5, 1500),
            "deletions": random.randint(0, 400),
        },
        "agents": [_agent(random, "qa", 90_000 if habit.qa == "ran" else 35_000)] * (habit.qa != "skipped")
        + [_agent(random, "frontend-verifier", 140_000)] * frontend,
    }
    if frontend:
        block["frontend_findings"] = int(random.random() < 0.25)
    if outage and len(habit.lanes) > 1:
        block |= {"requested_lanes": "dual", "effective_lanes": "single-codex", "fallback_cause": "usage limit reached"}
    repo = random.choice(("demo/shop", "demo/shop", "demo/warehouse"))
    return (
        f"---\ntype: postmortem\nitem: {item}-{pr}\npr: {repo}#{pr}\n---\n\n# Postmortem — {item} (synthetic)\n\n"
        f"## Dial record\n```yaml\n{as_yaml(block)}```\n\n{_judgment(random, habit, reviews)}\n\n"
        f"## Acceptance\n{_acceptance(random)}\n"
    )


def _loop(random: Random, habit: _Habit, loop: str, outage: bool) -> Iterator[dict[str, Any]]:
    for number in range(1, habit.cap + 1):
        present = random.random() < (habit.first_pass if number == 1 else habit.later_pass)
        defects = [f"{loop[:2].upper()}{number}-{n + 1}" for n in range(random.randint(1, 4) if present else 0)]
        any_found = False
        for lane in habit.lanes:
            review: dict[str, Any] = {"loop": loop, "pass": number, "lane": lane}
            if outage and lane == "claude":
                yield review | {"status": "failed"}
                continue
            found = [name for name in defects if random.random() < (0.8 if lane == "codex" else 0.55)]
            any_found |= bool(found)
            effort = "high" if habit.cap > 1 else "medium"
            tokens = int(_TOKENS[loop, lane] * random.uniform(0.6, 1.4) * (1 if habit.cap > 1 else 0.5))
            yield review | {
                "model": _MODELS[lane],
                "effort": effort,
                "tokens": tokens,
                "wall_clock": f"{tokens // 250}s",
                "found": found,
            }
        if not any_found:
            return


def _shadow(pr: int) -> dict[str, Any]:
    review = {"loop": "post_pr", "pass": 1, "lane": SHADOW_LANE, "shadow": True}
    return review | ({"found": ["PO1-1", "SH-1"][: pr % 3]} if pr % 11 else {"status": "failed"})


def _agent(random: Random, role: str, typical: int) -> dict[str, Any]:
    tokens = int(typical * random.uniform(0.6, 1.4))
    return {"role": role, "model": "sonnet", "effort": "medium", "tokens": tokens, "wall_clock": f"{tokens // 200}s"}


def _judgment(random: Random, habit: _Habit, reviews: list[dict[str, Any]]) -> str:
    last = reviews[-1]
    if last["pass"] == habit.cap and last.get("found") and random.random() < 0.6:
        return "Judgment: underdone. One more post-PR pass would have checked the last fix."
    if last["pass"] > 1 and not last.get("found") and random.random() < 0.5:
        return "Judgment: overdone. The last post-PR pass found nothing."
    return "Judgment: right-sized."


def _acceptance(random: Random) -> str:
    rework = f"Merged after rework ({random.randint(2, 4)} commits)."
    return random.choices(("Merged as-is.", rework, "Still awaiting review.", "Rejected."), (14, 4, 3, 0.4))[0]


def as_yaml(block: dict[str, Any]) -> str:
    def flow(value: Any) -> str:
        return json.dumps(value).replace('"', "")

    lines = []
    for key, value in block.items():
        rows = key in ("reviews", "agents") and value
        lines += [f"{key}:", *(f"  - {flow(row)}" for row in value)] if rows else [f"{key}: {flow(value)}"]
    return "\n".join(lines) + "\n"
