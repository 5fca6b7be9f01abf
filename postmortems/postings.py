"""Swept texts. A comment can be edited, and not everyone's word counts, so each is followed where it stands."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.db.models import F, QuerySet

from .assembly import assemble
from .ingest import Incoming, IngestStatus, Outcome, ingest
from .links import hand_over
from .models import Document, IngestSettings, Part, Posting
from .parsing.record import Thread
from .parsing.tree import printable
from .placement import place
from .signals import Cause, as_one_change
from .sources.base import SourceText
from .sources.screening import UNKNOWN_TOTAL, ScreenedText
from .spending_sums import take_sums
from .split_documents import join_parts
from .storing import admit
from .transactions import write_transaction

State = Document.State


@dataclass(frozen=True)
class Sweep:
    """How the texts of one source are to be stored."""

    feed: str
    """The source's kind and name."""
    source: str
    """Its kind alone, which each document keeps."""
    repo: str
    logins: Collection[str]
    """The authors, in lower case, who count whatever the service says of them."""
    backfill: bool
    drops_markers: bool

    def holds(self, text: SourceText) -> bool:
        """Return whether the text has to wait for a lead to accept it."""
        return not text.trusted and text.author.lower() not in self.logins


def receive(sweep: Sweep, page: list[ScreenedText], is_last_page: bool) -> Counter[IngestStatus]:
    """Store a page of texts, and return how many documents came to each status."""
    with write_transaction() as ingest_settings:
        texts = {screened.text.ref: screened for screened in page if not _is_unmarked_part(screened)}
        part_ids = {}
        for joined in join_parts(sweep.feed, page, is_last_page, sweep.drops_markers):
            texts[joined.screened.text.ref] = joined.screened
            part_ids[joined.screened.text.ref] = joined.part_ids

        counting = Posting.objects.filter(feed=sweep.feed, ref__in=texts, counted__isnull=False)
        edited = {}
        for ref in counting.order_by("pk").values_list("ref", flat=True):
            edited[ref] = texts.pop(ref)
        statuses = _follow(sweep, texts, part_ids, ingest_settings)
        with as_one_change(Cause.EDIT):
            return statuses + _follow(sweep, edited, part_ids, ingest_settings)


def _is_unmarked_part(screened: ScreenedText) -> bool:
    """Return whether only joining can tell what the comment holds, since it may be a whole record too."""
    return screened.part is not None and screened.part.marker.total == UNKNOWN_TOTAL


def _follow(
    sweep: Sweep, texts: Mapping[str, ScreenedText], part_ids: Mapping[str, list[int]], ingest_settings: IngestSettings
) -> Counter[IngestStatus]:
    """Store what each comment says now, and retire what it said before."""
    earlier = {posting.ref: posting for posting in Posting.objects.filter(feed=sweep.feed, ref__in=texts)}
    earlier_documents = _documents_of(earlier.values())
    records = [screened for screened in texts.values() if screened.document]
    outcomes = ingest([_incoming(sweep, screened) for screened in records]) if records else []

    statuses = Counter[IngestStatus]()
    without_document = dict(earlier)
    postings = []
    for screened, outcome in zip(records, outcomes, strict=True):
        ref = screened.text.ref
        statuses[_status_of(outcome)] += 1
        if ref in part_ids:
            _link_parts(part_ids[ref], outcome)
        if outcome.sent is not None:
            postings.append(_posting(sweep, screened.text, outcome.sent, without_document.pop(ref, None)))
    for ref, posting in without_document.items():
        _withdraw(posting, by_a_stranger=sweep.holds(texts[ref].text))
    Posting.objects.bulk_create(
        postings, update_conflicts=True, unique_fields=["feed", "ref"], update_fields=["document", "counted"]
    )
    _retire(earlier_documents, ingest_settings)
    return statuses


def _documents_of(postings: Collection[Posting]) -> set[int]:
    ids = {posting.document_id for posting in postings} | {posting.counted_id for posting in postings}
    return {pk for pk in ids if pk is not None}


def _incoming(sweep: Sweep, screened: ScreenedText) -> Incoming:
    text = screened.text
    return Incoming(
        screened.document,
        sweep.source,
        text.origin,
        sweep.repo,
        text.created_at,
        thread=Thread(pr=text.pr, item=text.item),
        held=sweep.holds(text),
        backfill=sweep.backfill,
    )


def _status_of(outcome: Outcome) -> IngestStatus:
    if outcome.document and outcome.document.state == State.DISMISSED:
        return IngestStatus.SEEN
    return outcome.status


def _link_parts(ids: list[int], outcome: Outcome) -> None:
    parts = Part.objects.filter(pk__in=ids)
    parts.update(document=outcome.sent)
    if outcome.status is IngestStatus.DELETED:
        parts.update(body=b"")


def _posting(sweep: Sweep, text: SourceText, document_id: int, earlier: Posting | None) -> Posting:
    """Return the comment's posting. While a text is held, whatever the lead last accepted there still counts."""
    posting = Posting(feed=sweep.feed, ref=text.ref, author=printable(text.author).lower()[:200])
    posting.document_id = document_id
    if not sweep.holds(text):
        posting.counted_id = document_id
    elif earlier:
        posting.counted_id = earlier.counted_id
    return posting


def _withdraw(posting: Posting, by_a_stranger: bool) -> None:
    """Note that a comment no longer holds a record. A stranger can't take back what the lead accepted."""
    if by_a_stranger and posting.counted_id:
        posting.document_id = posting.counted_id
        posting.save(update_fields=["document"])
    else:
        posting.delete()


def _retire(ids: Collection[int], ingest_settings: IngestSettings) -> None:
    """Take out of the merge whichever of these documents nothing vouches for any more."""
    loose = Document.objects.filter(pk__in=ids, delivered=False, counted_by=None)
    documents = list(loose.filter(state__in=(State.READ, State.UNREADABLE, State.HELD)).defer("body", "reading"))
    still_posted = set(Posting.objects.filter(document__in=documents).values_list("document", flat=True))
    for document in documents:
        document.state = State.HELD if document.pk in still_posted else State.REPLACED
    Document.objects.bulk_update(documents, ["state"])
    take_sums(documents, ingest_settings)
    merged = [document for document in documents if document.run_id]
    if merged:
        affected = place(merged)
        for document in merged:
            hand_over(document)
        assemble(affected | {document.run_id for document in merged}, ingest_settings, Cause.EDIT)


def accept(postings: QuerySet[Posting]) -> int:
    """Count what these comments say now, and return how many documents that let in. A later edit waits again."""
    with write_transaction() as ingest_settings:
        waiting = postings.filter(document__state__in=(State.HELD, State.READ)).exclude(counted=F("document"))
        new = _count_present_text(waiting.filter(counted=None), ingest_settings)
        with as_one_change(Cause.EDIT):
            return new + _count_present_text(waiting, ingest_settings)


def _count_present_text(postings: QuerySet[Posting], ingest_settings: IngestSettings) -> int:
    held = list(Document.objects.filter(pk__in=postings.values("document"), state=State.HELD))
    counted_before = set(postings.exclude(counted=None).values_list("counted", flat=True))
    postings.update(counted=F("document"))
    admit(held, ingest_settings)
    _retire(counted_before, ingest_settings)
    return len(held)
