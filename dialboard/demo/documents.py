"""The synthetic team's postmortems."""

import json
from datetime import datetime
from random import Random
from typing import Any

from postmortems.ingest import Incoming
from postmortems.models import Source

from .defects import titled_defects
from .reviews import SECURITY_LOOP, Row, agent, loop_reviews, security_review, shadow_review
from .runs import SyntheticRun
from .team import LOOPS, ORIGIN, ZonePractice

SHADOW_DAYS = 10
SECURITY_SURFACES = ("auth", "money")

_POSTMORTEM = """\
---
type: postmortem
item: {item}-{pr}
pr: {repo}#{pr}
---

# Postmortem — {item} (synthetic)

## Dial record
```yaml
{record}```

{judgment}

## Acceptance
{acceptance}
"""

# It gives one key twice, so it goes to the inbox.
_UNREADABLE_POSTMORTEM = """\
# Postmortem — synthetic

**PR:** demo/shop#99

## Dial record
```yaml
zone: 2
qa_findings: 0
qa_findings: 3
```
"""


def unreadable_postmortem(now: datetime) -> Incoming:
    return incoming(_UNREADABLE_POSTMORTEM, now)


def incoming(text: str, written_at: datetime) -> Incoming:
    return Incoming(text.encode(), Source.API, ORIGIN, written_at=written_at)


def postmortem(run: SyntheticRun) -> Incoming:
    random = Random(f"run {run.pr}")
    reviews = []
    for loop in LOOPS:
        reviews += loop_reviews(random, run.practice, loop, run.in_outage)
    record = _dial_record(random, run, reviews)
    _add_other_reviews(record, run)
    record["tokens"] = {"total": random.randint(700, 1300) * 1000 * (4 - run.practice.zone)}
    record["defects"] = titled_defects(random, record["reviews"])
    text = _POSTMORTEM.format(
        item=run.item.name,
        pr=run.pr,
        repo=run.repo,
        record=as_yaml(record),
        judgment=_judgment(random, run.practice, reviews),
        acceptance=_acceptance(random),
    )
    return incoming(text, run.finished_at)


def _dial_record(random: Random, run: SyntheticRun, reviews: list[Row]) -> dict[str, Any]:
    practice = run.practice
    last_passes = {review["loop"]: review["pass"] for review in reviews}
    record: dict[str, Any] = {
        "finished_at": f"{run.finished_at:%Y-%m-%dT%H:%M:%SZ}",
        "zone": practice.zone,
        "change_type": run.item.change_type,
        "surfaces": [run.item.surface],
        "passes": {loop: f"{last}/{practice.caps[loop]}" for loop, last in last_passes.items()},
        "reviews": list(reviews),
        "verifiers": {"frontend": "skipped", "qa_pass": practice.qa_pass},
        "qa_findings": _qa_findings(random, practice),
        "wall_clock": f"{random.randint(50, 160)} min ({random.randint(5, 30)} min waiting)",
        "pr_size": {
            "files_changed": random.randint(1, 30),
            "additions": random.randint(5, 1500),
            "deletions": random.randint(0, 400),
        },
        "agents": _agents(random, run),
    }
    if run.plan_id:
        record["plan"] = run.plan_id
    if run.has_frontend:
        record["verifiers"]["frontend"] = "ran"
        record["frontend_findings"] = int(random.random() < 0.25)
    if any(review.get("status") == "failed" for review in reviews):
        record["fallback_cause"] = "usage limit reached"
    return record


def _add_other_reviews(record: dict[str, Any], run: SyntheticRun) -> None:
    """Adds the team's security review and the shadow lane's, to the runs that get them."""
    if run.item.surface in SECURITY_SURFACES:
        record["passes"][SECURITY_LOOP] = "1/1"
        record["reviews"].append(security_review(run.pr))
    if run.days_ago < SHADOW_DAYS and run.practice.zone < 2:
        record["reviews"].append(shadow_review(run.pr))


def _qa_findings(random: Random, practice: ZonePractice) -> int | str:
    if random.random() < 0.02:
        return "unknown"
    return int(random.random() < practice.qa_chance)


def _agents(random: Random, run: SyntheticRun) -> list[Row]:
    qa_tokens = 90_000 if run.practice.qa_pass == "ran" else 35_000
    qa = agent(random, "qa", qa_tokens)
    frontend = agent(random, "frontend-verifier", 140_000)
    agents = []
    if run.practice.qa_pass != "skipped":
        agents.append(qa)
    if run.has_frontend:
        agents.append(frontend)
    return agents


def _judgment(random: Random, practice: ZonePractice, reviews: list[Row]) -> str:
    last_review = reviews[-1]
    last_pass = reviews[-len(practice.reviewers["post_pr"]) :]
    if any(review.get("found") for review in last_pass):
        if last_review["pass"] == practice.caps["post_pr"] and random.random() < 0.6:
            return "Judgment: underdone. One more post-PR pass would have checked the last fix."
    elif last_review["pass"] > 1 and random.random() < 0.5:
        return "Judgment: overdone. The last post-PR pass found nothing."
    return "Judgment: right-sized."


def _acceptance(random: Random) -> str:
    weights = {
        "Merged as-is.": 14,
        f"Merged after rework ({random.randint(2, 4)} commits).": 4,
        "Still awaiting review.": 3,
        "Rejected.": 0.4,
    }
    [acceptance] = random.choices(list(weights), list(weights.values()))
    return acceptance


def as_yaml(record: dict[str, Any]) -> str:
    """Returns a dial record as agents write one: a line for each key, and one for each review or agent."""
    lines = []
    for key, value in record.items():
        if key in ("reviews", "agents") and value:
            lines.append(f"{key}:")
            lines += [f"  - {_on_one_line(row)}" for row in value]
        else:
            lines.append(f"{key}: {_on_one_line(value)}")
    return "\n".join(lines) + "\n"


def _on_one_line(value: Any) -> str:
    """Returns the value in YAML's flow style. None of the demo's texts needs quotes."""
    return json.dumps(value).replace('"', "")
