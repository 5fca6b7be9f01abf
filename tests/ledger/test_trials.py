import pytest

from dialboard.profiles import changes, trials
from dialboard.profiles.board import Board
from dialboard.profiles.models import Judged, StoredTrial, Version
from dialboard.rules.cut_trials import total_days
from dialboard.rules.dials import dial
from dialboard.rules.table import RefusedError
from postmortems.models import IngestSettings
from tests.ledger.acts import (
    NO_GEMINI,
    WITHOUT_GEMINI,
    audited,
    exceptions,
    reviewed,
    start,
    terms,
    unaudited_plan,
)
from tests.profiles.acts import adopt, ask, run, signed

pytestmark = pytest.mark.usefixtures("wait")
QA_OFF = {"verifiers": {"frontend": "skipped", "qa_pass": "skipped"}, "qa_findings": None}


def test_one_version_grants_every_cut_and_a_cut_with_no_row_takes_each_row_above_it():
    adopt()
    start("post_pr_passes:1", "qa_pass:off:zone-2")
    assert exceptions() == [
        ("zone-0", "post_pr_passes", 1),
        ("zone-1", "post_pr_passes", 1),
        ("zone-2", "qa_pass", "off"),
    ]
    assert list(Version.objects.values_list("kind", flat=True)) == ["adopt", "trial"]
    assert Board().table.rows["zone-0"]["post_pr_passes"] == 3


def test_of_two_cuts_on_one_cell_the_lower_counts():
    adopt()
    start("post_pr_passes:1:zone-1", "post_pr_passes:2")
    assert exceptions() == [("zone-0", "post_pr_passes", 2), ("zone-1", "post_pr_passes", 1)]


@pytest.mark.parametrize("has_table", [True, False])
@pytest.mark.parametrize(
    ("cuts", "why"),
    [
        (["qa_pass:off:zone-3"], "already off or lower in zone-3"),
        (["qa_pass:off:zone-2/docs"], "There is no row zone-2/docs"),
        ([NO_GEMINI, "post_pr_lane.claude:off", "post_pr_lane.codex:off"], "no lane"),
        ([NO_GEMINI, "post_pr_lane.claude:off"], "cover for each other"),
    ],
)
def test_one_refused_cut_refuses_them_all(has_table, cuts, why):
    four_lanes = {"codex": 9, "claude": 9, "gemini": 9, "copilot": 9}
    reviewed(5, four_lanes, found={"claude": ["A"], "gemini": ["A"]})
    if has_table:
        adopt()
    if why == "no lane":
        cuts = [*cuts, "post_pr_lane.copilot:off"]
    with pytest.raises(RefusedError, match=why):
        start("plan_passes:1:zone-0", *cuts)
    assert (exceptions(), StoredTrial.objects.count(), Board().version) == ([], 0, int(has_table))


def test_lanes_that_cover_for_each_other_in_runs_with_no_zone_do_not_both_go():
    reviewed(5, found={"claude": ["A"], "gemini": ["A"]}, zone=None)
    start(NO_GEMINI)
    with pytest.raises(RefusedError, match="cover for each other"):
        start("post_pr_lane.claude:off")


@pytest.mark.parametrize("days", [0, 31])
def test_a_trial_lasts_up_to_30_days(days):
    with pytest.raises(RefusedError, match="from 1 to 30 days"):
        start("qa_pass:off", days=days)


def test_none_starts_while_the_runs_are_counted_again():
    run()
    IngestSettings.objects.update(rebuild_after=0)
    with pytest.raises(RefusedError, match="counted again"):
        start("qa_pass:off")


def test_plans_follow_it_above_the_floors_with_audits_until_it_runs_out(wait):
    reviewed(3)
    adopt()
    start(NO_GEMINI, "qa_pass:off", days=7)
    plans = [ask(item, zone=0).plan for item in range(1, 60)]
    seen = {(plan.dials["qa_pass"], *plan.lanes["post_pr"], bool(plan.audited)) for plan in plans}
    assert seen == {("off", "claude", "codex", False), ("full", "claude", "codex", "gemini", True)}

    on_floor = ask("refunds", zone=0, surfaces=["money"]).plan
    assert (on_floor.dials["qa_pass"], on_floor.lanes["post_pr"]) == ("full", ["claude", "codex", "gemini"])
    wait(7)
    assert unaudited_plan(zone=0).dials["qa_pass"] == "full"


def test_runs_that_follow_it_with_no_plan_are_not_below_the_table_and_sound_no_alarm(wait):
    adopt()
    start("qa_pass:off:zone-2", days=20)
    run(30, **QA_OFF)
    run(2)
    wait(19)
    assert (Judged.objects.count(), Board().audits) == (0, [])
    wait(2)
    run(**QA_OFF)
    assert Judged.objects.get().status == "below_plan"


