"""What differs between two trees, file by file and line by line."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from .git import git

Span = tuple[int, int]

_BLOBS = re.compile(rb"(?m)^index ([0-9a-f]+)\.\.([0-9a-f]+)")
_HUNK = re.compile(rb"(?m)^@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@")
_DIFF = ("diff-tree", "-r", "--find-renames", "--ignore-submodules=none")


@dataclass(frozen=True)
class FileDifference:
    path: str
    old_path: str
    is_deleted: bool
    spans: tuple[Span, ...]
    """The changed lines of the new file. Where lines were only removed, the two on either side stand for them."""


def differences(git_folder: Path, old_tree: str, new_tree: str) -> list[FileDifference]:
    """Return each file that differs. One that was moved counts only for the lines that also changed."""
    spans_by_blobs = _spans_by_blobs(git(git_folder, *_DIFF, "--unified=0", "--full-index", old_tree, new_tree))
    fields = iter(os.fsdecode(git(git_folder, *_DIFF, "-z", old_tree, new_tree)).split("\0")[:-1])
    found = []
    for details in fields:
        _, _, old_blob, new_blob, status = details.split()
        old_path = path = next(fields)
        if status.startswith("R"):
            path = next(fields)
        if status == "T":
            # A link that became a file, or the reverse, is shown as a removal and an addition.
            old_blob = "0" * len(old_blob)
        is_deleted = status == "D"
        spans = () if is_deleted else spans_by_blobs.get((old_blob, new_blob), ())
        found.append(FileDifference(path, old_path, is_deleted, spans))
    return found


def _spans_by_blobs(patch: bytes) -> dict[tuple[str, str], tuple[Span, ...]]:
    """Return each file's changed lines under its old and new hash, which unlike its name a patch never quotes."""
    found = {}
    for section in patch.split(b"\ndiff --git "):
        if blobs := _BLOBS.search(section):
            found[blobs[1].decode(), blobs[2].decode()] = tuple(_span(hunk) for hunk in _HUNK.finditer(section))
    return found


def _span(hunk: re.Match[bytes]) -> Span:
    first = int(hunk[1])
    count = int(hunk[2] or 1)
    if count == 0:
        return max(first, 1), first + 1
    return first, first + count - 1
