"""When a mended reader finds that a document states another address, take along what was at the old one.

Escapes and ratings hang on the document, so they need nothing. Decisions, moves, and the documents that no longer
count have addresses of their own.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .models import Addressed, Decision, Document, IngestSettings
from .moves import RunMove, move_of
from .parsing.record import Address
from .placement import Placement

State = Document.State


@dataclass(frozen=True)
class Restatement:
    """A document that has its new address, with the address and the run that it had."""

    document: Document
    earlier_address: Address
    earlier_run_id: str


def follow_restatements(
    restatements: Iterable[Restatement], placement: Placement, ingest_settings: IngestSettings
) -> None:
    """Move what was in the same runs as these documents, which come in the order they were stored."""
    by_run = defaultdict(list)
    for restatement in restatements:
        _keep_move(restatement, placement, ingest_settings)
        by_run[restatement.earlier_run_id].append(restatement)
    for run_id, run_restatements in by_run.items():
        documents = Document.objects.filter(run_id=run_id).defer("body", "reading")
        remaining = {document.stated_address for document in documents.filter(state=State.READ)}
        followers: list[Addressed] = [*Decision.objects.filter(run_id=run_id), *documents.exclude(state=State.READ)]
        for row in followers:
            if leader := _leader(row, run_restatements, remaining):
                placement.point(row, leader.stated_address)


def _keep_move(restatement: Restatement, placement: Placement, ingest_settings: IngestSettings) -> None:
    """If the lead had corrected the document's repository or pull request, apply that to its new address too."""
    document = restatement.document
    move = move_of(restatement.earlier_address, ingest_settings.moves, ingest_settings.aliases)
    if move is None:
        return
    if not move_of(document.stated_address, ingest_settings.moves, ingest_settings.aliases):
        ingest_settings.moves.append(RunMove(stated=document.stated_address, corrections=move.corrections))
        ingest_settings.save_moves()
    placement.point(document, document.stated_address)


def _leader(row: Addressed, restatements: Sequence[Restatement], remaining: set[Address]) -> Document | None:
    """Return the document that a row goes with, or None if it stays. `remaining` is what the run's documents state.

    It goes with the first document that had its address. If none had, and the run is now empty, it goes with the first.
    """
    if row.stated_address in remaining:
        return None
    for restatement in restatements:
        if restatement.earlier_address == row.stated_address:
            return restatement.document
    if remaining:
        return None
    return restatements[0].document
