"""Keep the parts of records that were split over comments, and join them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from hashlib import sha256

from django.db.models import QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from .models import Document, Part
from .sources import markers, unmarked_parts
from .sources.base import SourceText
from .sources.screening import CONTINUATION, OPENING, UNKNOWN_TOTAL, RecordPart, ScreenedText, is_record

LONGEST_GAP = timedelta(hours=1)
"""With no marker, a comment that comes later than this after the last part is not the next one."""


@dataclass(frozen=True)
class JoinedText:
    """What a comment holds once the parts are joined. A whole document stands under its first part's comment."""

    screened: ScreenedText
    part_ids: list[int]


@dataclass
class _Chain:
    """Unmarked parts that follow one another, and their text together."""

    parts: list[Part]
    text: str

    @property
    def has_opening(self) -> bool:
        return self.parts[0].number == OPENING.number


def join_parts(feed: str, page: list[ScreenedText], is_last_page: bool, drops_markers: bool) -> list[JoinedText]:
    """Store a page's parts, and return what each comment that they affect holds now."""
    groups = _store_parts(feed, page)
    stored = Part.objects.filter(feed=feed).order_by("created_at", Length("ref"), "ref")
    marked = stored.filter(group__in=groups).exclude(total=UNKNOWN_TOTAL)
    joined = list(_join_marked(marked, drops_markers))

    unmarked = stored.filter(total=UNKNOWN_TOTAL)
    waiting = set(unmarked.filter(document=None).values_list("group", flat=True))
    for group, parts in _by_group(unmarked.filter(group__in=groups | waiting)).items():
        # Comments come in any order, so the next page may have the opening of a part on this one.
        may_get_opening = group in groups and not is_last_page
        for chain in _chains(parts):
            if chain.has_opening or not may_get_opening:
                joined += _settle(chain)
    return joined


def _store_parts(feed: str, page: list[ScreenedText]) -> set[str]:
    """Replace what is stored of the page's comments, and return the groups of parts that this touches."""
    by_ref = {screened.text.ref: screened for screened in page}
    earlier = Part.objects.filter(feed=feed, ref__in=by_ref)
    # An opening says which run it is about, so it is judged afresh. No other part of a deleted run is stored again.
    erased = earlier.filter(document__state=Document.State.DELETED).exclude(total=UNKNOWN_TOTAL, number=OPENING.number)
    erased_refs = set(erased.values_list("ref", flat=True))
    groups = set()
    for stored in earlier.exclude(ref__in=erased_refs).defer("body"):
        groups.add(stored.group)
        _withdraw(stored, by_ref[stored.ref])
    for screened in page:
        if screened.part and screened.text.ref not in erased_refs:
            groups.add(_store(feed, screened.text, screened.part).group)
    return groups


def _withdraw(stored: Part, now: ScreenedText) -> None:
    if now.part or stored.total == UNKNOWN_TOTAL:
        stored.delete()
        return
    # A comment that is no longer a part keeps its number, or a follow-up's part would fill the gap.
    stored.body = b""
    stored.setting["trusted"] = now.text.trusted
    stored.save(update_fields=["body", "setting"])


def _store(feed: str, text: SourceText, part: RecordPart) -> Part:
    # One author's parts never complete another's.
    group = (text.thread, text.author, part.marker.path, part.marker.total)
    setting = {"origin": text.origin, "author": text.author, "trusted": text.trusted, "pr": text.pr, "item": text.item}
    return Part.objects.create(
        feed=feed,
        ref=text.ref,
        group=sha256(repr(group).encode()).hexdigest(),
        number=part.marker.number,
        total=part.marker.total,
        body=part.body,
        created_at=text.created_at,
        setting=setting,
    )


def _by_group(parts: Iterable[Part]) -> dict[str, list[Part]]:
    groups = defaultdict(list)
    for part in parts:
        groups[part.group].append(part)
    return groups


def _joined_text(parts: list[Part], document: bytes) -> JoinedText:
    """Return the document under its first part's comment. It is trusted only if every part is."""
    first = SourceText(parts[0].ref, b"", created_at=min(part.created_at for part in parts), **parts[0].setting)
    text = replace(first, trusted=all(part.setting["trusted"] for part in parts))
    return JoinedText(ScreenedText(text, document), [part.pk for part in parts])


def _join_marked(stored: QuerySet[Part], drops_markers: bool) -> Iterator[JoinedText]:
    for group in _by_group(stored).values():
        for parts in _numbered_sets(group):
            if parts[0].number == 1 and parts[0].body:
                yield _joined_text(parts, _whole_record(parts, drops_markers))


def _numbered_sets(group: list[Part]) -> list[list[Part]]:
    """Return each document's parts, in order. A number that repeats starts another document, such as a follow-up."""
    sets: list[list[Part]] = [[]]
    for part in group:
        if any(other.number == part.number for other in sets[-1]):
            sets.append([])
        sets[-1].append(part)
    return [sorted(parts, key=lambda part: part.number) for parts in sets]


def _whole_record(parts: list[Part], drops_markers: bool) -> bytes:
    """Return the parts joined, or nothing if one is missing or they make no record."""
    bodies = [bytes(part.body) for part in parts if part.body]
    if len(bodies) < parts[0].total:
        return b""
    document = unmarked_parts.joined(bodies) if drops_markers else markers.joined(bodies)
    return document if is_record(document) else b""


def _chains(parts: list[Part]) -> list[_Chain]:
    """Return one author's unmarked parts in a thread, each joined to the latest opening if it carries that on."""
    chains: list[_Chain] = []
    latest = None
    for part in parts:
        text = bytes(part.body).decode()
        longer = None
        if latest and part.created_at - latest.parts[-1].created_at <= LONGEST_GAP:
            longer = unmarked_parts.continued(latest.text, text)
        if latest and longer:
            latest.parts.append(part)
            latest.text = longer
            continue
        chains.append(_Chain([part], text))
        if part.number != CONTINUATION.number:
            latest = chains[-1]
    return chains


def _settle(chain: _Chain) -> list[JoinedText]:
    """Return what a chain's comments hold, if that has changed. Parts that prove to be no record are dropped."""
    first = chain.parts[0]
    if not first.body:
        # Its run was deleted, and a later part must not bring any of it back.
        _drop(part for part in chain.parts if part.body)
        return []
    document = chain.text.encode()
    if _is_stored(document, chain.parts):
        return []
    if not is_record(document):
        document = b""
        may_grow = chain.has_opening and timezone.now() - chain.parts[-1].created_at <= LONGEST_GAP
        if not may_grow:
            _drop(chain.parts)
    later_comments = [_joined_text([part], b"") for part in chain.parts[1:]]
    return [_joined_text(chain.parts, document), *later_comments]


def _is_stored(document: bytes, parts: list[Part]) -> bool:
    """Return whether each of the parts already belongs to a document with just this text."""
    linked = Part.objects.filter(document__content_hash=sha256(document).hexdigest())
    return linked.filter(pk__in=[part.pk for part in parts]).count() == len(parts)


def _drop(parts: Iterable[Part]) -> None:
    Part.objects.filter(pk__in=[part.pk for part in parts]).delete()
