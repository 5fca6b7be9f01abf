"""The replay of several cuts, on generated runs."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cuts import oracle
from tests.cuts.teams import every_cut, records, replayable, seeded, some_cuts, teams

several_questions = st.lists(some_cuts(), min_size=4, max_size=8)


@settings(seeded, max_examples=40)
@given(teams(shadows=True), several_questions)
def test_with_ids_every_figure_is_the_oracles(team, questions):
    _, past = replayable(records(team))
    for cuts in questions + [[cut] for cut in every_cut()]:
        replayed = past.replay(cuts)
        expected = oracle.replay(team, cuts)
        assert replayed.runs == expected["runs"], cuts
        assert (replayed.no_answer, replayed.protected) == (expected["no_answer"], expected["protected"]), cuts
        assert (replayed.missed.low, replayed.missed.high) == (expected["low"], expected["high"]), cuts
        assert (replayed.tokens_saved or 0) == max(0, expected["tokens"]), cuts


def without_repeats(team):
    """A count can't say that a finding is an old one, so these teams report none again."""
    for story in team:
        for passes in story.loops.values():
            for by_lane in passes[1:]:
                for lane, look in by_lane.items():
                    by_lane[lane] = replace(look, found=look.found - {"P1a"})
    return team


def ending_when_clean(team):
    """Lumped counts are read as those of a loop that ends with its first clean pass."""
    for story in team:
        for passes in story.loops.values():
            clean = [number for number, by_lane in enumerate(passes, 1) if not any(x.found for x in by_lane.values())]
            del passes[min(clean, default=3) :]
    return team


@settings(seeded, max_examples=40)
@given(
    teams(failures=False).map(without_repeats).map(ending_when_clean),
    st.sampled_from(["counts", "mixed", "lumped"]),
    several_questions,
)
def test_counts_give_a_range_that_holds_the_truth(team, form, questions):
    _, past = replayable(records(team, form))
    for cuts in questions + [[cut] for cut in every_cut()]:
        replayed = past.replay(cuts)
        truth = oracle.replay(team, cuts)
        assert replayed.missed.low <= truth["low"] <= truth["high"] <= replayed.missed.high, cuts
        assert (replayed.runs, replayed.protected) == (truth["runs"], truth["protected"]), cuts
        if form != "lumped":
            assert (replayed.tokens_saved or 0) == truth["tokens"], cuts


@settings(seeded, max_examples=20)
@given(teams(shadows=True), st.sampled_from(["ids", "counts", "mixed", "lumped"]))
def test_the_tallies_give_each_single_cut_what_the_sheets_do(team, form):
    singles, past = replayable(records(team, form))
    for cut in every_cut():
        assert singles.replay(cut) == past.replay([cut])


@settings(seeded, max_examples=20)
@given(teams(), st.sampled_from(["ids", "counts", "lumped"]), some_cuts(), some_cuts())
def test_more_cuts_never_miss_less_and_nothing_is_counted_twice(team, form, cuts, more):
    singles, past = replayable(records(team, form))
    together = past.replay(cuts + more)
    assert together.missed.high >= past.replay(cuts).missed.high
    assert replace(past.replay(more + cuts + more), changes=()) == replace(together, changes=())
    assert (together.tokens_saved or 0) <= (singles.pricer.total or 0)
