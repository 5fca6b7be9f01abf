"""The report's one line on the latest cut."""

from django.urls import reverse

from dialboard.display import ledger_words
from dialboard.display.blocks import Link, Text
from dialboard.profiles.board import Board

from .entries import ledger_entries
from .outcomes import outcome_of


def line(board: Board) -> Text | None:
    """Return the verdict on the latest cut as of the board's moment, or None if there has been no cut."""
    entries = ledger_entries(board)
    if not entries:
        return None
    latest = entries[0]
    outcome = outcome_of(board, latest, entries)
    link = Link("The last cut", f"{reverse('savings')}#{latest.anchor}")
    return [link, f" was {ledger_words.in_short(latest)}. ", ledger_words.short_verdict(outcome, board.now)]
