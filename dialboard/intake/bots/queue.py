"""Which pull requests' comments are to be read, and in what order."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone

from dialboard.intake.models import BotPull, BotSweep
from dialboard.intake.pulls import AFTER_FAILING
from postmortems.bots.comments import CommentKind
from postmortems.parsing.tree import printable
from postmortems.sources.github_bots import Gathering, comment_key, fingerprint
from postmortems.sources.github_changes import ListedPull

State = BotPull.State
RECHECKED_RECENT = 3
RECHECKED_IN_TURN = 2


@dataclass(frozen=True)
class SeenComment:
    """A comment as a list of the whole repository shows it."""

    pr: int | None
    kind: CommentKind
    id: int
    body: str | None


def due_pulls(sweep: BotSweep) -> QuerySet[BotPull]:
    """Return those to be read, the newest first. One that has failed goes last, so it holds up no other."""
    return sweep.pulls.filter(state=State.DUE).order_by("failures", "-number")


def pulls_to_recheck(sweep: BotSweep) -> QuerySet[BotPull]:
    return sweep.pulls.filter(state=State.RECHECK).order_by("-number")


def queue_changed_pulls(sweep: BotSweep, listed: Iterable[ListedPull]) -> None:
    """Queue those of the pull requests that are new or have changed since they were last listed."""
    by_number = {pull.number: pull for pull in listed}
    known = dict(sweep.pulls.filter(number__in=by_number).values_list("number", "updated_at"))
    changed = [pull for pull in by_number.values() if known.get(pull.number) != pull.updated_at]
    BotPull.objects.bulk_create(
        [_due_row(sweep, pull) for pull in changed],
        update_conflicts=True,
        unique_fields=["sweep", "number"],
        update_fields=["url", "branch", "updated_at", "closed_at", "state", "gathering"],
    )


def _due_row(sweep: BotSweep, pull: ListedPull) -> BotPull:
    return BotPull(
        sweep=sweep,
        number=pull.number,
        url=printable(pull.url or ""),
        branch=printable(pull.branch or ""),
        opened_at=pull.created_at,
        updated_at=pull.updated_at,
        closed_at=pull.merged_at or pull.closed_at,
        state=State.DUE,
    )


def queue_edited_pulls(sweep: BotSweep, comments: list[SeenComment]) -> None:
    """Queue each pull request that has one of these comments, unless it was read with that very text."""
    rows = sweep.pulls.filter(number__in={comment.pr for comment in comments}).exclude(state=State.FAILED)
    edited = []
    for row in rows:
        if _differs(row, [comment for comment in comments if comment.pr == row.number]):
            edited.append(row.pk)
    sweep.pulls.filter(pk__in=edited).update(state=State.DUE, gathering="")


def _differs(row: BotPull, comments: list[SeenComment]) -> bool:
    """Return whether the comments are not as they were read. One that a reading has not reached is no change."""
    known = row.fingerprints
    has_read_all = not row.capped
    if row.state == State.DUE:
        known = gathering_of(row).fingerprints
        has_read_all = False
    for comment in comments:
        before = known.get(comment_key(comment.kind, comment.id))
        if before != fingerprint(comment.body) and (before or has_read_all):
            return True
    return False


def gathering_of(row: BotPull) -> Gathering:
    return Gathering.model_validate_json(row.gathering) if row.gathering else Gathering()


def queue_rechecks(sweep: BotSweep) -> None:
    """Queue a few pull requests for a look at their reviews: the last to change, and those checked longest ago.

    No list shows that a review's body was edited, and to ask every pull request would cost a request each.
    """
    read = sweep.pulls.filter(state=State.READ, has_bot_reviews=True).values_list("pk", flat=True)
    recent = list(read.order_by("-updated_at")[:RECHECKED_RECENT])
    in_turn = list(read.exclude(pk__in=recent).order_by("checked_at")[:RECHECKED_IN_TURN])
    sweep.pulls.filter(pk__in=recent + in_turn).update(state=State.RECHECK)


def queue_old_failures(sweep: BotSweep) -> None:
    sweep.pulls.filter(state=State.FAILED, checked_at__lte=timezone.now() - AFTER_FAILING).update(state=State.DUE)
