"""The one mechanism for forms, tried on a page of its own."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.http import HttpResponse
from django.template import RequestContext, Template
from django.test import Client
from django.urls import include, path
from django.utils import timezone

from dialboard.rules.table import RefusedError
from dialboard.web import submissions
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.models import Submission
from tests.support import text_of
from tests.web.forms import drawn_form

pytestmark = pytest.mark.urls(__name__)
PAGE = """{% extends "base.html" %}{% block content %}
<form method="post">{% form_guard %}{{ forms.note }}<button name="form" value="note">Save</button></form>
{% endblock %}"""


class NoteForm(LeadForm):
    key = "note"
    title = forms.CharField(label="Heading")
    text = forms.CharField(required=False, widget=forms.Textarea)
    attachment = forms.FileField(required=False)
    saved = None

    def current_values(self):
        return dict(self.saved[-1])

    def act(self):
        if self.cleaned_data["title"] == "forbidden":
            raise RefusedError("That heading is taken.")
        self.saved.append({"title": self.cleaned_data["title"], "text": self.cleaned_data["text"]})
        attachment = self.cleaned_data["attachment"]
        return f"Saved {attachment.read().decode()}." if attachment else "Saved."


def note_page(request):
    return page_with_forms(request, "note.html", {}, NoteForm(request))


urlpatterns = [path("note/", note_page), path("", include("dialboard.urls"))]


@pytest.fixture(autouse=True)
def saved(monkeypatch):
    """Each version of the note, the first being there from the start."""

    def render(request, template, context):
        return HttpResponse(Template(PAGE).render(RequestContext(request, context)))

    monkeypatch.setattr("dialboard.web.action_forms.render", render)
    monkeypatch.setattr(NoteForm, "saved", [{"title": "First", "text": "one\ntwo"}])
    return NoteForm.saved


def opened(client):
    return drawn_form(client.get("/note/"), "Save")


def test_a_repeat_does_nothing_and_is_confirmed_once(lead, saved):
    form = opened(lead) | {"title": "Second"}
    lead.post("/note/", form)
    said = text_of(lead.post("/note/", form, follow=True))
    assert len(saved) == 2
    assert said.count("Saved.") == 1
    assert "nothing was done twice" in said


def test_the_same_values_from_a_fresh_page_act_again(lead, saved):
    for _ in range(2):
        assert "Saved." in text_of(lead.post("/note/", opened(lead), follow=True))
    assert len(saved) == 3


def test_another_file_from_the_same_page_acts_and_is_read_whole(lead, saved):
    form = opened(lead)
    for content in ("red", "red", "tan"):
        upload = SimpleUploadedFile("colour.txt", content.encode())
        assert f"Saved {content}." in text_of(lead.post("/note/", form | {"attachment": upload}, follow=True))
    assert len(saved) == 3


def test_a_post_without_the_hidden_fields_acts(lead, saved):
    lead.post("/note/", {"form": "note", "title": "Bare"})
    assert saved[-1]["title"] == "Bare"


@pytest.mark.django_db(transaction=True)
def test_requests_at_the_same_moment_act_once(lead, saved):
    form = opened(lead)
    together = threading.Barrier(4)

    def send(_):
        client = Client()
        client.cookies.load(lead.cookies.output(header=""))
        together.wait()
        try:
            return text_of(client.post("/note/", form, follow=True))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(send, range(4)))
    assert len(saved) == 2
    assert all("Saved." in said for said in answers)


def test_a_form_that_never_finished_is_not_done_again(lead, saved, monkeypatch):
    monkeypatch.setattr(submissions, "SECONDS_TO_WAIT", 0)
    form = opened(lead)
    lead.post("/note/", form)
    Submission.objects.update(next_page="")
    assert lead.post("/note/", form).status_code == 409
    assert len(saved) == 2


def test_old_submissions_are_forgotten(lead):
    Submission.objects.create(digest="old", received_at=timezone.now() - timedelta(days=31))
    lead.post("/note/", opened(lead))
    assert Submission.objects.get().confirmation == "Saved."


@pytest.mark.parametrize(
    ("title", "cause"),
    [("", "Nothing was changed. This field is required. See “Heading”."), ("forbidden", "That heading is taken.")],
)
def test_a_refusal_gives_its_cause_each_time_and_keeps_what_was_typed(lead, title, cause):
    form = opened(lead) | {"title": title, "text": "mine"}
    for _ in range(2):
        refused = lead.post("/note/", form)
        assert cause in text_of(refused)
        assert "data-refused" in refused.text
        assert drawn_form(refused, "Save")["text"] == "mine"


def test_a_stale_page_is_refused_and_then_has_both_edits(lead, saved):
    stale = opened(lead)
    lead.post("/note/", opened(lead) | {"text": "theirs"})
    refused = lead.post("/note/", stale | {"title": "Mine"})
    assert "“Text” changed after you opened the page" in text_of(refused)
    assert saved[-1] == {"title": "First", "text": "theirs"}
    lead.post("/note/", drawn_form(refused, "Save"))
    assert saved[-1] == {"title": "Mine", "text": "theirs"}


def test_a_field_that_both_edited_shows_both_values(lead, saved):
    stale = opened(lead)
    lead.post("/note/", opened(lead) | {"title": "Theirs"})
    for _ in range(2):
        refused = lead.post("/note/", stale | {"title": "Mine"})
        assert "Saving would replace what was saved meanwhile: Theirs" in text_of(refused)
    assert drawn_form(refused, "Save")["title"] == "Mine"
    assert saved[-1]["title"] == "Theirs"


@pytest.mark.parametrize("damaged", ["{", "7", "[1]", "[" * 5000])
def test_damaged_fingerprints_are_a_bad_request(lead, saved, damaged):
    assert lead.post("/note/", opened(lead) | {"drawn_from": damaged}).status_code == 400
    assert len(saved) == 1
