"""Gives each defect of a case its place in the changed tree, and refuses a place that isn't there."""

import os
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from dialboard.studies.scoring.keys import quote
from postmortems.parsing import UnreadableError

from .differences import FileDifference
from .judges import NEAR_LINES
from .plan import CaseKind, Change, KnownDefect, Place, StatedCase, StatedDefect
from .trees import TreeStore


def change_of(changed_files: Sequence[FileDifference]) -> Change:
    changed_lines = {}
    for file in changed_files:
        lines: set[int] = set()
        for first, last in file.spans:
            lines.update(range(first, last + 1))
        changed_lines[_as_text(file.path)] = frozenset(lines)
    return Change(changed_lines)


def placed_defects(
    store: TreeStore, case: StatedCase, changed_tree: str, changed_files: Sequence[FileDifference]
) -> tuple[KnownDefect, ...]:
    """Return a case's defects. Those of an undone fix are where the fix was, unless the spec gives their lines."""
    defects = []
    for stated in case.defects:
        _check_places(store, stated, changed_tree, changed_files)
        defect = stated.defect
        if case.kind is CaseKind.REVERT:
            defect = replace(defect, places=_within_the_fix(defect.places, changed_files))
        defects.append(defect)
    return tuple(defects)


def refuse_stale_lines(case: StatedCase, change: Change) -> None:
    """Refuse lines that a patch has moved away from, because a lane that found the defect would score a miss."""
    for stated in case.defects:
        for place in stated.defect.places:
            changed = change.changed_lines.get(place.path)
            if place.spans and changed and not _is_near(place, changed):
                raise UnreadableError(
                    f"the patch now applies at other lines than it names, and changes {quote(place.path)} from line "
                    f"{min(changed)}. Make the patch and these lines again, or give the base that it was made on",
                    stated.spans_line,
                )


def _is_near(place: Place, lines: frozenset[int]) -> bool:
    return any(not lines.isdisjoint(range(first - NEAR_LINES, last + NEAR_LINES + 1)) for first, last in place.spans)


def _within_the_fix(stated: tuple[Place, ...], changed_files: Sequence[FileDifference]) -> tuple[Place, ...]:
    if not stated:
        # A file that was only moved, or is binary, is the defect's place only if the fix changed nothing else.
        edited = [file for file in changed_files if file.spans or file.is_deleted]
        return tuple(Place(_as_text(file.path), file.spans) for file in edited or changed_files)
    spans_by_path = {file.path: file.spans for file in changed_files}
    return tuple(Place(place.path, place.spans or spans_by_path.get(place.path, ())) for place in stated)


def _check_places(
    store: TreeStore, stated: StatedDefect, changed_tree: str, changed_files: Sequence[FileDifference]
) -> None:
    deleted = {file.path for file in changed_files if file.is_deleted}
    for place in stated.defect.places:
        if place.path in deleted:
            if place.spans:
                raise UnreadableError(f"the change deletes {quote(place.path)}, so give no lines", stated.spans_line)
            continue
        entry = store.files(changed_tree).get(place.path)
        if entry is None:
            raise UnreadableError(_no_such_file(place.path, changed_files), stated.path_line)
        length = len(store.read(entry).splitlines())
        if any(last > length for _, last in place.spans):
            raise UnreadableError(f"after the change, {quote(place.path)} ends at line {length}", stated.spans_line)


def _no_such_file(path: str, changed_files: Sequence[FileDifference]) -> str:
    cause = f"after the change, there is no file {quote(path)}."
    if similar := get_close_matches(path, [file.path for file in changed_files], n=1):
        return f"{cause} Did you mean {quote(similar[0])}?"
    return f"{cause} A defect's path starts at the repository's root"


def _as_text(path: str) -> str:
    """Return a path that JSON can hold, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
