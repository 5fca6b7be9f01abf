import pytest

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.models import Version
from dialboard.rules.dials import dial
from dialboard.rules.floors import Surface
from dialboard.rules.scores import State
from dialboard.rules.table import RefusedError, starter
from postmortems import rebuild
from tests.profiles.acts import ENOUGH, REPO, adopt, ask, evidence, restarted, run, set_dial, signed

pytestmark = pytest.mark.usefixtures("wait")
QA = dial("qa_pass")
FULL = {"verifiers": {"qa_pass": "ran"}}


def setting(profile="zone-2", name="qa_pass"):
    return Board().table.rows[profile].get(name)


def test_the_draft_is_what_runs_used_and_a_cell_adopted_below_that_is_marked_until_raised():
    run(2, **FULL)
    assert Board().table.rows == starter().rows | {"zone-2": starter().rows["zone-2"] | {"qa_pass": "full"}}
    with pytest.raises(RefusedError, match="still a draft"):
        set_dial("zone-2", "plan_passes", 2)
    (marked,) = adopt().table.unsupported
    assert (marked.profile, marked.dial, marked.value) == ("zone-2", "qa_pass", "full")
    raised = set_dial("zone-2", "qa_pass", "full")
    assert raised.table.unsupported == []
    assert changes.undo(signed(), raised.number).table.unsupported == [marked]


def test_a_dial_goes_down_on_its_42nd_clean_run_and_the_version_keeps_the_evidence():
    adopt()
    run(31)
    with pytest.raises(RefusedError, match="31 clean runs so far; 11 more needed"):
        set_dial("zone-2", "qa_pass", "off")
    run(11)
    version = set_dial("zone-2", "qa_pass", "off")
    assert (version.number, version.kind, version.by, version.prompt) == (2, "down", "ada", "2026-W30")
    assert [(each["trials"], each["state"]) for each in version.evidence] == [(42, "supported")]
    assert (setting(), restarted()) == ("off", ["zone-2"])
    assert Version.objects.first().table.rows == starter().rows


def test_one_dial_down_spends_the_evidence_of_the_whole_row():
    adopt()
    run(ENOUGH, verifiers={"qa_pass": "trimmed", "frontend": "ran"}, frontend_findings=0)
    assert evidence(name="frontend").state is State.SUPPORTED
    set_dial("zone-2", "qa_pass", "off")
    with pytest.raises(RefusedError, match="42 more needed"):
        set_dial("zone-2", "frontend", "off")


def test_trimmed_qa_cannot_vouch_for_a_row_that_was_raised_to_full():
    adopt()
    run(ENOUGH)
    set_dial("zone-2", "qa_pass", "full")
    with pytest.raises(RefusedError, match="0 clean runs so far"):
        set_dial("zone-2", "qa_pass", "trimmed")


def test_nothing_goes_down_during_a_rebuild():
    adopt()
    run(ENOUGH)
    rebuild.request_rebuild()
    with pytest.raises(RefusedError, match="counted again"):
        set_dial("zone-2", "qa_pass", "off")
    with pytest.raises(RefusedError, match="counted again"):
        ask(wishes={"qa_pass": "off"})
    rebuild.finish_rebuild()
    assert set_dial("zone-2", "qa_pass", "off").kind == "down"


def test_raises_are_undone_latest_first_and_once():
    adopt()
    first, second = (set_dial("zone-2", "plan_passes", cap).number for cap in (2, 3))
    for number in second, first:
        assert changes.undoable(Board()) == {number}
        changes.undo(signed(), number)
    assert (Board().table, Board().version) == (starter(), 5)
    for number in 1, first, 5, 99:
        with pytest.raises(RefusedError, match="latest raise"):
            changes.undo(signed(), number)


def test_a_raise_stands_after_14_days(wait):
    adopt()
    number = set_dial("zone-2", "qa_pass", "full").number
    wait(13.9)
    assert changes.undoable(Board()) == {number}
    wait(0.1)
    with pytest.raises(RefusedError, match="within 14 days"):
        changes.undo(signed(), number)


def test_a_raise_that_let_a_row_be_removed_cannot_be_undone():
    adopt({"zone-2/docs": {"qa_pass": "full"}})
    with pytest.raises(RefusedError, match="can't go down to trimmed in zone-2/docs"):
        changes.remove_row(signed(), "zone-2/docs")
    number = set_dial("zone-2", "qa_pass", "full").number
    changes.remove_row(signed(), "zone-2/docs")
    with pytest.raises(RefusedError, match="latest raise"):
        changes.undo(signed(), number)


def test_removing_a_row_with_support_restarts_its_zone_and_audits_its_items(wait):
    adopt({"zone-2/docs": {"qa_pass": "full"}})
    wait(1)
    run(ENOUGH, change_type="docs", **FULL)
    changes.remove_row(signed(), "zone-2/docs")
    assert restarted() == ["zone-2/docs", "zone-2"]
    assert {ask(item, change_type="docs").plan.dials["qa_pass"] for item in range(80)} == {"trimmed", "full"}
    assert {ask(item).plan.dials["qa_pass"] for item in range(100, 120)} == {"trimmed"}


def test_a_new_row_copies_its_zone_with_the_audits():
    adopt()
    run(ENOUGH)
    set_dial("zone-2", "qa_pass", "off")
    table = changes.add_row(signed(), 2, "docs").table
    assert table.rows["zone-2/docs"] == table.rows["zone-2"]
    assert [(each.dial, each.value) for each in table.audits_of("zone-2/docs")] == [("qa_pass", "trimmed")]


