import pytest

from dialboard.rules.table import RefusedError
from dialboard.studies.scoring.arms import Arm, compare
from dialboard.studies.scoring.consistency import ControlCounts, RepeatCounts, SeverityCalls
from dialboard.studies.scoring.overlap import LanePair
from dialboard.studies.scoring.reading import read_study
from dialboard.studies.scoring.scores import IncompleteReview
from dialboard.studies.scoring.study import Severity
from tests.studies.files import case, file, finding, review, scored


def test_a_catch_must_gate_but_recall_need_not():
    quiet = [finding("g1", gating=False), finding("g2", gating=False)]
    lane = scored(case("c", "g1", "g2", "g3"), review("c", "a", "g1", *quiet)).lanes["a"]
    assert (lane.caught, lane.below_gate, lane.recall, lane.precision) == (1, 1, 2 / 3, 1)


def test_failed_missing_and_partial_reviews_stay_in_the_denominator_and_are_named():
    cases = [case(name, "g") for name in "wxyz"]
    mine = [review("w", "a", "g"), review("x", "a", "g", "", status="failed"), review("y", "a", "g", status="partial")]
    scores = scored(*cases, *mine, *(review(name, "b") for name in "wxyz"))
    lane = scores.lanes["a"]
    assert (lane.caught, lane.defects, lane.false_findings) == (2, 4, 0)
    assert (lane.failed_reviews, lane.missing_reviews, lane.partial_reviews) == (2, 1, 1)
    assert lane.failures == [
        IncompleteReview("x", 1, "failed"),
        IncompleteReview("y", 1, "partial"),
        IncompleteReview("z", 1, "missing"),
    ]
    assert (scores.complete_cases, lane.complete.caught, scores.lanes["b"].complete.defects) == (1, 1, 1)


def test_calibration_cases_enter_no_held_out_figure():
    rows = [case("c", "g", group="logic"), review("c", "a", "g", tokens=5), review("c", "b", "", tokens=7)]
    tuning = [case("t", "g", "h", split="calibration", group="logic"), case("u", split="calibration")]
    tuning += [review("t", "a", "g", "", tokens=99), review("u", "a", ""), review("t", "b", status="failed")]
    without, both = scored(*rows), scored(*rows, *tuning)
    calibration = both.lanes["a"].by_split.pop("calibration")
    del both.lanes["b"].by_split["calibration"]
    assert (calibration.caught, calibration.defects) == (1, 2)
    assert (both.lanes, both.pairs, both.sets, both.defects) == (without.lanes, without.pairs, without.sets, 1)


def test_groups_and_severities_have_their_own_rates():
    cases = case("c", "g", {"id": "h", "severity": "low"}, group="logic"), case("d", {"id": "g"}, group="Races")
    lane = scored(*cases, review("c", "a", "g"), review("d", "a")).lanes["a"]
    assert {k: (v.caught, v.defects) for k, v in lane.by_group.items()} == {"logic": (1, 2), "Races": (0, 1)}
    assert {k: v.caught for k, v in lane.by_severity.items()} == {"high": 1, "low": 0, "unknown": 0}


def test_a_defect_of_unknown_severity_is_always_required():
    scores = scored(case("c", {"id": "g"}, {"id": "h", "severity": "unknown"}, "i"), review("c", "a"), least="critical")
    assert scores.defects == 2


def test_an_empty_denominator_is_not_available():
    lanes = scored(case("c"), review("c", "quiet"), review("c", "loud", "")).lanes
    assert [(x.catch_rate, x.catch_interval, x.precision, x.recall, x.f1) for x in lanes.values()] == [
        (None, None, 0, None, None),
        (None, None, None, None, None),
    ]


def test_a_control_with_no_answer_is_not_a_clean_one():
    reviews = [review("v", "a"), review("w", "a", ""), review("x", "a", finding(gating=False))]
    lane = scored(*map(case, "vwxyz"), *reviews, review("y", "a", status="failed")).lanes["a"]
    assert lane.controls == ControlCounts(cases=5, reviews=3, flagged=2, gating=1, no_answer=2)


def test_repeats_count_in_n_but_once_in_pairs():
    first = review("c", "a", finding("g", severity="high"), "h", verdict="block")
    second = review("c", "a", finding("g", severity="low", gating=False), repeat=2, verdict="pass")
    scores = scored(case("c", "g", "h", "i"), first, second, review("c", "b", "h", "i"))
    lane = scores.lanes["a"]
    assert (lane.defects, lane.distinct_defects, lane.caught, lane.below_gate) == (6, 3, 2, 1)
    assert lane.repeats == RepeatCounts(
        cases=1, verdict_flips=1, defects=1, gate_crossings=1, defects_with_severity=1, severity_changes=1
    )
    assert lane.severity_calls == SeverityCalls(same=1, higher=0, lower=1)
    assert (scores.pairs, scores.lanes["b"].failed_reviews) == ([LanePair("a", "b", 1, 1, 1, 0)], 0)


@pytest.mark.parametrize(("stated", "missing"), [({}, 0), ({"repeats": 2}, 1)])
def test_a_subset_may_be_repeated_alone_unless_the_study_says_otherwise(stated, missing):
    rows = case("c", "g"), case("d", "g"), review("c", "a"), review("c", "a", repeat=2), review("d", "a")
    assert scored(*rows, **stated).lanes["a"].missing_reviews == missing


def test_precision_by_level():
    findings = finding("g", level="certain"), finding(level="certain"), finding(level="question"), "g"
    levels = scored(case("c", "g"), review("c", "a", *findings)).lanes["a"].by_level
    assert {name: each.precision for name, each in levels.items()} == {"certain": 0.5, "question": 0}


@pytest.mark.parametrize(
    ("cost", "unit", "dearest"), [({"tokens": 5}, "tokens", 15), ({"seconds": 2}, "seconds", 5), ({}, "lanes", 2)]
)
def test_an_unknown_cost_is_not_a_low_one(cost, unit, dearest):
    sets = scored(case("c", "g"), review("c", "a", tokens=10, seconds=3), review("c", "b", "g", **cost)).sets
    assert (sets.unit, sets.listed[-1].cost) == (unit, dearest)


def test_the_cost_of_a_lane_with_a_missing_review_is_a_lower_bound():
    (alone,) = scored(case("c", "g"), case("d", "g"), review("c", "a", tokens=10)).sets.listed
    assert (alone.cost, alone.cost_lower_bound) == (10, True)


def test_two_arms_on_all_cases_and_on_those_that_both_completed():
    a = read_study(file(case("c", "g"), case("d", "g"), review("c", "x", "g"), review("d", "x", "g")))
    b = read_study(file(case("c", "g"), case("e", "g"), review("c", "x"), review("e", "x", "g")))
    found = compare(Arm(a, "x"), Arm(b, "x"), Severity.LOW)
    assert [(x.caught, x.defects, x.failed_reviews) for x in found.selected.lanes.values()] == [(2, 3, 1), (1, 3, 1)]
    assert [(x.caught, x.defects) for x in found.both_completed.lanes.values()] == [(1, 1), (0, 1)]


@pytest.mark.parametrize(
    ("other", "cause"), [(file(case("c", "g"), scorer="other"), "scored by"), (file(case("c", "h")), "not the same")]
)
def test_arms_need_one_scorer_and_the_same_defects(other, cause):
    with pytest.raises(RefusedError, match=cause):
        compare(Arm(read_study(file(case("c", "g"))), "x"), Arm(read_study(other), "x"), Severity.LOW)
