"""Merge each run's documents, and store the run. Whatever writes is called inside `write_transaction()`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from django.db.models import QuerySet

from . import queries
from .bots.grouping import matched_findings
from .lead_decisions import LeadDecisions
from .links import anchor_among
from .models import Addressed, Document, IngestSettings, StoredRun
from .models import run_id as id_of_run
from .parsing.merge import Merged, merge
from .parsing.record import Address, Facts, Record
from .parsing.run import Run
from .parsing.vocabulary import BOTS, Acceptance, Match
from .review_places import PlacedReviews
from .signals import Cause, Change, announce

A = TypeVar("A", bound=Addressed)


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
    documents: Sequence[Document],
    decisions: LeadDecisions,
    ingest_settings: IngestSettings,
    pull: Facts | None = None,
    placed: PlacedReviews | None = None,
) -> Merged:
    """Return the run that its documents give, with the lead's corrections and its pull request's facts."""
    run_id = documents[0].run_id
    placed = placed or PlacedReviews([run_id], documents)
    in_order = in_writing_order([*documents, *placed.lenders(run_id)])
    # Not the clock, so that a rebuild gives the same run.
    recorded_at = max(document.received_at for document in in_order)
    if decisions.corrected_at:
        recorded_at = max(recorded_at, decisions.corrected_at)
    records = [placed.record(document, run_id) for document in in_order]
    merge_settings = ingest_settings.naming.merge_settings
    matched = matched_findings(records, ingest_settings.name_aliases, decisions.matches)
    return merge(_address(documents), records, merge_settings, decisions.corrected_facts, recorded_at, pull, matched)


def _address(documents: Sequence[Document]) -> Address:
    """Return the address that gives these documents' run its id. Those that joined it have others."""
    if len(documents) == 1:
        return documents[0].address
    for document in in_writing_order(documents):
        if id_of_run(document.address) == document.run_id:
            return document.address
    return documents[0].address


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
    documents_by_run = _by_run(all_documents)
    decisions_by_run = _by_run(queries.decisions_of_runs(run_ids))
    pull_facts = _pull_facts_by_run(documents_by_run, ingest_settings)
    placed = PlacedReviews(_with_measured_reviews(all_documents, pull_facts), all_documents)
    runs = {}
    for run_id, documents in documents_by_run.items():
        decisions = LeadDecisions.of(decisions_by_run[run_id])
        if decisions.deleted:
            continue
        if any(decision.is_on_a_measured_review for decision in decisions_by_run[run_id]):
            uncorrected = merged(documents, LeadDecisions.of([]), ingest_settings, placed=placed).run
            decisions = LeadDecisions.of(decisions_by_run[run_id], uncorrected)
        run = merged(documents, decisions, ingest_settings, pull_facts.get(run_id), placed).run
        runs[run_id] = _as_stored(run, documents, decisions.excluded, ingest_settings)
    return runs


def _with_measured_reviews(documents: Iterable[Document], pull_facts: Mapping[str, Facts]) -> set[str]:
    """Return the ids of the runs that can have measured reviews, by a document of their own or by their branch."""
    by_document = {document.run_id for document in documents if document.has_measured_reviews or document.branch}
    return by_document | {run_id for run_id, facts in pull_facts.items() if "branch" in facts}


def _pull_facts_by_run(
    documents_by_run: Mapping[str, Sequence[Document]], ingest_settings: IngestSettings
) -> dict[str, Facts]:
    run_ids = defaultdict(list)
    for run_id, documents in documents_by_run.items():
        address = _address(documents)
        if address.pr:
            run_ids[address.repo, address.pr].append(run_id)
    facts_by_run: dict[str, Facts] = {}
    numbers = {number for _, number in run_ids}
    for pull_request in queries.pull_requests(numbers):
        if pull_request.facts:
            repo = ingest_settings.current_name(pull_request.repo)
            facts_by_run |= dict.fromkeys(run_ids[repo, pull_request.number], pull_request.facts)
    for revert in queries.reverts_of(numbers):
        for run_id in run_ids[ingest_settings.current_name(revert.repo), revert.target]:
            facts = facts_by_run.get(run_id, {})
            if facts.get("acceptance") != Acceptance.REJECTED:
                facts_by_run[run_id] = facts | {"reverted": True}
    return facts_by_run


def _as_stored(run: Run, documents: Sequence[Document], excluded: bool, ingest_settings: IngestSettings) -> StoredRun:
    # A sweep of bots must not move the date of a run that has other documents.
    own_documents = [document for document in documents if not document.record.bots]
    earliest = in_writing_order(own_documents or documents)[0]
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
        measured_only=run.measured_only,
        has_bots=bool(run.lanes_in(BOTS)),
        proposed_matches=_proposed_matches(run),
        search=_searchable_text(run),
        data=run.model_dump_json(),
    )
    stored.run = run
    return stored


def _proposed_matches(run: Run) -> int:
    """Return how many defects have bots' findings whose match waits for the lead."""
    proposed = set()
    for review in run.reviews:
        for finding in review.findings:
            if finding.defect and run.defects[finding.defect].match is Match.PROPOSED:
                proposed.add(finding.defect)
    return len(proposed)


def _searchable_text(run: Run) -> str:
    texts = [run.key, run.item, run.branch, run.change_type]
    texts += run.surfaces or []
    texts += run.lanes or []
    texts += run.lanes_in(BOTS)
    texts.append(run.deviations)
    if run.judgment:
        texts += [run.judgment.verdict, run.judgment.text]
    return " ".join(filter(None, texts)).casefold()


def in_writing_order(documents: Iterable[Document]) -> list[Document]:
    return sorted(documents, key=lambda document: (document.written_at, document.content_hash))


def _by_run(rows: Iterable[A]) -> defaultdict[str, list[A]]:
    rows_by_run = defaultdict(list)
    for row in rows:
        rows_by_run[row.run_id].append(row)
    return rows_by_run
