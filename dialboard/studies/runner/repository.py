"""The user's repository. Every command here only reads it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from dialboard.studies.scoring.keys import quote

from .git import GitError, git, git_line, locate, run_git


@dataclass(frozen=True)
class Commit:
    hash: str
    tree: str
    parent: str | None
    """The first one, so that a merge stands for all that it brought in."""
    subject: str


@dataclass(frozen=True)
class Repository:
    git_folder: Path
    top: Path | None
    """The root of its working tree, which a bare repository lacks."""

    @classmethod
    def at(cls, folder: Path) -> "Repository":
        """Return the repository that a folder is, or is in."""
        git_folder = locate(folder, "--absolute-git-dir")
        try:
            return cls(git_folder, locate(folder, "--show-toplevel"))
        except GitError:
            return cls(git_folder, None)

    def hash_of(self, revision: str) -> str | None:
        """Return the full hash of the commit that a branch, tag or short hash names, if it names just one."""
        return self._object(f"{revision}^{{commit}}")

    def has_file_at_head(self, path: str) -> bool:
        return self._object(f"HEAD:{path}") is not None

    def commit(self, full_hash: str) -> Commit:
        """Return a commit as it was written, with the parent that a shallow clone would hide."""
        text = git(self.git_folder, "cat-file", "commit", full_hash).decode(errors="replace")
        header, _, message = text.partition("\n\n")
        fields: dict[str, str] = {}
        for line in header.split("\n"):
            name, _, value = line.partition(" ")
            fields.setdefault(name, value)
        return Commit(full_hash, fields["tree"], fields.get("parent"), message.strip().partition("\n")[0])

    def tree_before(self, commit: Commit) -> str | None:
        """Return the tree of a commit's parent, or None for the first commit of a history."""
        if commit.parent is None:
            return None
        if self.hash_of(commit.parent) is None:
            raise GitError(
                f"the commit before {quote(commit.hash[:10])} is not in this shallow clone. Run git fetch --unshallow"
            )
        return self.commit(commit.parent).tree

    def hash_format(self) -> str:
        return git_line(self.git_folder, "rev-parse", "--show-object-format")

    def export(self, trees: Iterable[str], into: IO[bytes]) -> None:
        """Write a pack of these trees and their files, and of nothing else."""
        listing = "".join(f"{tree}\n" for tree in trees)
        options = ["--revs", "--stdout", "--quiet", "--window=0"]
        try:
            git(self.git_folder, "pack-objects", *options, feed=listing.encode(), into=into)
        except GitError as error:
            raise GitError(f"{error.cause}. If the repository is a partial clone, use a full one") from None

    def path_of(self, file: Path) -> str | None:
        """Return a file's path within the working tree, if it is there."""
        if self.top is None or not file.is_relative_to(self.top):
            return None
        return file.relative_to(self.top).as_posix()

    def _object(self, name: str) -> str | None:
        done = run_git(self.git_folder, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
        found = os.fsdecode(done.stdout).strip()
        # A name such as ^main is answered with the same mark before the hash.
        if done.returncode or not found.isalnum():
            return None
        return found
