"""Sets of lanes compare what one review of each case catches and costs."""

from itertools import product
from random import Random
from statistics import mean

import pytest

from dialboard.studies.scoring import lane_sets
from tests.studies.files import case, review, scored


def best(scores):
    return [(found.lanes, found.caught, found.cost) for found in scores.sets.listed if found.best]


def test_a_lane_that_was_repeated_pays_for_one_review():
    rows = [review("c", "often", "g", repeat=n, seconds=seconds) for n, seconds in ((1, 10), (2, 30))]
    scores = scored(case("c", "g"), *rows, review("c", "once", "g", seconds=25))
    assert best(scores) == [(["often"], 1, 20)]
    assert scores.lanes["often"].spent.seconds == 40


def test_a_lane_that_was_repeated_is_credited_with_one_review():
    flaky = [review("c", "flaky", defect, repeat=n, tokens=10) for n, defect in enumerate("ghi", 1)]
    scores = scored(case("c", *"ghi"), *flaky, review("c", "steady", "g", "h", tokens=10))
    assert best(scores) == [(["steady"], 2, 10), (["flaky", "steady"], pytest.approx(2 + 1 / 3), 20)]


@pytest.mark.parametrize("seed", range(10))
def test_a_set_catches_the_mean_over_every_choice_of_one_repeat_a_lane(seed):
    random = Random(seed)
    catches = {}
    rows = []
    for lane in "abcd":
        catches[lane] = [random.sample("ghijk", random.randint(0, 4)) for _ in range(random.randint(1, 3))]
        rows += [review("c", lane, *caught, repeat=n) for n, caught in enumerate(catches[lane], 1)]
    listed = scored(case("c", *"ghijk"), *rows).sets.listed
    assert len(listed) == 15
    for found in listed:
        choices = product(*[catches[lane] for lane in found.lanes])
        assert found.caught == pytest.approx(mean(len(set().union(*choice)) for choice in choices), abs=1e-5)


@pytest.mark.parametrize(("money", "unit", "winner"), [({"usd": 0.9}, "usd", "small"), ({}, "tokens", "large")])
def test_money_comes_first_if_every_lane_has_it(money, unit, winner):
    rows = review("c", "small", "g", tokens=900, cost_usd=0.05), review("c", "large", "g", tokens=100, **money)
    scores = scored(case("c", "g"), *rows)
    assert (scores.sets.unit, best(scores)[0][0]) == (unit, [winner])


def test_the_search_among_many_unsteady_lanes_stops_at_its_limit_of_work(monkeypatch):
    monkeypatch.setattr(lane_sets, "MAX_MULTIPLICATIONS", 1)
    rows = []
    for lane in range(14):
        rows += [review("c", f"a{lane}", "g"), review("c", f"a{lane}", repeat=2)]
    sets = scored(case("c", "g"), *rows).sets
    assert not sets.exact
    assert max(len(found.lanes) for found in sets.listed) == 2
