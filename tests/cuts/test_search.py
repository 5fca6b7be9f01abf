"""The search for the best combination, against brute force."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialboard.rules.cuts import search
from dialboard.rules.cuts.search import best_combinations
from dialboard.rules.prices import FlatPrice, PriceBook, TokenPrice
from tests.cuts.teams import LANES, Look, Story, records, replayable, seeded, teams

MOST_TO_TRY = 8
PRICES = (("*", TokenPrice(3.0)), ("claude", TokenPrice(9.0)))
FLAT_PRICES = (FlatPrice("plan", "gemini", 0.2), FlatPrice("plan", "claude", 0.1), FlatPrice("post_pr", "codex", 0.1))
BOOKS = [PriceBook(), PriceBook(PRICES), PriceBook(PRICES, FLAT_PRICES)]


def check_against_brute_force(singles, past, listed):
    cuts = [single.changes[0] for single in listed]
    allowed = []
    for size in range(1, len(cuts) + 1):
        for chosen in combinations(cuts, size):
            if not singles.row_lanes.why_no_lane(chosen):
                allowed.append(past.replay(chosen))
    found = best_combinations(past, listed, singles.row_lanes.keeps_a_lane)
    shares = {replayed.share_saved for replayed in allowed if replayed.share_saved}
    for goal in [*shares, *(share + 1e-5 for share in shares), 1.0]:
        reaching = [replayed for replayed in allowed if (replayed.share_saved or 0) >= goal - 1e-9]
        best = found.reaching(goal - 1e-9)
        if not reaching:
            assert best is None
            continue
        replayed = past.replay(best.cuts)
        assert replayed.missed.high == best.missed == min(each.missed.high for each in reaching)
        assert replayed.share_saved >= goal - 2e-9
        assert not singles.row_lanes.why_no_lane(best.cuts)


@settings(seeded, max_examples=25)
@given(
    teams(shadows=True), st.sampled_from(["ids", "counts"]), st.sampled_from(BOOKS), st.randoms(use_true_random=False)
)
def test_the_best_misses_least_of_all_combinations_that_reach_the_goal(team, form, book, chance):
    singles, past = replayable(records(team, form), book)
    check_against_brute_force(singles, past, chance.sample(singles.ranked, min(MOST_TO_TRY, len(singles.ranked))))


@settings(seeded, max_examples=25)
@given(teams(), st.sampled_from(BOOKS[1:]), st.randoms(use_true_random=False))
def test_so_it_does_among_one_loops_cuts_which_overlap_most(team, book, chance):
    singles, past = replayable(records(team), book)
    of_loop = [single for single in singles.ranked if single.changes[0].dial.startswith("plan")]
    check_against_brute_force(singles, past, chance.sample(of_loop, min(MOST_TO_TRY, len(of_loop))))


def one_pass(lanes, zone=1):
    """A run in which each lane has a finding of its own, and costs more than the one before."""
    looks = {lane: Look(frozenset([f"F{lane}"]), 1000 * place) for place, lane in enumerate(lanes, 1)}
    return Story(zone, False, tuple(lanes), {"plan": [looks], "post_pr": []})


def test_two_lanes_that_cover_for_each_other_are_not_both_taken_for_free():
    story = one_pass(LANES)
    story.loops["plan"][0] = {
        "codex": Look(frozenset(["A"]), 2000),
        "claude": Look(frozenset(["B"]), 4000),
        "gemini": Look(frozenset(["B"]), 4000),
    }
    singles, past = replayable(records([story]))
    found = best_combinations(past, singles.ranked, singles.row_lanes.keeps_a_lane)
    assert [(point.missed, search.share_of_bill(point)) for point in found.front] == [(0, 0.4), (1, 0.8)]
    assert [str(cut) for cut in found.reaching(0.8).cuts] == ["plan_lanes:single:zone-1"]
    assert found.reaching(0.81) is None


@pytest.mark.parametrize(("lanes", "left_out"), [(8, []), (10, ["plan_lane.bot0", "plan_lane.codex"])])
def test_past_the_limit_the_cuts_that_save_least_are_left_out_of_the_search(lanes, left_out):
    singles, past = replayable(records([one_pass(["codex", *(f"bot{n}" for n in range(lanes - 1))])]))
    found = best_combinations(past, singles.ranked, singles.row_lanes.keeps_a_lane)
    assert len(singles.ranked) == lanes + 1
    assert sorted(cut.dial for cut in found.left_out) == left_out
    assert found.front[-1].missed == lanes - 1
