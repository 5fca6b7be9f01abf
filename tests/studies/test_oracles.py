"""Intervals and matching against scipy, and the best sets against brute force."""

from functools import reduce
from itertools import combinations
from operator import or_
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.stats import binomtest

from dialboard.studies.scoring.lane_sets import best_sets
from dialboard.studies.scoring.spending import LaneSpending
from tests.studies.files import case, finding, review, scored

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@seeded
@given(st.integers(1, 200).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_intervals_are_wilson(counts):
    caught, total = counts
    ids = [f"g{n}" for n in range(total)]
    lane = scored(case("c", *ids), review("c", "a", *ids[:caught])).lanes["a"]
    assert lane.catch_interval == pytest.approx(tuple(binomtest(caught, total).proportion_ci(method="wilson")))


@seeded
@given(st.lists(st.sets(st.integers(0, 9), max_size=3), min_size=1, max_size=14))
def test_one_to_one_is_a_maximum_matching(findings):
    graph = csr_array([[int(n in each) for n in range(10)] for each in findings])
    paired = int((maximum_bipartite_matching(graph) >= 0).sum())
    rows = case("c", *map(str, range(10))), review("c", "a", *(finding(*map(str, each)) for each in findings))
    view = scored(*rows).lanes["a"].one_to_one
    assert (view.true_findings, view.false_findings, view.missed) == (paired, len(findings) - paired, 10 - paired)


def shares(bits):
    return {place: 1.0 for place in range(bits.bit_length()) if bits >> place & 1}


def search(lanes):
    caught = {f"{n:03}": shares(bits) for n, (bits, _) in enumerate(lanes)}
    return best_sets(caught, {f"{n:03}": LaneSpending(cost, None, False) for n, (_, cost) in enumerate(lanes)})


def worth(lanes, names):
    return reduce(or_, (lanes[int(n)][0] for n in names)).bit_count(), sum(lanes[int(n)][1] for n in names)


def unbeaten(lanes):
    names = [f"{n:03}" for n in range(len(lanes))]
    sets = {each: worth(lanes, each) for size in range(len(names)) for each in combinations(names, size + 1)}
    points = set(sets.values())
    best = {p for p in points if not any(q != p and q[0] >= p[0] and q[1] <= p[1] for q in points)}
    return {each: point for each, point in sets.items() if point in best}


def lanes_of(least, most):
    return st.lists(st.tuples(st.integers(0, 2**12 - 1), st.integers(0, 9)), min_size=least, max_size=most)


@seeded
@given(lanes_of(1, 8))
def test_with_few_lanes_every_set_is_listed_and_the_unbeaten_are_marked(lanes):
    found = search(lanes)
    assert {tuple(each.lanes): (each.caught, each.cost) for each in found.listed if each.best} == unbeaten(lanes)
    assert len(found.listed) == 2 ** len(lanes) - 1


@settings(seeded, max_examples=15)
@given(lanes_of(9, 12))
def test_up_to_twelve_lanes_no_unbeaten_point_is_lost(lanes):
    found = search(lanes)
    assert {(each.caught, each.cost) for each in found.listed if each.best} == set(unbeaten(lanes).values())
    assert found.exact


@pytest.mark.parametrize("total", [13, 40, 200])
def test_with_more_lanes_the_search_stays_small_true_and_reaches_every_catch(total):
    random = Random(total)
    lanes = [(random.getrandbits(99) & random.getrandbits(99), random.randint(1, 99)) for _ in range(total)]
    found = search(lanes)
    assert not found.exact
    assert found.tried <= total**2
    assert all((each.caught, each.cost) == worth(lanes, each.lanes) for each in found.listed)
    assert max(each.caught for each in found.listed) == worth(lanes, range(total))[0]
