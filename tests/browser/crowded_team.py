"""A team with many loops, lanes and verifiers, and every kind of notice."""

import random
from datetime import timedelta
from unittest.mock import patch

import time_machine
from django.utils import timezone

from dialboard.intake.feeds import add_feed
from dialboard.preferences.stored import change_settings
from dialboard.profiles import planning
from dialboard.profiles.changes import grant_exception
from dialboard.rules.dials import dial
from tests.profiles.acts import ENOUGH, adopt, ask, run, set_dial, signed
from tests.support import block, post

LOOPS = ["plan", "post_pr", "database_migration", "security", "public_api_design", "docs"]
LANES = ["codex", "claude", "gemini", "code-rabbit", "in-house-linter"]
REASON = "The budget for this quarter ran out early, so this stays off until finance has answered."


def seed(of_each_kind):
    """Store the team. Few notices of a kind are given in full, which takes more room than many."""
    zones = (2, 3, 1)[:of_each_kind]
    with time_machine.travel(timezone.now() - timedelta(days=70)):
        adopt({"zone-3": {"qa_pass": "full"}})
        for zone in zones:
            run(ENOUGH, zone=zone, verifiers={"qa_pass": "ran"})
            set_dial(f"zone-{zone}", "qa_pass", "off")
    change_settings(prices=dict.fromkeys(LANES[:-1], 40))
    post(*(_busy_run(number) for number in range(36)), at=timezone.now())
    for zone in zones:
        _catch_something_in_audits(zone)
    for number in range(of_each_kind):
        run(surfaces=["auth", "money"])
        add_feed("folder", f"/no/such/folder/of/postmortems-{number}")
    for name in ("plan_passes", "post_pr_passes", "frontend")[:of_each_kind]:
        grant_exception(signed(REASON), dial(name), dial(name).ladder[0], 20, "zone-1")


def _busy_run(number):
    """The Gemini lane's passes became ten times as dear three weeks ago."""
    chance = random.Random(number)
    days_ago = 2 * number
    reviews = []
    for loop in LOOPS:
        for place, lane in enumerate(LANES):
            found = chance.sample("ABC", chance.randint(0, 2)) if place < 2 else int(chance.random() < 0.1)
            tokens = 900_000 if lane == "gemini" and days_ago < 21 else 90_000
            review = {"loop": loop, "pass": 1, "lane": lane, "model": f"{lane}-large", "effort": "high"}
            reviews.append(review | {"tokens": tokens, "found": "failed" if chance.random() < 0.01 else found})
    return block(
        1000 + number,
        zone=0,
        finished_at=(timezone.now() - timedelta(days=days_ago)).isoformat(),
        lanes=dict.fromkeys(LOOPS, LANES),
        passes=dict.fromkeys(LOOPS, "1/1"),
        findings=None,
        reviews=reviews,
        verifiers={"qa_pass": "ran", "frontend": "ran", "a11y": "ran", "load_test": "ran"},
        a11y_findings=number % 2,
        load_test_findings=0,
    )


def _catch_something_in_audits(zone):
    with patch.object(planning, "picked_for_audit", return_value=True):
        for number in range(3):
            plan = ask(f"audit {zone} {number}", zone)
            run(zone=zone, plan=plan.public_id, verifiers={"qa_pass": "ran"}, qa_findings=1)
