"""A repository of the runner's own, in which the trees of cases are built.

It holds copies of the user's objects. Were it to borrow them as alternates, git would touch the user's files
whenever it wrote an object that they already have.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from postmortems.parsing.tree import printable

from .git import GitError, complaint, git, git_line, run_git

# Whatever the tree's own .gitattributes say, a file has the bytes that were committed.
_BYTES_AS_COMMITTED = b"* -text -ident -filter -working-tree-encoding\n"
_NOBODY = {
    "GIT_AUTHOR_NAME": "Developer",
    "GIT_AUTHOR_EMAIL": "developer@example.invalid",
    "GIT_COMMITTER_NAME": "Developer",
    "GIT_COMMITTER_EMAIL": "developer@example.invalid",
}
_MOVED_HUNK = re.compile(rb"(?m)^Hunk #\d+ succeeded at")
_NO_PATCH = re.compile(rb"(?m)^(?:error|fatal): No valid patches in input")
_FILE_HEADER = re.compile(rb"(?m)^diff --git ([^\r\n]+)")
_SUBMODULE_MODE = "160000"


@dataclass(frozen=True)
class TreeEntry:
    mode: str
    hash: str


@dataclass(frozen=True)
class PatchedTree:
    tree: str
    is_shifted: bool
    """Whether a hunk fitted at another line than the one that the patch names."""


def create_repository(git_folder: Path, hash_format: str, branch: str, *, bare: bool) -> None:
    """Make an empty repository with no hooks, which keeps every file's bytes as they are."""
    (git_folder / "info").mkdir(parents=True)
    (git_folder / "info" / "attributes").write_bytes(_BYTES_AS_COMMITTED)
    options = ["--quiet", "--template=", f"--initial-branch={branch}", f"--object-format={hash_format}"]
    if bare:
        git(git_folder, "init", *options, "--bare")
    else:
        git(git_folder, "init", *options, variables={"GIT_WORK_TREE": str(git_folder.parent)})


def neutral_commit(git_folder: Path, tree: str, message: str, parent: str | None = None) -> str:
    """Return the hash of a new commit whose author and date are the same for every case."""
    arguments = ["commit-tree", tree, "-m", message]
    date = "2020-01-01T12:00:00Z"
    if parent:
        arguments += ["-p", parent]
        date = "2020-01-02T12:00:00Z"
    return git_line(git_folder, *arguments, variables=_NOBODY | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date})


def _has_no_prefixes(patch: bytes) -> bool:
    """Say whether a patch names a file twice alike, with no a/ and b/, as git does under `diff.noprefix`."""
    for names in _FILE_HEADER.findall(patch):
        middle = len(names) // 2
        if names[:middle] == names[middle + 1 :]:
            return True
    return False


class TreeStore:
    def __init__(self, git_folder: Path, hash_format: str) -> None:
        self.git_folder = git_folder
        create_repository(git_folder, hash_format, "unused", bare=True)
        self.empty_tree = git_line(git_folder, "mktree")
        # Each step of a case asks for the same few trees.
        self.files = lru_cache(maxsize=4)(self._files)

    def receive(self, pack: Path) -> None:
        """Take in a pack of objects. The file is moved."""
        kept = pack.rename(self.git_folder / "objects" / "pack" / "pack-source.pack")
        git(self.git_folder, "index-pack", str(kept))

    def _files(self, tree: str) -> Mapping[str, TreeEntry]:
        """Return every file, link and submodule of a tree, by path."""
        found = {}
        for row in git(self.git_folder, "ls-tree", "-r", "-z", tree).split(b"\0")[:-1]:
            details, _, path = os.fsdecode(row).partition("\t")
            mode, _, object_hash = details.split()
            found[path] = TreeEntry(mode, object_hash)
        return found

    def read(self, entry: TreeEntry) -> bytes:
        if entry.mode == _SUBMODULE_MODE:
            return b""
        return git(self.git_folder, "cat-file", "blob", entry.hash)

    def write(self, content: bytes) -> str:
        """Return the hash of a file, after storing it."""
        return git_line(self.git_folder, "hash-object", "-w", "--stdin", feed=content)

    def hash_of(self, content: bytes) -> str:
        """Return the hash that a file would have, and store nothing."""
        return git_line(self.git_folder, "hash-object", "--stdin", feed=content)

    def edited(self, tree: str, entries: Mapping[str, TreeEntry | None]) -> str:
        """Return a tree with these paths replaced. None removes a path."""
        if not entries:
            return tree
        removed = TreeEntry("0", "0" * len(tree))
        rows = []
        for path, entry in entries.items():
            stated = entry or removed
            rows.append(os.fsencode(f"{stated.mode} {stated.hash}\t{path}\0"))
        git(self.git_folder, "read-tree", tree)
        git(self.git_folder, "update-index", "-z", "--index-info", feed=b"".join(rows))
        return git_line(self.git_folder, "write-tree")

    def patched(self, tree: str, patch: bytes) -> PatchedTree:
        """Return a tree with a patch applied, and raise GitError unless all of it applies."""
        git(self.git_folder, "read-tree", tree)
        options = ["--cached", "--verbose", "--whitespace=nowarn"]
        if _has_no_prefixes(patch):
            options.append("-p0")
        done = run_git(self.git_folder, "apply", *options, feed=patch)
        if _NO_PATCH.search(done.stderr):
            raise GitError("it has no change that git can read. Make it with git diff --no-color")
        if done.returncode:
            raise GitError(complaint(done).removeprefix("while searching for:; "))
        return PatchedTree(git_line(self.git_folder, "write-tree"), bool(_MOVED_HUNK.search(done.stderr)))

    def merged(self, ancestor: str, ours: str, theirs: str) -> str:
        """Return `ours` with the change from `ancestor` to `theirs`, and raise GitError if they conflict."""
        root = neutral_commit(self.git_folder, ancestor, "Ancestor")
        sides = [neutral_commit(self.git_folder, tree, "Side", root) for tree in (ours, theirs)]
        done = run_git(self.git_folder, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *sides)
        if not done.stdout:
            raise GitError(f"git merge-tree, which needs git 2.38, failed: {complaint(done)}")
        tree, *conflicts = done.stdout.decode(errors="replace").rstrip("\0").split("\0")
        if done.returncode:
            raise GitError(f"later commits conflict with it in {printable(', '.join(conflicts[:5]))}")
        return tree
