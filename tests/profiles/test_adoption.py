import pytest

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from tests.profiles.acts import ENOUGH, ask, restarted, run

pytestmark = pytest.mark.usefixtures("wait")
BOTH_VERIFIERS = {"verifiers": {"frontend": "ran", "qa_pass": "trimmed"}, "frontend_findings": 0}


def cells(notes):
    return [(note.profile, note.dial, note.value) for note in notes]


def test_a_supported_cut_is_adopted_as_a_dial_down_with_audits():
    run(ENOUGH)
    version = changes.adopt({"zone-2": {"qa_pass": "off"}, "zone-2/docs": {}}, "ada")
    assert version.table.unsupported == []
    assert cells(version.table.audits) == [("zone-2", "qa_pass", "trimmed"), ("zone-2/docs", "qa_pass", "trimmed")]
    assert [entry["state"] for entry in version.evidence] == ["supported"]
    assert restarted() == ["zone-2", "zone-2/docs"]
    assert {ask(item).plan.dials["qa_pass"] for item in range(100)} == {"off", "trimmed"}


def test_a_cut_that_is_one_run_short_is_unsupported():
    run(ENOUGH - 1)
    table = changes.adopt({"zone-2": {"qa_pass": "off"}}, "ada").table
    assert (cells(table.unsupported), table.audits) == ([("zone-2", "qa_pass", "trimmed")], [])


def test_of_two_supported_cuts_in_a_row_the_evidence_carries_the_one_that_saves_most():
    agents = [{"role": "qa", "tokens": 9000}, {"role": "frontend_verifier", "tokens": 1000}]
    run(ENOUGH, agents=agents, **BOTH_VERIFIERS)
    table = changes.adopt({"zone-2": {"qa_pass": "off", "frontend": "off"}}, "ada").table
    assert cells(table.audits) == [("zone-2", "qa_pass", "trimmed")]
    assert cells(table.unsupported) == [("zone-2", "frontend", "if_needed")]


def test_frontend_off_is_below_what_runs_used_if_any_used_it():
    run(5, zone=3)
    run(1, zone=3, **BOTH_VERIFIERS)
    run(1, zone=1, **BOTH_VERIFIERS)
    assert [Board().table.rows[row]["frontend"] for row in ("zone-1", "zone-3")] == ["if_visible", "if_needed"]
    table = changes.adopt({"zone-3": {"frontend": "off"}, "zone-2": {"frontend": "off"}}, "ada").table
    assert cells(table.unsupported) == [("zone-3", "frontend", "if_needed")]


def test_so_is_a_cap_under_the_passes_that_runs_took_with_no_stated_cap():
    findings = {"plan": {"pass1": {"codex": 1}, "later": {"codex": 1}}, "post_pr": {"pass1": {"codex": 0}}}
    run(3, passes={"plan": 3, "post_pr": 1}, findings=findings)
    assert Board().table.rows["zone-2"]["plan_passes"] == 3
    table = changes.adopt({"zone-2": {"plan_passes": 1}}, "ada").table
    assert cells(table.unsupported) == [("zone-2", "plan_passes", 3)]
