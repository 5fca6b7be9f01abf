"""Give each thread its turn to write to SQLite.

SQLite has no queue. A writer that finds it busy sleeps and tries again, so a task that commits and at once begins
again can keep a post out for as long as it has work. Here a writer holds a gate until SQLite lets it in, and whoever
wrote last must come through the same gate.
"""

from collections.abc import Callable
from threading import Lock
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")
# The gate only orders writers. Without a limit, each would sit out SQLite's whole timeout behind the one before.
_SECONDS_AT_GATE = 5
_gate = Lock()


def _in_turn(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    """Run a statement. One that starts a write holds the gate while it waits for SQLite."""
    in_transaction = context["connection"].connection.in_transaction
    if in_transaction or not sql.startswith(_WRITES):
        return execute(sql, params, many, context)
    has_gate = _gate.acquire(timeout=_SECONDS_AT_GATE)
    try:
        return execute(sql, params, many, context)
    finally:
        if has_gate:
            _gate.release()


def take_turns(connection: BaseDatabaseWrapper, **kwargs: Any) -> None:
    """Make a SQLite connection use the gate. `connection_created` calls this again whenever it is reopened."""
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        # `execute_wrapper` removes the last one as its block ends.
        connection.execute_wrappers.insert(0, _in_turn)
