"""Record that a bot is cancelled, or on again. Dialboard switches nothing off: the lead does, at the bot's vendor."""

from dialboard.rules.cuts import bot_cut
from dialboard.rules.table import RefusedError
from dialboard.tallies.scope import Scope
from postmortems.transactions import write_transaction

from .board import Board
from .cut_support import support_for
from .models import Cancellation
from .promising import promise_for_bots


def why_not_cancellable(board: Board, lane: str) -> str:
    """Say why a bot can't be cancelled on evidence. It is empty if it can."""
    cut = bot_cut(lane)
    support = support_for(board, None, cut.dial, cut.to)
    if support.refusal:
        return support.refusal
    if lane in board.bots.on_trial:
        return f"{lane} is off on trial. End the trial first."
    if not support.supported:
        return f"The evidence doesn't support cancelling {lane}. {support.text}."
    return ""


@write_transaction()
def cancel_bot(lane: str, replayed: Scope, by: str, reason: str) -> Cancellation:
    """Record a cancellation that the evidence supports. The promise is from the replayed weeks."""
    board = Board()
    why_not = why_not_cancellable(board, lane)
    if why_not:
        raise RefusedError(why_not)
    promise = promise_for_bots(board, [bot_cut(lane)], replayed)
    return Cancellation.objects.create(lane=lane, at=board.now, by=by, reason=reason, promise=promise.model_dump_json())


@write_transaction()
def turn_back_on(number: int, by: str) -> Cancellation:
    """End a cancellation. Going up needs no evidence."""
    cancellation = Cancellation.objects.filter(pk=number, ended_at=None).first()
    if cancellation is None:
        raise RefusedError("That bot is already on.")
    cancellation.ended_at = Board().now
    cancellation.ended_by = by
    cancellation.save()
    return cancellation
