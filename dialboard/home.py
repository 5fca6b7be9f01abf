"""The data folder."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def data_folder_path() -> Path:
    """Return where the data folder is, or would be."""
    chosen = os.environ.get("DIALBOARD_HOME")
    if chosen:
        return Path(chosen).expanduser()
    return user_data_path("dialboard", appauthor=False)


def data_folder(demo: bool) -> Path:
    """Make the data folder if it is missing, and return it. The demo's is inside the real one."""
    folder = data_folder_path()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if demo:
        folder /= "demo"
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder.resolve()


def setup_lock(folder: Path) -> FileLock:
    """Return the lock that lets two commands start at once on a new folder."""
    return FileLock(folder / "setup.lock")


def secret_key(folder: Path) -> str:
    """Return the folder's secret key, after making one if it has none."""
    path = folder / "secret-key"
    if not path.exists() or not path.stat().st_size:
        with setup_lock(folder):
            path.touch(mode=0o600)
            if not path.stat().st_size:
                path.write_text(secrets.token_urlsafe(50))
    return path.read_text().strip()
