"""The version of derived data. It is a hash of the code that derives it, so nobody has to remember to raise it."""

from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from django.conf import settings

# Code, and the forms that a vocabulary may be kept in. An editor's or Python's own files beside them don't count.
_SUFFIXES = (".py", ".json", ".toml", ".yaml", ".txt")


@cache
def derived_version() -> str:
    """Return the version of the runs and tallies that this code makes."""
    return fingerprint(Path(str(files(package))) for package in settings.DERIVING_CODE)


def fingerprint(folders: Iterable[Path]) -> str:
    """Return a hash of the source under these folders. It is the same wherever they are, with any line endings."""
    digest = sha256()
    for folder in folders:
        names = [path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.suffix in _SUFFIXES]
        for name in sorted(names):
            source = (folder / name).read_text(encoding="utf-8")
            digest.update(f"{name}\0{source}\0".encode())
    return digest.hexdigest()[:16]
