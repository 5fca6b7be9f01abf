"""Sessions, to the documents that are stored or sent. Every value that leaves a transcript is written here."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, NamedTuple, TypeAlias

from .addresses import AddressBook, Defaults, RunAddress, short_id
from .combining import Combined, SessionReview, combine
from .list_prices import list_cost
from .options import SurfacesOf
from .remotes import Checkouts
from .sessions import Lane, Request, Session

Row: TypeAlias = dict[str, Any]

REVIEWS_A_DOCUMENT = 40
SUMS_A_DOCUMENT = 500
_NAME = re.compile(r"[\w./:@\[\]-]{1,100}", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{7,64}")


@dataclass(frozen=True)
class CollectedDocument:
    """`origin` names it for people, and `at` is the time of its latest review or sum."""

    origin: str
    at: datetime
    content: Row

    @property
    def body(self) -> bytes:
        """One line of JSON. The same content always gives the same bytes."""
        # In a title, `<` could be taken for HTML or for a template's placeholder.
        return json.dumps(self.content).replace("<", "\\u003c").encode()


@dataclass
class Collection:
    """`reviews` has the row of every review, also of the `unplaced` ones, which have no repository and so no run."""

    documents: list[CollectedDocument] = field(default_factory=list)
    reviews: list[Row] = field(default_factory=list)
    sums: list[Row] = field(default_factory=list)
    runs: int = 0
    unplaced: int = 0


def collect(
    sessions: Sequence[Session], defaults: Defaults, surfaces_of: SurfacesOf, since: date | None = None
) -> Collection:
    """Return the documents for these sessions. With `since`, what began before that day, in UTC, is left out."""
    checkouts = Checkouts()
    addresses = AddressBook(sessions, checkouts, defaults)
    surfaces = _Surfaces(sessions, addresses, checkouts, surfaces_of)
    combined = combine(sessions)
    collection = Collection()
    by_run = defaultdict(list)
    unplaced = set()
    for review in combined.reviews:
        address = addresses.run_of(review)
        if address is None:
            unplaced.add(review.seen.id)
        if since and _day_of(review.seen.started) < since:
            continue
        if address:
            by_run[address].append(review)
        else:
            collection.unplaced += 1
            collection.reviews.append(_review_row(review))

    for address, reviews in by_run.items():
        head = _run_head(address, defaults.zone, surfaces.of_run(address, reviews))
        _add_run(collection, address, head, reviews)
    _add_sums(collection, _sums(combined, addresses, unplaced, since))
    return collection


# Runs


class _Surfaces:
    """A run's surfaces: of what git says that its branch changes, and of what the agents edited on it."""

    def __init__(
        self, sessions: Sequence[Session], addresses: AddressBook, checkouts: Checkouts, surfaces_of: SurfacesOf
    ) -> None:
        self._checkouts = checkouts
        self._surfaces_of = surfaces_of
        self._edited: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for session in sessions:
            for branch, names in session.surfaces.items():
                self._edited[addresses.repository(session, session.workplace), branch].update(names)

    def of_run(self, address: RunAddress, reviews: list[SessionReview]) -> list[str] | None:
        """Return the names, or None if they are unknown. Edits may be only some of the change, so prove no absence."""
        if address.label:
            edited = {name for review in reviews for name in review.session.surfaces.get(address.branch, ())}
            return sorted(edited) or None
        edited = self._edited[address.repo, address.branch]
        changed = self._checkouts.changed_paths(reviews[-1].seen.workplace.folder, address.branch)
        if changed:
            return sorted(edited.union(self._surfaces_of(changed)))
        return sorted(edited) or None


def _run_head(address: RunAddress, zone: int | None, surfaces: list[str] | None) -> Row:
    head = {
        "type": "measurement",
        "repo": address.repo,
        "branch": address.branch[:200] or None,
        "pr": address.pr,
        "run": address.label or None,
        "zone": zone,
        "surfaces": surfaces,
    }
    return _known(head)


def _add_run(collection: Collection, address: RunAddress, head: Row, reviews: list[SessionReview]) -> None:
    collection.runs += 1
    origin = f"{address.repo} {address.branch or address.label}"
    for start in range(0, len(reviews), REVIEWS_A_DOCUMENT):
        some = reviews[start : start + REVIEWS_A_DOCUMENT]
        rows = [_review_row(review) for review in some]
        collection.reviews += rows
        collection.documents.append(CollectedDocument(origin, some[-1].seen.started, head | {"reviews": rows}))


