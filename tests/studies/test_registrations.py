"""Settling, withdrawing and repeating a registration."""

import re

import pytest
from django.core.management import CommandError, call_command

from dialboard.rules.table import RefusedError
from dialboard.studies import storing
from dialboard.studies.models import Registration, StoredStudy
from dialboard.studies.scoring.study import Severity
from tests.studies.acts import add, register, upload
from tests.studies.files import BASELINE, CASES, VIEWS, WHOLE, file
from tests.support import text_of
from tests.web.forms import drawn_form

FLAG = "Attempt 2: this candidate was registered before"


def test_adding_a_study_on_the_page_settles_a_registration_only_with_consent(lead):
    registration = register()
    assert "settles it for good: scout against codex" in text_of(lead.get("/studies/"))

    said = text_of(upload(lead, "/studies/", "add", WHOLE))
    assert f"would settle “scout against codex” (number {registration.pk}) for good" in said
    assert not StoredStudy.objects.exists()

    said = text_of(upload(lead, "/studies/", "add", WHOLE, settle="on"))
    assert "Stored. It settled scout against codex: QUALIFIED." in said


@pytest.mark.parametrize("body", [VIEWS.read_bytes(), file(*CASES, *BASELINE)], ids=["other cases", "one lane"])
def test_a_study_that_settles_nothing_needs_no_consent(lead, body):
    register()
    assert "Stored." in text_of(upload(lead, "/studies/", "add", body))
    assert Registration.objects.get().is_open


def test_loading_results_asks_before_it_settles_another_registration(lead):
    page = register().get_absolute_url()
    other = register(new_defects=3)
    assert f"(number {other.pk}) for good" in text_of(upload(lead, page, "results", WHOLE))
    upload(lead, page, "results", WHOLE, settle="on")
    assert [registration.verdict.result for registration in Registration.objects.all()] == ["STOP", "QUALIFIED"]


def test_the_lead_withdraws_a_registration_and_nothing_settles_it(lead, viewer):
    registration = register()
    page = registration.get_absolute_url()
    assert viewer.post(page, {"form": "withdraw"}).status_code == 403

    pressed = drawn_form(lead.get(page), "Withdraw")
    for _ in range(2):
        said = text_of(lead.post(page, pressed, follow=True))
        assert "Withdrawn on" in said
        assert "Refused" not in said
    assert "scout against codex: withdrawn" in text_of(viewer.get("/studies/"))
    with pytest.raises(RefusedError, match="was withdrawn"):
        storing.load_results(registration, WHOLE, "lead")
    assert not add(WHOLE).registrations.exists()


def test_a_verdict_cannot_be_withdrawn_from_a_stale_page(lead):
    page = register().get_absolute_url()
    pressed = drawn_form(lead.get(page), "Withdraw")
    add(WHOLE)
    assert "has its verdict, so it can't be withdrawn" in text_of(lead.post(page, pressed))
    assert Registration.objects.get().withdrawn_at is None


def test_the_same_rule_after_a_withdrawal_is_a_new_attempt(study, api):
    first = register()
    call_command("study", "withdraw", str(first.pk))
    with pytest.raises(CommandError, match="already withdrawn"):
        call_command("study", "withdraw", str(first.pk))
    printed = study("register", file(*CASES), "--baseline", "codex", "--candidate", "scout")
    assert f"{FLAG} (number {first.pk}, withdrawn)" in printed
    second, withdrawn = api("read").get("/api/v1/studies/registrations/").json()["results"]
    assert (second["withdrawn_at"], second["earlier_attempts"]) == (None, [first.pk])
    assert withdrawn["withdrawn_at"]


@pytest.mark.parametrize(
    "earlier", [{"cases": CASES[:2]}, {"baseline": "claude"}, {"cases": CASES[:1], "candidate": "Scout (v1)"}], ids=str
)
def test_a_second_attempt_is_flagged_beside_its_verdict_everywhere(viewer, study, api, earlier):
    first = register(**earlier)
    second = register()
    assert FLAG in study("add", WHOLE).split("QUALIFIED")[1]
    stored = StoredStudy.objects.get()
    for page in ("/studies/", stored.get_absolute_url(), second.get_absolute_url()):
        assert re.search(rf"QUALIFIED, on defects of any severity\.? {FLAG}", text_of(viewer.get(page)))
    assert FLAG not in text_of(viewer.get(first.get_absolute_url()))
    answer = api("read").get(f"/api/v1/studies/{stored.pk}/").json()
    assert answer["registrations"][0]["earlier_attempts"] == [first.pk]


def test_another_candidate_is_no_second_attempt(viewer):
    register(candidate="gemini")
    register()
    assert "Attempt" not in text_of(viewer.get("/studies/"))


def test_a_study_and_a_verdict_at_different_thresholds_each_name_their_own(viewer):
    register(min_severity=Severity.HIGH)
    stored = add(WHOLE)
    for page in ("/studies/", stored.get_absolute_url()):
        said = text_of(viewer.get(page))
        assert "QUALIFIED, on high defects and up" in said
        assert "defects of any severity" in said
