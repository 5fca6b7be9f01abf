"""A harness's own words for a failure, a finding, a verdict or a cost never pass for a clean zero."""

import pytest

from dialboard.display.blocks import plain
from dialboard.studies.conclusion import caveats, conclusion
from dialboard.studies.links import CaseLinks
from postmortems.parsing import UnreadableError
from tests.studies.files import case, finding, review, scored

CASE = case("lock", "race", "leak")
BARE = {"type": "review", "case": "lock", "lane": "a"}


def lane_of(row):
    return scored(CASE, row).lanes["a"]


def refusal_of(row):
    with pytest.raises(UnreadableError) as refused:
        scored(CASE, row)
    assert refused.value.line == 3
    return refused.value.cause


@pytest.mark.parametrize("row", [BARE, BARE | {"findings": []}, BARE | {"findings": None}])
@pytest.mark.parametrize(
    "keys",
    [
        {"failed": "yes"},
        {"error": "429 from the gateway"},
        {"error": {"code": 500}},
        {"timedOut": True},
        {"timeout": True},
        {"is_error": True},
        {"ok": False},
        {"Success": "false"},
        {"completed": 0},
        {"skipped": True},
        {"status": "failed", "error": "out of memory", "found": 2},
    ],
    ids=str,
)
def test_a_plain_failure_is_a_failed_review(row, keys):
    assert lane_of(row | keys).failed_reviews == 1


def test_a_review_that_was_cut_short_is_partial_and_keeps_its_catch():
    lane = lane_of(review("lock", "a", "race", truncated=True))
    assert (lane.partial_reviews, lane.caught) == (1, 1)


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"state": "Timed out"}, "“state”"),
        ({"outcome": "crashed", "findings": [finding("race")]}, "“outcome”"),
        ({"verdict": "error"}, "“verdict”"),
        ({"result": "timed out after 600s", "findings": []}, "“result”"),
        ({"subtype": "error_max_turns"}, "“subtype”"),
        ({"verdict": "no answer: quota exceeded"}, "“verdict”"),
        ({"note": "The reviewer crashed halfway"}, "“note”"),
        ({"meta": {"error": "429"}, "findings": []}, "“meta”"),
        ({"run": {"status": "failed"}}, "“run”"),
        ({"exit_code": 137}, "“exit_code”"),
        ({"http_status": 503}, "“http_status”"),
        ({"errors": ["no quota"]}, "“errors”"),
        ({"last_error": "no quota"}, "“last_error”"),
        ({"failed": 1}, "“failed”"),
        ({"findings": None}, "findings are null"),
        ({"failed": True, "findings": [finding("race")]}, "it has findings, but “failed”"),
        ({"status": "ok", "error": "no quota"}, "its status is ok, but “error”"),
    ],
    ids=str,
)
def test_a_doubtful_failure_is_refused_by_name(keys, named):
    assert named in refusal_of(BARE | keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"failed": False, "error": None, "ok": True},
        {"error": "", "errors": [], "exit_code": 0, "http_status": 200},
        {"timeout": 600, "tags": ["nightly"], "model": "m", "attempts": 3},
        {"exit_code": 1, "errors": 1, "findings": [finding("race", judge="m")]},
        {"exit_code": 1, "status": "ok"},
        {"summary": "The timeout and the error path look right.", "findings": []},
        {"note": "No errors.", "branch": "fix-timeout", "meta": {"timeout": 600, "error": None}},
        {"verdict": "no errors found"},
        {"found": [], "findings": [], "missed": ["race"]},
    ],
    ids=str,
)
def test_keys_that_say_nothing_went_wrong_leave_a_complete_review(keys):
    assert lane_of(BARE | keys).failures == []


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"caught": ["race"]}, "“caught”"),
        ({"hits": 2, "findings": []}, "“hits”"),
        ({"spotted": ["leak"]}, "“spotted” is not a key, but it names the defect “leak”"),
        ({"spotted": "race, leak"}, "“spotted”"),
        ({"comments": [{"matches": ["race"]}]}, "“comments”"),
        ({"output": {"findings": [{}]}}, "“output”"),
        ({"findings": [{"defect_id": "race"}]}, "“defect_id” is not a key, but it names the defect “race”"),
        ({"findings": [{"found": ["leak"]}]}, "under “matches”"),
        ({"findings": [], "results": [{"matches": ["race"]}]}, "“results”"),
        ({"problems": ["A race"]}, "“problems”"),
        ({"findings": [{"true_positive": True}]}, "“true_positive” calls a finding true"),
        ({"findings": [{"label": "TP"}]}, "“label” calls a finding true"),
        ({"cost": 0.4}, "“cost” is not a key. Give a review's cost in US dollars"),
        ({"cost_eur": 0.4}, "“cost_eur”"),
        ({"findings": [finding("race", judged=False)]}, "has matches, but says that it was not judged"),
    ],
    ids=str,
)
def test_results_under_another_key_are_refused_by_name(keys, named):
    assert named in refusal_of(BARE | keys)


