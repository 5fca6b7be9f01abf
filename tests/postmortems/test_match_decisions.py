"""The lead's word on the bots' findings is kept, and lasts as long as its run."""

import json
from datetime import timedelta

import pytest

from postmortems.ingest import Incoming, ingest
from postmortems.match_decisions import bot_findings, decide_matches, match_decisions
from postmortems.models import Decision, IngestSettings, Source, StoredRun
from postmortems.rebuild import finish_rebuild, request_rebuild
from postmortems.signals import runs_changed
from tests.postmortems.acts import act, correct
from tests.postmortems.bot_documents import LOCK, OPENED, document, finding, review
from tests.support import POSTED_AT, block, post

pytestmark = pytest.mark.django_db
REVIEWS = [review("bugbot", finding("a", text="In full")), review("copilot", finding("b"), finding("c", LOCK))]


def sweep(*reviews, hour=0, **details):
    written_at = OPENED + timedelta(hours=hour)
    incoming = Incoming(document(*reviews or REVIEWS, **details), Source.GITHUB, written_at=written_at)
    return ingest([incoming])[0].run.pk


def matches(pr=41):
    return {name: defect.match for name, defect in StoredRun.objects.get(pr=pr).run.defects.items()}


def test_the_lead_confirms_splits_joins_and_undoes():
    run_id = sweep()
    stored = StoredRun.objects.get()
    assert (stored.has_bots, stored.proposed_matches) == (True, 1)
    decide_matches({run_id: [("b", "a", True)]}, by="lead")
    assert (matches(), StoredRun.objects.get().proposed_matches) == ({"bot-a": "confirmed", "bot-c": None}, 0)
    decide_matches({run_id: [("a", "b", False), ("a", "c", True)]}, by="lead")
    assert matches() == {"bot-a": "confirmed", "bot-b": None}
    decide_matches({run_id: [("a", "b", None), ("c", "a", None)]}, by="lead")
    assert (matches(), match_decisions([run_id])) == ({"bot-a": "proposed", "bot-c": None}, {run_id: []})


def test_a_decision_says_who_made_it():
    run_id = sweep()
    decide_matches({run_id: [("b", "a", False)]}, by="lead")
    [decision] = match_decisions([run_id])[run_id]
    assert (decision.first, decision.second, decision.same, decision.by) == ("a", "b", False, "lead")
    assert decision.at == Decision.objects.get().at


def test_what_alters_nothing_is_skipped():
    run_id = sweep()
    assert decide_matches({run_id: [("a", "b", True), ("b", "a", True)]}, by="lead") == 1
    idle = [("a", "b", True), ("a", "a", True), ("a", "gone", True), ("a", "c", None)]
    assert decide_matches({run_id: idle, "no-such-run": idle, post(block(7)).run.pk: idle}, by="lead") == 0
    assert Decision.objects.count() == 1


def test_many_runs_are_counted_again_in_one_step():
    run_ids = [sweep(pr=pr) for pr in (1, 2, 3)]
    announced = []

    def note(changes, **_):
        announced.append(len(changes))

    runs_changed.connect(note)
    try:
        assert decide_matches({run_id: [("a", "b", True)] for run_id in run_ids}, by="lead") == 3
    finally:
        runs_changed.disconnect(note)
    assert announced == [3]
    assert {matches(pr)["bot-a"] for pr in (1, 2, 3)} == {"confirmed"}


def test_a_decision_survives_an_edit_a_reparse_a_rename_and_a_move():
    decide_matches({sweep(): [("a", "c", True)]}, by="lead")
    sweep(review("bugbot", finding("a", "Reworded")), review("copilot", finding("c", LOCK)), hour=1)
    assert matches() == {"bot-a": "confirmed"}
    IngestSettings.objects.update(aliases={"acme/shop": "acme/store"})
    request_rebuild()
    finish_rebuild()
    assert (StoredRun.objects.get().key, matches()) == ("acme/store#41", {"bot-a": "confirmed"})
    correct(StoredRun.objects.get().pk, "pr", "42")
    assert matches(42) == {"bot-a": "confirmed"}


def test_decisions_go_when_their_run_is_erased():
    run_id = sweep()
    decide_matches({run_id: [("a", "b", False)]}, by="lead")
    act(run_id, Decision.Action.DELETE)
    assert not Decision.objects.filter(action__in=Decision.ON_MATCHES).exists()
    act(run_id, Decision.Action.ALLOW)
    sweep()
    assert matches()["bot-a"] == "proposed"


def test_findings_come_whole_from_the_latest_document():
    sweep(review("qodo", finding("old")))
    run_id = sweep(hour=1)
    assert bot_findings([run_id, "gone"]) == {run_id: {each.lane: each.findings for each in REVIEWS}, "gone": {}}


def test_bots_do_not_move_a_run_that_is_dated_by_its_post():
    post(block(41, finished_at=None))
    sweep()
    assert StoredRun.objects.get().dated_at == POSTED_AT


def test_a_correction_stays_on_its_review_when_an_earlier_pass_goes():
    later = review("bugbot", finding("a"), minute=5)
    run_id = sweep(review("bugbot", answer="failed"), later)
    correct(run_id, "reviews.bots.pass2.bugbot.found", "0")
    sweep(later, hour=1)
    assert [(each.number, each.found) for each in StoredRun.objects.get().run.reviews] == [(1, 0)]


@pytest.mark.parametrize(("days", "keys"), [(1, ["acme/shop#41"]), (90, ["acme/shop#41", "acme/shop@carts"])])
def test_a_branchs_reviews_join_the_bots_run_unless_its_name_was_used_again(days, keys):
    started_at = (OPENED + timedelta(days=days)).isoformat()
    reviews = [{"id": "r1", "lane": "codex", "started_at": started_at}]
    post(json.dumps({"type": "measurement", "repo": "acme/shop", "branch": "carts", "reviews": reviews}))
    sweep(branch="carts", hour=24 * 100)
    assert sorted(StoredRun.objects.values_list("key", flat=True)) == keys
