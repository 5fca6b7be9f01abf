"""Merge each run's documents, and store the run. Whatever writes is called inside `write_transaction()`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from django.db.models import QuerySet

from . import queries
from .links import anchor_among
from .models import Addressed, Decision, Document, IngestSettings, StoredRun
from .moves import MOVING_PATHS
from .parsing import values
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
        """Apply a run's decisions, in the order they were made."""
        corrections: dict[str, Any] = {}
        corrected_at = None
        excluded = False
        deleted = False
        for decision in decisions:
            match decision.action:
                case Action.CORRECT:
                    corrections[decision.path] = decision.value
                    corrected_at = decision.at
                case Action.WITHDRAW:
                    corrections.pop(decision.path, None)
                case Action.EXCLUDE | Action.INCLUDE:
                    excluded = decision.action == Action.EXCLUDE
                case Action.DELETE | Action.ALLOW:
                    # The run starts afresh, but where the lead moved it to.
                    corrections = {path: corrections[path] for path in MOVING_PATHS if path in corrections}
                    excluded = False
                    deleted = decision.action == Action.DELETE
        return cls(corrections, excluded, deleted, corrected_at)

    @property
    def corrected_facts(self) -> Facts:
        """The corrections, less those that moved the run."""
        facts = {path: value for path, value in self.corrections.items() if path not in MOVING_PATHS}
        # A decision is never changed, so it may hold a spelling that the reader no longer gives.
        if facts.get("change_type"):
            facts["change_type"] = values.change_type(facts["change_type"])
        return facts


def live_documents() -> QuerySet[Document]:
    return Document.objects.filter(state=Document.State.READ).defer("body")


def anchor(run_id: str) -> Document:
    """Return the document on which to hang something about a run. Raises Document.DoesNotExist if it has gone."""
    document = anchor_among(queries.documents_of_runs([run_id]))
    if document is None:
        raise Document.DoesNotExist
    return document


def deleted_among(run_ids: Collection[str]) -> set[str]:
    decisions_by_run = _by_run(queries.decisions_of_runs(run_ids))
    return {run_id for run_id, decisions in decisions_by_run.items() if LeadDecisions.of(decisions).deleted}


def merged(
    documents: Iterable[Document], decisions: LeadDecisions, ingest_settings: IngestSettings, pull: Facts | None = None
) -> Merged:
    """Return the run that these documents give, with the lead's corrections and its pull request's facts."""
    in_order = sorted(documents, key=_writing_order)
    address = max(in_order, key=lambda document: document.pr is not None).address
    # Not the clock, so that a rebuild gives the same run.
    recorded_at = max(document.received_at for document in in_order)
    if decisions.corrected_at:
        recorded_at = max(recorded_at, decisions.corrected_at)
    records = [document.record for document in in_order]
    merge_settings = ingest_settings.naming.merge_settings
    return merge(address, records, merge_settings, decisions.corrected_facts, recorded_at, pull)


def alone(record: Record) -> Run:
    """Return the run that one document would give, and store nothing."""
    return IngestSettings.current().naming.run_of(record)


def assemble(run_ids: Collection[str], ingest_settings: IngestSettings, cause: Cause) -> dict[str, StoredRun]:
    """Build these runs afresh, store them, announce them and return them. One that is deleted or empty goes."""
    if not run_ids:
        return {}
    old_runs = queries.stored_runs(run_ids)
    new_runs = _build_runs(run_ids, ingest_settings)
    if gone := old_runs.keys() - new_runs.keys():
        StoredRun.objects.filter(id__in=gone).delete()
    queries.save_runs(list(new_runs.values()))
    changed_ids = old_runs.keys() | new_runs.keys()
    changes = [Change(run_id, old_runs.get(run_id), new_runs.get(run_id)) for run_id in changed_ids]
    announce(changes, cause, ingest_settings)
    return new_runs


def _build_runs(run_ids: Collection[str], ingest_settings: IngestSettings) -> dict[str, StoredRun]:
    all_documents = queries.documents_of_runs(run_ids)
    decisions_by_run = _by_run(queries.decisions_of_runs(run_ids))
    pull_facts = _pull_facts_by_run(all_documents, ingest_settings)
    runs = {}
    for run_id, documents in _by_run(all_documents).items():
        decisions = LeadDecisions.of(decisions_by_run[run_id])
        if not decisions.deleted:
            run = merged(documents, decisions, ingest_settings, pull_facts.get(run_id)).run
            runs[run_id] = _as_stored(run, documents, decisions.excluded, ingest_settings)
    return runs


def _pull_facts_by_run(documents: Sequence[Document], ingest_settings: IngestSettings) -> dict[str, Facts]:
    run_ids = {(document.repo, document.pr, document.run_id) for document in documents if document.pr}
    facts_by_pull_request = {}
    for pull_request in queries.pull_requests({number for _, number, _ in run_ids}):
        if pull_request.facts:
            repo = ingest_settings.current_name(pull_request.repo)
            facts_by_pull_request[repo, pull_request.number] = pull_request.facts
    return {run_id: facts_by_pull_request.get((repo, number), {}) for repo, number, run_id in run_ids}


def _as_stored(run: Run, documents: Sequence[Document], excluded: bool, ingest_settings: IngestSettings) -> StoredRun:
    earliest = min(documents, key=_writing_order)
    if run.finished_at:
        dated_at = datetime.fromisoformat(run.finished_at)
        dated_by = StoredRun.STATED
    else:
        dated_at = earliest.written_at
        dated_by = earliest.source
    if dated_at.tzinfo is None:
        dated_at = dated_at.replace(tzinfo=ingest_settings.zone)
    stored = StoredRun(
        id=earliest.run_id,
        key=run.key,
        repo=run.repo,
        pr=run.pr,
        zone=run.effective_zone,
        change_type=run.change_type or "",
        dated_at=dated_at,
        day=dated_at.astimezone(ingest_settings.zone).date(),
        dated_by=dated_by,
        received_at=min(document.received_at for document in documents),
        excluded=excluded,
        search=_searchable_text(run),
        data=run.model_dump_json(),
    )
    stored.run = run
    return stored


def _searchable_text(run: Run) -> str:
    texts = [run.key, run.item, run.change_type]
    texts += run.surfaces or []
    texts += run.lanes or []
    texts.append(run.deviations)
    if run.judgment:
        texts += [run.judgment.verdict, run.judgment.text]
    return " ".join(filter(None, texts)).casefold()


def _writing_order(document: Document) -> tuple[datetime, str]:
    return document.written_at, document.content_hash


def _by_run(rows: Iterable[A]) -> defaultdict[str, list[A]]:
    rows_by_run = defaultdict(list)
    for row in rows:
        rows_by_run[row.run_id].append(row)
    return rows_by_run
