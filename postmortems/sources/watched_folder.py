"""A folder that is swept: its files are read when they are new or have changed."""

import os
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from .base import Cursor, LastingError, Page, Text
from .folder import documents_under, read_file

FILES_A_PAGE = 200
BYTES_A_PAGE = 8 * 1024 * 1024


def folder_path(text: str) -> str:
    path = Path(os.path.expanduser(text.strip().strip("\"'")))  # noqa: PTH111 - Path's own raises for an unknown user
    if not (path.is_absolute() and os.path.isdir(path)):  # noqa: PTH112 - and its own for a name that is too long
        raise ValueError("the full path of a folder on the server")
    return str(path.resolve())


def _changed(file: Path, root: Path) -> float:
    """A copy or a move can keep a file's modification time, but not the change time of it or of a folder above it."""
    return max(each.stat().st_ctime for each in (file, *file.parents) if root in each.parents)


def read_page(name: str, cursor: Cursor) -> Page:
    root, errors = Path(name), list[OSError]()
    # Some file systems keep times to two seconds.
    since, started = cursor.get("since", 0), cursor.get("started", datetime.now(UTC).timestamp() - 2)
    after = bytes.fromhex(cursor.get("after", ""))
    ahead = {key: file for file in documents_under(root, errors) if (key := os.fsencode(file)) > after}
    texts, size = list[Text](), 0
    for key in sorted(ahead):
        if len(texts) == FILES_A_PAGE or size > BYTES_A_PAGE:
            break
        after = key
        try:
            if ahead[key].is_file() and _changed(ahead[key], root) >= since:
                found = read_file(ahead[key], None)
                texts.append(Text(sha256(key).hexdigest(), found.body, found.origin, found.written_at))
                size += len(found.body)
        except FileNotFoundError:
            continue
        except OSError as error:
            errors.append(error)
    if errors and Path(errors[0].filename) == root:
        raise LastingError(f"The folder can't be read: {errors[0].strerror}.", "Check that it is there, and readable.")
    note = f"{errors[0].filename!r} can't be read: {errors[0].strerror}." if errors else cursor.get("note", "")
    if any(key > after for key in ahead):
        return Page(texts, {"since": since, "started": started, "after": after.hex(), "note": note}, False, note=note)
    # What could not be read is tried again, though nothing about it changes.
    return Page(texts, {"since": since if note else started}, True, note=note)
