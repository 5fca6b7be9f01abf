"""Keep what was read from the tallies until they change. Pages are opened far more often than runs arrive."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connection

P = ParamSpec("P")
T = TypeVar("T")

ANSWERS_KEPT = 16

# Plain SQL, since the ORM would take ten times as long over these, several times a page.
_READ = "SELECT value FROM tallies_stamp"
_RENEW = "INSERT INTO tallies_stamp (id, value) VALUES (1, %s) ON CONFLICT (id) DO UPDATE SET value = excluded.value"


def new_stamp() -> str:
    """Return a random stamp. A counter would come round again after a rollback or a restore."""
    return secrets.token_hex(16)


_held_stamp = ContextVar[str | None]("held_stamp", default=None)


def renew_stamp() -> None:
    """Tell every process, in the transaction that changes the tallies, to read them again."""
    with connection.cursor() as cursor:
        cursor.execute(_RENEW, [new_stamp()])


def _read_stamp() -> str | None:
    with connection.cursor() as cursor:
        cursor.execute(_READ)
        row = cursor.fetchone()
    return str(row[0]) if row else None


@contextmanager
def stamp_read_once() -> Iterator[None]:
    """Look only once at whether the tallies have changed. It is for a page that reads many sums and writes nothing."""
    token = _held_stamp.set(_read_stamp())
    try:
        yield
    finally:
        _held_stamp.reset(token)


def cached_until_tallies_change(read: Callable[P, T]) -> Callable[P, T]:
    """Cache a function of its hashable arguments and the tallies alone. Its answer is shared, so never alter it."""

    @lru_cache(maxsize=1)
    def reader_at(stamp: str) -> Any:
        return lru_cache(maxsize=ANSWERS_KEPT)(read)

    @wraps(read)
    def recall(*args: P.args, **kwargs: P.kwargs) -> T:
        stamp = _held_stamp.get() or _read_stamp()
        if stamp is None:
            return read(*args, **kwargs)
        answer: T = reader_at(stamp)(*args, **kwargs)
        return answer

    return recall
