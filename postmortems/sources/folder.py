"""Documents in files and folders."""

import os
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
        if not path.is_dir():
            yield path
            continue
        errors: list[OSError] = []
        for folder, folders, names in os.walk(path, onerror=errors.append):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(names):
                if name.lower().endswith(SUFFIXES) and not name.startswith("."):
                    yield Path(folder, name)
        yield from errors


def read_file(path: Path, repo: str | None) -> Incoming:
    """Reads one byte past the limit at most, which is enough for ingest to refuse the file."""
    with path.open("rb") as file:
        modified = datetime.fromtimestamp(os.fstat(file.fileno()).st_mtime, UTC)
        name = os.fsencode(path).decode(errors="replace")
        return Incoming(file.read(MAX_BYTES + 1), Source.FILE, name, repo, modified)
