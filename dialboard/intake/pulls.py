"""Fill in what a run's documents lack from its pull request, and keep looking until that closes."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from hashlib import sha256

from django.db.models import QuerySet
from django.utils import timezone

from dialboard.profiles.board import Board
from dialboard.rules.floors import Surface, floors_among, implied
from postmortems.assembly import assemble
from postmortems.models import IngestSettings, PullRequest, StoredRun
from postmortems.parsing.record import Facts
from postmortems.parsing.vocabulary import Acceptance
from postmortems.signals import Cause
from postmortems.sources.base import MissingError, SourceError
from postmortems.sources.github_pulls import Pull
from postmortems.transactions import write_transaction

from .kinds import GITHUB
from .models import Feed

LOOK_AGAIN = timedelta(hours=1)
AFTER_FAILING = timedelta(days=1)
TRIES = 3
REFRESHED_A_STEP = 200


def facts_of(pull: Pull, feed: Feed, known: Mapping[str, Surface]) -> Facts:
    summary, surfaces = pull.summary, implied(pull.paths, known)
    labels = {label.name.casefold() for label in summary.labels}
    # A list that GitHub cut short can show a floor, but not that there is none.
    whole = pull.files >= (summary.changed_files or 0) or floors_among(surfaces, known)
    facts = {
        "surfaces": sorted(surfaces) if whole else None,
        "change_type": next((change_type for label, change_type in feed.change_types if label in labels), None),
        "pr_size.files_changed": summary.changed_files,
        "pr_size.additions": summary.additions,
        "pr_size.deletions": summary.deletions,
        "acceptance": Acceptance.REJECTED if pull.closed else Acceptance.AWAITING_REVIEW,
    }
    if pull.merged:
        facts["acceptance"] = Acceptance.MERGED
        if handed_over := pull.labelled.get(feed.rework_label.casefold()):
            rework = sum(written > handed_over for written in pull.written)
            if rework or pull.commits >= (summary.commits or 0):
                facts["acceptance"] = Acceptance.MERGED_AFTER_REWORK if rework else Acceptance.MERGED_AS_IS
            facts["rework_commits"] = rework if pull.commits >= (summary.commits or 0) else None
    return {path: value for path, value in facts.items() if value is not None}


def _basis(feed: Feed, known: Mapping[str, Surface]) -> str:
    return sha256(repr((feed.change_types, feed.rework_label, known)).encode()).hexdigest()[:16]


def pulls_of(feed: Feed) -> QuerySet[PullRequest]:
    return PullRequest.objects.filter(repo=feed.name) if feed.kind == GITHUB else PullRequest.objects.none()


def due_pulls(feed: Feed) -> QuerySet[PullRequest]:
    """One that keeps failing goes last, so it holds up no other."""
    return pulls_of(feed).filter(due_at__lte=timezone.now()).order_by("failures", "-number")


def find_new_pulls(feed: Feed) -> None:
    """Those of every run in its repository, however the run arrived."""
    if feed.kind == GITHUB:
        runs = StoredRun.objects.filter(repo=IngestSettings.current().current_name(feed.name), pr__isnull=False)
        numbers = runs.exclude(pr__in=pulls_of(feed).values("number")).order_by().values_list("pr", flat=True)
        rows = [PullRequest(repo=feed.name, number=number, due_at=timezone.now()) for number in set(numbers) if number]
        PullRequest.objects.bulk_create(rows, ignore_conflicts=True)


def keep(feed: Feed, row: PullRequest, pull: Pull) -> None:
    row.failures, row.problem = 0, ""
    if pull.pending:
        row.gathering = pull.model_dump_json()
        row.save()
        return
    row.gathering, row.seen = "", pull.model_dump_json()
    row.due_at = None if pull.closed else timezone.now() + LOOK_AGAIN
    row.save()
    _derive(feed, [row], Cause.DOCUMENTS)


def is_hopeless(row: PullRequest, error: SourceError) -> bool:
    """A document can name a number that is no pull request."""
    return isinstance(error, MissingError) or row.failures + 1 >= TRIES


def put_off(row: PullRequest, error: SourceError) -> None:
    hopeless = is_hopeless(row, error)
    row.failures += 1
    row.problem = error.cause
    if hopeless:
        row.due_at, row.gathering = timezone.now() + AFTER_FAILING, ""
    row.save(update_fields=["failures", "problem", "due_at", "gathering"])


def refresh_facts() -> bool:
    """Apply a changed mapping, label or path pattern to some of the pull requests. Says whether there are more."""
    for feed in Feed.objects.filter(kind=GITHUB):
        stale = pulls_of(feed).exclude(basis__in=("", _basis(feed, Board().outline.surfaces)))
        if stale.exists():
            with write_transaction():
                _derive(feed, list(stale[:REFRESHED_A_STEP]), Cause.REBUILD)
            return True
    return False


def _derive(feed: Feed, rows: Sequence[PullRequest], cause: Cause) -> None:
    board, changed = Board(), []
    for row in rows:
        facts = facts_of(Pull.model_validate_json(row.seen), feed, board.outline.surfaces)
        changed += [row.number] * (facts != row.facts)
        row.facts, row.basis = facts, _basis(feed, board.outline.surfaces)
    PullRequest.objects.bulk_update(rows, ["facts", "basis"])
    runs = StoredRun.objects.filter(repo=board.ingest_settings.current_name(feed.name), pr__in=changed)
    if ids := set(runs.values_list("pk", flat=True)):
        assemble(ids, board.ingest_settings, cause)
