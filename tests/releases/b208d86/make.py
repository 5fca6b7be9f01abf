"""Write the files beside this one. Run it with the Python of an installation of b208d86, as the README shows.

It uses that release's modules, so it does not run on today's code. Every name and number in it is invented.
"""

# ruff: noqa: E402

import json
import lzma
import os
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import django
import time_machine
import yaml

HOME = tempfile.TemporaryDirectory()
os.environ.update(
    DIALBOARD_HOME=HOME.name,
    DIALBOARD_SECRET_KEY="synthetic",
    DJANGO_SETTINGS_MODULE="dialboard.settings",
    DATABASE_URL="",
    REDIS_URL="",
)
django.setup()

from dialboard.reports.digests.occasions import announce_all
from dialboard.team.models import Person, Token
from dialboard.team.preferences import change_settings
from django.core.management import call_command
from django.db import connection
from django.test import Client

from dialboard.backups import back_up
from dialboard.demo.study import run_study
from dialboard.intake.feeds import add_feed
from dialboard.intake.models import Feed
from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.escapes import EscapeForm, record_escape
from dialboard.reports.models import Recipient
from dialboard.reports.snapshots import due_weeks, take_snapshot
from dialboard.rules.dials import dial
from dialboard.rules.floors import Surface
from dialboard.rules.shadows import Mark
from dialboard.studies.ratings import rate
from postmortems.decisions import decide
from postmortems.inbox import dismiss
from postmortems.ingest import Incoming, ingest
from postmortems.models import Decision, PullRequest, Source, StoredRun
from postmortems.postings import Sweep, receive, screen
from postmortems.rebuild import finish_rebuild
from postmortems.sources.base import Text

HERE = Path(__file__).parent
REPO = "acme/shop"
LEAD = "lead"
TOKEN = "testonly.not-a-secret"
Action = Decision.Action
client = Client(headers={"Authorization": f"Bearer {TOKEN}", "Host": "localhost"})

MISFILED = """\
```yaml
---
type: postmortem
item: 610
pr: https://github.com/acme/shop/pull/611
---
```

# Postmortem — 610

## Dial record
```yaml
finished_at: 2026-07-22T08:00:00Z
zone: 1
lanes: single
passes: {post_pr: 1/3}
reviews:
  - {loop: post_pr, pass: 1, lane: codex, found: [M1]}
  - {loop: post_pr, pass: 1, lane: scout, shadow: true, found: [S1]}
verifiers: {qa_pass: ran}
qa_findings: 0
```
"""
BLANK_TEMPLATE = """\
# Postmortem — skeleton

Copy this page when a run ends, and replace what stands in angle brackets.

## Goal
`<one sentence on what was wanted>`

## Dial record
`<the run's dial block goes here>`

## Acceptance
`<how the pull request ended>`
"""


def block(pr, day, **keys):
    usual = {
        "repo": REPO,
        "pr": pr,
        "finished_at": f"2026-{day}T10:00:00Z",
        "zone": 2,
        "surfaces": ["api"],
        "lanes": "single",
        "passes": {"plan": "1/1", "post_pr": "1/1"},
        "findings": {"plan": {"pass1": {"codex": 0}}, "post_pr": {"pass1": {"codex": 0}}},
        "verifiers": {"frontend": "skipped", "qa_pass": "trimmed"},
        "qa_findings": 0,
    }
    stated = {key: value for key, value in (usual | keys).items() if value is not None}
    return yaml.safe_dump(json.loads(json.dumps(stated)), sort_keys=False)


def review(lane, found, number=1, loop="post_pr", **keys):
    return {"loop": loop, "pass": number, "lane": lane, "found": found, **keys}


def reviewed(pr, day, *reviews, **keys):
    return block(pr, day, **{"findings": None, "passes": {"post_pr": "1/1"}, "reviews": list(reviews)} | keys)


def post(text):
    [outcome] = ingest([Incoming(text.encode(), Source.API, "token orchestrator", REPO)])
    return outcome


