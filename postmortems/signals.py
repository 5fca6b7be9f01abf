"""The one signal by which whatever is counted from runs hears that they changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum, auto

from django.dispatch import Signal

from .models import IngestSettings, StoredRun


class Cause(Enum):
    DOCUMENTS = auto()
    EDIT = auto()
    DECISION = auto()
    MATCH = auto()
    REBUILD = auto()


@dataclass(frozen=True)
class Change:
    """One run before and after. None means that it did not, or does not, exist."""

    id: str
    old: StoredRun | None
    new: StoredRun | None


runs_changed = Signal()
"""Sent inside the transaction that changed runs, with `changes` (a list of Change), `cause` and `ingest_settings`."""

spending_changed = Signal()
"""Sent inside the transaction that changed the totals of the spending that is in no run."""

_gathered: ContextVar[dict[str, Change] | None] = ContextVar("gathered", default=None)


def announce(changes: list[Change], cause: Cause, ingest_settings: IngestSettings) -> None:
    """Send `runs_changed` or, inside `as_one_change`, keep the changes for it to send."""
    gathered = _gathered.get()
    if gathered is None:
        if changes:
            runs_changed.send(StoredRun, changes=changes, cause=cause, ingest_settings=ingest_settings)
        return
    for change in changes:
        first_change = gathered.get(change.id, change)
        gathered[change.id] = Change(change.id, first_change.old, change.new)


@contextmanager
def as_one_change(cause: Cause) -> Iterator[None]:
    """Announce only where the runs began and ended, since a hit can leave or come back in the steps between."""
    gathered: dict[str, Change] = {}
    token = _gathered.set(gathered)
    try:
        yield
    finally:
        _gathered.reset(token)
    changes = [change for change in gathered.values() if change.old or change.new]
    if changes:
        announce(changes, cause, IngestSettings.current())
