"""A few synthetic runs that were planned, so that the demo has each thing that can come of a plan."""

from datetime import datetime
from random import Random
from typing import Any

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.escapes import EscapeForm, record_escape
from dialboard.profiles.planning import request_plan
from dialboard.rules.plans import PlanRequest, RequestedDeviation
from postmortems.ingest import ingest

from .defects import titled_defects
from .documents import as_yaml, incoming
from .reviews import Row, agent, failed_review, spending
from .team import CLAUDE, EVERY_LANE, LOOPS, ORCHESTRATOR

REPO = "demo/shop"


def tell(now: datetime, lead: str) -> None:
    """Stores each part of the story, dated now."""
    _add_row_for_docs(lead)
    _add_deviation_that_paid_off(now)
    _add_breach_in_an_outage(now)
    _add_escape(now, lead)
    _add_plan_with_no_run()


def _add_row_for_docs(lead: str) -> None:
    signature = changes.Signature(Board().version, lead, "Docs changes are reviewed apart from the rest of zone 2.")
    changes.add_row(signature, 2, "docs")


def _add_deviation_that_paid_off(now: datetime) -> None:
    second_lane = RequestedDeviation("post_pr_lanes", "dual", "It rewrites the cache's locking.")
    request = PlanRequest(REPO, "cache-locks", 2, frozenset({"api"}), "feature", [second_lane])
    reviews = [*_clean_reviews(), _review("post_pr", "claude", found=["PO1a"])]
    _store_planned_run(now, 901, request, reviews)


def _add_breach_in_an_outage(now: datetime) -> None:
    request = PlanRequest(REPO, "partial-refunds", 0, frozenset({"money"}), "feature")
    reviews = _clean_reviews("high")
    for loop in LOOPS:
        reviews.append({"loop": loop, "pass": 1, "lane": CLAUDE.lane} | failed_review(CLAUDE))
    reviews += [_review("post_pr", lane, [], "high") for lane in ("copilot", "gemini")]
    _store_planned_run(now, 902, request, reviews, fallback_cause="usage limit reached")


def _add_escape(now: datetime, lead: str) -> None:
    request = PlanRequest(REPO, "order-export", 2, frozenset({"api"}), "feature")
    run_id = _store_planned_run(now, 903, request, _clean_reviews())
    escape = EscapeForm({"title": "The export drops each page's last order", "severity": "medium"})
    escape.full_clean()
    record_escape(run_id, escape, lead)


def _add_plan_with_no_run() -> None:
    request_plan(PlanRequest(REPO, "gift-cards", 2, frozenset({"money", "ui"}), "feature"), ORCHESTRATOR)


def _clean_reviews(effort: str = "medium") -> list[Row]:
    return [_review(loop, "codex", [], effort) for loop in LOOPS]


def _review(loop: str, lane: str, found: list[str], effort: str = "medium") -> Row:
    [reviewer] = [reviewer for reviewer in EVERY_LANE if reviewer.lane == lane]
    return {"loop": loop, "pass": 1, "lane": lane, "found": found} | spending(Random(lane), reviewer, loop, effort)


def _store_planned_run(now: datetime, pr: int, request: PlanRequest, reviews: list[Row], **more_keys: Any) -> str:
    """Asks for a plan, stores a run that had these reviews under it, and returns the run's id."""
    stored, _ = request_plan(request, ORCHESTRATOR)
    dials = stored.plan.dials
    record = {
        "repo": REPO,
        "pr": pr,
        "item": request.item,
        "plan": stored.public_id,
        "finished_at": f"{now:%Y-%m-%dT%H:%M:%SZ}",
        "zone": stored.plan.zone,
        "change_type": request.change_type,
        "surfaces": sorted(request.surfaces),
        "passes": {loop: f"1/{dials[f'{loop}_passes']}" for loop in LOOPS},
        "reviews": reviews,
        "verifiers": {"frontend": "skipped", "qa_pass": dials["qa_pass"]},
        "qa_findings": 0,
        "tokens": {"total": 900_000},
        "agents": [agent(Random(pr), "qa", 35_000)],
        "defects": titled_defects(Random(pr), reviews),
    }
    [outcome] = ingest([incoming(as_yaml(record | more_keys), now)])
    assert outcome.run, outcome.problem
    return outcome.run.pk
