import pytest

from dialboard.preferences.stored import change_settings, current_settings
from dialboard.profiles import changes
from dialboard.profiles.models import Restart
from postmortems.models import StoredRun
from tests.support import block, post, text_of
from tests.web.forms import drawn_form

TOKENS = {"codex": {"by_role": {"plan_reviewer": 500_000, "critic": 80_000}}}
FOUND = {"plan": {"pass1": {"codex": 2}}, "post_pr": {"pass1": {"codex": 1}}}


@pytest.fixture
def save(lead, django_capture_on_commit_callbacks):
    def submit(**changes):
        shown = drawn_form(lead.get("/settings/"), "Save")
        with django_capture_on_commit_callbacks(execute=True):
            return text_of(lead.post("/settings/", shown | changes, follow=True))

    return submit


def test_saving_the_form_as_shown_changes_nothing(save):
    before = current_settings()
    assert "Saved. Settings" in save()
    assert current_settings() == before


def test_prices_apply_with_no_recount(save, lead):
    post(block(tokens=TOKENS, findings=FOUND))
    assert "Saved. Settings" in save(prices="Codex = 4,50", currency="€")
    assert "€1.12" in text_of(lead.get("/reports/details/"))


def test_a_new_role_gives_its_review_a_cost(save, lead):
    post(block(tokens=TOKENS, findings=FOUND))
    assert "being counted again" in save(roles="Critic -> post-PR")
    assert "The Codex lane: 80k tokens a finding after the PR." in text_of(lead.get("/reports/details/"))


def test_the_time_zone_moves_a_run_to_its_week(save, lead):
    post(block(finished_at="2026-07-19T20:00:00Z"))
    assert lead.get("/").context["report"].week == "2026-W29"
    save(time_zone="Asia/Tokyo")
    assert lead.get("/").context["report"].week == "2026-W30"


def test_links_and_filters_follow_a_repository_renamed_twice(save, lead):
    old = post(block()).run.get_absolute_url()
    save(aliases="acme/shop = acme/store\nacme/store = acme/mall")
    assert "acme/mall#1" in text_of(lead.get(old, follow=True))
    assert lead.get("/?repo=acme/shop").context["report"].runs == 1


@pytest.mark.parametrize(
    ("field", "value", "said"),
    [
        ("time_zone", "Mars/Olympus", "Select a valid choice"),
        ("primary_lane", "!!", "Expected a name"),
        ("aliases", "a/b = c/d\nc/d = a/b", "renamed in a circle"),
        ("aliases", "shop = a/b", "Line 1: expected a repository"),
        ("roles", "\ncritic = !!", "expected a name"),
        ("name_aliases", "sec = security\nsecurity = sec", "renamed in a circle"),
        ("name_aliases", "Post-PR = code", "Write code = post-pr instead"),
        ("name_aliases", "codex = gpt", "make that the primary lane"),
        ("lanes", "gemini", "Line 1: expected name = value"),
        ("prices", "codex = -1", "expected a price"),
        ("prices", "codex = nan", "expected a price"),
        ("prices", "codex = 1,000", "expected a price"),
        ("prices", "codex = 1\nCodex = 2", "Line 2: codex is given twice"),
    ],
)
def test_a_bad_value_is_named_and_nothing_is_saved(save, field, value, said):
    before = current_settings()
    assert said in save(**{field: value, "currency": "€"})
    assert current_settings() == before


def test_a_primary_lane_that_no_run_has_is_a_question(save, lead):
    post(block())
    changes.adopt({}, "lead", "It is what we run.")
    for confirmed in ("", "claude"):
        said = save(primary_lane="codx", confirmed_lane=confirmed)
        assert "No run has the lane codx. Is that the name you meant?" in said
    assert "The lanes in your runs are codex." in said
    assert current_settings()["primary_lane"] == "codex"
    assert not Restart.objects.exists()

    assert "Saved." in save(primary_lane="codx", confirmed_lane="codx")
    assert Restart.objects.filter(reason="The primary lane became codx").exists()
    assert "Saved." in save(currency="€")


def test_a_primary_lane_that_a_run_has_is_saved_at_once(save):
    post(block(lanes="dual", findings={"plan": {"pass1": {"codex": 0, "gemini": 1}}}))
    assert "Saved." in save(primary_lane="Gemini")


def test_before_any_run_only_an_unusual_lane_is_a_question(save):
    assert "No run has the lane codx" in save(primary_lane="codx")
    assert "Saved." in save(primary_lane="claude")


def test_a_price_can_be_a_pattern_and_one_that_matches_nothing_is_marked(save, lead):
    review = {"loop": "plan", "pass": 1, "lane": "codex", "model": "GPT-5.5", "must_fix": 2, "tokens": 1_000_000}
    post(block(findings=FOUND, reviews=[review]))
    said = save(prices="GPT* = 10\ncodex = 1\nClaude Opus* = 15\nsonet = 3")
    assert "gpt-5.5 priced by gpt*" in said
    assert sorted(lead.get("/settings/").context["unmatched_prices"]) == ["claude-opus*", "sonet"]
    assert "The price for sonet matches no model or lane that a run has." in said
    assert "$5.00" in text_of(lead.get("/reports/details/"))


def test_a_tiny_price_can_be_saved_again_as_shown(save):
    change_settings(prices={"local": 0.00001})
    assert "Saved." in save()
    assert current_settings()["prices"] == {"local": 0.00001}


def test_a_role_can_pay_for_a_review_of_any_name_and_is_marked_while_no_run_has_it(save):
    said = save(roles="critic = Threat Model")
    assert current_settings()["roles"] == {"critic": "threat_model"}
    assert "The role critic pays for threat_model, a loop or verifier that no run has." in said


def test_an_alias_renames_a_lane_in_stored_runs_and_in_the_other_settings(save):
    post(block(lanes=None, findings={"plan": {"pass1": {"codex": 0, "gem": 1}}}))
    said = save(
        name_aliases="Gem = bard\nbard = Gemini Pro\nsec = security", roles="critic = sec", lanes="flash* = gem"
    )
    assert "being counted again" in said
    assert current_settings()["roles"] == {"critic": "security"}
    assert current_settings()["lanes"] == {"flash*": "gemini-pro"}
    assert StoredRun.objects.get().run.lanes_in("plan") == ["codex", "gemini-pro"]


def test_a_stale_page_overwrites_nothing(save, lead):
    stale = drawn_form(lead.get("/settings/"), "Save")
    save(prices="codex = 4")
    refused = lead.post("/settings/", stale | {"currency": "€"})
    assert "“Single prices” changed after you opened the page" in text_of(refused)
    assert current_settings()["currency"] == "$"
    lead.post("/settings/", drawn_form(refused, "Save"))
    assert current_settings()["prices"] == {"codex": 4}
    assert current_settings()["currency"] == "€"
