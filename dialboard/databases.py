"""The settings of each database that Dialboard runs on."""

import sys
from pathlib import Path
from typing import Any

import dj_database_url

_POSTGRES_OPTIONS = {
    "connect_timeout": 5,
    # Writers take turns, so one whose machine vanished with the lock must not stop the rest for the hours TCP waits.
    "options": "-c lock_timeout=60s -c idle_in_transaction_session_timeout=5min",
}


def sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A transaction that reads and then writes fails at once, whatever the timeout, unless it starts so.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=FAST",
        },
    }


def database(url: str, home: Path) -> dict[str, Any]:
    """The address is never quoted, since it may hold a password."""
    if not url:
        return sqlite(home / "dialboard.sqlite3")
    try:
        found = dict(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
    except ValueError:
        found = {}
    if found.get("ENGINE") != "django.db.backends.postgresql" or not found.get("NAME"):
        sys.exit("DATABASE_URL must be like postgres://user:password@host/name, with the password percent-encoded.")
    return found | {"OPTIONS": {**_POSTGRES_OPTIONS, **found.get("OPTIONS", {})}}  # type: ignore[dict-item]
