"""Swept texts. A comment can be edited, and not everyone's word counts, so each is followed where it stands."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import sha256

from django.db import transaction
from django.db.models import F, Q, QuerySet

from .assembly import assemble, place
from .ingest import Incoming, Status, admit, ingest
from .models import Conventions, Document, Part, Posting, Source
from .parsing.record import Thread
from .parsing.tree import printable
from .signals import Cause
from .sources import screening
from .sources.base import Text

State = Document.State


@dataclass(frozen=True)
class Sweep:
    """`feed` names the repository, team or folder. `logins`, in lower case, count whatever the service says."""

    feed: str
    source: Source
    repo: str
    logins: Collection[str]
    backfill: bool


@dataclass(frozen=True)
class Screened:
    """A text with an empty body is no record, or is no longer one."""

    whole: list[Text]
    pieces: list[tuple[Text, screening.Piece]]


def screen(texts: Iterable[Text]) -> Screened:
    """Needs no lock."""
    found = Screened([], [])
    for text in {text.ref: text for text in texts}.values():
        body = screening.unmarked(text.body)
        if isinstance(body, screening.Piece):
            found.pieces.append((text, body))
        kept = body if isinstance(body, bytes) and screening.is_record(body) else b""
        found.whole.append(replace(text, body=kept))
    return found


@transaction.atomic
def receive(sweep: Sweep, screened: Screened) -> Counter[Status]:
    conventions = Conventions.lock()
    joined = dict(_join(sweep, screened))
    texts = {text.ref: text for text in screened.whole} | {text.ref: text for text in joined}
    known = {posting.ref: posting for posting in Posting.objects.filter(feed=sweep.feed, ref__in=texts)}
    earlier = {pk for posting in known.values() for pk in (posting.document_id, posting.counted_id) if pk}
    records = [text for text in texts.values() if text.body]
    batch = [_incoming(sweep, text) for text in records]
    outcomes = ingest(batch) if batch else []
    kept = {}
    for text, incoming, outcome in zip(records, batch, outcomes, strict=True):
        if outcome.sent is not None:
            was = known[text.ref].counted_id if text.ref in known else None
            kept[text.ref] = Posting(
                feed=sweep.feed,
                ref=text.ref,
                author=printable(text.author).lower()[:200],
                document_id=outcome.sent,
                counted_id=was if incoming.held else outcome.sent,
            )
        if text in joined:
            pieces = Part.objects.filter(pk__in=joined[text])
            pieces.update(document=outcome.sent, **({"body": b""} if outcome.status is Status.DELETED else {}))
    gone = Posting.objects.filter(feed=sweep.feed, ref__in=known.keys() - kept.keys())
    # Someone whose word doesn't count can't take back what the lead accepted.
    strangers = [ref for ref, text in texts.items() if _incoming(sweep, text).held]
    gone.filter(ref__in=strangers).update(document=F("counted"))
    gone.filter(~Q(ref__in=strangers) | Q(counted=None)).delete()
    Posting.objects.bulk_create(
        kept.values(), update_conflicts=True, unique_fields=["feed", "ref"], update_fields=["document", "counted"]
    )
    _retire(earlier, conventions)
    return Counter(outcome.status for outcome in outcomes)


def _incoming(sweep: Sweep, text: Text) -> Incoming:
    return Incoming(
        text.body,
        sweep.source,
        text.origin,
        sweep.repo,
        text.created_at,
        thread=Thread(pr=text.pr, item=text.item),
        held=not (text.trusted or text.author.lower() in sweep.logins),
        backfill=sweep.backfill,
    )


def _join(sweep: Sweep, screened: Screened) -> Iterator[tuple[Text, list[int]]]:
    """Store the pieces, and give each whole document that they touch, under its first piece, with its parts' ids."""
    stored = Part.objects.filter(feed=sweep.feed)
    again = stored.filter(ref__in=[text.ref for text in screened.whole])
    erased = set(again.filter(document__state=State.DELETED).values_list("ref", flat=True))
    changed = again.exclude(ref__in=erased)
    groups = set(changed.values_list("group", flat=True))
    changed.delete()
    for text, piece in screened.pieces:
        if text.ref in erased:
            continue
        # One author's pieces never complete another's.
        group = sha256(repr((text.thread, text.author, text.trusted, piece.path, piece.total)).encode()).hexdigest()
        groups.add(group)
        Part.objects.create(
            feed=sweep.feed,
            ref=text.ref,
            group=group,
            number=piece.number,
            total=piece.total,
            body=piece.body,
            created_at=text.created_at,
            setting={
                "origin": text.origin,
                "author": text.author,
                "trusted": text.trusted,
                "pr": text.pr,
                "item": text.item,
            },
        )
    for parts in _sets(stored.filter(group__in=groups).order_by("created_at", "ref")):
        whole = len(parts) == parts[0].total and all(part.body for part in parts)
        body = screening.joined([bytes(part.body) for part in parts]) if whole else b""
        for part in parts:
            text = Text(part.ref, b"", created_at=min(p.created_at for p in parts), **part.setting)
            if part.number == 1 and screening.is_record(body):
                yield replace(text, body=body), [each.pk for each in parts]
            elif part.number == 1:
                yield text, []


def _sets(parts: Iterable[Part]) -> Iterator[list[Part]]:
    """A thread can hold the same path twice, as a postmortem and its follow-up. A number that repeats starts a set."""
    groups: defaultdict[str, list[dict[int, Part]]] = defaultdict(lambda: [{}])
    for part in parts:
        if part.number in groups[part.group][-1]:
            groups[part.group].append({})
        groups[part.group][-1][part.number] = part
    return ([found[number] for number in sorted(found)] for sets in groups.values() for found in sets)


def _retire(ids: Collection[int], conventions: Conventions) -> None:
    """Take out of the merge whichever of these documents nothing vouches for any more."""
    loose = Document.objects.filter(pk__in=ids, delivered=False, counted_by=None)
    documents = list(loose.filter(state__in=(State.READ, State.UNREADABLE, State.HELD)).defer("body", "reading"))
    still_posted = set(Posting.objects.filter(document__in=documents).values_list("document", flat=True))
    for document in documents:
        document.state = State.HELD if document.pk in still_posted else State.REPLACED
    Document.objects.bulk_update(documents, ["state"])
    if merged := [document for document in documents if document.run_id]:
        affected = place({(document.repo, document.item) for document in merged})
        assemble(affected | {document.run_id for document in merged}, conventions, Cause.EDIT)


@transaction.atomic
def accept(postings: QuerySet[Posting]) -> int:
    """The lead's word for what these say now. A later edit waits again. Returns how many documents that let in."""
    conventions = Conventions.lock()
    waiting = postings.filter(document__state=State.HELD)
    pairs = list(waiting.values_list("document", "counted"))
    waiting.update(counted=F("document"))
    documents = list(Document.objects.filter(pk__in={pk for pk, _ in pairs}))
    admit(documents, conventions)
    _retire({pk for _, pk in pairs if pk}, conventions)
    return len(documents)
