"""What documents and pull requests say of the runs that some branches were for."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.utils.functional import cached_property

from .branches import SHARED_BRANCHES, Tie, runs_at
from .models import Document, IngestSettings, PullRequest, run_id
from .parsing.record import Address

_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_STILL_OPEN = datetime.max.replace(tzinfo=UTC)


class Branch(NamedTuple):
    """A label keeps two runs apart on a branch, as it does on a pull request."""

    repo: str
    name: str
    label: str = ""


def branch_of(document: Document) -> Branch | None:
    """Return the branch by which a document can be tied to others, if it has one."""
    if document.branch in SHARED_BRANCHES:
        return None
    return Branch(document.repo, document.branch, document.label)


class BranchTies:
    """Finds the run for what names only a branch.

    By a document's id, `runs` has the run that it ties its branch to, and `review_times` the times of its reviews.
    """

    def __init__(
        self, documents: Sequence[Document], runs: Mapping[int, str], review_times: Mapping[int, list[datetime]]
    ) -> None:
        self._runs = runs
        self._review_times = review_times
        self._documents: defaultdict[Branch, list[Document]] = defaultdict(list)
        for document in documents:
            if branch := branch_of(document):
                self._documents[branch].append(document)
        self._timelines: dict[Branch, dict[datetime, str]] = {}

    def run_of_review(self, document: Document, started_at: datetime) -> str | None:
        branch = branch_of(document)
        return self._timeline(branch).get(started_at) if branch else None

    def run_of_document(self, document: Document) -> str | None:
        branch = branch_of(document)
        return self._timeline(branch).get(self._time_of(document, branch)) if branch else None

    def _timeline(self, branch: Branch) -> dict[datetime, str]:
        """Return the run at the time of each review and document on the branch that names none."""
        if branch not in self._timelines:
            times: list[datetime] = []
            for document in self._documents[branch]:
                if document.pk not in self._runs:
                    times += self._review_times.get(document.pk) or [self._time_of(document, branch)]
            ties = [*self._stated_ties(branch), *self._pull_request_ties[branch]]
            self._timelines[branch] = runs_at(times, ties, min(self._reviews_on(branch), default=None))
        return self._timelines[branch]

    def _reviews_on(self, branch: Branch) -> list[datetime]:
        times: list[datetime] = []
        for document in self._documents[branch]:
            times += self._review_times.get(document.pk, ())
        return times

    def _time_of(self, document: Document, branch: Branch) -> datetime:
        """Return a document's date. One with none is about the branch's latest review, if it was written after that."""
        latest_review = max(self._reviews_on(branch), default=document.written_at)
        return _stated_date(document) or min(document.written_at, latest_review)

    def _stated_ties(self, branch: Branch) -> Iterator[Tie]:
        for document in self._documents[branch]:
            run = self._runs.get(document.pk)
            times = self._review_times.get(document.pk)
            if run and times:
                yield Tie(run, min(times), max(times))
            elif run and (swept := _times_of_bots(document)):
                yield Tie(run, min(swept), max(swept))
            elif run and not document.has_measured_reviews:
                date = _stated_date(document) or self._guessed_date(document, branch)
                yield Tie(run, date, date, written_at=document.written_at)

    def _guessed_date(self, document: Document, branch: Branch) -> datetime:
        """Return when an undated document was written or, if the branch has a later pull request, its first review."""
        numbers = [other.pr for other in self._documents[branch] if other.pr]
        if document.pr and document.pr < max(numbers):
            return min([document.written_at, *self._reviews_on(branch)])
        return document.written_at

    @cached_property
    def _pull_request_ties(self) -> defaultdict[Branch, list[Tie]]:
        """What a GitHub source knows of the pull requests that have runs."""
        ties: defaultdict[Branch, list[Tie]] = defaultdict(list)
        pulls = list(PullRequest.objects.filter(branch__in={branch.name for branch in self._documents}).defer("seen"))
        if not pulls:
            return ties
        ingest_settings = IngestSettings.current()
        addresses = [Address(repo=ingest_settings.current_name(pull.repo), pr=pull.number) for pull in pulls]
        with_documents = _with_documents({run_id(address) for address in addresses})
        for pull, address in zip(pulls, addresses, strict=True):
            if run_id(address) in with_documents:
                tie = Tie(run_id(address), pull.opened_at or _LONG_AGO, pull.closed_at or _STILL_OPEN, final=True)
                ties[Branch(address.repo, pull.branch)].append(tie)
        return ties


def _with_documents(run_ids: Collection[str]) -> set[str]:
    """Return those of the pull requests' runs that some document names."""
    states = (Document.State.READ, Document.State.DELETED)
    documents = Document.objects.filter(run_id__in=run_ids, pr__isnull=False, state__in=states)
    return set(documents.values_list("run_id", flat=True))


def _times_of_bots(document: Document) -> list[datetime]:
    """Return when a pull request showed signs of life, by its bots' reviews and its date, however late it was swept."""
    if document.state != Document.State.READ or document.has_measured_reviews or not document.record.bots:
        return []
    times = [review.at for review in document.record.bots.reviews]
    if date := _stated_date(document):
        times.append(date)
    return times


def _stated_date(document: Document) -> datetime | None:
    if document.has_measured_reviews or document.state != Document.State.READ:
        return None
    facts = document.record.facts
    written = facts.get("finished_at", facts.get("date"))
    if not written:
        return None
    date = datetime.fromisoformat(written)
    return date if date.tzinfo else date.replace(tzinfo=UTC)
