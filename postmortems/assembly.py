"""Group documents into runs and store them. Callers are inside `write_transaction()`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from django.db.models import QuerySet

from .models import Addressed, Decision, Document, IngestSettings, Part, PullRequest, StoredRun, run_id
from .parsing.merge import Merged, merge
from .parsing.record import Facts, Record
from .parsing.run import Run
from .signals import Cause, Change, announce

A = TypeVar("A", bound=Addressed)
Action = Decision.Action


@dataclass(frozen=True)
class LeadDecisions:
    """What a run's decisions come to."""

    corrections: dict[str, Any]
    excluded: bool
    deleted: bool
    corrected_at: datetime | None = None

    @classmethod
    def of(cls, decisions: Iterable[Decision]) -> "LeadDecisions":
        corrections: dict[str, Any] = {}
        excluded = deleted = False
        corrected_at = None
        for decision in decisions:
            match decision.action:
                case Action.CORRECT:
                    corrections[decision.path], corrected_at = decision.value, decision.at
                case Action.WITHDRAW:
                    corrections.pop(decision.path, None)
                case Action.EXCLUDE | Action.INCLUDE:
                    excluded = decision.action == Action.EXCLUDE
                case Action.DELETE | Action.ALLOW:
                    corrections, excluded, deleted = {}, False, decision.action == Action.DELETE
        return cls(corrections, excluded, deleted, corrected_at)


def live_documents() -> QuerySet[Document]:
    return Document.objects.filter(state=Document.State.READ).defer("body")


def anchor(run_id: str) -> Document:
    """The document on which to hang something about a run. One that names its pull request never leaves the run."""
    documents = live_documents().filter(run_id=run_id)
    return documents.exclude(pr=None).first() or documents.earliest("pk")


def merged(
    documents: Iterable[Document], standing: LeadDecisions, ingest_settings: IngestSettings, pull: Facts | None = None
) -> Merged:
    in_order = sorted(documents, key=_written)
    address = max(in_order, key=lambda document: document.pr is not None).address
    # Not the clock, so that a rebuild gives the same run.
    recorded_at = max(filter(None, [standing.corrected_at, *(document.received_at for document in in_order)]))
    records = [document.record for document in in_order]
    return merge(address, records, ingest_settings.primary_lane, standing.corrections, recorded_at, pull)


def alone(record: Record) -> Run:
    """The run that one document would give, with nothing stored."""
    return IngestSettings.current().naming.run_of(record)


def place(items: Collection[tuple[str, str]]) -> set[str]:
    """Join what names only an item to that item's one run with a PR, or part it again. Returns the runs affected."""
    if not any(item for _, item in items):
        return set()
    about = {"repo__in": {repo for repo, _ in items}, "item__in": {item for _, item in items if item}}
    columns = ("repo", "pr", "item", "label", "run_id")
    states = (Document.State.READ, Document.State.DELETED)
    documents = list(Document.objects.filter(state__in=states, **about).only(*columns))
    loose: list[Document | Decision] = [document for document in documents if document.pr is None]
    loose += Decision.objects.filter(pr=None, **about).only(*columns)
    with_pr = defaultdict(set)
    for document in documents:
        if document.pr:
            with_pr[document.repo, document.item, document.label].add(document.run_id)
    affected = set()
    for row in loose:
        candidates = with_pr[row.repo, row.item, row.label]
        home = next(iter(candidates)) if len(candidates) == 1 else run_id(row.address)
        if home != row.run_id:
            affected |= {home, row.run_id}
            row.run_id = home
            row.save(update_fields=["run_id"])
    return affected


def assemble(ids: Collection[str], ingest_settings: IngestSettings, cause: Cause) -> dict[str, StoredRun]:
    """Build these runs afresh, store them and announce them. A run with no documents, or a deleted one, goes."""
    documents = _by_run(live_documents().filter(run_id__in=ids))
    decisions = _by_run(Decision.objects.filter(run_id__in=ids))
    old = StoredRun.objects.order_by().in_bulk(ids)
    new, pulls = {}, _pull_facts([document for found in documents.values() for document in found], ingest_settings)
    for id_, found in documents.items():
        standing = LeadDecisions.of(decisions[id_])
        if not standing.deleted:
            new[id_] = _stored(id_, found, standing, ingest_settings, pulls.get(id_))
    if gone := old.keys() - new.keys():
        StoredRun.objects.filter(id__in=gone).delete()
    columns = [field.name for field in StoredRun._meta.fields if not field.primary_key]
    StoredRun.objects.bulk_create(new.values(), update_conflicts=True, unique_fields=["id"], update_fields=columns)
    announce([Change(id_, old.get(id_), new.get(id_)) for id_ in old.keys() | new.keys()], cause)
    return new


def _pull_facts(documents: Sequence[Document], ingest_settings: IngestSettings) -> dict[str, Facts]:
    """By run."""
    rows = PullRequest.objects.filter(number__in={document.pr for document in documents if document.pr})
    known = {
        (ingest_settings.current_name(repo), number): facts
        for repo, number, facts in rows.order_by("pk").values_list("repo", "number", "facts")
        if facts
    }
    return {d.run_id: known[d.repo, d.pr] for d in documents if d.pr and (d.repo, d.pr) in known}


def erase(documents: QuerySet[Document]) -> None:
    """Leave only markers, which keep the same text out. The unreadable first tries held that text too."""
    Document.objects.filter(superseded_by__in=documents).update(body=b"")
    Part.objects.filter(document__in=documents).update(body=b"")
    documents.update(state=Document.State.DELETED, body=b"", reading="")


def deleted_among(ids: Collection[str]) -> set[str]:
    decisions = _by_run(Decision.objects.filter(run_id__in=ids))
    return {id_ for id_, found in decisions.items() if LeadDecisions.of(found).deleted}


def _written(document: Document) -> tuple[datetime, str]:
    return document.written_at, document.content_hash


def _by_run(rows: Iterable[A]) -> defaultdict[str, list[A]]:
    found = defaultdict(list)
    for row in rows:
        found[row.run_id].append(row)
    return found


def _stored(
    id_: str,
    documents: Sequence[Document],
    standing: LeadDecisions,
    ingest_settings: IngestSettings,
    pull: Facts | None,
) -> StoredRun:
    run = merged(documents, standing, ingest_settings, pull).run
    earliest = min(documents, key=_written)
    dated_at = datetime.fromisoformat(run.finished_at) if run.finished_at else earliest.written_at
    dated_at = dated_at.replace(tzinfo=dated_at.tzinfo or ingest_settings.zone)
    words = [run.key, run.item, run.change_type, *(run.surfaces or ()), *(run.lanes or ()), run.deviations]
    words += [run.judgment.verdict, run.judgment.text] if run.judgment else []
    stored = StoredRun(
        id=id_,
        key=run.key,
        repo=run.repo,
        pr=run.pr,
        zone=run.effective_zone,
        change_type=run.change_type or "",
        dated_at=dated_at,
        day=dated_at.astimezone(ingest_settings.zone).date(),
        dated_by=StoredRun.STATED if run.finished_at else earliest.source,
        received_at=min(document.received_at for document in documents),
        excluded=standing.excluded,
        search=" ".join(filter(None, words)).casefold(),
        data=run.model_dump_json(),
    )
    stored.run = run
    return stored
