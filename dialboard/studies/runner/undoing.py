"""Undoes a fix, so that neither tree has the tests or the notes that came with it."""

from collections.abc import Collection
from dataclasses import dataclass

from postmortems.parsing import UnreadableError

from .differences import differences
from .file_kinds import rust_tests, telling_files
from .git import GitError
from .trees import TreeEntry, TreeStore


@dataclass(frozen=True)
class Fix:
    before: str
    after: str
    defect_paths: Collection[str]
    """Files that the spec says are defective. They are undone even if they look like tests."""


def undo(store: TreeStore, fix: Fix, base: str) -> tuple[str, str]:
    """Return the base and the changed tree. In both, what tells of the fix is as it was before it."""
    bare_fix = _without_telling_parts(store, fix, fix.after)
    if bare_fix == fix.before != fix.after:
        raise UnreadableError(
            "the fix changes only tests or a changelog. If the defect is in one of them, give it that file as its path"
        )
    if base == fix.after:
        return bare_fix, fix.before
    bare_base = _without_telling_parts(store, fix, base)
    try:
        return bare_base, store.merged(bare_fix, bare_base, fix.before)
    except GitError as error:
        raise UnreadableError(
            f"the fix can't be undone on this base: {error.cause}. With no base, it is undone where it was made"
        ) from None


def base_like_a_reverts(store: TreeStore, base: str, changed: str, defect_paths: Collection[str]) -> str:
    """Return a commit's base with the commit's tests and notes already in it, unless they are all that it changes.

    An undone fix never changes tests, so a change that did would be known for a control.
    """
    evened = _without_telling_parts(store, Fix(changed, base, defect_paths), base)
    return base if evened == changed else evened


def _without_telling_parts(store: TreeStore, fix: Fix, tree: str) -> str:
    """Return the fix's tree or a later one, with the fix's tests, changelog and documentation put back."""
    before = store.files(fix.before)
    touched = {path for path, _ in before.items() ^ store.files(fix.after).items()}
    telling = telling_files(touched).difference(fix.defect_paths)
    present = store.files(tree)
    new_names = {}
    if tree != fix.after:
        new_names = {file.old_path: file.path for file in differences(store.git_folder, fix.after, tree)}
    put_back: dict[str, TreeEntry | None] = {}
    for old_name in sorted(touched):
        name = new_names.get(old_name, old_name)
        if old_name in telling:
            put_back[name] = before.get(old_name)
        elif name.endswith(".rs") and name in present:
            put_back[name] = _with_earlier_rust_tests(store, present[name], before.get(old_name))
    return store.edited(tree, put_back)


def _with_earlier_rust_tests(store: TreeStore, entry: TreeEntry, earlier: TreeEntry | None) -> TreeEntry:
    """Return a source file with the module of tests that it had before, since Rust keeps tests beside the code."""
    source = store.read(entry)
    tests = rust_tests(source)
    if not tests:
        return entry
    earlier_tests = rust_tests(store.read(earlier)) if earlier else b""
    return TreeEntry(entry.mode, store.write(source.replace(tests, earlier_tests, 1)))
