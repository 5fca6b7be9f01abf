"""Sessions, to the documents that are stored or sent."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from .addresses import AddressBook, Defaults, RunAddress
from .combining import SessionReview, combine
from .day_sums import sum_rows
from .options import SurfacesOf
from .remotes import Checkouts
from .rows import Row, day_of, known, review_row
from .run_surfaces import RunSurfaces
from .sessions import Session

REVIEWS_A_DOCUMENT = 40
SUMS_A_DOCUMENT = 500
BYTES_A_DOCUMENT = 500_000


@dataclass(frozen=True)
class CollectedDocument:
    """`origin` names it for people."""

    origin: str
    content: Row

    @property
    def body(self) -> bytes:
        """One line of JSON. The same content always gives the same bytes."""
        return _encoded(self.content)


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
    surfaces = RunSurfaces(sessions, addresses, checkouts, surfaces_of)
    combined = combine(sessions)
    collection = Collection()
    by_run = defaultdict(list)
    unplaced = set()
    for review in combined.reviews:
        address = addresses.run_of(review)
        if address is None:
            unplaced.add(review.seen.id)
        if since and day_of(review.seen.started) < since:
            continue
        if address:
            by_run[address].append(review)
        else:
            collection.unplaced += 1
            collection.reviews.append(review_row(review))

    for address, reviews in by_run.items():
        head = _run_head(address, defaults.zone, surfaces.of_run(address, reviews))
        _add_run(collection, address, head, reviews)
    _add_sums(collection, sum_rows(combined, addresses, unplaced, since))
    return collection


def _run_head(address: RunAddress, zone: int | None, surfaces: list[str] | None) -> Row:
    head = {
        "type": "measurement",
        "repo": address.repo,
        "branch": address.branch or None,
        "pr": address.pr,
        "run": address.label or None,
        "zone": zone,
        "surfaces": surfaces,
    }
    return known(head)


def _add_run(collection: Collection, address: RunAddress, head: Row, reviews: list[SessionReview]) -> None:
    rows = [review_row(review) for review in reviews]
    collection.runs += 1
    collection.reviews += rows
    origin = f"{address.repo} {address.branch or address.label}"
    for some in _portions(rows, REVIEWS_A_DOCUMENT):
        collection.documents.append(CollectedDocument(origin, head | {"reviews": some}))


def _add_sums(collection: Collection, rows: list[Row]) -> None:
    """Add a document for each day, so that a later collection repeats those of past days byte for byte."""
    collection.sums = rows
    by_day = defaultdict(list)
    for row in rows:
        by_day[row["at"][:10]].append(row)
    for day, of_day in by_day.items():
        for some in _portions(of_day, SUMS_A_DOCUMENT):
            collection.documents.append(CollectedDocument(f"spending on {day}", {"type": "spending", "sums": some}))


def _portions(rows: list[Row], most_rows: int) -> Iterator[list[Row]]:
    """Yield the rows in order, as many at a time as fit in a document."""
    portion: list[Row] = []
    size = 0
    for row in rows:
        row_size = len(_encoded(row))
        if portion and (len(portion) == most_rows or size + row_size > BYTES_A_DOCUMENT):
            yield portion
            portion = []
            size = 0
        portion.append(row)
        size += row_size
    yield portion


def _encoded(content: Row) -> bytes:
    # In a title, `<` could be taken for HTML or for a template's placeholder.
    return json.dumps(content).replace("<", "\\u003c").encode()
