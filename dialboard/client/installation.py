"""Read the lead's settings from this machine's installation, if it has one, without Django."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from dialboard.databases import SQLITE_FILE, SQLITE_TIMEOUT, postgres
from dialboard.home import data_folder_path

_POSTGRES_PARAMETERS = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}


class DatabaseUnavailableError(Exception):
    def __init__(self, whereabouts: str, cause: Exception) -> None:
        super().__init__(f"The data in {whereabouts} could not be used: {cause}")


def last_row(table: str, json_columns: tuple[str, ...] = ()) -> dict[str, Any] | None:
    """Return the row of a table with the highest key, or None if there is no such row, table or database.

    It has every column, since the database may be an earlier version's and lack some.
    """
    query = f"SELECT * FROM {table} ORDER BY 1 DESC LIMIT 1"
    url = os.environ.get("DATABASE_URL", "").strip()
    if url:
        return _postgres_row(url, query)
    row = _sqlite_row(data_folder_path() / SQLITE_FILE, table, query)
    if not row:
        return None
    return row | {column: json.loads(row[column]) for column in json_columns if column in row}


def _sqlite_row(path: Path, table: str, query: str) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        with closing(sqlite3.connect(path, timeout=SQLITE_TIMEOUT)) as connection:
            connection.row_factory = sqlite3.Row
            if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone():
                return None
            return dict(connection.execute(query).fetchone() or {})
    except sqlite3.Error as error:
        raise DatabaseUnavailableError(str(path.parent), error) from error


def _postgres_row(url: str, query: str) -> dict[str, Any] | None:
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
            return connection.execute(query).fetchone()
    except psycopg.errors.UndefinedTable:
        return None
    except psycopg.Error as error:
        raise DatabaseUnavailableError(f"PostgreSQL's database {database['NAME']}", error) from error
