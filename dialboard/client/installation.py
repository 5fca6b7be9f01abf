"""Read the lead's settings from this machine's installation, if it has one, without Django."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from dialboard.databases import SQLITE_FILE, SQLITE_TIMEOUT, postgres
from dialboard.home import data_folder_path
from postmortems.naming import SETTINGS_TABLE, Naming

# Every column, since the database may be an earlier version's and lack some.
_SETTINGS_QUERY = f"SELECT * FROM {SETTINGS_TABLE}"
_POSTGRES_PARAMETERS = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}


class DatabaseUnavailableError(Exception):
    def __init__(self, whereabouts: str, cause: Exception) -> None:
        super().__init__(f"The data in {whereabouts} could not be used: {cause}")


def stored_naming() -> Naming:
    """Return the installation's primary lane and aliases, or the defaults if it has stored none."""
    url = os.environ.get("DATABASE_URL", "").strip()
    row = _postgres_row(url) if url else _sqlite_row(data_folder_path() / SQLITE_FILE)
    if not row:
        return Naming()
    return Naming(row["primary_lane"], row["aliases"], row.get("name_aliases", {}))


def _sqlite_row(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        with closing(sqlite3.connect(path, timeout=SQLITE_TIMEOUT)) as connection:
            connection.row_factory = sqlite3.Row
            if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [SETTINGS_TABLE]).fetchone():
                return None
            row = dict(connection.execute(_SETTINGS_QUERY).fetchone() or {})
    except sqlite3.Error as error:
        raise DatabaseUnavailableError(str(path.parent), error) from error
    for column in row.keys() & {"aliases", "name_aliases"}:
        row[column] = json.loads(row[column])
    return row


def _postgres_row(url: str) -> dict[str, Any] | None:
    # It takes a while to load, and most installations don't use it.
    import psycopg
    from psycopg.rows import dict_row

    database = postgres(url)
    parameters = dict(database["OPTIONS"])
    for setting, parameter in _POSTGRES_PARAMETERS.items():
        if database[setting]:
            parameters[parameter] = database[setting]
    try:
        with psycopg.connect(row_factory=dict_row, **parameters) as connection:
            return connection.execute(_SETTINGS_QUERY).fetchone()
    except psycopg.errors.UndefinedTable:
        return None
    except psycopg.Error as error:
        raise DatabaseUnavailableError(f"PostgreSQL's database {database['NAME']}", error) from error
