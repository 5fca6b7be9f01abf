from datetime import date

import pytest

from postmortems.corrections import correctable, read_correction
from postmortems.decisions import NoSuchRunError
from postmortems.ingest import IngestStatus
from postmortems.models import Decision, IngestSettings, StoredRun
from postmortems.moves import MOVING_PATHS
from postmortems.rebuild import finish_rebuild, request_rebuild
from tests.postmortems.acts import act, correct, keys, texts_kept
from tests.support import block, post

pytestmark = pytest.mark.django_db
Action = Decision.Action
ITEM_ONLY, FIRST, SECOND = block(None, item="40"), block(41, item="40"), block(42, item="40")


def test_a_correction_beats_every_document_until_it_is_withdrawn():
    run_id = post(block(qa_findings=4)).run.pk
    assert correct(run_id, "qa_findings", "1").run.qa_findings == 1
    assert post(block(qa_findings=9)).run.run.qa_findings == 1
    assert act(run_id, Action.WITHDRAW, path="qa_findings").run.qa_findings == 9
    assert list(Decision.objects.values_list("action", "by", "reason")) == [
        ("correct", "ada", "checked the log"),
        ("withdraw", "ada", "checked the log"),
    ]


def test_corrections_move_the_columns_that_a_run_is_found_by():
    run_id = post(block()).run.pk
    correct(run_id, "zone", "0")
    correct(run_id, "change_type", "Docs")
    stored = correct(run_id, "finished_at", "2026-08-04")
    assert (stored.zone, stored.change_type, stored.day) == (0, "docs", date(2026, 8, 4))


def test_every_correctable_fact_can_be_made_unknown():
    rows = {"reviews": [{"loop": "post_pr", "pass": 1, "lane": "codex", "found": 1}], "agents": [{"role": "qa"}]}
    stored = post(block(judgment={"verdict": "overdone"}, tokens={"codex": {"by_role": {"qa": 5}}}, **rows)).run
    for path in correctable(stored.run):
        if path not in MOVING_PATHS:
            run = correct(stored.pk, path, "unknown").run
    assert (run.zone, run.finished_at, run.judgment, run.qa_findings) == (None, None, None, "unknown")
    assert run.findings["plan"].get("pass1", {}).get("codex", "unknown") == "unknown"


def test_a_correction_of_the_wrong_kind_says_what_was_expected():
    with pytest.raises(ValueError, match="number"):
        read_correction("qa_findings", "plenty")


def test_an_exclusion_outlasts_new_documents_until_it_is_lifted():
    run_id = post(block()).run.pk
    act(run_id, Action.EXCLUDE)
    assert post(block(zone=1)).run.excluded
    assert not act(run_id, Action.INCLUDE).excluded


def test_a_decision_follows_its_item_as_runs_join_and_part():
    act(post(ITEM_ONLY).run.pk, Action.EXCLUDE)
    assert post(FIRST).run.excluded
    post(SECOND)
    assert [stored.key for stored in StoredRun.objects.filter(excluded=True)] == ["acme/shop:40"]


def test_a_decision_on_a_joined_run_stays_with_the_pull_request():
    act(post(ITEM_ONLY, FIRST)[0].run.pk, Action.EXCLUDE)
    post(SECOND)
    assert [stored.key for stored in StoredRun.objects.filter(excluded=True)] == ["acme/shop#41"]


def test_a_deleted_run_loses_its_text_and_no_document_brings_it_back():
    act(post(FIRST).run.pk, Action.DELETE)
    outcomes = post(FIRST, block(41, zone=0), ITEM_ONLY)
    assert [outcome.status for outcome in outcomes] == [IngestStatus.DELETED] * 3
    assert "deleted" in outcomes[0].problem
    assert (keys(), texts_kept()) == ([], [])


def test_a_deleted_item_does_not_come_back_with_its_pull_request():
    act(post(ITEM_ONLY).run.pk, Action.DELETE)
    assert (post(FIRST).status, keys()) == (IngestStatus.DELETED, [])


@pytest.mark.parametrize("deleted_first", [False, True])
def test_the_unreadable_first_try_of_a_deleted_run_loses_its_text_too(deleted_first):
    run_id = post(block()).run.pk
    if deleted_first:
        act(run_id, Action.DELETE)
    post(block(repo=None))
    post(block(repo=None), repo="acme/shop")
    if not deleted_first:
        act(run_id, Action.DELETE)
    assert texts_kept() == []


