import pytest
from django.utils import timezone

from dialboard.preferences.stored import change_settings
from dialboard.profiles import changes, restarts
from dialboard.profiles.board import Board
from dialboard.rules.floors import Surface
from dialboard.rules.scores import State
from dialboard.rules.table import starter
from postmortems import rebuild
from postmortems.decisions import decide
from postmortems.models import Decision
from tests.profiles.acts import ENOUGH, adopt, ask, evidence, restarted, run, signed
from tests.support import block, post

pytestmark = pytest.mark.usefixtures("wait")
Action = Decision.Action
EVERY_ROW = list(starter().rows)


def act(stored, action, path="", value=None):
    decide(stored.pk, action, by="ada", reason="checked the log", path=path, value=value)


@pytest.mark.parametrize(
    "decision",
    [
        (Action.EXCLUDE,),
        (Action.DELETE,),
        (Action.CORRECT, "qa_findings", 0),
        (Action.CORRECT, "qa_findings", None),
        (Action.CORRECT, "effective_zone", 3),
        (Action.CORRECT, "surfaces", ["auth"]),
        (Action.CORRECT, "finished_at", "2025-01-01"),
    ],
    ids=str,
)
def test_taking_a_hit_away_restarts_its_row(decision):
    adopt()
    run(ENOUGH + 1)
    act(run(qa_findings=1), *decision)
    assert (restarted(), evidence().clean_runs_needed) == (["zone-2"], ENOUGH)


def test_a_decision_that_leaves_the_hit_in_its_row_restarts_nothing():
    adopt()
    hit = run(qa_findings=1, plan=ask(change_type="docs").public_id)
    act(hit, Action.CORRECT, "change_type", "docs")
    act(hit, Action.CORRECT, "qa_findings", 2)
    act(run(), Action.EXCLUDE)
    rebuild.request_rebuild()
    rebuild.finish_rebuild()
    assert restarted() == []


def test_a_new_primary_lane_restarts_every_row():
    adopt()
    change_settings(primary_lane="claude")
    assert restarted() == EVERY_ROW


def test_only_a_higher_tolerance_restarts_every_row():
    adopt()
    changes.set_tolerance(signed(), 0.05)
    assert restarted() == []
    changes.set_tolerance(signed(), 0.10)
    assert restarted() == EVERY_ROW


def test_a_new_floor_that_takes_a_hit_out_of_the_evidence_restarts_its_row():
    adopt()
    run(qa_findings=1, surfaces=["infra"])
    changes.set_surface(signed(), "infra", Surface(floor=True))
    rebuild.finish_rebuild()
    assert (restarted(), evidence().counts.hits) == (["zone-2"], 0)


@pytest.mark.parametrize("at_adoption", [False, True])
@pytest.mark.parametrize(("findings", "rows"), [(0, {"zone-2/docs"}), (1, {"zone-2", "zone-2/docs"})])
def test_a_new_row_restarts_its_zone_too_if_it_takes_a_hit(at_adoption, findings, rows):
    run(change_type="docs", qa_findings=findings)
    adopt({"zone-2/docs": {}} if at_adoption else {})
    if not at_adoption:
        changes.add_row(signed(), 2, "docs")
    assert set(restarted()) == rows


def test_the_leads_restart_acts_at_once_covers_its_day_and_is_no_version(wait):
    adopt()
    run(ENOUGH)
    restarts.restart("zone-2", "ada", "a new model")
    run(2)
    assert (evidence().clean_runs_needed, Board().version) == (ENOUGH, 1)
    wait(1)
    run(2)
    assert evidence().clean_runs_needed == ENOUGH - 2


def test_a_restart_forgives_no_hit():
    adopt()
    run(3, qa_findings=1)
    before = evidence()
    restarts.restart("", "ada", "a fresh start")
    assert evidence() == before
    assert before.state is State.EARNING


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("remark", ["", "# posted again\n"])
def test_a_document_posted_again_brings_no_dial_down_nearer(wait, dated, remark):
    adopt()
    when = {"finished_at": timezone.now().isoformat() if dated else None}
    texts = [block(pr, **when) for pr in range(1, 11)]
    texts.append(block(11, qa_findings=None, **when))
    post(*texts, at=timezone.now())
    post(block(11, qa_findings=1, **when), at=timezone.now())
    restarts.restart("zone-2", "ada", "a new model")
    before = evidence()
    wait(2)
    post(*(text + remark for text in texts), at=timezone.now())
    assert (evidence(), before.counts.hits) == (before, 1)
