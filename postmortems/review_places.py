"""The index of the measured reviews that documents list, and the records that a run reads by it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from .models import Document, ReviewPlace
from .parsing.record import Record


def index_reviews(documents: Iterable[Document]) -> None:
    """Give each id in these read documents its row. Rows that are there already keep their run."""
    measurements = [document for document in documents if document.has_measured_reviews]
    if not measurements:
        return
    stored = {_identity(place): place.pk for place in ReviewPlace.objects.filter(document__in=measurements)}
    wanted = {}
    for document in measurements:
        for place in _places_of(document):
            wanted[_identity(place)] = place
    if outdated := [pk for identity, pk in stored.items() if identity not in wanted]:
        ReviewPlace.objects.filter(pk__in=outdated).delete()
    ReviewPlace.objects.bulk_create([place for identity, place in wanted.items() if identity not in stored])


def _places_of(document: Document) -> list[ReviewPlace]:
    places = []
    for review in document.record.measured_reviews:
        for review_id in review.ids:
            place = ReviewPlace(review_id=review_id, row_id=review.ids[0], started_at=review.started_at)
            place.document_id = document.pk
            place.run_id = document.run_id
            places.append(place)
    return places


def _identity(place: ReviewPlace) -> tuple[object, ...]:
    return place.document_id, place.review_id, place.row_id, place.started_at


def is_contradicted(document: Document) -> bool:
    """Say whether a later document puts one of this one's reviews in another loop or repository."""
    if not document.has_measured_reviews:
        return False
    review_ids = ReviewPlace.objects.filter(document=document).values("review_id")
    sharing = ReviewPlace.objects.filter(review_id__in=review_ids).values("document")
    later = Document.objects.filter(pk__in=sharing, state=Document.State.READ, written_at__gt=document.written_at)
    for other in later.defer("body"):
        loops = {review.id: review.loop for review in document.record.measured_reviews}
        moved = any(loops.get(review.id, review.loop) != review.loop for review in other.record.measured_reviews)
        if moved or other.repo != document.repo:
            return True
    return False


class PlacedReviews:
    """Which measured reviews count in some runs. A document can have reviews in a run that it is not in itself."""

    def __init__(self, run_ids: Collection[str], documents: Sequence[Document]) -> None:
        self._rows: defaultdict[str, defaultdict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._documents = {document.pk: document for document in documents}
        if not run_ids:
            return
        places = ReviewPlace.objects.filter(run_id__in=run_ids, document__state=Document.State.READ)
        missing = set()
        for run_id, document_id, row_id in places.values_list("run_id", "document", "row_id"):
            self._rows[run_id][document_id].add(row_id)
            if document_id not in self._documents:
                missing.add(document_id)
        self._documents |= Document.objects.defer("body").in_bulk(missing)

    def lenders(self, run_id: str) -> list[Document]:
        """Return the documents of other runs that have reviews in this one."""
        documents = [self._documents[pk] for pk in self._rows[run_id]]
        return [document for document in documents if document.run_id != run_id]

    def record(self, document: Document, run_id: str) -> Record:
        """Return a document's record, less the reviews that count in other runs."""
        record = document.record
        if not record.measured_reviews:
            return record
        counted = self._rows[run_id][document.pk]
        reviews = [review for review in record.measured_reviews if review.id in counted]
        return record.model_copy(update={"measured_reviews": reviews})
