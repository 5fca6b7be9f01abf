from datetime import UTC, date, datetime

import pytest

from dialboard.profiles.board import Board
from dialboard.rules.history import daily_counts
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.scores import TrialCounts
from dialboard.rules.table_measures import TrialMeasure
from dialboard.rules.weeks import Week
from dialboard.tallies.days import history
from dialboard.tallies.scope import Scope
from tests.support import block, post

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def runs():
    post(
        block(1, finished_at="2026-01-05"),
        block(2, finished_at="2026-04-06", qa_findings=1),
        block(3, finished_at="2026-04-06", zone=1),
        block(4, finished_at="2026-07-20"),
        block(5, finished_at="2026-07-21", change_type="docs"),
    )


def test_each_trial_is_under_its_own_day():
    trials = [daily for daily in daily_counts(history(), TrialMeasure) if daily.zone == 2]
    assert {(day, daily.measure.result) for daily in trials for day in daily.totals} == {
        (date(2026, 1, 5), "clean"),
        (date(2026, 4, 6), "hit"),
        (date(2026, 7, 20), "clean"),
        (date(2026, 7, 21), "clean"),
    }


def test_a_post_replaces_only_the_stretch_that_it_falls_in():
    before = set(history())
    post(block(6, finished_at="2026-04-06"))
    (replaced,) = set(history()) - before
    assert (len(before), replaced.zone, replaced.last_day) == (4, 2, date(2026, 4, 6))


def test_a_late_hit_shows_in_evidence_that_was_worked_out_before():
    assert Board().scores("zone-2", "qa_pass")["off"].counts == TrialCounts(hits=1, clean=3)
    post(block(1, finished_at="2026-01-05", qa_findings=2))
    assert Board().scores("zone-2", "qa_pass")["off"].counts == TrialCounts(hits=2, clean=2)


def test_a_board_of_the_past_knows_no_later_run():
    board = Board(at=datetime(2026, 7, 20, 23, tzinfo=UTC))
    assert board.scores("zone-2", "qa_pass")["off"].counts == TrialCounts(hits=1, clean=2)


@pytest.mark.parametrize("last", ["2025-W50", "2026-W15", "2026-W29", "2026-W30"])
def test_all_weeks_up_to_one_sum_to_the_same_with_or_without_a_first(last):
    week = Week.parse(last)
    totals = Scope(last=week).totals()
    assert totals == Scope(Week.parse("2020-W01"), week).totals()
    assert totals[ALL_RUNS].total == Scope(last=week).runs().count()
