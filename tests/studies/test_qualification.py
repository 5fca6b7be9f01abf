import json

import pytest

from dialboard.rules.table import RefusedError
from dialboard.studies import storing
from dialboard.studies.models import StoredStudy
from dialboard.studies.scoring.qualification import Rule, qualify
from dialboard.studies.scoring.reading import StudyTooLargeError, read_study
from dialboard.studies.scoring.study import Severity
from tests.studies.files import BASELINE, CANDIDATE, CASES, WHOLE, case, file, finding, review

RULE = Rule("codex", "scout")
G2, G3 = finding("g2", verified=True), finding("g3", verified=True)


def judged(*reviews, cases=CASES[:1]):
    return qualify(read_study(file(*cases, *reviews)), RULE)


@pytest.mark.parametrize(
    ("findings", "result", "reason"),
    [
        ([G2, G3, ""], "QUALIFIED", "caught 2 verified defects that codex missed"),
        ([G2, G3, "", ""], "STOP", "2 false findings against 0, but"),
        ([G2, G2, finding("g1", verified=True)], "STOP", "caught 1 verified defect that"),
        ([G2, "g3"], "STOP", "1 more would count if verified"),
        ([G2, G3 | {"gating": False}], "STOP", "but needed 2"),
    ],
)
def test_the_default_rule(findings, result, reason):
    verdict = judged(BASELINE[0], review("c1", "scout", *findings))
    assert (verdict.result, verdict.headroom) == (result, 2)
    assert reason in verdict.reason


def test_repeats_are_no_votes():
    assert judged(BASELINE[0], *(review("c1", "scout", G2, repeat=n) for n in (1, 2, 3))).incremental == 1


def test_more_repeats_of_the_baseline_buy_no_allowance():
    verdict = judged(
        *(review("c1", "codex", "", repeat=n) for n in (1, 2, 3)), review("c1", "scout", G2, G3, *[""] * 3)
    )
    assert (verdict.result, verdict.baseline_false, verdict.candidate_false) == ("STOP", 1, 3)


def test_an_outage_of_the_baseline_adds_nothing():
    verdict = judged(review("c1", "codex", status="failed"), review("c1", "scout", G2, G3))
    assert (verdict.result, verdict.incremental, verdict.baseline_incomplete_cases) == ("STOP", 0, 1)


def test_the_reason_names_what_the_candidate_did_not_review():
    assert "did not complete 1 of its reviews" in judged(*BASELINE, *CANDIDATE[:2], cases=CASES).reason


@pytest.mark.parametrize(
    "on_control",
    [[], [review("clean", "scout", status="partial")], [review("clean", "scout", error="no quota")]],
    ids=["missing", "partial", "failed"],
)
def test_a_candidate_that_did_not_complete_a_review_cannot_qualify(on_control):
    answered = [*BASELINE, *CANDIDATE[:2]]
    assert judged(*answered, *on_control, cases=CASES).result == "STOP"
    assert judged(*answered, *on_control, review("clean", "scout", attempt=2), cases=CASES).result == "QUALIFIED"


@pytest.mark.parametrize(("unjudged", "result"), [(1, "QUALIFIED"), (2, "STOP")])
def test_the_candidates_unjudged_findings_must_fit_the_allowance(unjudged, result):
    verdict = judged(BASELINE[0], review("c1", "scout", G2, G3, *[{"matches": None}] * unjudged))
    assert (verdict.result, verdict.candidate_false) == (result, 0)
    assert f"Nobody judged {unjudged} of its findings" in verdict.reason


def test_a_finding_of_the_baseline_that_nobody_judged_may_be_a_catch():
    verdict = judged(review("c1", "codex", "g1", {"judged": False}), review("c1", "scout", G2, G3))
    assert (verdict.result, verdict.incremental) == ("STOP", 0)


def test_a_candidate_that_approved_the_change_caught_nothing():
    assert judged(BASELINE[0], review("c1", "scout", G2, G3, verdict="approve")).incremental == 0


def test_calibration_cases_do_not_count():
    cases = [CASES[0] | {"split": "calibration"}, CASES[1]]
    assert judged(BASELINE[0], BASELINE[1], review("c1", "scout", G2, G3), cases=cases).incremental == 0


def register(rule=RULE, cases=CASES, **keys):
    return storing.register(file(*cases, **keys), rule, "lead")[0]


def add(body, least=Severity.LOW):
    return storing.add_study(body, least, "lead")


def load(registration, body):
    storing.load_results(registration, body, "lead")
    registration.refresh_from_db()
    return registration.verdict.result


def backwards(rows):
    return [{k: v[::-1] if isinstance(v, list) else v for k, v in row.items()} for row in rows[::-1]]


