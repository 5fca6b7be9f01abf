from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from dialboard.display.blocks import plain
from dialboard.preferences.stored import change_settings
from dialboard.profiles import changes, ledger, trials
from dialboard.profiles.board import Board
from dialboard.profiles.escapes import EscapeForm, record_escape
from dialboard.profiles.models import Version
from dialboard.rules.savings.samples import LedgerUnit
from postmortems.models import IngestSettings
from tests.ledger.acts import NO_GEMINI, USUAL, WITHOUT_GEMINI, audited, outcome, reviewed, reviews_keys, start
from tests.profiles.acts import ENOUGH, adopt, set_dial, signed
from tests.support import block, post

pytestmark = pytest.mark.usefixtures("wait")
GEMINI = "post_pr_lane.gemini"


def line(at=None):
    return plain(ledger.line(Board(at)))


def escape(stored, title="It drops an order"):
    form = EscapeForm({"title": title})
    form.full_clean()
    record_escape(stored.pk, form, "ada")


def test_no_cut_gives_no_line():
    reviewed(1)
    adopt()
    assert ledger.line(Board()) is None


@pytest.mark.parametrize("days_between", [0, 2, 9])
def test_a_cut_that_worked_is_told_from_the_moment_that_it_began(wait, days_between):
    reviewed(12)
    wait(days_between)
    start(NO_GEMINI)
    assert "Too early to tell. No run has had it." in line()
    reviewed(6, WITHOUT_GEMINI)
    assert "thin, with 6 of the 10 runs that it needs. So far review costs 80k tokens less a run." in line()
    wait(days_between)
    reviewed(14, WITHOUT_GEMINI)
    assert line().endswith(
        "It is working so far. Review costs 80k tokens less a run, against 80k tokens promised. It has no control."
    )
    assert outcome().saved_in_all(LedgerUnit.TOKENS) == pytest.approx(20 * 80_000)


def test_a_late_postmortem_counts_on_its_own_side_and_leaves_the_promise_alone(wait):
    reviewed(12)
    before = timezone.now().isoformat()
    start(NO_GEMINI)
    reviewed(10, WITHOUT_GEMINI)
    assert outcome().saving.value == pytest.approx(80_000)
    reviewed(12, USUAL | {"gemini": 160_000}, finished_at=before)
    found = outcome()
    assert (found.saving.value, found.promised, found.comparison.runs) == pytest.approx((120_000, 80_000, 10))


def test_a_run_that_is_rewritten_beside_the_start_is_counted_afresh():
    reviewed(11)
    last = reviewed(1)
    start(NO_GEMINI)
    reviewed(10, WITHOUT_GEMINI)
    assert outcome().comparison.runs == 10
    post(block(last.pr, **reviews_keys(USUAL), finished_at=timezone.now().isoformat()), at=timezone.now())
    assert (outcome().comparison.runs, outcome().comparison.runs_before) == (11, 11)


def test_nothing_is_said_while_the_runs_are_counted_again(api):
    reviewed(12)
    start(NO_GEMINI)
    IngestSettings.objects.update(rebuild_after=0)
    assert line().endswith("Not known yet. The runs are being counted again.")
    assert api("read").get("/api/v1/savings/").json()["results"][0]["audits"] is None


def test_runs_after_its_end_and_in_a_pause_are_no_part_of_it(wait):
    reviewed(12)
    trial = start(NO_GEMINI)
    reviewed(10, WITHOUT_GEMINI)
    wait(8)
    reviewed(1, WITHOUT_GEMINI)
    trials.end_trial(trial.id, "ada")
    reviewed(7)
    assert "It worked." in line()
    start(NO_GEMINI)
    reviewed(2, WITHOUT_GEMINI)
    assert (outcome().comparison.runs, outcome().unfollowed) == (13, [])


def test_a_change_in_the_mix_of_rows_is_no_saving():
    heavy = {lane: 10 * tokens for lane, tokens in USUAL.items()}
    reviewed(20, heavy)
    reviewed(5, zone=2)
    reviewed(5, zone=None)
    start(NO_GEMINI)
    reviewed(10, WITHOUT_GEMINI, zone=2)
    reviewed(5, WITHOUT_GEMINI, zone=None)
    assert (outcome().saving.value, outcome().promised, outcome().comparison.runs) == pytest.approx(
        (80_000, 80_000, 15)
    )


def test_audits_are_the_control_when_everything_got_dearer():
    reviewed(12)
    adopt()
    start(f"{NO_GEMINI}:zone-0")
    dearer = {"codex": 150_000, "claude": 30_000}
    reviewed(12, dearer)
    audited(4, tokens=dearer | {"gemini": 80_000})
    assert (outcome().verdict, outcome().comparison.audits_as_control) == ("moved", 0)
    audited(1, first_item=600, tokens=dearer | {"gemini": 80_000}, found={"gemini": ["A", "B"]})
    found = outcome()
    assert (found.verdict, found.saving.value, found.unfollowed) == ("worked", pytest.approx(80_000), [])
    assert (found.audits.runs, found.audits.caught, found.audits.findings.low) == (5, 1, 2)
    assert "1 of 5 audits caught something" in line()


