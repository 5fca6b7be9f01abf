import pytest

from dialboard.rules.scores import Alarm, State, TrialCounts, audit_alarm, payoff_score, score
from tests.rules.cases import day


def days(*counts):
    return {day(number): each for number, each in enumerate(counts)}


def test_the_score_is_the_likelihood_ratio():
    found = score(days(TrialCounts(hits=2, clean=10), TrialCounts(clean=5)), 0.1)
    assert found.value == pytest.approx((29 / 27) ** 15 / 9)
    assert found.counts == TrialCounts(2, 15, 0)


def test_each_missing_answer_halves_the_score():
    found = score(days(TrialCounts(hits=2, clean=10, no_answer=1), TrialCounts(clean=5, no_answer=1)), 0.1)
    assert found.value == pytest.approx((29 / 27) ** 15 / 9 / 4)
    assert found.counts == TrialCounts(2, 15, 2)


@pytest.mark.parametrize(
    ("counts", "state", "needed"),
    [
        (TrialCounts(), State.NO_DATA, 42),
        (TrialCounts(no_answer=50), State.NO_DATA, 126),
        (TrialCounts(clean=31), State.COLLECTING, 11),
        (TrialCounts(clean=41), State.COLLECTING, 1),
        (TrialCounts(clean=42), State.SUPPORTED, 0),
        (TrialCounts(clean=51, no_answer=1), State.COLLECTING, 1),
        (TrialCounts(clean=52, no_answer=1), State.SUPPORTED, 0),
        (TrialCounts(clean=57, no_answer=3), State.COLLECTING, 15),
        (TrialCounts(clean=56, no_answer=3), State.UNANSWERED, 16),
        (TrialCounts(clean=1000, no_answer=53), State.UNANSWERED, 0),
        (TrialCounts(clean=1000, no_answer=52), State.SUPPORTED, 0),
        (TrialCounts(clean=1, no_answer=50), State.COLLECTING, 126),
        (TrialCounts(hits=2), State.COLLECTING, 73),
        (TrialCounts(hits=3), State.EARNING, 89),
        (TrialCounts(hits=500, no_answer=500), State.EARNING, 126),
    ],
)
def test_states_and_clean_runs_needed(counts, state, needed):
    found = score(days(counts), 0.1)
    assert (found.state, found.clean_runs_needed) == (state, needed)


@pytest.mark.parametrize("tolerance", [0.01, 0.05, 0.1, 0.25])
@pytest.mark.parametrize("hits", [0, 1, 40])
def test_exactly_the_runs_needed_clear_a_dial(tolerance, hits):
    needed = score(days(TrialCounts(hits)), tolerance).clean_runs_needed
    states = [score(days(TrialCounts(hits), TrialCounts(clean=more)), tolerance).state for more in (needed - 1, needed)]
    assert states == [State.COLLECTING, State.SUPPORTED]


def test_the_score_is_held_after_each_day_and_not_within_it():
    assert score(days(TrialCounts(hits=1000)), 0.1).value == pytest.approx(1 / 400)
    assert score(days(TrialCounts(clean=1000), TrialCounts(hits=3)), 0.1).value == pytest.approx(400 / 27)
    assert score(days(TrialCounts(clean=1000, hits=3)), 0.1).value == pytest.approx(400)


def test_days_count_in_order_of_date_and_not_of_arrival():
    assert score({day(9): TrialCounts(hits=3), day(1): TrialCounts(clean=1000)}, 0.1).state is State.COLLECTING


def test_a_restart_comes_after_its_days_runs():
    found = score(days(TrialCounts(clean=50), TrialCounts(clean=50), TrialCounts(clean=2)), 0.1, [day(1)])
    assert (found.state, found.clean_runs_needed, found.counts.trials) == (State.COLLECTING, 40, 102)


def test_a_restart_acts_on_a_day_with_no_runs_and_forgives_no_hit():
    assert score(days(TrialCounts(clean=50)), 0.1, [day(30)]).value == 1
    assert score(days(TrialCounts(hits=3)), 0.1, [day(30)]).state is State.EARNING


@pytest.mark.parametrize(("since", "state"), [(99, State.UNANSWERED), (100, State.COLLECTING), (126, State.SUPPORTED)])
def test_an_old_outage_is_outgrown(since, state):
    assert score(days(TrialCounts(no_answer=30), TrialCounts(clean=since)), 0.1).state is state


def test_a_small_outage_cannot_push_a_large_one_out_of_the_latest_runs():
    found = score(days(TrialCounts(no_answer=30), TrialCounts(clean=99), TrialCounts(no_answer=1)), 0.1)
    assert found.state is State.UNANSWERED


@pytest.mark.parametrize(
    ("audits", "alarm"),
    [
        ([], None),
        ([TrialCounts(hits=2)], None),
        ([TrialCounts(hits=1)] * 3, (day(2), Alarm.CATCHING)),
        ([TrialCounts(clean=500), TrialCounts(hits=3)], (day(1), Alarm.CATCHING)),
        ([TrialCounts(hits=3), TrialCounts(clean=500)], (day(0), Alarm.CATCHING)),
        ([TrialCounts(hits=3, clean=1)], (day(0), Alarm.CATCHING)),
        ([TrialCounts(hits=3, clean=2)], None),
        ([TrialCounts(no_answer=1)] * 2, None),
        ([TrialCounts(no_answer=1)] * 3, (day(2), Alarm.UNANSWERED)),
        ([TrialCounts(no_answer=1), TrialCounts(clean=19)] * 10, None),
        ([TrialCounts(no_answer=1), TrialCounts(clean=4)] * 10, (day(6), Alarm.UNANSWERED)),
        ([TrialCounts(clean=500), TrialCounts(no_answer=3), TrialCounts(clean=500)], (day(1), Alarm.UNANSWERED)),
    ],
)
def test_audit_alarms(audits, alarm):
    assert audit_alarm(days(*audits), 0.1) == alarm


def test_the_payoff_score_may_fall_below_one_and_is_held_like_the_others():
    assert payoff_score({}, 0.1) == 1
    assert payoff_score(days(TrialCounts(clean=2, no_answer=9), TrialCounts(hits=1)), 0.1) == pytest.approx(
        3 * (7 / 9) ** 2
    )
    assert payoff_score(days(TrialCounts(hits=50)), 0.1) == pytest.approx(400)
    assert payoff_score(days(TrialCounts(clean=500)), 0.1) == pytest.approx(1 / 400)
