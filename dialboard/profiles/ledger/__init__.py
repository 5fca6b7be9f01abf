"""The ledger: each dial-down, trial and cancelled bot, with what it promised and what has come of it."""

from .bot_outcomes import bot_outcome_of
from .entries import ledger_entries
from .outcomes import outcome_of
from .report_line import line

__all__ = ["bot_outcome_of", "ledger_entries", "line", "outcome_of"]
