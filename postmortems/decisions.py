"""What the lead can do to a run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from . import queries
from .assembly import assemble, deleted_among, live_documents
from .erasure import erase_run, uncounted_addresses
from .lead_decisions import LeadDecisions
from .links import anchor_among
from .models import Addressed, Decision, Document, IngestSettings, StoredRun
from .moves import MOVING_PATHS, PR, REPO, RunMove, move_of
from .parsing.address import pull_request
from .parsing.record import Address
from .placement import Placement, item_addresses, place
from .signals import Cause
from .transactions import write_transaction

Action = Decision.Action


class NoSuchRunError(Exception):
    """The run was deleted or joined to another in the meantime."""


class MoveRefusedError(Exception):
    """A run can't go where a correction of its repository or pull request would put it. The message says why."""


@dataclass(frozen=True)
class _Ruling:
    """One act of the lead's on one run, with the settings that its transaction holds."""

    run_id: str
    by: str
    reason: str
    ingest_settings: IngestSettings

    def record(
        self, stated: Address, action: Decision.Action, path: str = "", value: Any = None, review_id: str = ""
    ) -> None:
        """Store a decision at an address of the run's, or on a review, which it follows if the run's documents part."""
        decision = Decision(action=action, path=path, value=value, review_id=review_id, by=self.by, reason=self.reason)
        decision.point_at(stated, self.ingest_settings)
        decision.run_id = self.run_id
        decision.save()


def decide(run_id: str, action: Decision.Action, *, by: str, reason: str, path: str = "", value: Any = None) -> str:
    """Record a decision on a run, and carry it out. Returns the run's id, which is another if the run has moved."""
    uncounted = uncounted_addresses() if action is Action.DELETE else {}
    with write_transaction() as ingest_settings:
        ruling = _Ruling(run_id, by, reason, ingest_settings)
        if action is Action.ALLOW:
            _allow(ruling)
            return run_id
        subject = anchor_among(queries.documents_of_runs([run_id]))
        if subject is None:
            raise NoSuchRunError
        if path in MOVING_PATHS:
            return _move(ruling, subject, action, path, value)
        if action is Action.WITHDRAW:
            _record_withdrawal(ruling, path)
        else:
            ruling.record(subject.stated_address, action, path, value, _review_to_follow(subject, path))
        if action is Action.DELETE:
            erase_run(run_id, uncounted, ingest_settings)
        assemble({run_id}, ingest_settings, Cause.DECISION)
        return run_id


def _review_to_follow(subject: Document, path: str) -> str:
    """Return the id of the measured review that a decision must go with, or an empty string.

    That is the review that it corrects, if only time numbers its pass. On a branch, whose name may be used again for
    other work, any other decision goes with the first review.
    """
    run = StoredRun.objects.get(pk=subject.run_id).run
    if path.startswith("reviews."):
        corrected_path = path.rpartition(".")[0]
        reviews = [review for review in run.all_reviews if review.path == corrected_path and review.measured_only]
    else:
        reviews = run.all_reviews if subject.is_of_a_branch else []
    return next((review.id for review in reviews if review.id), "")


def _record_withdrawal(ruling: _Ruling, path: str) -> None:
    """Withdraw a correction at each address where it stands, so that it stays withdrawn if the documents part."""
    run = StoredRun.objects.get(pk=ruling.run_id).run
    decisions_by_place = defaultdict(list)
    for decision in queries.decisions_of_runs([ruling.run_id]):
        decisions_by_place[decision.stated_address, decision.review_id].append(decision)
    for (stated, review_id), decisions in decisions_by_place.items():
        if path in LeadDecisions.of(decisions, run).corrections:
            ruling.record(stated, Action.WITHDRAW, path, review_id=review_id)


