import pytest

from dialboard.profiles.board import Board
from dialboard.profiles.models import StoredTrial
from tests.ledger.acts import NO_GEMINI, WITHOUT_GEMINI, audited, exceptions, reviewed, start
from tests.profiles.acts import adopt
from tests.support import text_of

pytestmark = pytest.mark.usefixtures("wait")


def press_start(client, *cuts, **fields):
    return client.post("/savings/start/", {"cut": list(cuts), "days": 30} | fields, follow=True)


def test_the_empty_ledger_says_how_to_fill_it(viewer):
    assert "Nothing has been cut yet Tick some cuts in the planner" in text_of(viewer.get("/savings/"))


def test_the_planner_offers_the_ticked_cuts_to_a_lead_alone(lead, viewer):
    reviewed(12)
    address = f"/cuts/?cut={NO_GEMINI}:zone-0"
    form = lead.get(address).text.partition('id="trial-form"')[2]
    assert f'name="cut" value="{NO_GEMINI}:zone-0"' in form
    assert "A lead can start these cuts as a trial." in text_of(viewer.get(address))


def test_the_planner_says_beforehand_why_a_trial_would_be_refused(lead):
    reviewed(12, WITHOUT_GEMINI)
    adopt()
    page = text_of(lead.get("/cuts/?cut=post_pr_lane.claude:off:zone-0"))
    assert "These cuts can't start as a trial." in page
    assert "Start the trial" not in page


def test_a_team_with_no_table_is_told_what_to_change_by_hand(lead):
    reviewed(12)
    page = text_of(press_start(lead, NO_GEMINI, days=14, reason="<b>Too dear</b>"))
    assert "The trial has started. It runs until 5 August 2026. Its entry says what to change by hand." in page
    assert "Trial under way, unsupported." in page
    assert "Reason: <b>Too dear</b>" in page
    assert "Drop Gemini from post-PR review in all runs, except on a floor or where" in page
    assert "A change is on a floor if it touches auth," in page
    assert "Put the old settings back on 5 August 2026" in page
    assert "Promised 80k tokens a run A replay of 12 runs saved 960k tokens, and missed nothing." in page
    assert "Delivered unknown" in page
    assert "None yet, so no control" in page


def test_the_promise_is_from_the_weeks_that_were_replayed(lead, wait):
    reviewed(2, {"codex": 9, "claude": 9, "gemini": 500_000})
    wait(7)
    reviewed(3)
    press_start(lead, NO_GEMINI, **{"from": "2026-W31", "to": "2026-W31"})
    assert (Board().trials[0].promise.runs, Board().trials[0].promise.tokens) == (3, 240_000)


@pytest.mark.parametrize(
    ("cuts", "fields", "why"),
    [
        ([], {}, "Tick at least one cut."),
        (["post_pr_lane.gemmini:off"], {}, "Expected a lane that the runs show"),
        (["qa_pass:sometimes"], {}, "Expected one of off, trimmed, full"),
        (["qa_pass"], {}, "Expected a cut such as"),
        (["qa_pass:off:zone-9"], {}, "Expected a profile such as"),
        (["qa_pass:off"] * 201, {}, "at most 200 cuts"),
        (["qa_pass:off"], {"days": 31}, "less than or equal to 30"),
        (["qa_pass:off"], {"from": "July"}, "Write a week as 2026-W30."),
        (["qa_pass:off", "qa_pass:off:zone-3"], {}, "Refused: QA pass is already off or lower in zone-3"),
    ],
)
def test_a_refused_start_names_the_cause_and_keeps_the_reason(lead, cuts, fields, why):
    reviewed(1)
    response = press_start(lead, *cuts, reason="We must save", **fields)
    assert why in text_of(response)
    assert StoredTrial.objects.count() == 0
    if "Start the trial" in response.text:
        assert 'value="We must save"' in response.text


def test_a_double_click_starts_it_once(lead):
    press_start(lead, "qa_pass:off", submission="one")
    assert "nothing was done twice" in text_of(press_start(lead, "qa_pass:off", submission="one"))
    assert len(Board().trials[0].stints) == 1


def test_a_lead_renews_and_ends_it_in_the_ledger(lead, wait):
    adopt()
    start("qa_pass:off:zone-2")
    wait(10)
    page = text_of(lead.post("/savings/", {"form": "renew_trial", "trial": 1, "days": 30}, follow=True))
    assert "It runs until 31 August 2026. Renewed once: 40 days in all." in page
    assert "See its trial" in text_of(lead.get("/profiles/rules/"))
    wait(2)
    page = text_of(lead.post("/savings/", {"form": "end_trial", "trial": 1}, follow=True))
    assert "It was ended early on 3 August 2026, by lead. Renewed once: 12 days in all." in page
    assert exceptions() == []
    assert "Ended trial 1's exception of 30 days: QA pass in zone-2 at off" in text_of(lead.get("/profiles/history/"))


def test_a_cut_keeps_its_total_days_in_another_trial(viewer, wait):
    start("qa_pass:off:zone-2", days=10)
    wait(10)
    start("qa_pass:off", "plan_passes:1")
    assert "comes to 40 days in all" in text_of(viewer.get("/savings/"))


def test_the_page_links_to_the_audits_that_caught_something(viewer):
    reviewed(12)
    adopt()
    start(f"{NO_GEMINI}:zone-0")
    caught = audited(1, found={"gemini": ["A"]})
    response = viewer.get("/savings/")
    assert "1 of 1 audit caught something The cut would have missed 1 finding." in text_of(response)
    assert f'href="{caught.get_absolute_url()}"' in response.text


def test_the_route_has_the_designed_keys_and_null_for_unknown(api):
    reviewed(12)
    trial = start(NO_GEMINI, "plan_passes:1:zone-1")
    [before_any_run] = api("read").get("/api/v1/savings/").json()["results"]
    assert (before_any_run["delivered"]["tokens_saved"], before_any_run["delivered"]["moved_to"]) == (None, None)

    reviewed(10, WITHOUT_GEMINI)
    answer = api("read").get("/api/v1/savings/").json()
    [entry] = answer["results"]
    assert (list(answer), answer["count"], answer["next"]) == (["count", "next", "results"], 1, None)
    assert list(entry) == ["changes", "started", "promised", "delivered", "audits", "escapes"]
    assert entry["changes"] == [
        {"dial": "post_pr_lane.gemini", "to": "off"},
        {"profile": "zone-1", "dial": "plan_passes", "to": 1},
    ]
    assert entry["started"] == trial.started.isoformat().replace("+00:00", "Z")
    assert (entry["promised"]["tokens_per_run"], entry["promised"]["money_saved"]) == (80_000, None)
    delivered = entry["delivered"]
    assert (delivered["tokens_per_run"], delivered["tokens_saved"], delivered["money_saved"]) == (80_000, 800_000, None)
    assert (delivered["control"], entry["audits"], entry["escapes"]) == ("no control", 0, 0)


def test_the_route_is_paged(api, monkeypatch):
    monkeypatch.setattr("dialboard.web.paging.ApiPagination.page_size", 2)
    for zone in range(3):
        start(f"qa_pass:off:zone-{zone}")
    first = api("read").get("/api/v1/savings/").json()
    [oldest] = api("read").get(first["next"]).json()["results"]
    assert (first["count"], oldest["changes"][0]["profile"]) == (3, "zone-0")
