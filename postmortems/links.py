"""Keep what points at a run pointing at it, as its documents move: links, and whatever hangs on a document."""

from collections.abc import Iterable

from django.db.models import CASCADE, ManyToOneRel

from .models import Addressed, Document, FormerRun, ReviewPlace, StoredRun, StoredSum


def find_run(run_id: str) -> StoredRun | None:
    """Return the run with this id or, if it has since moved or joined another, the one that its documents are in."""
    if stored := StoredRun.objects.filter(pk=run_id).first():
        return stored
    for documents in (
        Document.objects.filter(former_runs__run_id=run_id),
        Document.objects.filter(first_run_id=run_id),
    ):
        for present_id in documents.order_by("pk").values_list("run_id", flat=True):
            if stored := StoredRun.objects.filter(pk=present_id).first():
                return stored
    return None


def remember_run(row: Addressed, earlier_id: str) -> None:
    """Note the run that a document has just left, if it has left one, so that `find_run` can follow it."""
    if isinstance(row, Document) and earlier_id not in ("", row.run_id, row.first_run_id):
        FormerRun.objects.get_or_create(run_id=earlier_id, document=row)


def anchor_among(documents: Iterable[Document]) -> Document | None:
    """Return the document on which to hang something about their run.

    It is the first that has a pull request, since such a document never parts from the run, or else the first.
    """
    return min(documents, key=lambda document: (document.pr is None, document.pk), default=None)


def hand_over(document: Document) -> None:
    """Hang whatever hangs on a document that no longer counts, such as escapes, on one that counts in its run."""
    others = Document.objects.filter(run_id=document.run_id, state=Document.State.READ).only("pr")
    heir = anchor_among(others)
    if heir is None:
        return
    for relation in Document._meta.related_objects:
        if relation.related_model in (ReviewPlace, StoredSum):
            # These are the document's own contents.
            continue
        if isinstance(relation, ManyToOneRel) and relation.on_delete is CASCADE:
            name = relation.field.name
            relation.field.model._base_manager.filter(**{name: document}).update(**{name: heir})
