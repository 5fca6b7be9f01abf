"""The ledger: each dial-down and trial, with what it promised and what has come of it."""

from .entries import ledger_entries
from .outcomes import outcome_of
from .report_line import line

__all__ = ["ledger_entries", "line", "outcome_of"]
