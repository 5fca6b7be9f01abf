"""Find all the documents whose run can depend on some others: by an item, a branch or a measured review."""

from collections.abc import Collection, Iterable
from itertools import product

from django.db.models import Q, QuerySet

from . import queries
from .branches import SHARED_BRANCHES
from .models import Decision, Document, ReviewPlace
from .parsing.record import Address

_PLACED = (Document.State.READ, Document.State.DELETED)


class Neighbours:
    """The read documents, and the markers of deleted ones, that are linked to the given ones by any chain.

    It makes one query for documents that name only pull requests and items, and none for pull requests alone.
    """

    def __init__(self, addresses: Iterable[Address], measurement_ids: Collection[int], review_ids: Collection[str]):
        self._documents: dict[int, Document] = {}
        self._items: set[tuple[str, str]] = set()
        self._branches: set[tuple[str, str, str]] = set()
        found = self._at(list(addresses)) + _listing(review_ids) + _sharing_reviews(measurement_ids)
        asked_ids = set(measurement_ids)
        while new := self._add(found):
            new_ids = {document.pk for document in new if document.has_measured_reviews} - asked_ids
            found = self._at([document.address for document in new]) + _sharing_reviews(new_ids)
        self.documents = sorted(self._documents.values(), key=lambda document: document.pk)

    def _add(self, documents: Iterable[Document]) -> list[Document]:
        """Keep these documents, and return those that were not known."""
        new = {document.pk: document for document in documents if document.pk not in self._documents}
        self._documents |= new
        return list(new.values())

    def _at(self, addresses: list[Address]) -> list[Document]:
        return self._of_items(addresses) + self._of_branches(addresses)

    def _of_items(self, addresses: list[Address]) -> list[Document]:
        wanted = {(address.repo, address.item) for address in addresses if address.item} - self._items
        if not wanted:
            return []
        repos = {repo for repo, _ in wanted}
        items = {item for _, item in wanted}
        self._items.update(product(repos, items))
        return queries.documents_of_items(repos, items)

    def _of_branches(self, addresses: list[Address]) -> list[Document]:
        wanted = {(address.repo, address.branch, address.label) for address in addresses} - self._branches
        wanted = {(repo, branch, label) for repo, branch, label in wanted if branch not in SHARED_BRANCHES}
        if not wanted:
            return []
        self._branches |= wanted
        repos, branches, labels = zip(*wanted, strict=True)
        documents = queries.documents_of_branches(set(repos), set(branches), set(labels))
        return [document for document in documents if (document.repo, document.branch, document.label) in wanted]

    def review_places(self) -> list[ReviewPlace]:
        ids = [document.pk for document in self.documents if document.has_measured_reviews]
        return list(ReviewPlace.objects.filter(document__in=ids).order_by("pk")) if ids else []

    def decisions(self) -> list[Decision]:
        """Return the decisions that go where these documents go."""
        found: list[Decision] = []
        if self._items:
            found += queries.decisions_of_items({repo for repo, _ in self._items}, {item for _, item in self._items})
        following = list(filter(_can_carry_decisions, self.documents))
        if following:
            reviews = ReviewPlace.objects.filter(document__in=following).values("review_id")
            on_a_branch = Q(pr=None, item="", branch__in={document.branch for document in following})
            found += Decision.objects.filter(Q(review_id__in=reviews) | on_a_branch)
        return list({decision.pk: decision for decision in found}.values())


def _can_carry_decisions(document: Document) -> bool:
    return document.has_measured_reviews or document.is_of_a_branch


def _sharing_reviews(document_ids: Collection[int]) -> list[Document]:
    if not document_ids:
        return []
    review_ids = ReviewPlace.objects.filter(document__in=document_ids).values("review_id")
    return _of_places(ReviewPlace.objects.filter(review_id__in=review_ids))


def _listing(review_ids: Collection[str]) -> list[Document]:
    return _of_places(ReviewPlace.objects.filter(review_id__in=review_ids)) if review_ids else []


def _of_places(places: QuerySet[ReviewPlace]) -> list[Document]:
    return list(Document.objects.filter(pk__in=places.values("document"), state__in=_PLACED).defer("body", "reading"))
