"""Find and read documents on disk. No Django, so that a command which stores nothing starts quickly."""

import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from postmortems.parsing.errors import MAX_BYTES

SUFFIXES = (".md", ".markdown", ".txt", ".yaml", ".yml", ".json")


@dataclass(frozen=True)
class FileContent:
    body: bytes
    name: str
    modified_at: datetime


def read_file(path: Path) -> FileContent:
    """Return a file's bytes, name and time. It stops one byte past the limit, which is enough to refuse the file."""
    with path.open("rb") as file:
        return FileContent(
            body=file.read(MAX_BYTES + 1),
            name=os.fsencode(path).decode(errors="replace"),
            modified_at=datetime.fromtimestamp(os.fstat(file.fileno()).st_mtime, UTC),
        )


def find_files(paths: Iterable[Path]) -> Iterator[Path | OSError]:
    """Yield each file that is named, the documents under each folder, and an error for each folder that won't open."""
    for path in paths:
        if _file_type(path) != stat.S_IFDIR:
            yield path
            continue
        errors: list[OSError] = []
        for file in documents_under(path, errors):
            # Opening a pipe would wait for ever.
            if _file_type(file) in (stat.S_IFREG, None):
                yield file
        yield from errors


def documents_under(root: Path, errors: list[OSError]) -> Iterator[Path]:
    """Yield the paths that are named like documents, hidden ones aside. Folders that won't open go in `errors`."""
    for folder, subfolders, names in os.walk(root, onerror=errors.append):
        subfolders[:] = _visible(subfolders)
        for name in _visible(names):
            if name.lower().endswith(SUFFIXES):
                yield Path(folder, name)


def _visible(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("."))


def _file_type(path: Path) -> int | None:
    """Return the type bits of the path's mode, or None where they can't be told. Reading the file then says why."""
    try:
        return stat.S_IFMT(path.stat().st_mode)
    except OSError:
        return None
