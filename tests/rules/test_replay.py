import pytest

from dialboard.rules.costs import Amount
from dialboard.rules.replay import replay
from dialboard.rules.yields import Span
from tests.rules.cases import FULL_QA, case, dual, looped, totals
from tests.rules.counts import listed, review


def lanes(codex, claude, tokens=1000, **keys):
    agents = [
        {"role": "plan-reviewer", "lane": "codex", "tokens": 7777},
        {"role": "plan-reviewer", "lane": "claude", "tokens": tokens, "wall_clock": "1:00"},
    ]
    return case(**dual(codex, claude), agents=agents, **keys)


def test_single_lane_replay_sums_ranges_and_sets_aside_what_it_cannot_judge():
    runs = lanes(1, 3), lanes(2, 1), lanes(4, 0), lanes(0, "failed"), lanes(0, 5, surfaces=["auth"]), case()
    found = replay(totals(*runs), "plan_lanes", "single")
    assert (found.runs, found.judged, found.unjudged, found.on_floor) == (6, 3, 1, 1)
    assert (found.missed, found.runs_missing) == (Span(2, 4), Span(1, 2))
    assert (found.tokens, found.seconds, found.rough) == (Amount(3000, True), Amount(180, True), False)


def test_ids_make_it_exact():
    run = case(**listed("1/1", review(1, "codex", ["A", "B"]), review(1, "claude", ["B", "C"])))
    assert replay(totals(run), "plan_lanes", "single").missed == Span(1, 1)


def test_an_unknown_cost_is_not_zero():
    unknown = lanes(0, 0, "unknown")
    assert replay(totals(unknown), "plan_lanes", "single").tokens is None
    assert replay(totals(unknown, lanes(0, 0)), "plan_lanes", "single").tokens == Amount(1000, False)


@pytest.mark.parametrize(("target", "missed", "rough"), [("off", Span(2, 2), False), ("trimmed", Span(0, 2), True)])
def test_trimmed_qa_might_have_found_the_same(target, missed, rough):
    run = case(verifiers=FULL_QA, qa_findings=2, agents=[{"role": "qa", "tokens": 500}])
    found = replay(totals(run), "qa_pass", target)
    assert (found.missed, found.tokens, found.rough) == (missed, Amount(500, True), rough)


@pytest.mark.parametrize(("cap", "missed", "judged"), [(1, Span(4, 4), 2), (2, Span(0, 4), 1), (3, Span(0, 0), 0)])
def test_lumped_passes_give_a_range(cap, missed, judged):
    found = replay(totals(case(**looped("3/3", later=4)), case(**looped("2/3"))), "plan_passes", cap)
    assert (found.missed, found.judged) == (missed, judged)


@pytest.mark.parametrize(
    ("pair", "saved"),
    [
        ((500, 700), Amount(400, True)),
        (("500 (lower bound)", 400), Amount(700, False)),
        ((500, "1 (lower bound)"), Amount(600, False)),
    ],
)
def test_a_lower_effort_saves_only_the_difference(pair, saved):
    def shadowed(real, shadow):
        high = review(1, "codex", [], effort="high", tokens=real)
        low = review(1, "codex", [], effort="low", tokens=shadow, shadow=True)
        return case(**listed("1/1", high, low, lanes="single"))

    assert replay(totals(shadowed(1000, 400), shadowed(*pair)), "effort.plan_reviewer", "low").tokens == saved