def test_an_allowed_run_can_be_posted_again_and_starts_afresh():
    run_id = post(block()).run.pk
    correct(run_id, "zone", "0")
    for action in Action.EXCLUDE, Action.DELETE, Action.ALLOW:
        act(run_id, action)
    again = post(block())
    assert (again.status, again.run.zone, again.run.excluded) == (IngestStatus.NEW, 2, False)
    assert Decision.objects.count() == 4


def test_allowing_frees_the_documents_that_parted_from_the_run_while_it_was_deleted():
    run_id = post(ITEM_ONLY, FIRST)[0].run.pk
    act(run_id, Action.DELETE)
    post(SECOND)
    post(block(None, item="40", zone=0))
    assert post(ITEM_ONLY).status is IngestStatus.DELETED
    act(run_id, Action.ALLOW)
    assert [outcome.status for outcome in post(ITEM_ONLY, FIRST)] == [IngestStatus.NEW, IngestStatus.NEW]


def test_allowing_an_item_frees_the_pull_request_that_its_deletion_kept_out():
    run_id = post(ITEM_ONLY).run.pk
    act(run_id, Action.DELETE)
    post(FIRST)
    post(SECOND)
    act(run_id, Action.ALLOW)
    assert post(FIRST).status is IngestStatus.NEW


def test_allowing_one_run_leaves_another_of_the_item_deleted():
    first, second = (outcome.run.pk for outcome in post(FIRST, SECOND))
    act(first, Action.DELETE)
    act(second, Action.DELETE)
    act(first, Action.ALLOW)
    assert [outcome.status for outcome in post(FIRST, SECOND)] == [IngestStatus.NEW, IngestStatus.DELETED]


def test_only_a_stored_run_can_be_decided_on_and_only_a_deleted_one_allowed():
    run_id = post(block()).run.pk
    with pytest.raises(NoSuchRunError):
        act(run_id, Action.ALLOW)
    act(run_id, Action.DELETE)
    with pytest.raises(NoSuchRunError):
        act(run_id, Action.EXCLUDE)
    assert Decision.objects.count() == 1


def test_the_tokens_of_a_review_and_of_an_agent_can_be_corrected():
    reviews = [{"loop": "post_pr", "pass": 1, "lane": "codex", "found": 0, "tokens": 9_000_000}]
    stored = post(block(findings=None, reviews=reviews, agents=[{"role": "qa"}, {"role": "qa", "tokens": 5}])).run
    corrections = {"reviews.post_pr.pass1.codex.tokens": "90k", "agents.qa:2.tokens": "50,000"}
    assert corrections.keys() <= set(correctable(stored.run))
    for path, text in corrections.items():
        run = correct(stored.pk, path, text).run
    assert (run.reviews[0].tokens, [agent.tokens for agent in run.agents]) == (90_000, [None, 50_000])
    assert act(stored.pk, Action.WITHDRAW, path="agents.qa:2.tokens").run.agents[1].tokens == 5


def test_a_loop_or_verifier_of_any_name_can_be_corrected_and_then_aliased():
    findings = {"sec": {"pass1": {"codex": 2}}}
    stored = post(block(findings=findings, passes={"sec": "1/2"}, verifiers={"axe": "ran"}, axe_findings=1)).run
    corrections = {"findings.sec.pass1.codex": "5", "passes.sec.cap": "3", "axe_findings": "4"}
    assert corrections.keys() <= set(correctable(stored.run))
    for path, text in corrections.items():
        correct(stored.pk, path, text)
    IngestSettings.objects.update(name_aliases={"sec": "security", "axe": "a11y"})
    request_rebuild()
    finish_rebuild()
    run = StoredRun.objects.get().run
    assert (run.findings["security"]["pass1"], run.passes["security"].cap) == ({"codex": 5}, 3)
    assert run.verifier_count("a11y") == 4
    assert ("sec" in run.findings, "axe" in run.verifiers) == (False, False)


def test_a_change_type_that_was_corrected_in_an_old_spelling_is_the_same_as_a_documents():
    corrected = act(post(block(1)).run.pk, Action.CORRECT, path="change_type", value="bug_fix")
    assert corrected.change_type == post(block(2, change_type="bug fix")).run.change_type
