"""Swept texts. A comment can be edited, and not everyone's word counts, so each is followed where it stands."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Length

from .assembly import assemble, place
from .ingest import Incoming, IngestStatus, admit, ingest
from .models import Document, IngestSettings, Part, Posting, Source
from .parsing.record import Thread
from .parsing.tree import printable
from .signals import Cause, as_one_change
from .sources import screening
from .sources.base import Text
from .transactions import write_transaction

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


def receive(sweep: Sweep, screened: Screened) -> Counter[IngestStatus]:
    with write_transaction() as ingest_settings:
        joined = dict(_join(sweep, screened))
        texts = {text.ref: text for text in screened.whole} | {text.ref: text for text in joined}
        counting = Posting.objects.filter(feed=sweep.feed, ref__in=texts, counted__isnull=False)
        edited = {ref: texts.pop(ref) for ref in counting.order_by("pk").values_list("ref", flat=True)}
        statuses = _follow(sweep, texts, joined, ingest_settings)
        with as_one_change(Cause.EDIT):
            return statuses + _follow(sweep, edited, joined, ingest_settings)


def _follow(
    sweep: Sweep, texts: Mapping[str, Text], joined: Mapping[Text, list[int]], ingest_settings: IngestSettings
) -> Counter[IngestStatus]:
    """Store what each comment says now, and retire what it said before."""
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
            pieces.update(document=outcome.sent, **({"body": b""} if outcome.status is IngestStatus.DELETED else {}))
    gone = Posting.objects.filter(feed=sweep.feed, ref__in=known.keys() - kept.keys())
    # Someone whose word doesn't count can't take back what the lead accepted.
    strangers = [ref for ref, text in texts.items() if _incoming(sweep, text).held]
    gone.filter(ref__in=strangers).update(document=F("counted"))
    gone.filter(~Q(ref__in=strangers) | Q(counted=None)).delete()
    Posting.objects.bulk_create(
        kept.values(), update_conflicts=True, unique_fields=["feed", "ref"], update_fields=["document", "counted"]
    )
    _retire(earlier, ingest_settings)
    return Counter(
        IngestStatus.SEEN if outcome.document and outcome.document.state == State.DISMISSED else outcome.status
        for outcome in outcomes
    )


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
    changed.filter(ref__in=[text.ref for text, _ in screened.pieces]).delete()
    trusted = {text.ref: text.trusted for text in screened.whole}
    # A comment that is no longer a piece keeps its place, or a follow-up's piece would fill the gap.
    for part in changed.defer("body"):
        part.body, part.setting["trusted"] = b"", trusted[part.ref]
        part.save(update_fields=["body", "setting"])
    for text, piece in screened.pieces:
        if text.ref in erased:
            continue
        # One author's pieces never complete another's.
        group = sha256(repr((text.thread, text.author, piece.path, piece.total)).encode()).hexdigest()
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
    for parts in _sets(stored.filter(group__in=groups).order_by("created_at", Length("ref"), "ref")):
        first = parts[0]
        if first.number != 1 or not first.body:
            continue
        whole = len(parts) == first.total and all(part.body for part in parts)
        body = screening.joined([bytes(part.body) for part in parts]) if whole else b""
        setting = first.setting | {"trusted": all(part.setting["trusted"] for part in parts)}
        text = Text(first.ref, b"", created_at=min(part.created_at for part in parts), **setting)
        yield (replace(text, body=body), [part.pk for part in parts]) if screening.is_record(body) else (text, [])


def _sets(parts: Iterable[Part]) -> Iterator[list[Part]]:
    """A thread can hold the same path twice, as a postmortem and its follow-up. A number that repeats starts a set."""
    groups: defaultdict[str, list[dict[int, Part]]] = defaultdict(lambda: [{}])
    for part in parts:
        if part.number in groups[part.group][-1]:
            groups[part.group].append({})
        groups[part.group][-1][part.number] = part
    return ([found[number] for number in sorted(found)] for sets in groups.values() for found in sets)


def _retire(ids: Collection[int], ingest_settings: IngestSettings) -> None:
    """Take out of the merge whichever of these documents nothing vouches for any more."""
    loose = Document.objects.filter(pk__in=ids, delivered=False, counted_by=None)
    documents = list(loose.filter(state__in=(State.READ, State.UNREADABLE, State.HELD)).defer("body", "reading"))
    still_posted = set(Posting.objects.filter(document__in=documents).values_list("document", flat=True))
    for document in documents:
        document.state = State.HELD if document.pk in still_posted else State.REPLACED
    Document.objects.bulk_update(documents, ["state"])
    if merged := [document for document in documents if document.run_id]:
        affected = place({(document.repo, document.item) for document in merged})
        assemble(affected | {document.run_id for document in merged}, ingest_settings, Cause.EDIT)


def accept(postings: QuerySet[Posting]) -> int:
    """The lead's word for what these say now. A later edit waits again. Returns how many documents that let in."""
    with write_transaction() as ingest_settings:
        waiting = postings.filter(document__state__in=(State.HELD, State.READ)).exclude(counted=F("document"))
        new = _count(waiting.filter(counted=None), ingest_settings)
        with as_one_change(Cause.EDIT):
            return new + _count(waiting, ingest_settings)


def _count(postings: QuerySet[Posting], ingest_settings: IngestSettings) -> int:
    pairs = list(postings.values_list("document", "counted"))
    postings.update(counted=F("document"))
    documents = list(Document.objects.filter(pk__in={pk for pk, _ in pairs}, state=State.HELD))
    admit(documents, ingest_settings)
    _retire({pk for _, pk in pairs if pk}, ingest_settings)
    return len(documents)
