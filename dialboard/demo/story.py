"""A few synthetic runs that were planned, so that the demo has each thing that can come of a plan."""

from datetime import datetime
from typing import Any

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.escapes import EscapeForm, record_escape
from dialboard.profiles.planning import request_plan
from dialboard.rules.plans import PlanRequest, RequestedDeviation
from postmortems.ingest import Incoming, ingest
from postmortems.models import Source

from .team import ORIGIN, as_yaml

REPO = "demo/shop"


def _review(loop: str, lane: str, *found: str, **more: Any) -> dict[str, Any]:
    return {"loop": loop, "pass": 1, "lane": lane, "tokens": 52_000, "found": list(found), **more}


def _planned_run(now: datetime, pr: int, ask: PlanRequest, reviews: list[dict[str, Any]], **keys: Any) -> str:
    stored, _ = request_plan(ask, "token orchestrator")
    dials = stored.plan.dials
    block = {
        "repo": REPO,
        "pr": pr,
        "item": ask.item,
        "plan": stored.public_id,
        "finished_at": f"{now:%Y-%m-%dT%H:%M:%SZ}",
        "zone": stored.plan.zone,
        "change_type": "feature",
        "surfaces": sorted(ask.surfaces),
        "passes": {loop: f"1/{dials[f'{loop}_passes']}" for loop in ("plan", "post_pr")},
        "reviews": reviews,
        "verifiers": {"frontend": "skipped", "qa_pass": dials["qa_pass"]},
        "qa_findings": 0,
    }
    (outcome,) = ingest([Incoming(as_yaml(block | keys).encode(), Source.API, ORIGIN, written_at=now)])
    assert outcome.run, outcome.problem
    return outcome.run.pk


def tell(now: datetime, lead: str) -> None:
    signature = changes.Signature(Board().version, lead, "Docs changes are reviewed apart from the rest of zone 2.")
    changes.add_row(signature, 2, "docs")

    second_lane = RequestedDeviation("post_pr_lanes", "dual", "It rewrites the cache's locking.")
    reviews = [_review("plan", "codex"), _review("post_pr", "codex"), _review("post_pr", "claude", "PO1-1")]
    _planned_run(now, 901, PlanRequest(REPO, "cache-locks", 2, frozenset({"api"}), "feature", [second_lane]), reviews)

    loops = ("plan", "post_pr")
    reviews = [_review(loop, "codex") for loop in loops]
    failed = [{"loop": loop, "pass": 1, "lane": "claude", "status": "failed"} for loop in loops]
    ask = PlanRequest(REPO, "partial-refunds", 0, frozenset({"money"}), "feature")
    _planned_run(now, 902, ask, reviews + failed, fallback_cause="usage limit reached")

    run = _planned_run(now, 903, PlanRequest(REPO, "order-export", 2, frozenset({"api"}), "feature"), reviews)
    escape = EscapeForm({"title": "The export drops each page's last order", "severity": "medium"})
    escape.full_clean()
    record_escape(run, escape, lead)

    request_plan(PlanRequest(REPO, "gift-cards", 2, frozenset({"money", "ui"}), "feature"), "token orchestrator")
