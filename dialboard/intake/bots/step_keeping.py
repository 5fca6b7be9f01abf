"""Keep a step of the sweep of review bots."""

from collections.abc import Iterator
from contextlib import contextmanager

from dialboard.intake.models import BotSweep
from dialboard.intake.step_keeping import keeping_step
from postmortems.sources.base import LimitedError

from .cursor import BotCursor


@contextmanager
def keeping_request(sweep: BotSweep, cursor: BotCursor, pause: LimitedError | None = None) -> Iterator[None]:
    """Open the transaction that keeps what a request brought, with the cursor and counts as the caller leaves them."""
    with keeping_step(sweep.feed, pause):
        yield
        sweep.requests += 1
        sweep.cursor = cursor.model_dump(mode="json")
        sweep.save(update_fields=["cursor", "requests", "pulls_read", "problem"])
