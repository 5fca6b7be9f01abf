from datetime import date

import pytest

from postmortems.ingest import Incoming, ingest
from postmortems.models import Document, Source, StoredRun
from tests.support import block, post, text_of
from tests.web.forms import drawn_form

MENDED = block(finished_at=None)
BROKEN = MENDED + "zone: 3\n"


@pytest.fixture
def url(db):
    return post(BROKEN).document.get_absolute_url()


def test_an_empty_inbox_shows_the_next_command(viewer):
    assert "Nothing is waiting. To check a document before a job posts it: dialboard parse" in text_of(
        viewer.get("/inbox/")
    )


def test_the_inbox_gives_the_cause_and_the_document_marks_the_line(url, viewer):
    line = BROKEN.count("\n")
    assert f"Line {line}: duplicate key “zone”" in text_of(viewer.get("/inbox/"))
    assert f'<li id="line-{line}" class="at-fault">zone: 3</li>' in viewer.get(url).text


def test_a_fix_keeps_the_originals_text_and_date(url, lead):
    assert lead.get(f"{url}fix/").context["form"]["text"].value() == BROKEN
    lead.post(f"{url}fix/", {"text": MENDED, "save": ""})
    assert StoredRun.objects.get().day == date(2026, 7, 22)
    assert lead.get(f"{url}download/").text == BROKEN
    assert "It has been replaced." in text_of(lead.get(url))
    assert "Nothing is waiting" in text_of(lead.get("/inbox/"))
    assert lead.get(f"{url}fix/").status_code == 404


def test_a_fix_that_is_still_unreadable_stores_nothing(url, lead):
    assert "Unreadable: line" in text_of(lead.post(f"{url}fix/", {"text": BROKEN + "\n", "save": ""}))
    assert Document.objects.get().state == "unreadable"


def test_a_dismissed_document_leaves_the_inbox_and_can_still_be_fixed(url, lead):
    assert "Nothing is waiting" in text_of(lead.post(f"{url}dismiss/", follow=True))
    assert "duplicate key" in text_of(lead.get("/inbox/?dismissed"))
    lead.post(f"{url}fix/", {"text": MENDED, "save": ""})
    assert "Nothing is dismissed" in text_of(lead.get("/inbox/?dismissed"))


def test_deleting_a_run_removes_the_original_of_its_fix_too(url, lead):
    run = lead.post(f"{url}fix/", {"text": MENDED, "save": ""}).url
    lead.post(f"{run}decide/", {"action": "delete", "reason": "a secret in it"})
    pages = [d.get_absolute_url() + end for d in Document.objects.all() for end in ("", "download/")]
    assert [lead.get(page).status_code for page in pages] == [404] * 4


@pytest.mark.parametrize("body", [b"", b"zone: \xff\0"])
def test_bytes_that_are_not_text_can_be_seen_and_downloaded(lead, body):
    [outcome] = ingest([Incoming(body, Source.FILE)])
    url = outcome.document.get_absolute_url()
    assert [lead.get(url + end).status_code for end in ("", "fix/")] == [200, 200]
    assert lead.get(f"{url}download/").content == body


def test_a_fix_from_a_stale_page_is_refused_and_keeps_what_was_typed(url, lead):
    stale = drawn_form(lead.get(f"{url}fix/"), "Store") | {"text": MENDED.replace("zone: 2", "zone: 3")}
    lead.post(f"{url}fix/", {"text": MENDED, "save": ""})
    refused = lead.post(f"{url}fix/", stale)
    assert "Nothing was changed. The document was fixed or removed after you opened this page." in text_of(refused)
    assert "zone: 3" in drawn_form(refused, "Store")["text"]
    assert StoredRun.objects.get().zone == 2


def test_a_double_click_on_a_fix_leads_to_its_run_both_times(url, lead):
    form = drawn_form(lead.get(f"{url}fix/"), "Store") | {"text": MENDED}
    assert [lead.post(f"{url}fix/", form).url for _ in range(2)] == [StoredRun.objects.get().get_absolute_url()] * 2
