import pytest

from dialboard.profiles.board import Board
from dialboard.profiles.models import Restart
from tests.profiles.pages.acts import QA, plan, press, qa_runs, setting
from tests.support import block, post, text_of
from tests.web.forms import drawn_form

RULES, HISTORY = "/profiles/rules/", "/profiles/history/"
pytestmark = pytest.mark.usefixtures("adopted")


def test_a_dial_down_is_refused_in_the_preview_and_when_sent_anyway(lead):
    qa_runs(31)
    preview = lead.get(QA, {"to": "off"})
    assert "31 clean runs so far; 11 more needed" in text_of(preview)
    assert "Apply" not in text_of(preview)
    assert "Refused: QA pass can't go down" in press(lead, QA, "set", to="off")
    assert setting("zone-2", "qa_pass") == "trimmed"


def test_a_supported_dial_down_is_previewed_applied_and_kept_on_record(lead):
    qa_runs(42)
    assert "Over 42 past runs, this would have saved 2.1M" in text_of(lead.get(QA, {"to": "off"}))
    assert Board().version == 1
    assert "Saved as version 2." in press(lead, QA, "set", to="off", reason="QA finds nothing", prompt="acme/shop#7")
    history = text_of(lead.get(HISTORY))
    assert (
        "zone-2, QA pass: trimmed → off QA finds nothing lead · 22 Jul 2026, 12:00 · prompted by acme/shop#7" in history
    )
    assert "QA pass to off: supported, with 0 hits in 42 runs" in history
    assert "Undo" not in history


def test_a_raise_can_be_undone(lead):
    press(lead, QA, "set", to="full")
    assert "Undo" in text_of(lead.get(HISTORY))
    assert "zone-2, QA pass: full → trimmed" in press(lead, HISTORY, "undo", number=2)


def test_a_stale_form_is_refused_and_comes_back_with_what_was_typed(lead):
    press(lead, "/profiles/zone-3/qa_pass/", "set", to="full")
    response = lead.post(QA, {"form": "set", "version": 1, "to": "full", "reason": "a long thought"})
    assert "The table is now at version 2, not 1." in text_of(response)
    assert 'value="a long thought"' in response.text
    assert 'name="version" value="2"' in response.text
    assert setting("zone-2", "qa_pass") == "trimmed"


@pytest.mark.parametrize("fields", [{"reason": " "}, {"version": ""}, {"version": "x"}, {"to": "most"}])
def test_a_change_needs_a_reason_a_version_and_a_setting(lead, fields):
    assert "Nothing was changed." in press(lead, QA, "set", **{"to": "full"} | fields)
    assert Board().version == 1


def test_an_exception_lowers_plans_and_every_report_says_so_until_it_ends(lead, api):
    press(lead, QA, "exception", to="off", days=7, reason="out of budget")
    said = "Unsupported: by exception, zone-2 runs QA pass at off until 29 July 2026. Reason: out of budget"
    assert said in text_of(lead.get("/reports/2026-W30/"))
    assert said in lead.get("/reports/2026-W30.md").text
    assert setting("zone-2", "qa_pass") == "trimmed"
    answer = plan(api, "1")
    assert (answer["dials"] | answer["audited"])["qa_pass"] == "off"
    press(lead, RULES, "end_exception", id=2)
    assert "Unsupported" not in text_of(lead.get("/reports/2026-W30/"))
    assert "Ended an exception of 7 days: QA pass in zone-2 at off" in text_of(lead.get(HISTORY))


def test_rows_come_and_go(lead):
    press(lead, RULES, "add_row", zone=2, change_type="Multi Phase")
    (row,) = (name for name in Board().table.rows if "/" in name)
    press(lead, f"/profiles/{row}/qa_pass/", "set", to="full")
    assert "can't go down" in press(lead, RULES, "remove_row", row=row)
    press(lead, HISTORY, "undo", number=3)
    assert "Saved as version 5." in press(lead, RULES, "remove_row", row=row)


def test_a_new_floor_applies_to_plans_and_stays(lead, api):
    press(lead, RULES, "surface", name="PII", floor="on", patterns="people/**\r\n")
    assert plan(api, "1", paths=["people/export.py"])["floors"] == ["pii"]
    assert "already a surface pii" in press(lead, RULES, "surface", name="pii")
    assert "can't be removed" in press(lead, f"{RULES}?surface=pii", "surface", remove="on")
    press(lead, f"{RULES}?surface=pii", "surface", patterns="staff/**")
    assert Board().table.surfaces["pii"].floor
    assert "Paths of pii: people/** → staff/**" in text_of(lead.get(HISTORY))


def test_the_tolerance_and_an_effort_are_set(lead):
    assert "The tolerance is 7.5%" in press(lead, RULES, "tolerance", percent="7.5")
    assert "Nothing was changed" in press(lead, RULES, "tolerance", percent="26")
    press(lead, RULES, "effort", row="zone-0", role="Implementer", effort="max")
    assert setting("zone-0", "effort.implementer") == "max"
    assert "can't go down" in press(lead, RULES, "effort", row="zone-1", role="implementer", effort="low")


