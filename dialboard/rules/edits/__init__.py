"""Every way that an adopted table can change. Each returns the next table, or refuses in words."""

from .base import Edit, EditKind
from .cells import UNDO_DAYS, answer_alarm, set_dial, stands_at, undo
from .exceptions import EXCEPTION_DAYS, end_exception, end_trial, grant_exception, grant_trial
from .limits import set_budget, set_tolerance
from .rows import MAX_ROWS, add_row, remove_row, restarts_for_new_row
from .surfaces import set_surface

__all__ = [
    "EXCEPTION_DAYS",
    "MAX_ROWS",
    "UNDO_DAYS",
    "Edit",
    "EditKind",
    "add_row",
    "answer_alarm",
    "end_exception",
    "end_trial",
    "grant_exception",
    "grant_trial",
    "remove_row",
    "restarts_for_new_row",
    "set_budget",
    "set_dial",
    "set_surface",
    "set_tolerance",
    "stands_at",
    "undo",
]
