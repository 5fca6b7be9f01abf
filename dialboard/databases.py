"""The settings of each database that Dialboard runs on."""

import sys
from pathlib import Path
from typing import Any

import dj_database_url

SQLITE_FILE = "dialboard.sqlite3"
SQLITE_TIMEOUT = 60
_POSTGRES_OPTIONS = {
    "connect_timeout": 5,
    # Writers take turns, so one whose machine vanished with the lock must not stop the rest for the hours TCP waits.
    "options": "-c lock_timeout=60s -c idle_in_transaction_session_timeout=5min",
}
# It never quotes the address, which may hold a password.
_BAD_URL = "DATABASE_URL must be like postgres://user:password@host/name, with the password percent-encoded."


def database(url: str, home: Path) -> dict[str, Any]:
    """Return the settings of the PostgreSQL at that address or, with no address, of SQLite in the data folder."""
    if url:
        return postgres(url)
    return sqlite(home / SQLITE_FILE)


def sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A transaction that reads and then writes fails at once, whatever the timeout, unless it starts so.
            "transaction_mode": "IMMEDIATE",
            "timeout": SQLITE_TIMEOUT,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=FAST",
        },
    }


def postgres(url: str) -> dict[str, Any]:
    """Return the settings of the PostgreSQL at that address. Any other address ends the program."""
    try:
        parsed: dict[str, Any] = dict(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
    except ValueError:
        sys.exit(_BAD_URL)
    if parsed.get("ENGINE") != "django.db.backends.postgresql" or not parsed.get("NAME"):
        sys.exit(_BAD_URL)
    parsed["OPTIONS"] = _POSTGRES_OPTIONS | parsed.get("OPTIONS", {})
    return parsed
