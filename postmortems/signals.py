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
