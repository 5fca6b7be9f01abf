"""A folder that is swept: its files are read when they are new or have changed.

The cursor keeps a fingerprint of each file as the last sweep found it, under `known`. During a sweep it also has those
`seen` so far, the path that the last page ended with, as `after`, and any `note` on a file that could not be read.
"""

import os
import stat
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from .base import Cursor, LastingError, SourcePage, SourceText
from .files import documents_under, read_file

FILES_A_PAGE = 200
BYTES_A_PAGE = 8 * 1024 * 1024
_COARSEST_CLOCK = 2
"""Some file systems keep times only to this many seconds."""


def folder_path(text: str) -> str:
    """Return the full path of a folder that exists, however it was quoted."""
    path = Path(os.path.expanduser(text.strip().strip("\"'")))  # noqa: PTH111 - Path's own raises for an unknown user
    if not (path.is_absolute() and os.path.isdir(path)):  # noqa: PTH112 - and its own for a name that is too long
        raise ValueError("the full path of a folder on the server")
    return str(path.resolve())


class _FolderScan:
    """The files that one page has looked at."""

    def __init__(self, cursor: Cursor) -> None:
        self.known = set(cursor.get("known", []))
        self.seen = list(cursor.get("seen", []))
        self.texts: list[SourceText] = []
        self.size = 0
        self.errors: list[OSError] = []

    @property
    def is_full(self) -> bool:
        return len(self.texts) == FILES_A_PAGE or self.size > BYTES_A_PAGE

    def look_at(self, file: Path) -> None:
        """Read the file if it has changed. One that can't be read leaves no fingerprint, so it is tried again."""
        try:
            status = file.stat()
            if not stat.S_ISREG(status.st_mode):
                return
            fingerprint = _fingerprint(file, status)
            is_settled = _is_settled(status)
            if fingerprint not in self.known:
                self._read(file)
            if is_settled:
                self.seen.append(fingerprint)
        except FileNotFoundError:
            pass
        except OSError as error:
            self.errors.append(error)

    def _read(self, file: Path) -> None:
        content = read_file(file)
        ref = sha256(os.fsencode(file)).hexdigest()
        self.texts.append(SourceText(ref, content.body, content.name, content.modified_at))
        self.size += len(content.body)


def _fingerprint(file: Path, status: os.stat_result) -> str:
    """Return a short hash that changes when the file is edited, replaced or moved.

    No one time tells that. A copy can keep `st_mtime`, and on Windows `st_ctime` is when the file was created.
    """
    facts = (os.fsencode(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return sha256(repr(facts).encode()).hexdigest()[:12]


def _is_settled(status: os.stat_result) -> bool:
    """Return whether the file's times are old enough that another edit would change them."""
    now = datetime.now(UTC).timestamp()
    return abs(now - status.st_mtime) > _COARSEST_CLOCK and abs(now - status.st_ctime) > _COARSEST_CLOCK


def read_page(folder: str, cursor: Cursor) -> SourcePage:
    """Return the next files that are new or have changed, in the order of their paths."""
    scan = _FolderScan(cursor)
    after = bytes.fromhex(cursor.get("after", ""))
    files = _files_after(after, Path(folder), scan.errors)
    is_last = True
    for file in files:
        if scan.is_full:
            is_last = False
            break
        scan.look_at(file)
        after = os.fsencode(file)

    note = cursor.get("note", "")
    if scan.errors:
        note = f"{scan.errors[0].filename!r} can't be read: {scan.errors[0].strerror}."
    if is_last:
        return SourcePage(scan.texts, {"known": scan.seen}, last=True, note=note)
    place = {"seen": scan.seen, "after": after.hex(), "note": note}
    return SourcePage(scan.texts, cursor | place, last=False, note=note)


def _files_after(after: bytes, root: Path, errors: list[OSError]) -> list[Path]:
    files = [file for file in documents_under(root, errors) if os.fsencode(file) > after]
    if errors and Path(errors[0].filename) == root:
        raise LastingError(f"The folder can't be read: {errors[0].strerror}.", "Check that it is there, and readable.")
    return sorted(files, key=os.fsencode)
