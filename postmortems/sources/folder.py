"""Documents in files and folders."""

import os
import stat
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from postmortems.ingest import Incoming
from postmortems.models import Source
from postmortems.parsing.errors import MAX_BYTES

SUFFIXES = (".md", ".markdown", ".txt", ".yaml", ".yml", ".json")


def find_files(paths: Iterable[Path]) -> Iterator[Path | OSError]:
    """Each file that is named, and the documents under each folder, hidden ones aside."""
    for path in paths:
        if _kind(path) != stat.S_IFDIR:
            yield path
            continue
        errors: list[OSError] = []
        # Opening a pipe would wait for ever.
        yield from (file for file in documents_under(path, errors) if _kind(file) in (stat.S_IFREG, None))
        yield from errors


def documents_under(root: Path, errors: list[OSError]) -> Iterator[Path]:
    for folder, folders, names in os.walk(root, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        wanted = (name for name in sorted(names) if name.lower().endswith(SUFFIXES) and not name.startswith("."))
        yield from (Path(folder, name) for name in wanted)


def _kind(path: Path) -> int | None:
    """None where it can't be told. Reading the file then says why."""
    try:
        return stat.S_IFMT(path.stat().st_mode)
    except OSError:
        return None


def read_file(path: Path, repo: str | None) -> Incoming:
    """Reads one byte past the limit at most, which is enough for ingest to refuse the file."""
    with path.open("rb") as file:
        modified = datetime.fromtimestamp(os.fstat(file.fileno()).st_mtime, UTC)
        name = os.fsencode(path).decode(errors="replace")
        return Incoming(file.read(MAX_BYTES + 1), Source.FILE, name, repo, modified, backfill=True)
