"""The report's one line on the latest cut."""

from django.urls import reverse

from dialboard.display import bot_ledger, ledger_words
from dialboard.display.blocks import Link, Text
from dialboard.profiles.board import Board

from .bot_outcomes import bot_outcome_of
from .entries import ledger_entries
from .outcomes import outcome_of


def line(board: Board) -> Text | None:
    """Return the verdict on the latest cut as of the board's moment, or None if there has been no cut."""
    entries = ledger_entries(board)
    if not entries:
        return None
    latest = entries[0]
    if latest.bots:
        verdict = bot_ledger.short_verdict(bot_outcome_of(board, latest), board.now)
    else:
        verdict = ledger_words.short_verdict(outcome_of(board, latest, entries), board.now)
    link = Link("The last cut", f"{reverse('savings')}#{latest.anchor}")
    return [link, f" was {ledger_words.in_short(latest)}. ", verdict]
