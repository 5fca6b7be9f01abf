import pytest

from dialboard.preferences.stored import change_settings
from dialboard.profiles.models import Judged, StoredPlan
from dialboard.profiles.planning import picked_for_audit, rezone
from dialboard.rules.compliance import ComplianceStatus
from dialboard.rules.table import RefusedError, starter
from postmortems.decisions import decide
from postmortems.models import Decision
from tests.profiles.acts import REPO, adopt, ask, evidence, run


@pytest.fixture(autouse=True)
def adopted(wait):
    adopt()


def awaited():
    return list(StoredPlan.objects.filter(awaited=True))


def test_one_item_in_five_is_picked_for_audit_by_the_servers_secret(settings):
    def picked(secret):
        settings.SECRET_KEY = secret
        return {item for item in range(2000) if picked_for_audit(REPO, str(item))}

    assert 350 < len(picked("one")) < 450
    assert picked("one") == picked("one") != picked("another")


def test_the_lead_can_rezone_an_item_down_and_asking_again_follows():
    lowered = rezone(ask(zone=0), 3, "ada", "only copy")
    assert (lowered.plan.dials, lowered.rezoned_for) == (starter().rows["zone-3"], "only copy")
    assert [ask(zone=3)] == awaited() == [lowered]
    assert ask(zone=1).plan.zone == 1


def test_rezoning_toward_zone_0_lowers_nothing():
    moved = rezone(ask(wishes={"plan_passes": 5}), 1, "ada", "it is riskier")
    assert moved.plan.dials == starter().rows["zone-1"] | {"plan_passes": 5}


def test_rezoning_stops_at_the_floor():
    stored = ask(zone=0, surfaces=["auth"])
    with pytest.raises(RefusedError, match="That is a floor"):
        rezone(stored, 2, "ada", "a crunch")
    assert rezone(stored, 1, "ada", "a crunch").plan.dials["plan_lanes"] == "dual"


def test_an_item_keeps_its_plan_when_its_repository_is_renamed():
    first = ask(zone=0)
    change_settings(aliases={REPO: "acme/store"})
    assert ask(zone=3) == first


def test_a_run_finds_its_plan_by_id_or_else_by_item():
    first, second = ask(7), ask(7, wishes={"qa_pass": "full"})
    assert awaited() == [second]
    by_id, by_item = run(plan=first.public_id), run(item="#7")
    assert (by_id.judged.plan, by_id.judged.status) == (first, ComplianceStatus.FOLLOWED)
    assert (by_item.judged.plan, by_item.judged.status) == (second, ComplianceStatus.BELOW)
    assert not Judged.objects.filter(run=run(item="7", repo="acme/other", plan=first.public_id)).exists()
    assert awaited() == []


def test_naming_an_older_plan_hides_no_floor():
    first = ask(7)
    ask(7, surfaces=["auth"])
    assert run(item="7", plan=first.public_id).judged.status == ComplianceStatus.BREACH


def test_a_plan_with_no_run_is_a_no_answer_after_14_days(wait):
    ask(7)
    wait(13.9)
    assert evidence().counts.no_answer == 0
    wait(0.1)
    assert evidence().counts.no_answer == 1
    stored = run(item="7")
    assert evidence().counts.no_answer == 0
    decide(stored.pk, Decision.Action.DELETE, by="ada", reason="a secret in it")
    assert evidence().counts.no_answer == 1


def test_a_hit_also_counts_in_the_row_that_the_run_was_planned_for():
    run(plan=ask().public_id, effective_zone=1, verifiers={"qa_pass": "ran"}, qa_findings=1)
    assert (evidence("zone-1").counts.hits, evidence("zone-2").counts.hits) == (1, 1)
