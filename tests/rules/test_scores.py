import pytest

from dialboard.rules.scores import Alarm, Counts, State, audit_alarm, payoff_score, score
from tests.rules.cases import day


def days(*counts):
    return {day(number): each for number, each in enumerate(counts)}


def test_the_score_is_the_likelihood_ratio():
    found = score(days(Counts(hits=2, clean=10), Counts(clean=5, no_answer=1)), 0.1)
    assert found.value == pytest.approx((29 / 27) ** 15 / 9)
    assert found.counts == Counts(2, 15, 1)


@pytest.mark.parametrize(
    ("counts", "state", "needed"),
    [
        (Counts(), State.NO_DATA, 42),
        (Counts(no_answer=50), State.NO_DATA, 42),
        (Counts(clean=31), State.COLLECTING, 11),
        (Counts(clean=41), State.COLLECTING, 1),
        (Counts(clean=42), State.SUPPORTED, 0),
        (Counts(clean=57, no_answer=3), State.SUPPORTED, 0),
        (Counts(clean=56, no_answer=3), State.UNANSWERED, 0),
        (Counts(hits=2), State.COLLECTING, 73),
        (Counts(hits=3), State.EARNING, 89),
        (Counts(hits=500, no_answer=500), State.EARNING, 126),
    ],
)
def test_states_and_clean_runs_needed(counts, state, needed):
    found = score(days(counts), 0.1)
    assert (found.state, found.clean_runs_needed) == (state, needed)


@pytest.mark.parametrize("tolerance", [0.01, 0.05, 0.1, 0.25])
@pytest.mark.parametrize("hits", [0, 1, 40])
def test_exactly_the_runs_needed_clear_a_dial(tolerance, hits):
    needed = score(days(Counts(hits)), tolerance).clean_runs_needed
    states = [score(days(Counts(hits), Counts(clean=more)), tolerance).state for more in (needed - 1, needed)]
    assert states == [State.COLLECTING, State.SUPPORTED]


def test_the_score_is_held_after_each_day_and_not_within_it():
    assert score(days(Counts(hits=1000)), 0.1).value == pytest.approx(1 / 400)
    assert score(days(Counts(clean=1000), Counts(hits=3)), 0.1).value == pytest.approx(400 / 27)
    assert score(days(Counts(clean=1000, hits=3)), 0.1).value == pytest.approx(400)


def test_days_count_in_order_of_date_and_not_of_arrival():
    assert score({day(9): Counts(hits=3), day(1): Counts(clean=1000)}, 0.1).state is State.COLLECTING


def test_a_restart_comes_after_its_days_runs():
    found = score(days(Counts(clean=50), Counts(clean=50), Counts(clean=2)), 0.1, [day(1)])
    assert (found.state, found.clean_runs_needed, found.counts.trials) == (State.COLLECTING, 40, 102)


def test_a_restart_acts_on_a_day_with_no_runs_and_forgives_no_hit():
    assert score(days(Counts(clean=50)), 0.1, [day(30)]).value == 1
    assert score(days(Counts(hits=3)), 0.1, [day(30)]).state is State.EARNING


@pytest.mark.parametrize(("since", "state"), [(99, State.UNANSWERED), (100, State.SUPPORTED)])
def test_an_old_outage_leaves_the_latest_runs(since, state):
    assert score(days(Counts(no_answer=30), Counts(clean=since)), 0.1).state is state


def test_a_small_outage_cannot_push_a_large_one_out_of_the_latest_runs():
    found = score(days(Counts(no_answer=30), Counts(clean=99), Counts(no_answer=1)), 0.1)
    assert found.state is State.UNANSWERED


@pytest.mark.parametrize(
    ("audits", "alarm"),
    [
        ([], None),
        ([Counts(hits=2)], None),
        ([Counts(hits=1)] * 3, (day(2), Alarm.CATCHING)),
        ([Counts(clean=500), Counts(hits=3)], (day(1), Alarm.CATCHING)),
        ([Counts(hits=3), Counts(clean=500)], (day(0), Alarm.CATCHING)),
        ([Counts(hits=3, clean=1)], (day(0), Alarm.CATCHING)),
        ([Counts(hits=3, clean=2)], None),
        ([Counts(clean=19), Counts(no_answer=1)], None),
        ([Counts(clean=18), Counts(no_answer=1), Counts(clean=500)], (day(1), Alarm.UNANSWERED)),
    ],
)
def test_audit_alarms(audits, alarm):
    assert audit_alarm(days(*audits), 0.1) == alarm


def test_the_payoff_score_may_fall_below_one_and_is_held_like_the_others():
    assert payoff_score({}, 0.1) == 1
    assert payoff_score(days(Counts(clean=2, no_answer=9), Counts(hits=1)), 0.1) == pytest.approx(3 * (7 / 9) ** 2)
    assert payoff_score(days(Counts(hits=50)), 0.1) == pytest.approx(400)
    assert payoff_score(days(Counts(clean=500)), 0.1) == pytest.approx(1 / 400)