def _move(ruling: _Ruling, subject: Document, action: Decision.Action, path: str, value: Any) -> str:
    """Correct a run's repository or pull request, or withdraw that. Returns the id of the run that `subject` is in."""
    documents = list(Document.objects.filter(run_id=ruling.run_id).defer("body", "reading").order_by("pk"))
    if action is Action.WITHDRAW:
        _record_withdrawal(ruling, path)
        for move in _moves_of(documents, path, ruling.ingest_settings):
            move.corrections.pop(path, None)
    else:
        for corrected_path, corrected in _address_corrections(subject, path, value).items():
            ruling.record(subject.stated_address, action, corrected_path, corrected)
            for move in _moves_of(documents, corrected_path, ruling.ingest_settings):
                move.corrections[corrected_path] = corrected
    ruling.ingest_settings.save_moves()
    _follow_moves(ruling, documents)
    subject.refresh_from_db(fields=["run_id"])
    return subject.run_id


def _address_corrections(subject: Document, path: str, value: Any) -> dict[str, Any]:
    """Return the values to correct, by path. A pull request in another repository corrects the repository too."""
    if path == REPO:
        return {REPO: value}
    repo, number = pull_request(str(value))
    if repo in (None, subject.repo):
        return {PR: number}
    return {REPO: repo, PR: number}


def _moves_of(documents: Sequence[Document], path: str, ingest_settings: IngestSettings) -> list[RunMove]:
    """Return the moves by which a correction of this path reaches a run's documents, after adding any missing."""
    if path == REPO:
        addresses = {document.stated_address for document in documents} | item_addresses(documents)
    else:
        # Those that name only an item follow its pull request by themselves.
        with_pr = [document for document in documents if document.pr]
        addresses = {document.stated_address for document in with_pr or documents}
    moves = []
    # Those with an item go first, since a move with none would take every later document of that pull request.
    for stated in sorted(addresses, key=lambda address: address.item, reverse=True):
        move = move_of(stated, ingest_settings.moves, ingest_settings.aliases)
        if move is None:
            move = RunMove(stated=stated)
            ingest_settings.moves.append(move)
        moves.append(move)
    return moves


def _follow_moves(ruling: _Ruling, documents: Sequence[Document]) -> None:
    """Put a run's documents and decisions where the moves now lead. Raises MoveRefusedError if that run is deleted."""
    placement = Placement(ruling.ingest_settings)
    rows: list[Addressed] = [*documents, *queries.decisions_of_runs([ruling.run_id])]
    for row in rows:
        placement.include(row)
        placement.point(row, row.stated_address)
    affected_runs = placement.finish()
    lost = live_documents().filter(run_id__in=deleted_among(affected_runs)).first()
    if lost:
        raise MoveRefusedError(
            f"That would join this run to {lost.address.key}, which was deleted. "
            "Allow that run to be posted again first."
        )
    assemble(affected_runs, ruling.ingest_settings, Cause.DECISION)


def _allow(ruling: _Ruling) -> None:
    """Let a deleted run be posted again."""
    decisions = queries.decisions_of_runs([ruling.run_id])
    if not LeadDecisions.of(decisions).deleted:
        raise NoSuchRunError
    deletion = next(decision for decision in reversed(decisions) if decision.action == Action.DELETE)
    ruling.record(deletion.stated_address, Action.ALLOW, review_id=deletion.review_id)
    affected_runs = _remove_markers(ruling.run_id)
    assemble(affected_runs | {ruling.run_id}, ruling.ingest_settings, Cause.DECISION)


def _remove_markers(run_id: str) -> set[str]:
    """Remove the markers that keep a run's documents out. Returns the ids of the runs affected.

    Those that have parted from the run since its deletion go too, since nothing else could remove them.
    """
    markers = Document.objects.filter(state=Document.State.DELETED)
    own_markers = markers.filter(run_id=run_id)
    same_items = markers.filter(
        repo__in=own_markers.values("repo"), item__in=own_markers.exclude(item="").values("item")
    )
    nearby_runs = set(same_items.values_list("run_id", flat=True))
    freed_runs = {run_id} | (nearby_runs - deleted_among(nearby_runs))
    freed = markers.filter(run_id__in=freed_runs)
    addresses = [marker.address for marker in freed.defer("body", "reading")]
    Document.objects.filter(superseded_by__in=freed).delete()
    freed.delete()
    return place([], addresses)
