"""Read every document again and rebuild the runs, a step at a time.

The place reached is stored with each step, so a rebuild that is cut off goes on where it stopped,
and posts get their turn in between.
"""

from django.db.models import F

from .assembly import assemble, place
from .inbox import clear_copies
from .ingest import set_reading, try_reading
from .models import Decision, Document, IngestSettings
from .signals import Cause
from .transactions import write_transaction

STEP = 200
State = Document.State
_ADDRESS = ("written_repo", "repo", "pr", "item", "label", "run_id")


@write_transaction()
def request_rebuild() -> None:
    IngestSettings.objects.update(rebuild_after=0, rebuilds=F("rebuilds") + 1)


def rebuild_step() -> bool:
    """Do the next step of a rebuild, if one is due. Says whether there is more to do."""
    before = IngestSettings.current()
    if before.rebuild_after is None:
        return False
    following = Document.objects.filter(pk__gt=before.rebuild_after).order_by("pk")
    readings = {
        document.pk: try_reading(bytes(document.body), document.fallback_repo, document.thread)
        for document in following.defer("reading")[:STEP].iterator(20)
    }
    with write_transaction() as ingest_settings:
        if (ingest_settings.rebuilds, ingest_settings.rebuild_after) != (before.rebuilds, before.rebuild_after):
            return ingest_settings.rebuild_after is not None
        documents = list(
            Document.objects.filter(pk__in=readings)
            .exclude(state__in=(State.DISMISSED, State.SUPERSEDED, State.HELD, State.REPLACED))
            .defer("body")
        )
        # All move at the start. One made since then, on a run that had yet to move, goes with its documents.
        decisions = Decision.objects.all()
        if before.rebuild_after:
            decisions = decisions.filter(run_id__in={document.run_id for document in documents})
        rows: list[Document | Decision] = [*documents, *decisions]
        affected = {row.run_id for row in rows}
        items = {(row.repo, row.item) for row in rows}
        for row in rows:
            columns = [*_ADDRESS, "state", "cause", "line", "reading"] if isinstance(row, Document) else _ADDRESS
            was = [getattr(row, column) for column in columns]
            if isinstance(row, Decision) or row.state == State.DELETED:
                row.follow_alias(ingest_settings)
            else:
                set_reading(row, readings[row.pk])
                if row.state == State.READ:
                    row.point_at(row.record.address, ingest_settings)
            if was != [getattr(row, column) for column in columns]:
                row.save(update_fields=columns)
        clear_copies({document.content_hash for document in documents})
        affected |= place(items | {(row.repo, row.item) for row in rows})
        assemble((affected | {row.run_id for row in rows}) - {""}, ingest_settings, Cause.REBUILD)
        ingest_settings.rebuild_after = max(readings) if len(readings) == STEP else None
        ingest_settings.save(update_fields=["rebuild_after"])
    return ingest_settings.rebuild_after is not None


def finish_rebuild() -> None:
    while rebuild_step():
        pass