def test_an_alarm_comes_before_any_saving():
    reviewed(12)
    adopt()
    start(f"{NO_GEMINI}:zone-0")
    reviewed(12, WITHOUT_GEMINI)
    audited(5, found={"gemini": ["A"]})
    assert "Its audits sound an alarm. 5 of 5 audits caught something" in line()


QA = {"verifiers": {"qa_pass": "ran"}, "qa_findings": 0}
SETTLED = {"wall_clock": "60 min", "acceptance": "merged as-is", "agents": [{"role": "qa", "tokens": 10_000}], **QA}


@pytest.mark.parametrize(
    ("after", "moved_to", "saved"),
    [
        ({}, [], 80_000),
        ({"passes": 2}, ["passes"], 0),
        ({"tokens": {"codex": 50_000, "claude": 100_000}}, ["lane"], 10_000),
        ({"tokens": WITHOUT_GEMINI | {"cursor": 90_000}}, ["lane"], -10_000),
        ({"agents": [{"role": "qa", "tokens": 70_000}]}, ["lane"], 20_000),
        ({"wall_clock": "2h"}, ["time"], 80_000),
        ({"acceptance": "merged after rework"}, ["rework"], 80_000),
    ],
)
def test_a_cost_that_only_moved_is_named(after, moved_to, saved):
    reviewed(12, **SETTLED)
    start(NO_GEMINI)
    reviewed(12, **{"tokens": WITHOUT_GEMINI} | SETTLED | after)
    found = outcome()
    assert ([rise.kind for rise in found.rises], found.saving.value) == (moved_to, pytest.approx(saved))
    assert found.verdict == ("moved" if moved_to else "worked")
    assert found.comparison.unchecked(found.unit) == []


def test_a_saving_that_is_lost_in_the_noise_is_thin():
    for tokens in (10_000, 900_000):
        reviewed(6, USUAL | {"codex": tokens})
    start(NO_GEMINI)
    for tokens in (10_000, 900_000):
        reviewed(6, WITHOUT_GEMINI | {"codex": tokens})
    assert "thin, since runs vary too much" in line()


@pytest.mark.parametrize(
    ("cut", "keys"), [(NO_GEMINI, {}), ("post_pr_passes:1", {"passes": 2}), ("qa_pass:off", SETTLED)]
)
def test_a_cut_that_the_runs_do_not_follow_is_noticed(cut, keys):
    reviewed(12, **keys)
    start(cut)
    reviewed(4, **keys)
    assert "The runs don't follow it. 4 of 4 runs since still had the old setting." in line()


def test_an_effort_that_stays_high_is_noticed():
    high = {"codex": {"tokens": 50_000, "effort": "high"}}
    reviewed(12, high)
    start("effort.code_reviewer:low:zone-0")
    reviewed(4, high)
    assert outcome().verdict == "not_followed"


def test_a_floors_runs_do_not_count_as_ignoring_it():
    reviewed(12)
    start(NO_GEMINI)
    reviewed(12, surfaces=["money"])
    assert outcome().unfollowed == []


def test_runs_that_stop_giving_their_cost_are_no_saving():
    reviewed(12)
    start(NO_GEMINI)
    reviewed(12, reviews=None, verifiers={"qa_pass": "ran"})
    assert outcome().verdict == "unknown"
    reviewed(12, {"codex": {}, "claude": {}})
    reviewed(12, WITHOUT_GEMINI)
    assert outcome().comparison.saving(LedgerUnit.TOKENS).value == pytest.approx(80_000)


def test_a_lane_whose_cost_is_unknown_has_an_unknown_saving():
    reviewed(12, USUAL | {"gemini": {}})
    start(NO_GEMINI)
    reviewed(12, WITHOUT_GEMINI)
    found = outcome()
    assert (found.verdict, found.saved_in_all(LedgerUnit.TOKENS), found.promise.tokens) == ("unknown", None, None)


def test_with_no_runs_before_there_is_nothing_to_compare():
    adopt()
    start("post_pr_passes:1")
    reviewed(12)
    assert "The records can't tell. There are no runs before it" in line()


def test_money_alone_is_enough():
    in_dollars = {"codex": {"cost_usd": 0.5}, "claude": {"cost_usd": 0.25}}
    reviewed(20, in_dollars | {"gemini": {"cost_usd": 2}})
    start(NO_GEMINI)
    reviewed(20, in_dollars)
    assert "Review costs $2.00 less a run, against $2.00 promised." in line()