def _review_row(review: SessionReview) -> Row:
    seen = review.seen
    lane = review.session.lane
    seconds = round((seen.ended - seen.started).total_seconds())
    models = _names_by_tokens((request.model, request) for request in seen.requests)
    efforts = _names_by_tokens((request.effort, request) for request in seen.requests)
    row = {
        "id": short_id(lane, seen.id),
        "same_as": [short_id(lane, other) for other in seen.same_as] or None,
        "loop": seen.loop,
        "lane": lane.value,
        "role": _as_name(seen.role),
        "started_at": _as_text(seen.started),
        "wall_clock": f"{seconds}s" if seconds > 0 else None,
        "commit": seen.workplace.commit if _COMMIT.fullmatch(seen.workplace.commit) else None,
        "model": models[0] if len(models) == 1 else models or None,
        "effort": efforts[0] if efforts else None,
        **_spent(lane, seen.requests, seen.partial),
        "cost_usd": seen.cost_usd,
        "status": "failed" if seen.verdict.failed else None,
        "found": seen.verdict.must_fix,
        "findings": [_known({"title": one.title, "place": one.place or None}) for one in seen.verdict.findings] or None,
    }
    return _known(row)


def _names_by_tokens(named_requests: Iterator[tuple[str, Request]]) -> list[str]:
    """Return the models or efforts of some requests, with the one that used the most tokens first."""
    tokens = Counter[str]()
    for name, request in named_requests:
        tokens[name] += request.sent + request.output
    return [name for name, _ in tokens.most_common() if _as_name(name)]


def _spent(lane: Lane, requests: Sequence[Request], partial: bool) -> Row:
    """Return the tokens of some requests by class, and their list price. With no request, both are unknown."""
    if not requests:
        return {}
    tokens = {"input": 0, "output": 0, "cache_read": 0, "cache_write": 0}
    for request in requests:
        tokens["input"] += request.input
        tokens["output"] += request.output
        tokens["cache_read"] += request.cache_read
        tokens["cache_write"] += request.cache_write
        partial = partial or not request.finished
    spent: Row = {"tokens": tokens}
    if partial:
        spent["tokens_lower_bound"] = True
    cost = list_cost(lane, requests)
    if cost.usd is not None:
        spent["list_usd"] = round(cost.usd, 8)
        if partial or not cost.complete:
            spent["list_lower_bound"] = True
    return spent


# Spending that makes no run


class _SumKey(NamedTuple):
    """Every copy of a request has the same key, so deleting a file can only make a sum smaller."""

    lane: Lane
    root: str
    model: str
    day: date


@dataclass
class _DaySum:
    session: Session
    other: list[Request] = field(default_factory=list)
    unplaced: list[Request] = field(default_factory=list)
    unplaced_is_partial: bool = False
    in_runs: list[Request] = field(default_factory=list)


class _DaySums(dict[_SumKey, _DaySum]):
    def of(self, session: Session, request: Request) -> _DaySum:
        key = _SumKey(session.lane, session.root, request.model, _day_of(request.at))
        if key not in self:
            self[key] = _DaySum(session)
        return self[key]


def _sums(combined: Combined, addresses: AddressBook, unplaced: set[str], since: date | None) -> list[Row]:
    sums = _DaySums()
    for session, requests in combined.other_requests:
        for request in requests:
            sums.of(session, request).other.append(request)
    for review in combined.reviews:
        for request in review.seen.requests:
            day_sum = sums.of(review.session, request)
            if review.seen.id in unplaced:
                day_sum.unplaced.append(request)
                day_sum.unplaced_is_partial |= review.seen.partial
            else:
                day_sum.in_runs.append(request)
    rows = [_sum_row(key, day_sum, addresses) for key, day_sum in sums.items() if key.day >= (since or date.min)]
    return sorted(rows, key=lambda row: (row["at"], row["id"]))


def _sum_row(key: _SumKey, day_sum: _DaySum, addresses: AddressBook) -> Row:
    """Return a sum's row. One whose requests are all in runs still replaces what was sent before they had any."""
    session = day_sum.session
    requests = day_sum.other + day_sum.unplaced + day_sum.in_runs
    row = {
        "id": short_id(key.lane, key.root, key.model, key.day.isoformat()),
        "at": _as_text(min(request.at for request in requests)),
        "repo": addresses.repository(session, session.workplace) or None,
        "lane": key.lane.value,
        "model": _as_name(key.model),
        "requests": len(requests),
        "other": _spent(key.lane, day_sum.other, session.is_damaged) or None,
        "review": _spent(key.lane, day_sum.unplaced, day_sum.unplaced_is_partial) or None,
    }
    return _known(row)


def _add_sums(collection: Collection, rows: list[Row]) -> None:
    """Add a document for each day, so that a later collection repeats those of past days byte for byte."""
    collection.sums = rows
    by_day = defaultdict(list)
    for row in rows:
        by_day[row["at"][:10]].append(row)
    for day, of_day in by_day.items():
        for start in range(0, len(of_day), SUMS_A_DOCUMENT):
            some = of_day[start : start + SUMS_A_DOCUMENT]
            at = datetime.fromisoformat(some[-1]["at"])
            collection.documents.append(CollectedDocument(f"spending on {day}", at, {"type": "spending", "sums": some}))


def _as_name(text: str) -> str | None:
    """Return the name of a model, an effort or an agent. A field that holds anything longer or freer stays behind."""
    return text if _NAME.fullmatch(text) else None


def _day_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date()


def _as_text(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _known(row: Row) -> Row:
    return {key: value for key, value in row.items() if value is not None}
