"""Keep what was read from the tallies until they change. Pages are opened far more often than runs arrive."""

import secrets
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connection

P = ParamSpec("P")
T = TypeVar("T")

ANSWERS_KEPT = 16

# Plain SQL, since the ORM would take ten times as long over these, several times a page.
_READ = "SELECT value FROM tallies_stamp"
_RENEW = "INSERT INTO tallies_stamp (id, value) VALUES (1, %s) ON CONFLICT (id) DO UPDATE SET value = excluded.value"


def renew_stamp() -> None:
    """In the transaction that changes the tallies. A counter would come round again after a rollback or a restore."""
    with connection.cursor() as cursor:
        cursor.execute(_RENEW, [secrets.token_hex(16)])


def remembered(read: Callable[P, T]) -> Callable[P, T]:
    """For a function of its hashable arguments and the tallies alone. Its answer is shared, so never alter it."""

    @lru_cache(maxsize=1)
    def reader_at(stamp: str) -> Any:
        return lru_cache(maxsize=ANSWERS_KEPT)(read)

    @wraps(read)
    def recall(*args: P.args, **kwargs: P.kwargs) -> T:
        with connection.cursor() as cursor:
            cursor.execute(_READ)
            row = cursor.fetchone()
        return (reader_at(*row) if row else read)(*args, **kwargs)

    return recall