def test_ending_it_takes_away_only_its_own_exceptions():
    adopt()
    changes.grant_exception(signed(), dial("qa_pass"), "trimmed", 7, "zone-1")
    first = start("qa_pass:off:zone-1")
    start("qa_pass:off:zone-1", "plan_passes:1:zone-1")
    changes.grant_exception(signed(), dial("plan_passes"), 2, 7, "zone-1")
    trials.end_trial(2, "ada")
    assert exceptions() == [
        ("zone-1", "plan_passes", 2),
        ("zone-1", "qa_pass", "off"),
        ("zone-1", "qa_pass", "trimmed"),
    ]
    with pytest.raises(RefusedError, match="belongs to a trial"):
        changes.end_exception(signed(), 3)
    trials.end_trial(first.id, "ada")
    assert unaudited_plan(zone=1).dials["qa_pass"] == "trimmed"
    with pytest.raises(RefusedError, match="already ended"):
        trials.end_trial(first.id, "ada")


@pytest.mark.parametrize("has_table", [True, False])
def test_a_renewal_and_the_same_cuts_again_add_up_their_days(wait, has_table):
    if has_table:
        adopt()
    trial = start("qa_pass:off:zone-2", "plan_passes:1")
    wait(20)
    with pytest.raises(RefusedError, match="already runs for longer"):
        trials.renew_trial(trial.id, terms(days=5))
    assert total_days(trials.renew_trial(trial.id, terms()).stints) == 50
    wait(45)
    assert exceptions() == []
    again = start("plan_passes:1", "qa_pass:off:zone-2", days=10)
    assert (again.id, total_days(again.stints), again.promise) == (trial.id, 60, trial.promise)
    assert len(exceptions()) == (3 if has_table else 0)


def test_a_cut_of_runs_with_no_zone_needs_no_row_above_it():
    reviewed(2, passes=5, zone=None)
    assert start("post_pr_passes:4").promise.tokens == 2 * 160_000


def test_adoption_keeps_the_setting_from_before_and_carries_the_trial_on(wait):
    run(5)
    trial = start("qa_pass:off:zone-2", days=10)
    wait(1)
    run(40, **QA_OFF)
    table = changes.adopt({"zone-2/docs": {}}, "ada").table
    assert (table.rows["zone-2"]["qa_pass"], table.unsupported) == ("trimmed", [])
    assert exceptions() == [("zone-2", "qa_pass", "off"), ("zone-2/docs", "qa_pass", "off")]
    assert {exception.until for exception in table.exceptions} == {trial.until}
    run(**QA_OFF)
    assert Judged.objects.count() == 0
    trials.end_trial(trial.id, "ada")
    assert exceptions() == []


def test_adopting_what_a_trial_ran_is_unsupported(wait):
    run(5)
    start("qa_pass:off:zone-2", days=10)
    run(40, **QA_OFF)
    wait(11)
    table = changes.adopt({"zone-2": {"qa_pass": "off"}}, "ada").table
    assert [(cell.dial, cell.value) for cell in table.unsupported] == [("qa_pass", "trimmed")]
    assert table.exceptions == []


def test_dropping_one_of_two_lanes_goes_on_as_a_single_review_once_adopted():
    reviewed(3, WITHOUT_GEMINI)
    start("post_pr_lane.claude:off")
    changes.adopt({}, "ada")
    assert exceptions() == [("zone-0", "post_pr_lanes", "single")]
    assert unaudited_plan(zone=0).lanes["post_pr"] == ["codex"]


def test_a_table_that_cannot_hold_the_trial_is_refused_whole():
    reviewed(3, WITHOUT_GEMINI)
    start("post_pr_lane.codex:off")
    with pytest.raises(RefusedError, match="can't hold the trial that is under way"):
        changes.adopt({}, "ada")
    assert Board().version == 0


def test_a_new_row_stays_in_its_zones_trial_and_a_row_that_was_apart_stays_out(wait):
    adopt({"zone-2/chore": {}})
    trial = start("qa_pass:off:zone-2")
    changes.add_row(signed(), 2, "docs")
    in_trial = [("zone-2", "qa_pass", "off"), ("zone-2/docs", "qa_pass", "off")]
    assert exceptions() == in_trial
    wait(3)
    trials.renew_trial(trial.id, terms())
    assert exceptions() == in_trial


def test_a_cell_that_an_alarm_restored_stays_out_of_a_renewal(wait):
    reviewed(3)
    adopt()
    trial = start(f"{NO_GEMINI}:zone-0", "plan_passes:1:zone-1")
    audited(5, found={"gemini": ["A"]})
    wait(1)
    with pytest.raises(RefusedError, match="Answer the audit alarm"):
        trials.renew_trial(trial.id, terms())
    changes.answer_alarm(signed(), "zone-0", dial("post_pr_lane.gemini"), restore=True)
    trials.renew_trial(trial.id, terms())
    assert exceptions() == [("zone-1", "plan_passes", 1)]


def test_restoring_its_last_cell_ends_it():
    reviewed(3)
    adopt()
    start(f"{NO_GEMINI}:zone-0")
    audited(5, found={"gemini": ["A"]})
    changes.answer_alarm(signed(), "zone-0", dial("post_pr_lane.gemini"), restore=True)
    board = Board()
    assert not board.trials[0].runs_at(board.now)