def plan(item, **keys):
    body = {"repo": REPO, "item": item, "zone": 2, "surfaces": ["api"]} | keys
    response = client.post("/api/v1/plans/", body, content_type="application/json")
    assert response.status_code == 201, response.content
    return response.json()


def signed(reason):
    return changes.Signature(Board().version, LEAD, reason)


def act(key, action, **details):
    decide(StoredRun.objects.get(key=key).pk, action, by=LEAD, reason="Checked against the log.", **details)


def escape(key, title):
    form = EscapeForm({"title": title, "severity": "high"})
    form.full_clean()
    record_escape(StoredRun.objects.get(key=key).pk, form, LEAD)


def add_people_and_settings():
    Person.objects.create_user(LEAD, password="a long password", role="lead")
    Person.objects.create_user("viewer", password="a long password", role="viewer")
    hashed = Token.objects.key_generator.hash(TOKEN)
    scopes = ["ingest", "lead", "plan", "read"]
    Token.objects.create(
        id=f"testonly.{hashed}", prefix="testonly", hashed_key=hashed, name="orchestrator", scopes=scopes
    )
    Token.objects.create_key(name="retired job", scopes=["read"], revoked=True)
    Recipient.objects.create(address="team@acme.test")
    change_settings(time_zone="Europe/Lisbon", aliases={"acme/store": REPO}, prices={"codex": 4.0, "opus": 15.0})
    finish_rebuild()


def add_clean_history():
    """Enough clean runs in zone 2 to support turning QA off there."""
    for number in range(70):
        day = f"06-{8 + number // 4:02}"
        reviews = [review("codex", [], loop="plan", tokens=30_000), review("codex", ["A"][: number % 2], tokens=80_000)]
        post(reviewed(100 + number, day, *reviews, passes={"plan": "1/1", "post_pr": "1/1"}))
    post(block(200, "06-24", repo="acme/store", zone=3))


def change_the_table():
    changes.adopt({}, LEAD, "It is what we run.")
    changes.set_dial(signed("QA finds nothing here."), "zone-2", dial("qa_pass"), "off")
    changes.set_dial(signed("Plans were thin."), "zone-3", dial("plan_passes"), 2)
    changes.add_row(signed("Fixes are reviewed apart."), 2, "bug_fix")
    changes.set_dial(signed("Fixes get a second pass."), "zone-2/bug_fix", dial("post_pr_passes"), 2)
    changes.set_surface(signed("We keep billing elsewhere."), "money", Surface(floor=True, patterns=[]))
    changes.set_surface(signed("Exports hold personal data."), "exports", Surface(floor=True, patterns=["exports/**"]))
    changes.grant_exception(signed("A release week."), dial("plan_passes"), 1, 30, profile="zone-1")
    finish_rebuild()


def add_plans():
    """Returns the answer to one request for a plan."""
    answer = plan("fix-totals", change_type="bug_fix")
    plan("gift-cards", surfaces=["money"])
    plan("cache-locks", deviations=[{"dial": "post_pr_lanes", "to": "dual", "reason": "It rewrites the locking."}])
    changes.grant_exception(signed("Only a flag."), dial("post_pr_lanes"), "single", 30, repo=REPO, item="cache-locks")
    return answer


def add_ordinary_runs(plan_id):
    post(block(301, "07-21", item="fix-totals", plan=plan_id, change_type="bug_fix", qa_findings=1))
    post(block(302, "07-21", change_type="bug fix"))
    post(block(303, "07-21", qa_findings=9))
    act("acme/shop#303", Action.CORRECT, path="qa_findings", value=2)
    post(block(304, "07-21"))
    act("acme/shop#304", Action.EXCLUDE)
    post(block(305, "07-21"))
    act("acme/shop#305", Action.DELETE)
    post(block(306, "07-21"))
    escape("acme/shop#306", "The export drops the last order")
    post(block(307, "07-22", surfaces=["auth"]))
    post(block(None, "07-22", item="saved-carts"))
    post(block(308, "07-22", item="saved-carts"))
    post("pr: 309\nzone: 2\nzone: 3\n")
    dismiss(post("Thanks, all!").document)