@pytest.mark.parametrize(
    "unjudged",
    [
        {"matches": None},
        {"judged": "no"},
        {"judged": None},
        finding(pending=True),
        finding(label="Not judged"),
        finding(judge_error="timed out"),
        finding(reviewed=False),
    ],
    ids=str,
)
def test_what_is_not_judged_is_not_false(unjudged):
    scores = scored(CASE, review("lock", "a", "race", "", unjudged))
    lane = scores.lanes["a"]
    assert (lane.true_findings, lane.false_findings, lane.not_judged) == (1, 1, 1)
    assert (lane.precision, lane.one_to_one.precision) == (0.5, 0.5)
    assert caveats(scores) == [
        "1 finding is not judged yet, and so neither true nor false. Catch rates are lower bounds."
    ]


def test_a_review_that_is_not_judged_has_no_false_findings():
    lane = lane_of(review("lock", "a", "", "", judged=False))
    assert (lane.false_findings, lane.not_judged, lane.precision) == (0, 2, None)


def test_a_finding_that_is_judged_and_has_no_matches_is_false():
    assert lane_of(review("lock", "a", {"title": "Slow"}, {"matches": None, "judged": True})).false_findings == 2


@pytest.mark.parametrize(
    "keys",
    [{"verdict": word} for word in ("APPROVED", "LGTM!", "pass", "Approve with nits", "Approved (2 nits)")]
    + [{"verdict": word} for word in ("ready to merge", "LGTM, ship it", "patch is correct")]
    + [{"approved": True}, {"decision": "accept"}, {"state": "APPROVED"}, {"blocked": False}],
    ids=str,
)
def test_a_review_that_approves_gates_nothing_and_the_scores_say_so(keys):
    scores = scored(CASE, review("lock", "a", "race", finding("leak", gating=True), **keys))
    lane = scores.lanes["a"]
    assert (lane.caught, lane.below_gate, lane.recall) == (0, 2, 1)
    assert caveats(scores) == ["A review that approves the change gates nothing, which puts 2 findings below the gate."]


@pytest.mark.parametrize(
    "verdict", ["block", "not approved", "approve after fixes", "do not merge", "LGTM, once fixed", None]
)
def test_any_other_verdict_leaves_the_gate_to_the_findings(verdict):
    lane = lane_of(review("lock", "a", "race", finding("leak", blocking=False), verdict=verdict))
    assert (lane.caught, lane.below_gate) == (1, 1)


@pytest.mark.parametrize("keys", [{"cost_usd": 0.25}, {"total_cost_usd": 0.25}, {"costUSD": "0.25"}, {"cost": "$0.25"}])
def test_dollars(keys):
    assert lane_of(BARE | keys).spent.cost_usd == 0.25


def test_the_keys_that_were_not_read_are_named():
    scores = scored(case("c", "g", repo="shop"), review("c", "a", finding("g", line=3), duration=9, usd=1))
    said = [plain(paragraph) for paragraph in conclusion(scores, None, CaseLinks())]
    assert "These keys of the file were not read: “duration”, “line”, “repo”." in said


@pytest.mark.parametrize("keys", [{"blocking": "no"}, {"non_blocking": True}, {"advisory": "yes"}], ids=str)
def test_a_finding_that_says_it_stops_nothing_is_below_the_gate(keys):
    lane = lane_of(review("lock", "a", finding("race", **keys), outcome="ok"))
    assert (lane.caught, lane.below_gate) == (0, 1)


def test_an_outcome_of_ok_is_no_approval():
    assert lane_of(review("lock", "a", "race", outcome="ok")).caught == 1


def test_tokens():
    assert lane_of(BARE | {"total_tokens": 900}).spent.tokens == 900
