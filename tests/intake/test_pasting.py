from dialboard.preferences.stored import change_settings
from postmortems.models import Document, StoredRun
from postmortems.parsing.errors import MAX_BYTES
from tests.support import block, post, text_of
from tests.web.forms import drawn_form


def test_a_preview_shows_the_run_and_stores_nothing(lead):
    page = text_of(lead.post("/paste/", {"text": block(9, qa_findings=4), "preview": ""}))
    assert "Preview: acme/shop#9" in page
    assert "QA pass 4" in page
    assert not Document.objects.exists()


def test_a_preview_names_a_renamed_repository_as_it_will_be_stored(lead):
    change_settings(aliases={"acme/shop": "acme/store"})
    assert "Preview: acme/store#1" in text_of(lead.post("/paste/", {"text": block(), "preview": ""}))


def test_storing_leads_to_the_run(lead):
    response = lead.post("/paste/", {"text": block(repo=None), "repo": "Acme/Web", "save": ""}, follow=True)
    assert "Stored. acme/web#1" in text_of(response)
    assert (Document.objects.get().source, Document.objects.get().origin) == ("paste", "lead")


def test_a_paste_is_the_same_document_as_its_file(lead):
    post(block())
    response = lead.post("/paste/", {"text": block().replace("\n", "\r\n"), "save": ""}, follow=True)
    assert "already stored" in text_of(response)
    assert Document.objects.count() == 1


def test_an_unreadable_paste_stays_in_the_form(lead):
    page = text_of(lead.post("/paste/", {"text": "pr: 1\nzone: 1\nzone: 2\n", "save": ""}))
    assert "Unreadable: line 3: duplicate key" in page
    assert "pr: 1 zone: 1 zone: 2" in page
    assert not Document.objects.exists()


def test_too_large_a_paste_is_refused_in_words(lead):
    for size, status in ((MAX_BYTES + 1, 200), (9 * MAX_BYTES, 413)):
        response = lead.post("/paste/", {"text": "#" * size, "save": ""})
        assert response.status_code == status
        assert "Not stored: it is over the limit of 1 MB" in response.text
    assert not StoredRun.objects.exists()


def test_a_preview_can_be_stored_from_the_page_that_shows_it(lead):
    preview = lead.post("/paste/", drawn_form(lead.get("/paste/"), "Preview") | {"text": block()})
    assert "Stored." in text_of(lead.post("/paste/", drawn_form(preview, "Store"), follow=True))
