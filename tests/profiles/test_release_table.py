"""The table and the plans that the release stored."""

from django.utils import timezone

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.models import Restart, StoredPlan, Version
from tests.profiles.acts import adopt, ask, run, signed
from tests.support import text_of


def plan(client, item, **keys):
    body = {"repo": "acme/shop", "item": item, "zone": 2, "surfaces": []} | keys
    return client.post("/api/v1/plans/", body, "application/json")


def test_a_floor_that_the_lead_had_emptied_applies_again_and_the_history_still_says_so(upgraded_release):
    client = upgraded_release
    assert plan(client, "new", paths=["shop/billing/totals.py"]).json()["floors"] == ["money"]
    assert plan(client, "prose", paths=["docs/auth/setup.md"]).json()["floors"] == []
    assert "**/billing/**" in client.get("/profiles.json").json()["surfaces"]["money"]["patterns"]
    assert "Paths of money: **/billing/** **/payments/** → none" in text_of(client.get("/profiles/history/"))


def test_a_row_and_a_plan_under_the_other_spelling_keep_applying(upgraded_release):
    client = upgraded_release
    for number, spelling in enumerate(["bug_fix", "Bug fix", "bug-fix"]):
        answer = plan(client, f"fix-{number}", change_type=spelling).json()
        assert (answer["profile"], answer["dials"]["post_pr_passes"]) == ("zone-2/bug-fix", 2)
    assert plan(client, "fix-totals").json()["profile"] == "zone-2/bug-fix"
    assert client.get("/profiles/zone-2/bug_fix/qa_pass/").status_code == 200
    assert Restart.objects.filter(profile="zone-2/bug-fix", reason__startswith="Version").exists()

    raised = Version.objects.get(reason="Fixes get a second pass.")
    changes.undo(signed(), raised.number)
    assert Board().table.rows["zone-2/bug-fix"]["post_pr_passes"] == 1


def test_a_plan_that_kept_only_its_items_number_keeps_its_floors(wait):
    adopt()
    old = ask("3", surfaces=["money"])
    ask("4", surfaces=["money"])
    StoredPlan.objects.filter(pk=old.pk).update(item_may_be_cut=True)
    assert run(item="3.1", finished_at=timezone.now().isoformat()).judged.plan == old
    assert ask("3.1").plan.floors == ["money"]
    assert ask("31").plan.floors == []
    assert ask("4.1").plan.floors == []
