"""The recipe for a source: a reader and one entry in KINDS. This one yields records, as a transcript's reader would."""

from datetime import UTC, datetime

import pytest
from django.core.management import call_command

from dialboard.intake.kinds import KINDS, SourceKind
from dialboard.intake.models import Feed
from postmortems.models import Document, StoredRun
from postmortems.parsing.record import Address, Record, Review
from postmortems.parsing.vocabulary import DocumentKind
from postmortems.sources.base import SourcePage, SourceText
from tests.support import text_of
from tests.sweeps.acts import postmortem, states, work
from tests.web.forms import drawn_form

WHEN = datetime(2026, 7, 21, 9, tzinfo=UTC)


def measurement(tokens):
    review = Review(loop="post_pr", lane="codex", tokens=tokens, **{"pass": 1})
    return Record(address=Address(repo="acme/shop", pr=1), kind=DocumentKind.MEASUREMENT, reviews=[review])


def measured_tokens():
    return [review.tokens for review in StoredRun.objects.get().run.reviews]


@pytest.fixture
def meter(monkeypatch, rebuildable):
    """What the new source holds, by each text's id."""
    held = {}

    def read_page(name, cursor):
        texts = [SourceText(ref, body, f"{name}/{ref}", WHEN) for ref, body in held.items()]
        return SourcePage(texts, cursor, last=True)

    kind = SourceKind(label="Meter", name_help="a room", read_name=str.lower, read_page=read_page, unit="reading")
    monkeypatch.setitem(KINDS, "meter", kind)
    return held


def test_a_record_is_swept_survives_a_reparse_and_is_replaced_by_an_edit(meter, capsys):
    meter["a"] = measurement(91_000)
    call_command("sweep", "meter", "Lab")
    assert "Meter lab: 1 reading read: 1 new." in capsys.readouterr().out
    assert measured_tokens() == [91_000]

    Document.objects.update(reading="")
    call_command("reparse")
    call_command("sweep")
    assert "1 reading read: 1 seen before" in capsys.readouterr().out
    assert measured_tokens() == [91_000]

    meter["a"] = measurement(64_000)
    call_command("sweep")
    assert (measured_tokens(), states()) == ([64_000], ["read", "replaced"])


def test_records_and_bytes_can_come_from_one_source_and_only_bytes_are_screened(meter):
    meter.update(a=measurement(91_000), b=postmortem(qa_findings=2).encode(), c=b"Thanks.")
    call_command("sweep", "meter", "lab", "--repo", "acme/shop")
    assert (states(), measured_tokens(), StoredRun.objects.get().run.qa_findings) == (["read", "read"], [91_000], 2)


def test_the_pages_offer_and_show_a_new_kind_with_no_other_change(meter, lead):
    meter["a"] = measurement(91_000)
    page = lead.get("/sources/")
    assert "Meter: a room." in text_of(page)
    lead.post("/sources/", drawn_form(page, "Add") | {"kind": "meter", "name": "Lab"})
    work()
    assert "1 reading read: 1 new" in text_of(lead.get("/sources/"))
    for shown in (Feed.objects.get(), StoredRun.objects.get(), Document.objects.get()):
        assert lead.get(shown.get_absolute_url()).status_code == 200