def test_new_prices_leave_the_promise_as_it_was_and_are_no_saving():
    change_settings(prices={"*": 10})
    reviewed(12)
    start(NO_GEMINI)
    reviewed(12, WITHOUT_GEMINI)
    assert "costs $0.80 less a run, against $0.80 promised" in line()
    change_settings(prices={"*": 1})
    assert "working so far. Review costs 80k tokens less a run, against 80k tokens promised" in line()
    assert (outcome().promise.money_a_run, outcome().savings[LedgerUnit.MONEY].value) == pytest.approx((0.8, 0.08))


def test_a_flat_price_is_saved_only_once_it_ends(wait):
    flat = {"loop": "post_pr", "lane": "gemini", "monthly": 31, "seats": 2}
    change_settings(prices={"*": 10}, flat_prices=[flat])
    reviewed(12)
    assert start(f"{NO_GEMINI}:zone-0").promise.flat == []
    assert [promised.monthly for promised in start(NO_GEMINI).promise.flat] == [62]
    reviewed(12, WITHOUT_GEMINI)
    wait(8)
    assert outcome().saved_in_all(LedgerUnit.MONEY) == pytest.approx(0)
    change_settings(flat_prices=[flat | {"end": "2026-07-25"}])
    assert outcome().saved_in_all(LedgerUnit.MONEY) == pytest.approx(5 * 2)


def test_escapes_count_by_the_row_and_the_date_of_their_run():
    escape(reviewed(40))
    start(f"{NO_GEMINI}:zone-0")
    escape(reviewed(1, zone=3))
    since = reviewed(12, WITHOUT_GEMINI)
    escape(since)
    assert (outcome().escapes.since, outcome().escapes.before, outcome().verdict) == (1, 1, "worked")
    escape(since, "It rounds twice")
    assert "It saved, but more defects escaped." in line()


@pytest.mark.parametrize("way", ["change", "adoption", "release"])
def test_a_dial_down_is_followed_however_it_was_made(wait, way):
    reviewed(ENOUGH)
    wait(7)
    if way == "adoption":
        adopt({"zone-0": {GEMINI: "off"}})
    else:
        adopt()
        set_dial("zone-0", GEMINI, "off")
    if way == "release":
        Version.objects.update(promises={})
    reviewed(12, WITHOUT_GEMINI)
    assert line().endswith(
        "It worked. Review costs 80k tokens less a run, against 80k tokens promised. It has no control."
    )
    assert (outcome().entry.promise is None) == (way == "release")


def test_a_raise_ends_a_dial_down_and_undoing_it_goes_on():
    reviewed(ENOUGH)
    adopt()
    set_dial("zone-0", GEMINI, "off")
    reviewed(10, WITHOUT_GEMINI)
    raised = set_dial("zone-0", GEMINI, "on")
    reviewed(5)
    changes.undo(signed(), raised.number)
    changes.add_row(signed(), 0, "docs")
    reviewed(3, WITHOUT_GEMINI, change_type="docs")
    assert (len(ledger.ledger_entries(Board())), outcome().comparison.runs, outcome().unfollowed) == (1, 13, [])


def test_removing_a_higher_row_is_a_dial_down(wait):
    adopt({"zone-2/fix": {"post_pr_passes": 3}})
    wait(1)
    reviewed(ENOUGH, passes=2, zone=2, change_type="fix")
    changes.remove_row(signed(), "zone-2/fix")
    assert [str(cut) for cut in outcome().entry.cuts] == ["post_pr_passes:1:zone-2/fix"]
    assert outcome().promise.tokens_a_run == 160_000


def test_another_cut_of_the_same_review_is_pointed_out():
    reviewed(12, passes=2, **SETTLED)
    start(NO_GEMINI)
    start("qa_pass:off")
    reviewed(1, WITHOUT_GEMINI)
    assert not outcome(1).is_blurred
    start("post_pr_passes:1")
    assert not outcome(2).is_blurred
    reviewed(1, WITHOUT_GEMINI)
    assert outcome(2).is_blurred


def test_an_old_report_has_the_line_of_its_own_day(wait):
    reviewed(12)
    start(NO_GEMINI)
    then = timezone.now()
    wait(14)
    reviewed(12, WITHOUT_GEMINI)
    assert "No run has had it" in line(then)
    assert ledger.line(Board(then - timedelta(1))) is None


def test_after_a_post_the_line_reads_no_run(wait):
    reviewed(12)
    start(NO_GEMINI)
    wait(1)
    reviewed(12, WITHOUT_GEMINI)
    line()
    reviewed(1, WITHOUT_GEMINI)
    with CaptureQueriesContext(connection) as queries:
        assert "working so far" in line()
    assert [
        query for query in queries if '"packed"' in query["sql"] or '"postmortems_storedrun"."data"' in query["sql"]
    ] == []
