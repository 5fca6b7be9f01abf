"""The studies in ../shared/faults/studies, against the values that its README gives."""

import json

import pytest
from django.core.management import CommandError

from dialboard.studies.models import Registration
from tests.support import SHARED, needs_shared

pytestmark = needs_shared


def fault(name):
    return (SHARED / "faults/studies" / f"{name}.jsonl").read_bytes()


@pytest.fixture
def scores(study):
    return lambda name, *more: json.loads(study("score", fault(name), "--format", "json", *more))


def verdict_on(study, cases, results):
    study("register", fault(cases), "--baseline", "codex", "--candidate", "scout")
    study("add", fault(results), "--registration", Registration.objects.get().pk)
    return Registration.objects.get().verdict


def best_sets(scores):
    return [(found["lanes"], found["caught"], found["cost"]) for found in scores["sets"]["listed"] if found["best"]]


def test_a_baseline_that_failed_in_its_own_words_leaves_nothing_to_gain(study):
    verdict = verdict_on(study, "a1-cases", "a1-baseline-failed")
    assert (verdict.result, verdict.incremental, verdict.headroom) == ("STOP", 0, 0)


def test_failing_does_not_help_the_candidate(study):
    assert verdict_on(study, "a2-cases", "a2-candidate-failed").result == "STOP"


def test_more_repeats_cost_a_lane_nothing(scores):
    assert best_sets(scores("b-unequal-repeats")) == [(["cheap"], 3, 10_000)]


def test_a_tie(study):
    printed = study("score", fault("c-tie"))
    assert "alpha and zeta tie: each caught 2 of 3 defects" in printed
    assert "the most" not in printed


def test_findings_under_found(study):
    with pytest.raises(CommandError, match="line 3: “found” is not a key"):
        study("score", fault("d-found-key"))


def test_findings_that_were_not_judged(scores):
    lane = scores("e-not-judged")["lanes"]["codex"]
    assert (lane["true_findings"], lane["false_findings"], lane["precision"], lane["not_judged"]) == (1, 1, 0.5, 2)


def test_money(scores):
    scored = scores("f-money")
    assert (scored["sets"]["unit"], best_sets(scored)) == ("usd", [(["small"], 2, 0.1)])


def test_each_threshold_is_named(study):
    study("register", fault("g1-cases"), "--baseline", "codex", "--candidate", "scout", "--min-severity", "high")
    of_study, of_verdict = study("add", fault("g1-threshold")).split("STOP")
    assert "on defects of any severity.\nscout caught the most: 3 of 3" in of_study
    assert "caught 0 verified defects" in of_verdict
    assert "high defects and up" in of_verdict


def test_an_approval_gates_nothing(scores):
    lane = scores("g2-approved-anyway", "--min-severity", "high")["lanes"]["codex"]
    assert (lane["caught"], lane["below_gate"]) == (0, 1)


def test_a_retry(scores):
    lane = scores("h-retry")["lanes"]["codex"]
    assert (lane["caught"], lane["defects"], lane["failed_reviews"], lane["spent"]["tokens"]) == (1, 1, 0, 24_000)
