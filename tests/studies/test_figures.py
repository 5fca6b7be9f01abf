"""Figures that were worked out elsewhere."""

import json

import pytest

from dialboard.studies.conclusion import headline
from dialboard.studies.scoring.claims import MissRateClaim
from dialboard.studies.scoring.qualification import Rule, qualify
from dialboard.studies.scoring.reading import read_study
from dialboard.studies.scoring.scores import score
from dialboard.studies.scoring.study import Severity
from tests.studies.files import VIEWS, case, file, finding, review, scored
from tests.support import SHARED, needs_shared


@needs_shared
def test_the_public_benchmark_gives_its_published_counts():
    """withmartian/code-review-benchmark (MIT): its golden comments, matched by its model judge."""
    scores = score(read_study((SHARED / "studies/martian.jsonl").read_bytes()))
    expected = json.loads((SHARED / "studies/martian.expected.json").read_text())
    counts = ("defects", "caught", "false_findings")
    assert {name: {key: getattr(lane, key) for key in counts} for name, lane in scores.lanes.items()} == expected[
        "lanes"
    ]
    assert expected["pairs"][0] in map(vars, scores.pairs)
    claude = scores.lanes["claude"]
    shares = (*claude.catch_interval, claude.precision, claude.recall, claude.f1)
    assert shares == pytest.approx((0.282, 0.441, 0.327, 0.358, 0.341), abs=5e-4)
    assert (claude.one_to_one.precision, claude.one_to_one.recall) == pytest.approx((0.327, 0.350), abs=5e-4)
    assert (claude.true_findings, claude.below_gate, claude.failed_reviews, claude.neutral_findings) == (48, 0, 0, 0)


def test_50_of_69():
    ids = [f"g{n}" for n in range(69)]
    said = headline(scored(case("c", *ids), review("c", "a", *ids[:50])))
    assert said.replace("–", " to ") == "a caught 50 of 69 defects (72%, likely 61% to 82%)."


@pytest.mark.parametrize(
    ("true", "false", "missed", "shares"),
    [(117, 325, 101, ["26.47%", "53.67%", "35.45%"]), (127, 325, 108, ["28.10%", "54.04%", "36.97%"])],
)
def test_one_to_one_shares(true, false, missed, shares):
    ids = [f"g{n}" for n in range(true + missed)]
    findings = [*ids[:true], *ids[:25], *[""] * (false - 25)]
    view = scored(case("c", *ids), review("c", "a", *findings)).lanes["a"].one_to_one
    assert (view.true_findings, view.false_findings, view.missed) == (true, false, missed)
    assert [f"{share:.2%}" for share in (view.precision, view.recall, view.f1)] == shares


def test_a_baseline_that_finds_one_of_two_twice_leaves_a_headroom_of_one():
    twice = [finding("g1", verified=True)] * 2
    study = read_study(file(case("c", "g1", "g2"), review("c", "old", *twice), review("c", "new")))
    verdict = qualify(study, Rule("old", "new"))
    assert (verdict.incremental, verdict.headroom, verdict.result) == (0, 1, "STOP")
    assert "no candidate could have passed" in verdict.reason


@pytest.mark.parametrize(
    ("least", "shares"), [("medium", (3 / 5, 3 / 4, 2 / 5, 2 / 4)), ("low", (4 / 6, 4 / 5, 3 / 6, 3 / 5))]
)
def test_the_four_views(least, shares):
    lane = score(read_study(VIEWS.read_bytes()), Severity(least)).lanes["a"]
    assert (lane.precision, lane.recall, lane.one_to_one.precision, lane.one_to_one.recall) == shares


def test_a_miss_rate_under_one_percent_takes_299():
    assert 0.99 ** MissRateClaim().defects_needed < 0.05 < 0.99 ** (MissRateClaim().defects_needed - 1)
    assert (MissRateClaim().defects_needed, MissRateClaim().weeks(20), MissRateClaim().weeks(None)) == (299, 15, None)
