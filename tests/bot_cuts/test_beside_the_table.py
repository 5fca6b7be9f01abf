"""Bots change nothing about the team's own reviews."""

import pytest

from dialboard.preferences.stored import change_settings
from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.models import Judged
from postmortems.decisions import decide
from postmortems.models import StoredRun
from tests.bot_cuts.acts import confirm, counts, missed, off, price, pulls, support
from tests.ledger.acts import NO_GEMINI, WITHOUT_GEMINI, outcome, reviewed, start
from tests.postmortems.bot_documents import document, finding, review
from tests.profiles.acts import ENOUGH, adopt, ask, restarted, run, signed
from tests.support import block, post, text_of

pytestmark = pytest.mark.usefixtures("wait")


def report(reader):
    return reader.get("/api/v1/reports/2026-W30/?period=all").json()


def test_bots_are_in_no_draft_plan_or_row_of_evidence(reader):
    run(3)
    before = reader.get("/api/v1/profiles/").json(), reader.get("/api/v1/evidence/").json()
    pulls(4, pr=1, codex="A/B", claude="", copilot="")
    evidence = reader.get("/api/v1/evidence/").json()
    assert reader.get("/api/v1/profiles/").json() == before[0]
    assert [entry for entry in evidence if entry["profile"]] == before[1]
    of_bots = [(entry["dial"], entry["trials"], entry["hits"]) for entry in evidence if not entry["profile"]]
    assert of_bots == [("bots_lane.claude", 4, 0), ("bots_lane.codex", 4, 4), ("bots_lane.copilot", 4, 0)]
    adopt()
    assert set(ask(9, surfaces=["auth"]).plan.lanes) == {"plan", "post_pr"}


def test_bots_neither_satisfy_nor_breach_a_floor_and_cause_no_deviation():
    adopt()
    run(zone=1, surfaces=["auth"])
    run()
    before = list(Judged.objects.values_list("pk", "data"))
    assert len(before) == 1
    pulls(3, pr=1, copilot="failed", bugbot="A/B/C", codex="")
    assert list(Judged.objects.values_list("pk", "data")) == before


def test_bots_count_once_beside_a_run_that_has_a_label(reader):
    post(block(1, run="first"), block(1, run="retry"))
    post(document(review("codex", finding("1")), review("bugbot"), pr=1).decode())
    by_key = {stored.run.key: stored.run.lanes_in("bots") for stored in StoredRun.objects.all()}
    assert (by_key.pop("acme/shop#1"), list(by_key.values())) == (["bugbot", "codex"], [[], []])
    assert (counts("codex"), missed(reader, "codex")) == ((1, 0, 0), (1, 1))


def test_the_table_and_plans_refuse_a_bots_dial(api):
    pulls(copilot="", bugbot="")
    adopt()
    change = off("copilot") | {"reason": "Too dear"}
    client = api("lead", "plan")
    asked = {"repo": "acme/shop", "item": "1", "zone": 2, "surfaces": [], "deviations": [change]}
    for route, body in [("profiles/changes", change | {"version": 1, "profile": "zone-2"}), ("plans", asked)]:
        answer = client.post(f"/api/v1/{route}/", body, content_type="application/json")
        assert answer.status_code == 400
        assert "A bot is on or off for everyone" in answer.json()["detail"]


def test_bots_leave_the_agents_tokens_alone_and_never_take_their_price(reader, viewer):
    change_settings(prices={"codex": 10, "claude": 10})
    reviewed(2, WITHOUT_GEMINI)
    before = report(reader)
    pulls(5, pr=1, codex="A/B", claude="")
    after = report(reader)
    for key in ("tokens", "tokens_lower_bound", "money", "review_share"):
        assert after["bill"][key] == before["bill"][key]
    assert after["bill"]["per_run"]["tokens"] == 80_000
    assert (before["bill"]["money_lower_bound"], after["bill"]["money_lower_bound"]) == (False, True)
    of_bots = [
        (item["lane"], item["tokens"], item["money"]) for item in after["bill"]["items"] if item["review"] == "bots"
    ]
    assert of_bots == [("claude", None, None), ("codex", None, None)]
    assert after["later_passes"] == before["later_passes"]
    assert after["coverage"]["missing_keys"] == before["coverage"]["missing_keys"]
    assert "The bot Codex has no flat price." in text_of(viewer.get("/bill/?period=all"))

    price(codex=310, claude=0)
    bill = report(reader)["bill"]
    assert (bill["money"], bill["money_lower_bound"]) == (pytest.approx(31.6), False)


def test_tokens_that_a_record_gives_for_a_bot_never_take_the_agents_price(reader):
    change_settings(prices={"codex": 10})
    run(reviews=[{"loop": "bots", "pass": 1, "lane": "codex", "found": [], "tokens": 1000}])
    [item] = [item for item in report(reader)["bill"]["items"] if item["review"] == "bots"]
    assert (item["tokens"], item["money"]) == (1000, None)


def test_a_proposed_match_is_one_finding_or_two(reader):
    pulls(copilot="A", bugbot="/A")
    assert report(reader)["findings"] == {"low": 1, "high": 2, "lower_bound": False}
    confirm()
    assert report(reader)["findings"] == {"low": 1, "high": 1, "lower_bound": False}


def test_runs_with_only_bots_do_not_dilute_another_cuts_saving(wait):
    reviewed(12, zone=None)
    pulls(12, copilot="")
    start(NO_GEMINI)
    wait(1)
    reviewed(12, WITHOUT_GEMINI, zone=None)
    pulls(30, copilot="//")
    assert (outcome().saving.value, outcome().promised, outcome().rises) == (80_000, 80_000, [])


def test_confirming_restarts_nothing_but_excluding_a_hit_does():
    pulls(ENOUGH, days_ago=1, copilot="A", bugbot="A")
    assert support("copilot").text == "Supported if you confirm its proposed matches"
    confirm()
    assert (support("copilot").supported, restarted()) == (True, [])
    decide(pulls(copilot="B", bugbot="").pk, "exclude", by="ada", reason="Odd")
    assert (support("copilot").supported, restarted()) == (False, ["bots"])


def test_correcting_away_a_hit_restarts_the_bots_though_another_finding_is_shared():
    stored = pulls(copilot="A/B", bugbot="A")
    confirm()
    decide(stored.pk, "correct", by="ada", reason="Not real", path="reviews.bots.pass2.copilot.found", value=[])
    assert (counts("copilot"), restarted()) == ((0, 1, 0), ["bots"])


def test_raising_the_tolerance_restarts_the_bots_too():
    pulls(ENOUGH - 1, copilot="", bugbot="")
    adopt()
    changes.set_tolerance(signed(), 0.25)
    assert Board().bot_evidence.of("copilot").score.value == 1