def test_an_exception_lowers_plans_for_a_while_and_leaves_the_table(wait):
    adopt()
    changes.grant_exception(signed(), QA, "off", 30, "zone-2")
    plans = [ask(item).plan for item in range(10)]
    assert {(plan.dials | plan.audited)["qa_pass"] for plan in plans} == {"off"}
    assert (setting(), restarted()) == ("trimmed", [])
    wait(30)
    assert (ask(0).plan.dials["qa_pass"], ask(99).plan.dials["qa_pass"]) == ("trimmed", "trimmed")


def test_an_exception_can_be_ended_and_ends_when_its_cell_comes_down_to_it():
    adopt()
    number = changes.grant_exception(signed(), QA, "off", 7, "zone-2").number
    assert changes.end_exception(signed(), number).table.exceptions == []
    raised = set_dial("zone-2", "plan_passes", 3).number
    changes.grant_exception(signed(), dial("plan_passes"), 2, 7, "zone-2")
    assert changes.undo(signed(), raised).table.exceptions == []


def test_an_items_exception_needs_a_plan_and_respects_a_floor_added_since():
    adopt()
    with pytest.raises(RefusedError, match="no plan yet"):
        changes.grant_exception(signed(), QA, "off", 7, repo=REPO, item="1")
    ask(surfaces=["infra"])
    changes.set_surface(signed(), "infra", Surface(floor=True))
    with pytest.raises(RefusedError, match="is on a floor"):
        changes.grant_exception(signed(), QA, "off", 7, repo=REPO, item="1")


def test_an_effort_that_an_exception_allowed_is_no_habit_to_write_into_the_table():
    adopt()
    changes.grant_exception(signed(), dial("effort.implementer"), "low", 7, "zone-2")
    agents = [{"role": "implementer", "effort": "low"}, {"role": "researcher", "effort": "low"}]
    run(3, agents=agents)
    with pytest.raises(RefusedError, match="can't go down to low"):
        set_dial("zone-2", "effort.implementer", "low")
    assert set_dial("zone-2", "effort.researcher", "low").kind == "up"


def test_an_alarm_is_answered_by_a_version_that_restores_the_old_setting(wait):
    adopt()
    run(ENOUGH)
    set_dial("zone-2", "qa_pass", "off")
    wait(1)
    audits = (stored for item in range(500) if (stored := ask(item)).plan.audited)
    for _ in range(3):
        with pytest.raises(RefusedError, match="no alarm"):
            changes.answer_alarm(signed(), "zone-2", QA, restore=True)
        run(plan=next(audits).public_id, qa_findings=1)
    changes.answer_alarm(signed(), "zone-2", QA, restore=True)
    assert (setting(), Board().table.audits, Board().audits) == ("trimmed", [], [])


@pytest.mark.parametrize(
    ("change", "details", "why"),
    [
        (changes.set_dial, ("zone-2", QA, "trimmed"), "already trimmed"),
        (changes.set_dial, ("zone-2/api", QA, "full"), "no row zone-2/api"),
        (changes.set_dial, ("zone-2", dial("effort.implementer"), "low"), "0 clean runs"),
        (changes.add_row, (2, "docs"), "already a row"),
        (changes.add_row, (2, "unknown"), "would have no runs"),
        (changes.remove_row, ("zone-2",), "can't be removed"),
        (changes.set_surface, ("auth", None), "is a floor"),
        (changes.set_surface, ("auth", Surface(floor=False)), "is a floor"),
        (changes.set_surface, ("pii", None), "is a floor"),
        (changes.set_surface, ("ui", None), "built in"),
        (changes.set_tolerance, (0.26,), "from 1% to 25%"),
        (changes.set_tolerance, (float("nan"),), "from 1% to 25%"),
        (changes.set_budget, (2,), "pay-off score is 1"),
        (changes.set_budget, (0,), "at least one"),
        (changes.grant_exception, (QA, "off", 31, "zone-2"), "up to 30 days"),
        (changes.grant_exception, (QA, "full", 7, "zone-2"), "needs no exception"),
        (changes.end_exception, (1,), "already ended"),
    ],
)
def test_a_refusal_says_why_and_makes_no_version(change, details, why):
    adopt({"zone-2/docs": {}})
    changes.set_surface(signed(), "pii", Surface(floor=True))
    rebuild.finish_rebuild()
    with pytest.raises(RefusedError, match=why):
        change(signed(), *details)
    assert Board().version == 2


def test_a_new_row_is_no_way_under_the_effort_that_its_zone_uses():
    adopt({"zone-2/docs": {}})
    run(3, agents=[{"role": "implementer", "effort": "max"}])
    with pytest.raises(RefusedError, match=r"can't go down to high in zone-2/docs.*only with a shadow review"):
        set_dial("zone-2/docs", "effort.implementer", "high")


def test_removing_a_row_is_no_way_under_the_effort_that_its_runs_use():
    adopt({"zone-2/docs": {}})
    set_dial("zone-2", "effort.implementer", "high")
    run(3, change_type="docs", agents=[{"role": "implementer", "effort": "max"}])
    with pytest.raises(RefusedError, match="can't go down to high in zone-2/docs"):
        changes.remove_row(signed(), "zone-2/docs")
