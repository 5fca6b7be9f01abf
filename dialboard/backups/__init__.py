"""A backup is a SQLite database, whichever one it came from. So an old one is upgraded by the same migrations."""

from .restoring import restore
from .writing import BackupError, back_up

__all__ = ["BackupError", "back_up", "restore"]
