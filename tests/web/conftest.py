import pytest

from dialboard.accounts.models import Invitation, Person, Token
from dialboard.intake.feeds import add_feed
from dialboard.profiles import changes
from dialboard.reports.snapshots import take_snapshot
from dialboard.rules.weeks import Week
from dialboard.studies import judging, storing
from dialboard.studies.scoring.qualification import Rule
from dialboard.studies.scoring.study import Severity
from tests.studies.drafts import DRAFT
from tests.support import block, post
from tests.web.sample_requests import ESCAPE, PLAN, case, review, study


@pytest.fixture
def things(api, tmp_path):
    """One of everything that an address can name, by the name that `routes.address` looks for."""
    shadowed = block(2, reviews=[{"loop": "plan", "pass": 1, "lane": "scout", "shadow": True, "must_fix": 1}])
    run, _, unreadable = post(block(), shadowed, "zone: 1\nzone: 2\n")
    changes.adopt({}, "lead", "It is what we run.")
    take_snapshot(Week.parse("2026-W30"))
    person = Person.objects.create_user("sam")
    stored, _ = storing.add_study(study(case(), review("codex"), review("scout")), Severity.LOW, "lead")
    return {
        "runs": run.run.pk,
        "documents": unreadable.document.pk,
        "sources": add_feed("folder", str(tmp_path))[0].pk,
        "studies": stored.pk,
        "judging": judging.keep_run("run", DRAFT, None, "lead").pk,
        "registrations": storing.register(study(case("d")), Rule("codex", "scout"), "lead")[0].pk,
        "plans": api("plan").post("/api/v1/plans/", PLAN, "application/json").json()["id"],
        "escapes": api("lead").post("/api/v1/escapes/", ESCAPE, "application/json").json()["id"],
        "people": person.pk,
        "prefix": Token.objects.create_key(name="old", scopes=["read"])[0].prefix,
        "secret": Invitation.issue(person).split("/")[2],
        "week": "2026-W30",
        "revision": 1,
        "suffix": "json",
        "lane": "scout",
        "profile": "zone-2",
        "name": "qa_pass",
        "version": "1",
    }