def test_reviews_alone_settle_it_once(db):
    registration, reviews = register(), "\n".join(map(json.dumps, BASELINE + CANDIDATE)).encode()
    assert load(registration, reviews) == load(registration, WHOLE) == "QUALIFIED"
    with pytest.raises(RefusedError, match="already has its results"):
        load(registration, file(*CASES, *BASELINE, *CANDIDATE[:1]))
    assert StoredStudy.objects.get().study == read_study(WHOLE)
    with pytest.raises(RefusedError, match="so it stays"):
        storing.remove_study(registration.study)


def test_reviews_alone_are_kept_as_they_were_received(db):
    reviews = "\n".join(json.dumps(row | {"run": "nightly"}) for row in BASELINE + CANDIDATE)
    stored, _ = storing.load_results(register(), reviews.encode("utf-16"), "lead")
    assert stored.body.endswith(reviews.encode())
    assert stored.study == read_study(WHOLE)


def test_adding_the_study_settles_every_rule_registered_for_it(db):
    register(), register(Rule("CODEX", "Scout", new_defects=3)), register(Rule("codex", "absent"))
    stored, _ = add(WHOLE, Severity.HIGH)
    assert [each.verdict.result for each in stored.registrations.all()] == ["STOP", "QUALIFIED"]
    assert storing.load_results(register(), WHOLE, "lead") == (stored, False)


def test_a_changed_rule_or_case_list_is_a_new_registration_but_a_reordered_one_is_not(db):
    first = register()
    assert register(cases=backwards(CASES), name="retitled") == first
    others = [register(Rule("codex", "scout", extra_false=2)), register(cases=CASES[:2]), register(scorer="other")]
    assert len({each.frozen_hash for each in [first, *others]}) == 4


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (file(*CASES, case("more", "g"), *BASELINE, *CANDIDATE), "a new study"),
        (file(*CASES[:2], CASES[2] | {"split": "calibration"}, *BASELINE, *CANDIDATE), "a new study"),
        (WHOLE.replace(b"high", b"low", 1), "a new study"),
        (WHOLE.replace(b"judge/v1", b"judge/v2"), "a new study"),
        (file(*CASES, *BASELINE), "no reviews by scout"),
    ],
    ids=["a case", "a split", "a severity", "the scorer", "a lane"],
)
def test_results_must_be_of_what_was_frozen(db, body, cause):
    with pytest.raises(RefusedError, match=cause):
        load(register(), body)
    assert not StoredStudy.objects.exists()


def test_a_registration_has_no_reviews_and_some_held_out_case(db):
    with pytest.raises(RefusedError, match="already has reviews"):
        storing.register(WHOLE, RULE, "lead")
    with pytest.raises(RefusedError, match="held-out"):
        register(cases=[case("c", "g", split="calibration")])


KNOWN = {
    "the same": WHOLE,
    "another order": file(*backwards(CASES + BASELINE + CANDIDATE)),
    "another name": file(*CASES, *BASELINE, *CANDIDATE, name="again"),
    "a title": WHOLE.replace(b'"verified": true', b'"verified": true, "title": "x"'),
    "a defect's title": WHOLE.replace(b'"high"', b'"high", "title": "x"'),
    "capitals": WHOLE.replace(b"scout", b"Scout"),
    "tokens": file(*CASES, *BASELINE, *(row | {"tokens": 1} for row in CANDIDATE)),
    "not yet verified": WHOLE.replace(b"true", b"false"),
    "another scorer's name": WHOLE.replace(b"judge/v1", b"judge/v2"),
    "other severities": WHOLE.replace(b"high", b"low"),
    "one more lane": file(*CASES, *BASELINE, *CANDIDATE, review("c1", "third")),
    "the candidate alone": file(*CASES, *CANDIDATE),
}


@pytest.mark.parametrize("removed", [False, True])
@pytest.mark.parametrize("earlier", KNOWN)
def test_results_known_beforehand_are_never_judged(db, earlier, removed):
    stored, _ = add(KNOWN[earlier])
    if removed:
        storing.remove_study(stored)
    registration = register()
    with pytest.raises(RefusedError, match="stored before the rule was registered"):
        load(registration, WHOLE)
    assert not add(WHOLE, Severity.MEDIUM)[0].registrations.exists()


def test_the_baseline_may_be_known_and_the_candidate_may_come_first_after_the_rule(db):
    add(file(*CASES, *BASELINE))
    registration = register()
    add(file(*CASES, *CANDIDATE))
    assert load(registration, WHOLE) == "QUALIFIED"


def test_a_study_in_another_order_is_already_stored(db):
    stored, _ = add(WHOLE)
    assert add(KNOWN["another order"]) == (stored, False)


def test_cases_and_results_together_keep_within_the_limit(db, monkeypatch):
    monkeypatch.setattr(storing, "MAX_BYTES", 500)
    with pytest.raises(StudyTooLargeError):
        load(register(), WHOLE)
