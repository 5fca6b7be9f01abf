"""The run that each document, measured review and decision belongs in, among some that are linked to each other."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from django.utils.functional import cached_property

from .branch_ties import BranchTies, branch_of
from .models import Decision, Document, ReviewPlace, run_id
from .parsing.measured import group_names


class Homes:
    """Works out the ids of runs, and changes nothing.

    A document that names a pull request is in its run. One that names an item joins the item's one pull request. One
    that names only a branch goes by time. Each measured review is placed by itself, and its document follows.
    """

    def __init__(self, documents: Sequence[Document], places: Sequence[ReviewPlace]) -> None:
        self._documents = documents
        self._places = places
        self._by_id = {document.pk: document for document in documents}
        self._names = group_names((place.row_id, place.review_id) for place in places)

    def of_review(self, review_id: str) -> str | None:
        return self._of_reviews.get(self._names.get(review_id, ""))

    def of_document(self, document: Document) -> str:
        """Return a document's run. If its reviews are in several, it is the one that it names or else the latest."""
        named = self._named_run(document)
        if places := self._places_by_document.get(document.pk):
            homes = [self.of_review(place.review_id) or named for place in places]
            return named if named in homes else homes[-1]
        if document.is_of_a_branch:
            return self._all_ties.run_of_document(document) or named
        return named

    def of_decision(self, decision: Decision) -> str:
        """Return a decision's run: that of the review that it follows, or else of a document at its address."""
        if home := self.of_review(decision.review_id):
            return home
        if decision.pr:
            return decision.run_id
        if decision.item:
            return self._item_runs.get(_item_of(decision)) or run_id(decision.address)
        for document in self._documents:
            if document.address == decision.address:
                return self.of_document(document)
        return decision.run_id

    def _named_run(self, document: Document) -> str:
        if not document.pr and _item_of(document) in self._item_runs:
            return self._item_runs[_item_of(document)]
        return run_id(document.address)

    @cached_property
    def _item_runs(self) -> dict[tuple[str, str, str], str]:
        """The run of each item that has just one pull request, by its own documents or else by its branch."""
        stated = defaultdict(set)
        for document in self._documents:
            if document.pr and document.item:
                stated[_item_of(document)].add(run_id(document.address))
        by_branch = defaultdict(set)
        for document in self._documents:
            if document.item and _item_of(document) not in stated and branch_of(document):
                by_branch[_item_of(document)].add(self._pull_request_ties.run_of_document(document))
        of_other_items = {None}.union(*stated.values())
        candidates = {item: runs - of_other_items for item, runs in by_branch.items()} | stated
        return {item: str(*runs) for item, runs in candidates.items() if len(runs) == 1}

    @cached_property
    def _places_by_document(self) -> dict[int, list[ReviewPlace]]:
        """Each document's reviews, the earliest first."""
        by_document = defaultdict(list)
        for place in sorted(self._places, key=self._time_of):
            by_document[place.document_id].append(place)
        return dict(by_document)

    @cached_property
    def _deciding_places(self) -> dict[str, ReviewPlace]:
        """For each review, its place in the document that decides its run: the last that names a pull request."""
        deciding = {}
        for place in sorted(self._places, key=self._authority):
            deciding[self._names[place.review_id]] = place
        return deciding

    def _authority(self, place: ReviewPlace) -> tuple[bool, datetime, int]:
        document = self._by_id[place.document_id]
        return document.pr is not None, document.written_at, document.pk

    def _time_of(self, place: ReviewPlace) -> datetime:
        return place.started_at or self._by_id[place.document_id].written_at

    @cached_property
    def _review_times(self) -> dict[int, list[datetime]]:
        """By a document's id, the times of the reviews whose run it decides."""
        times = defaultdict(list)
        for place in self._deciding_places.values():
            times[place.document_id].append(self._time_of(place))
        return dict(times)

    @cached_property
    def _pull_request_ties(self) -> BranchTies:
        runs = {document.pk: run_id(document.address) for document in self._documents if document.pr}
        return BranchTies(self._documents, runs, self._review_times)

    @cached_property
    def _all_ties(self) -> BranchTies:
        runs = {document.pk: self._named_run(document) for document in self._documents if not document.is_of_a_branch}
        return BranchTies(self._documents, runs, self._review_times)

    @cached_property
    def _of_reviews(self) -> dict[str, str]:
        homes = {}
        for name, place in self._deciding_places.items():
            document = self._by_id[place.document_id]
            homes[name] = self._named_run(document)
            if document.is_of_a_branch:
                homes[name] = self._all_ties.run_of_review(document, self._time_of(place)) or homes[name]
        return homes


def _item_of(row: Document | Decision) -> tuple[str, str, str]:
    return row.repo, row.item, row.label
