"""The data folder."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def data_folder(demo: bool) -> Path:
    folder = Path(os.environ.get("DIALBOARD_HOME") or user_data_path("dialboard", appauthor=False)).expanduser()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if demo:
        folder /= "demo"
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder.resolve()


def setup_lock(folder: Path) -> FileLock:
    """Lets two commands start at once on a new folder."""
    return FileLock(folder / "setup.lock")


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not (path.exists() and path.stat().st_size):
        with setup_lock(folder):
            path.touch(mode=0o600)
            if not path.stat().st_size:
                path.write_text(secrets.token_urlsafe(50))
    return path.read_text().strip()
