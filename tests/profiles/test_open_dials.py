"""The dials of loops and verifiers that only a team's runs tell of."""

import pytest

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.models import Judged
from dialboard.rules.dials import dial, judged_dial
from dialboard.rules.table import RefusedError
from tests.profiles.acts import ENOUGH, REPO, adopt, ask, evidence, run, set_dial, signed
from tests.profiles.pages.acts import press
from tests.profiles.pages.grid_cells import cells
from tests.support import block, run_of, text_of

pytestmark = pytest.mark.usefixtures("wait")
ONE_CLEAN_PASS = {"pass1": {"codex": 0}}


def secured(claude=0):
    """Keys for a run with a dual security loop and an a11y verifier. `claude=None` leaves the loop one lane."""
    found = {"codex": 0} if claude is None else {"codex": 0, "claude": claude}
    reviews = [{"loop": "security", "pass": 1, "lane": lane, "must_fix": count} for lane, count in found.items()]
    return {
        "lanes": None,
        "passes": {"plan": "1/1", "post_pr": "1/1", "security": "1/2"},
        "findings": {"plan": ONE_CLEAN_PASS, "post_pr": ONE_CLEAN_PASS},
        "reviews": reviews,
        "verifiers": {"frontend": "skipped", "qa_pass": "trimmed", "a11y": "ran"},
        "a11y_findings": 0,
    }


def change(api, name, to):
    body = {"version": Board().version, "profile": "zone-2", "dial": name, "to": to, "reason": "we run it"}
    return api("lead").post("/api/v1/profiles/changes/", body, "application/json")


def test_until_it_is_added_it_has_evidence_but_is_in_no_draft_no_plan_and_no_breach():
    run(3, **secured())
    changes.adopt({}, "ada")
    assert evidence(name="security_lanes", target="single").counts.clean == 3
    assert list(Board().evidence.cell("zone-2", "security_passes")) == [1]
    assert not {"security_lanes", "security_passes", "a11y"} & ask(surfaces=["auth"]).plan.dials.keys()
    assert run(**secured(None), surfaces=["auth"]).judged.compliance.breaches == [
        "zone",
        "plan_lanes",
        "post_pr_lanes",
        "qa_pass",
    ]


@pytest.mark.parametrize(
    ("name", "had", "lower"), [("security_lanes", "dual", "single"), ("security_passes", 2, 1), ("a11y", "full", "off")]
)
def test_it_is_added_at_what_runs_had_and_no_lower(api, name, had, lower):
    adopt()
    run(3, **secured())
    assert change(api, name, lower).status_code == 409
    assert change(api, name, had).json()["profiles"]["zone-2"][name] == had
    assert ask().plan.dials[name] == had


def test_a_row_whose_runs_do_not_show_it_cannot_start_low():
    adopt()
    run(zone=1, **secured(None))
    with pytest.raises(RefusedError, match="can't go down"):
        set_dial("zone-2", "security_lanes", "single")
    set_dial("zone-1", "security_lanes", "single")


def test_with_evidence_it_is_added_lower_and_audited(wait):
    adopt()
    run(ENOUGH, **secured())
    assert set_dial("zone-2", "security_lanes", "single").kind == "down"
    wait(1)
    audit = next(stored for stored in map(ask, range(200)) if stored.plan.audited)
    assert (audit.plan.dials["security_lanes"], audit.plan.audited) == ("dual", {"security_lanes": "single"})
    run(plan=audit.public_id, **secured(claude=1))
    assert [(watch.dial, watch.counts.hits) for watch in Board().audits] == [("security_lanes", 1)]


def test_a_run_that_says_nothing_of_the_loop_is_never_clean():
    adopt()
    run(**secured())
    run(2)
    for name, to in ("security_lanes", "dual"), ("security_passes", 2), ("a11y", "full"):
        set_dial("zone-2", name, to)
    run(3)
    lanes = evidence(name="security_lanes", target="single").counts
    assert (lanes.clean, lanes.no_answer) == (1, 3)
    assert evidence(name="security_passes", target=1).counts.clean == 0
    assert evidence(name="a11y").counts.clean == 1
    assert not Judged.objects.filter(status="below_plan").exists()


def test_once_it_is_added_a_run_can_fall_below_it():
    adopt()
    run(**secured())
    set_dial("zone-2", "security_lanes", "dual")
    assert run(**secured(None)).judged.status == "below_plan"


@pytest.mark.parametrize("typo", ["securty_lanes", "security_lane", "ally", "qa_pas"])
def test_a_typo_creates_no_dial(api, lead, typo):
    run(**secured())
    adoption = {"profiles": {"zone-2": {typo: "full"}}}
    assert api("lead").post("/api/v1/profiles/adopt/", adoption, "application/json").status_code == 400
    adopt()
    refused = change(api, typo, "full")
    assert refused.status_code == 400
    assert "a11y, security_lanes, security_passes" in refused.json()["detail"]
    wanted = {"dial": typo, "to": "full", "reason": "why"}
    body = {"repo": REPO, "item": "1", "zone": 2, "surfaces": [], "deviations": [wanted]}
    assert api("plan").post("/api/v1/plans/", body, "application/json").status_code == 400
    assert lead.get(f"/profiles/zone-2/{typo}/").status_code == 404
    assert lead.get("/replay/", {"dial": typo}).status_code == 400


def test_an_effort_for_a_role_that_no_run_names_is_set_with_a_caution(api):
    adopt()
    run(agents=[{"role": "implementer", "effort": "high"}])
    assert change(api, "effort.implementer", "max").json()["notes"] == []
    assert "“implementr”. Check its spelling." in change(api, "effort.implementr", "max").json()["notes"][0]


def test_the_lead_adds_one_on_the_pages_and_can_replay_it(lead):
    adopt()
    assert "Add the dial of another loop" not in text_of(lead.get("/profiles/rules/"))
    run(**secured(claude=2))
    assert cells(lead.get("/profiles/"))["Security lanes in zone-2"] == "◐ unset"
    assert "Saved as version 2." in press(lead, "/profiles/rules/", "add_dial", row="zone-2", setting="a11y=full")
    assert "Set to dual" in text_of(lead.get("/profiles/zone-2/security_lanes/", {"to": "dual"}))
    assert "zone-2, a11y: unset → full" in text_of(lead.get("/profiles/history/"))
    assert "missed 2 findings" in text_of(lead.get("/replay/", {"dial": "security_lanes"}))


def test_neither_removing_a_row_nor_an_exception_and_an_undo_gets_under_it():
    adopt()
    changes.add_row(signed(), 2, "docs")
    set_dial("zone-2/docs", "security_lanes", "dual")
    with pytest.raises(RefusedError, match="Set it in zone-2 first"):
        changes.remove_row(signed(), "zone-2/docs")

    added = set_dial("zone-2", "security_lanes", "dual")
    changes.grant_exception(signed(), dial("security_lanes"), "single", 7, "zone-2")
    run(3, **secured(None))
    changes.undo(signed(), added.number)
    with pytest.raises(RefusedError, match="can't go down"):
        set_dial("zone-2", "security_lanes", "single")


@pytest.mark.parametrize(
    ("text", "name"), [("Overdone: a11y found nothing.", "a11y"), ("Overdone: too much of everything.", None)]
)
def test_a_judgment_can_name_one(text, name):
    assert judged_dial(run_of(block(judgment=text, **secured()))) == name
