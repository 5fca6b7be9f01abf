"""Keep track of the pull requests that runs name: which to look at next, and what each look brought."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from hashlib import sha256

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from dialboard.profiles.board import Board
from dialboard.rules.floors import Surface
from postmortems.assembly import assemble
from postmortems.models import Document, IngestSettings, PullRequest, StoredRun
from postmortems.parsing.record import Address
from postmortems.placement import place
from postmortems.reverts import note_reverts
from postmortems.signals import Cause
from postmortems.sources import github_pulls
from postmortems.sources.base import MissingError, SourceError, UnavailableError
from postmortems.sources.github_pulls import Pull, PullProgress
from postmortems.transactions import write_transaction
from postmortems.versions import derived_version

from .bots.storing import REF_PREFIX
from .models import Feed
from .pull_facts import facts_of

LOOK_AGAIN = timedelta(hours=1)
AFTER_FAILING = timedelta(days=1)
TRIES = 3
REFRESHED_A_STEP = 200


def pulls_of(feed: Feed) -> QuerySet[PullRequest]:
    if not feed.definition.is_repository:
        return PullRequest.objects.none()
    return PullRequest.objects.filter(repo=feed.name)


def due_pulls(feed: Feed) -> QuerySet[PullRequest]:
    """Return those that are due for a look. One that keeps failing goes last, so it holds up no other."""
    return pulls_of(feed).filter(due_at__lte=timezone.now()).order_by("failures", "-number")


def find_new_pulls(feed: Feed) -> None:
    """Start following the pull request of every run in the source's repository, however the run arrived.

    A run that only review bots made is left out. No floor or row applies to it, and a look takes up to four requests.
    """
    if not feed.definition.is_repository:
        return
    runs = StoredRun.objects.filter(repo=IngestSettings.current().current_name(feed.name), pr__isnull=False)
    documents = Document.objects.filter(run_id=OuterRef("pk"), state=Document.State.READ)
    runs = runs.filter(Exists(documents.exclude(counted_by__ref__startswith=REF_PREFIX)))
    numbers = runs.exclude(pr__in=pulls_of(feed).values("number")).order_by().values_list("pr", flat=True)
    rows = [PullRequest(repo=feed.name, number=number, due_at=timezone.now()) for number in set(numbers) if number]
    PullRequest.objects.bulk_create(rows, ignore_conflicts=True)


def look_further(row: PullRequest) -> PullProgress:
    """Make the next request about a pull request. It stores nothing."""
    if row.gathering:
        return github_pulls.continue_look(row.repo, row.number, Pull.model_validate_json(row.gathering))
    return github_pulls.begin_look(row.repo, row.number, _last_look(row))


def _last_look(row: PullRequest) -> Pull | None:
    return Pull.model_validate_json(row.seen) if row.seen else None


def keep(feed: Feed, row: PullRequest, pull: Pull) -> None:
    """Store a look. Once it is whole, its runs get what it shows."""
    if pull.description:
        note_reverts(feed.name, {row.number: pull.description})
    row.failures = 0
    row.problem = " ".join(f"Its {name} are unknown. {cause}" for name, cause in pull.unavailable.items())
    if pull.pending:
        row.gathering = pull.model_dump_json()
        row.save()
        return
    row.gathering = ""
    row.seen = pull.model_dump_json()
    if not pull.closed:
        row.due_at = timezone.now() + LOOK_AGAIN
    elif pull.unavailable:
        row.due_at = timezone.now() + AFTER_FAILING
    else:
        row.due_at = None
    row.save()
    _derive(feed, [row], Cause.DOCUMENTS)


def is_hopeless(row: PullRequest, error: SourceError) -> bool:
    """Return whether to stop asking for now. A document can name a number that is no pull request."""
    return isinstance(error, MissingError | UnavailableError) or row.failures + 1 >= TRIES


def note_failure(row: PullRequest, error: SourceError) -> None:
    row.failures += 1
    row.problem = error.cause
    row.save(update_fields=["failures", "problem"])


def give_up(feed: Feed, row: PullRequest, error: SourceError) -> None:
    """Go on without the list that fails or, if it is the pull request itself that does, put that off for a day."""
    if row.gathering:
        so_far = Pull.model_validate_json(row.gathering)
        keep(feed, row, github_pulls.without_pending_list(so_far, error.cause, _last_look(row)))
        return
    note_failure(row, error)
    row.due_at = timezone.now() + AFTER_FAILING
    row.save(update_fields=["due_at"])


def refresh_facts() -> bool:
    """Work out again the facts of some pull requests whose basis has changed. Return whether there may be more."""
    for feed in Feed.objects.defer("cursor"):
        if not feed.definition.is_repository:
            continue
        stale = pulls_of(feed).exclude(basis__in=("", _basis(feed, Board().outline.surfaces)))
        if stale.exists():
            with write_transaction():
                _derive(feed, list(stale[:REFRESHED_A_STEP]), Cause.REBUILD)
            return True
    return False


def _basis(feed: Feed, surfaces: Mapping[str, Surface]) -> str:
    """Return a hash of all that facts depend on: the source's settings, the table's patterns, and the code."""
    inputs = (feed.change_types, feed.rework_label, surfaces, derived_version())
    return sha256(repr(inputs).encode()).hexdigest()[:16]


def _derive(feed: Feed, rows: Sequence[PullRequest], cause: Cause) -> None:
    board = Board()
    surfaces = board.outline.surfaces
    basis = _basis(feed, surfaces)
    changed = []
    branches = set()
    for row in rows:
        pull = Pull.model_validate_json(row.seen)
        facts = facts_of(pull, feed, surfaces)
        branches |= _take_branch(row, pull, facts.get("branch", ""))
        if facts != row.facts:
            changed.append(row.number)
        row.facts = facts
        row.basis = basis
    PullRequest.objects.bulk_update(rows, ["facts", "basis", "branch", "opened_at", "closed_at"])
    repo = board.ingest_settings.current_name(feed.name)
    run_ids = set(StoredRun.objects.filter(repo=repo, pr__in=changed).values_list("pk", flat=True))
    run_ids |= place([], [Address(repo=repo, branch=branch) for branch in branches])
    if run_ids:
        assemble(run_ids, board.ingest_settings, cause)


def _take_branch(row: PullRequest, pull: Pull, branch: str) -> set[str]:
    """Note which branch the pull request had, and when. Return the branches whose runs may have to join or part."""
    before = (row.branch, row.opened_at, row.closed_at)
    row.branch = branch
    row.opened_at = pull.summary.created_at
    row.closed_at = pull.summary.merged_at or pull.summary.closed_at
    return set() if before == (row.branch, row.opened_at, row.closed_at) else {before[0], branch}
