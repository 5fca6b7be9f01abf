from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum, auto

from django.dispatch import Signal

from .models import StoredRun


class Cause(Enum):
    DOCUMENTS = auto()
    EDIT = auto()
    DECISION = auto()
    REBUILD = auto()


@dataclass(frozen=True)
class Change:
    """One run before and after. None means that it did not, or does not, exist."""

    id: str
    old: StoredRun | None
    new: StoredRun | None


runs_changed = Signal()
"""Sent with `changes`, a list of Change, and their `cause`, inside the transaction that made them."""

_gathered: ContextVar[dict[str, Change] | None] = ContextVar("gathered", default=None)


def announce(changes: list[Change], cause: Cause) -> None:
    if (gathered := _gathered.get()) is not None:
        for change in changes:
            gathered[change.id] = Change(change.id, gathered.get(change.id, change).old, change.new)
    elif changes:
        runs_changed.send(StoredRun, changes=changes, cause=cause)


@contextmanager
def as_one_change(cause: Cause) -> Iterator[None]:
    """Announce only where the runs began and ended, since a hit can leave or come back in the steps between."""
    gathered: dict[str, Change] = {}
    token = _gathered.set(gathered)
    try:
        yield
    finally:
        _gathered.reset(token)
    announce([change for change in gathered.values() if change.old or change.new], cause)
