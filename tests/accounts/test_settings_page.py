import pytest

from dialboard.accounts.preferences import current_settings
from tests.support import block, post, text_of

TOKENS = {"codex": {"by_role": {"plan_reviewer": 500_000, "critic": 80_000}}}
FOUND = {"plan": {"pass1": {"codex": 2}}, "post_pr": {"pass1": {"codex": 1}}}


@pytest.fixture
def save(lead, django_capture_on_commit_callbacks):
    def submit(**changes):
        shown = {field.name: field.value() for field in lead.get("/settings/").context["form"]}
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
    assert "€1.12" in text_of(lead.get("/"))


def test_a_new_role_gives_its_review_a_cost(save, lead):
    post(block(tokens=TOKENS, findings=FOUND))
    assert "being counted again" in save(roles="Critic -> post-PR")
    assert "The Codex lane: 80k tokens a finding after the PR." in text_of(lead.get("/"))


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
        ("roles", "\ncritic = coding", "expected plan, post_pr, qa_pass or frontend"),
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
