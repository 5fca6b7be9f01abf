"""Decide which run each document and decision is in. Callers are inside `write_transaction()`."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from . import queries
from .links import remember_run
from .models import Addressed, Document, IngestSettings, run_id
from .parsing.record import Address


class Placement:
    """Gives stored documents and decisions their addresses afresh, and gathers the runs that this affects."""

    def __init__(self, ingest_settings: IngestSettings) -> None:
        self._ingest_settings = ingest_settings
        self._affected_runs: set[str] = set()
        self._items: set[tuple[str, str]] = set()

    def point(self, row: Addressed, stated: Address) -> None:
        """Save the row at the address that `stated` leads to now."""
        if self._is_at(row, stated):
            return
        earlier_id = row.run_id
        earlier_item = (row.repo, row.item)
        row.point_at(stated, self._ingest_settings)
        row.save(update_fields=row.ADDRESS_COLUMNS)
        remember_run(row, earlier_id)
        self._affected_runs |= {earlier_id, row.run_id}
        self._items |= {earlier_item, (row.repo, row.item)}

    def include(self, row: Addressed) -> None:
        """Count the row's run as affected, though the row may not have moved."""
        self._affected_runs.add(row.run_id)
        self._items.add((row.repo, row.item))

    def finish(self) -> set[str]:
        """Join and part the runs of the items concerned. Returns the ids of all the runs affected."""
        affected_runs = self._affected_runs | place(self._items)
        return affected_runs - {""}

    def _is_at(self, row: Addressed, stated: Address) -> bool:
        current = self._ingest_settings.current_address(stated)
        if (row.stated_address, row.address) != (stated, current):
            return False
        # One with no pull request may have joined its item's run, which `place` sees to.
        return current.pr is None or row.run_id == run_id(current)


def place(items: Collection[tuple[str, str]]) -> set[str]:
    """Join what names only an item to that item's one run with a pull request, or part it again.

    Each item comes with its repository. Returns the ids of the runs affected.
    """
    repos = {repo for repo, _ in items}
    names = {item for _, item in items} - {""}
    if not names:
        return set()
    documents = queries.documents_of_items(repos, names)
    runs_by_item = _pull_request_runs_by_item(documents)
    item_only_rows: list[Addressed] = [document for document in documents if document.pr is None]
    item_only_rows += queries.decisions_of_items(repos, names)
    affected_runs = set()
    for row in item_only_rows:
        home = _home_of(row, runs_by_item[row.repo, row.item, row.label])
        if home != row.run_id:
            affected_runs |= {home, row.run_id}
            _move(row, home)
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


def _pull_request_runs_by_item(documents: Iterable[Document]) -> defaultdict[tuple[str, str, str], set[str]]:
    """Return the ids of the runs with a pull request, by repository, item and label."""
    runs_by_item = defaultdict(set)
    for document in documents:
        if document.pr:
            runs_by_item[document.repo, document.item, document.label].add(document.run_id)
    return runs_by_item


def _home_of(row: Addressed, pull_request_runs: set[str]) -> str:
    """Return the id of the run for a row that names only an item: the item's one pull request's, or else its own."""
    if len(pull_request_runs) == 1:
        (only_run,) = pull_request_runs
        return only_run
    return run_id(row.address)


def _move(row: Addressed, home: str) -> None:
    earlier_id = row.run_id
    row.run_id = home
    row.save(update_fields=["run_id"])
    remember_run(row, earlier_id)
