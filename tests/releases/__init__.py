"""The synthetic data that the release b208d86 stored. `b208d86/make.py` shows what it holds.

In a test's own process, use the fixture `release` or `upgraded_release`. For other processes, use `write_data_folder`.
"""

import json
import lzma
from datetime import UTC, datetime
from pathlib import Path

FOLDER = Path(__file__).parent / "b208d86"
STORED_AT = datetime(2026, 7, 27, 9, 30, tzinfo=UTC)
TOKEN = "testonly.not-a-secret"
PASSWORD = "a long password"


def _unpacked(name):
    return lzma.decompress((FOLDER / f"{name}.xz").read_bytes())


def write_data_folder(home):
    """Make `home` a data folder as the release left it, and return the path of its database."""
    home.mkdir(exist_ok=True)
    database = home / "dialboard.sqlite3"
    database.write_bytes(_unpacked("dialboard.sqlite3"))
    return database


def write_backup(folder):
    """Put the release's backup in that folder, and return its path."""
    backup = folder / "b208d86-backup.sqlite3"
    backup.write_bytes(_unpacked("backup.sqlite3"))
    return backup


def answers():
    """What the release's JSON routes answered, by method and path."""
    return json.loads(_unpacked("answers.json"))
