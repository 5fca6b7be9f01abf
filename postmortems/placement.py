"""Decide which run each document and decision is in. Callers are inside `write_transaction()`."""

from collections.abc import Collection, Iterable

from .homes import Homes
from .links import remember_run
from .models import Addressed, Decision, Document, IngestSettings, ReviewPlace, run_id
from .neighbours import Neighbours
from .parsing.record import Address


class Placement:
    """Gives stored documents and decisions their addresses afresh, and gathers the runs that this affects."""

    def __init__(self, ingest_settings: IngestSettings) -> None:
        self._ingest_settings = ingest_settings
        self._affected_runs: set[str] = set()
        self._rows: list[Addressed] = []
        self._left_addresses: set[Address] = set()

    def point(self, row: Addressed, stated: Address) -> None:
        """Save the row at the address that `stated` leads to now."""
        if self._is_at(row, stated):
            return
        earlier_id = row.run_id
        self._left_addresses.add(row.address)
        row.point_at(stated, self._ingest_settings)
        row.save(update_fields=row.ADDRESS_COLUMNS)
        remember_run(row, earlier_id)
        self._affected_runs |= {earlier_id, row.run_id}
        self._rows.append(row)

    def include(self, row: Addressed) -> None:
        """Count the row's run as affected, though the row may not have moved."""
        self._affected_runs.add(row.run_id)
        self._rows.append(row)

    def finish(self) -> set[str]:
        """Join and part the runs that these rows are linked to. Returns the ids of all the runs affected."""
        affected_runs = self._affected_runs | place(self._rows, self._left_addresses)
        return affected_runs - {""}

    def _is_at(self, row: Addressed, stated: Address) -> bool:
        current = self._ingest_settings.current_address(stated)
        if (row.stated_address, row.address) != (stated, current):
            return False
        # One with no pull request may have joined its item's or its branch's run, which `place` sees to.
        return current.pr is None or row.run_id == run_id(current)


def place(rows: Collection[Addressed], addresses: Iterable[Address] = ()) -> set[str]:
    """Put in its run all that is linked to these rows or addresses. Returns the ids of the runs affected."""
    measurement_ids = {row.pk for row in rows if isinstance(row, Document) and row.has_measured_reviews}
    review_ids = {row.review_id for row in rows if isinstance(row, Decision) and row.review_id}
    own_addresses = [row.address for row in rows]
    neighbours = Neighbours([*addresses, *own_addresses], measurement_ids, review_ids)
    places = neighbours.review_places()
    homes = Homes(neighbours.documents, places)

    affected_runs = set()
    for document in neighbours.documents:
        if document.has_measured_reviews or not document.pr:
            affected_runs |= _move(document, homes.of_document(document))
    for decision in neighbours.decisions():
        affected_runs |= _move(decision, homes.of_decision(decision))
    affected_runs |= _move_reviews(places, homes)
    _refresh(rows, neighbours.documents)
    if measurement_ids:
        affected_runs.update(ReviewPlace.objects.filter(document__in=measurement_ids).values_list("run_id", flat=True))
    return affected_runs


def item_addresses(documents: Iterable[Document]) -> set[Address]:
    """Return the addresses with no pull request by which a later document would join these, which are one run's."""
    addresses = set()
    for document in documents:
        if not document.item:
            continue
        same_item = Document.objects.filter(
            item=document.item,
            repo__in=(document.repo, document.written_repo),
            label=document.label,
            state__in=(Document.State.READ, Document.State.DELETED),
        )
        if not same_item.exclude(run_id=document.run_id).exists():
            addresses.add(document.stated_address.model_copy(update={"pr": None}))
    return addresses


def _move(row: Addressed, home: str) -> set[str]:
    """Save the row in this run. Returns the ids of the runs affected, which are none if it was there."""
    earlier_id = row.run_id
    if home == earlier_id:
        return set()
    row.run_id = home
    row.save(update_fields=["run_id"])
    remember_run(row, earlier_id)
    return {earlier_id, home}


def _refresh(rows: Iterable[Addressed], placed: Iterable[Document]) -> None:
    """Let the caller's own copies of these documents know their runs."""
    run_ids = {document.pk: document.run_id for document in placed}
    for row in rows:
        if isinstance(row, Document):
            row.run_id = run_ids.get(row.pk, row.run_id)


def _move_reviews(places: Iterable[ReviewPlace], homes: Homes) -> set[str]:
    affected_runs = set()
    moved = []
    for review_place in places:
        home = homes.of_review(review_place.review_id)
        if home and home != review_place.run_id:
            affected_runs |= {review_place.run_id, home}
            review_place.run_id = home
            moved.append(review_place)
    ReviewPlace.objects.bulk_update(moved, ["run_id"], batch_size=200)
    return affected_runs