def test_a_new_model_suggests_a_restart_which_takes_support_away(lead):
    def by(model):
        return [{"loop": "plan", "pass": 1, "lane": "codex", "model": model, "found": []}]

    qa_runs(42, reviews=by("gpt-5"), findings=None, finished_at="2026-07-20T12:00:00Z")
    post(block(99, reviews=by("gpt-6"), findings=None))
    assert "codex has reviewed with gpt-6 since 21 Jul 2026" in text_of(lead.get(RULES))
    assert "Consider a restart" not in press(lead, RULES, "restart", row="zone-2")
    assert "42 more needed" in text_of(lead.get(QA, {"to": "off"}))


def test_the_lead_rezones_an_item_and_grants_it_an_exception(lead, api):
    url = plan(api, "1", zone=0)["url"]
    assert "The lead re-zoned it: only a comment" in press(lead, url, "rezone", zone=2, reason="only a comment")
    latest = plan(api, "1")
    assert latest["profile"] == "zone-2"
    press(lead, latest["url"], "exception", setting="qa_pass=off", days=3)
    answer = plan(api, "1")
    assert (answer["dials"] | answer["audited"])["qa_pass"] == "off"
    on_floor = plan(api, "2", surfaces=["auth"])["url"]
    assert "That is a floor" in press(lead, on_floor, "rezone", zone=3)
    assert "is on a floor" in press(lead, on_floor, "exception", setting="qa_pass=off", days=3)


@pytest.mark.parametrize(
    ("url", "form", "fields"),
    [
        (QA, "set", {"to": "full"}),
        (QA, "exception", {"to": "off", "days": 1}),
        (RULES, "restart", {"row": "zone-2"}),
        (RULES, "tolerance", {"percent": 20}),
        ("/deviations/", "budget", {"notches": 2}),
        ("/profiles/", "adopt", {}),
    ],
)
def test_a_viewer_changes_nothing(viewer, client, settings, url, form, fields):
    settings.PUBLIC_READ = True
    body = {"form": form, "version": 1, "reason": "a reason", **fields}
    assert viewer.post(url, body).status_code == 403
    assert client.post(url, body).url.startswith("/sign-in/")
    assert (Board().version, Restart.objects.count()) == (1, 0)
    assert 'name="form"' not in viewer.get(url, {"to": "full"}).text


@pytest.mark.parametrize("line", ["**/auth/** **/sso/**", "**/auth/**,**/sso/**"])
def test_patterns_on_one_line_are_refused_and_kept_in_the_form(lead, line):
    said = press(lead, "/profiles/rules/?surface=auth", "surface", patterns=line)
    assert "Nothing was changed. Expected one pattern a line" in said
    assert line in said.partition("Change auth")[2]


def test_the_history_does_not_say_that_the_lead_ended_an_exception_which_ran_out(wait, lead):
    press(lead, QA, "exception", to="off", days=1)
    wait(2)
    press(lead, QA, "exception", to="off", days=3)
    assert "Ended an exception" not in text_of(lead.get("/profiles/history/"))
    press(lead, QA, "exception", to="off", days=5)
    assert "Ended an exception of 3 days" in text_of(lead.get("/profiles/history/"))


def test_an_items_exception_shows_on_its_plan(lead, api):
    own, other = (plan(api, item)["url"] for item in "12")
    said = press(lead, own, "exception", setting="qa_pass=off", days=2)
    assert "by exception, acme/shop item 1 runs QA pass at off until" in said
    assert "by exception" not in text_of(lead.get(other))


def test_raising_a_cell_under_an_exception_says_that_plans_keep_the_exception(lead, api):
    press(lead, QA, "exception", to="off", days=7)
    caution = "plans keep QA pass in zone-2 at off until 29 July 2026"
    assert caution in text_of(lead.get(QA, {"to": "full"}))
    assert caution in press(lead, QA, "set", to="full")
    assert "plans keep" not in press(lead, "/profiles/zone-3/qa_pass/", "set", to="full")


def test_the_lead_can_only_add_to_a_built_in_floors_patterns(lead, api):
    money = f"{RULES}?surface=money"
    assert "you can only add paths" in press(lead, money, "surface", patterns="!**/billing/**")
    assert "Saved as version 2." in press(lead, money, "surface", patterns="till/**")
    for item, path in enumerate(["till/open.py", "shop/billing/totals.py"]):
        assert plan(api, str(item), paths=[path])["floors"] == ["money"]
    assert "Saved as version 3." in press(lead, money, "surface", patterns="")
    assert plan(api, "9", paths=["shop/billing/totals.py"])["floors"] == ["money"]
    assert "**/billing/**" in lead.get("/profiles.json").json()["surfaces"]["money"]["patterns"]
    assert "billing" in lead.get("/profiles.md").text


def test_a_change_that_is_sent_twice_acts_once_and_is_confirmed(lead):
    sent = drawn_form(lead.get(QA, {"to": "full"}), "Apply") | {"reason": "two escapes"}
    lead.post(QA, sent)
    said = text_of(lead.post(QA, sent, follow=True))
    assert ("Saved as version 2." in said, "Refused" in said, Board().version) == (True, False, 2)


def test_a_change_type_has_one_row_however_it_is_spelled(lead):
    press(lead, RULES, "add_row", zone=2, change_type="bug_fix")
    assert "There is already a row zone-2/bug-fix" in press(lead, RULES, "add_row", zone=2, change_type="Bug fix")