def add_other_names():
    findings = {"post_pr": {"pass1": {"codex": 0}}, "security": {"pass1": {"codex": 2}}}
    post(block(401, "07-22", passes={"post_pr": "1/1", "security": "1/2"}, findings=findings))
    post(reviewed(402, "07-22", review("codex", []), review("codex", ["SEC-1"], loop="security", tokens=500_000)))
    post(block(403, "07-22", verifiers={"qa_pass": "trimmed", "a11y": "ran"}, a11y_findings=1))


def add_misread_runs():
    post(MISFILED)
    act("acme/shop:610", Action.CORRECT, path="qa_findings", value=4)
    escape("acme/shop:610", "A coupon applies twice")
    post(BLANK_TEMPLATE)
    panel = [review(f"critic{number}", []) for number in range(1, 16)]
    post(reviewed(620, "07-22", *panel, lanes=None))
    post(reviewed(621, "07-22", review("codex", ["R1-R6"])))
    post(reviewed(622, "07-22", review("codex", [], parsed=False)))
    post(reviewed(623, "07-22", review("codex", ["B1"], status="changes requested")))
    post(block(624, "07-22", surfaces="api/money"))
    post(block(None, "07-22", item="7.1"))
    post(block(None, "07-22", item="7.2", qa_findings=3))
    post('{"pr": 625, "zone": 2, "finishedAt": "2026-07-14T09:00:00Z", "qaFindings": 5}')


def add_source(now):
    feed, _ = add_feed("folder", "/nonexistent/postmortems", REPO)
    texts = [
        Text("501.yaml", block(501, "07-23").encode(), "501.yaml", now),
        Text("502.yaml", block(502, "07-23").encode(), "502.yaml", now, author="stranger", trusted=False),
    ]
    PullRequest.objects.create(repo=REPO, number=501, facts={"pr_size.additions": 120, "acceptance": "merged"})
    receive(Sweep(str(feed), Source.FOLDER, REPO, [], backfill=False), screen(texts))
    Feed.objects.update(swept_at=now, tried_at=now, due_at=now + timedelta(minutes=15))


def add_study():
    run_study(LEAD)
    rate("scout", {(StoredRun.objects.get(key="acme/shop:610").pk, "post_pr:S1"): Mark.USEFUL}, LEAD)


def public_answers():
    routes = ["runs", "reports/2026-W26", "reports/2026-W30", "evidence", "profiles", "escapes", "studies"]
    paths = [f"/api/v1/{route}/" for route in [*routes, "studies/1", "studies/registrations"]]
    answers = {}
    for path in [*paths, "/api/v1/block.schema.json"]:
        response = client.get(path)
        assert response.status_code == 200, path
        answers[f"GET {path}"] = response.json()
    return answers


def keep(name, data):
    (HERE / f"{name}.xz").write_bytes(lzma.compress(data))


def main():
    call_command("migrate", verbosity=0)
    with time_machine.travel(datetime(2026, 6, 26, 12, tzinfo=UTC)) as clock:
        add_people_and_settings()
        add_clean_history()
        clock.move_to(datetime(2026, 7, 20, 9, tzinfo=UTC))
        change_the_table()
        planned = add_plans()
        clock.move_to(now := datetime(2026, 7, 23, 12, tzinfo=UTC))
        add_ordinary_runs(planned["id"])
        add_other_names()
        add_misread_runs()
        add_source(now)
        add_study()
        clock.move_to(now := datetime(2026, 7, 27, 9, tzinfo=UTC))
        Feed.objects.update(swept_at=now, tried_at=now)
        for week in due_weeks():
            take_snapshot(week)
        announce_all()
        answers = public_answers()
        answers["POST /api/v1/plans/"] = planned
        again = client.post("/api/v1/postmortems/", block(306, "07-21"), content_type="text/markdown")
        answers["POST /api/v1/postmortems/"] = again.json()
        keep("answers.json", json.dumps(answers, indent=1).encode())
        keep("backup.sqlite3", back_up(None).read_bytes())
    connection.close()
    keep("dialboard.sqlite3", Path(HOME.name, "dialboard.sqlite3").read_bytes())


main()
