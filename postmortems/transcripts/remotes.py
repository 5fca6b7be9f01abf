"""What git knows of a working folder that still exists."""

import re
import subprocess
from functools import cache
from pathlib import Path

USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
_REMOTE = re.compile(
    r"(?:\w[\w+]*://[^/]+/|[^/\\:]{2,}:(?!//))(?:.*/)?([a-z0-9_][\w.-]{0,99}/[\w.-]{1,100}?)(?:\.git)?/?"
)
_NAME = re.compile(r"[a-z0-9_][\w.-]{0,99}/[\w.-]{1,100}", re.ASCII)


def repository_of(url: str) -> str:
    """Return the `owner/name` in a remote's URL, which leaves any credential behind, or else an empty string."""
    without_query = re.split(r"[?#]", url.strip().lower()[:500])[0]
    remote = _REMOTE.fullmatch(without_query.replace("/_git/", "/"))
    return as_repository(remote[1]) if remote else ""


def as_repository(name: str) -> str:
    return name.lower() if _NAME.fullmatch(name.lower()) else ""


def as_branch(name: str) -> str:
    """Return a branch's name, or an empty string for a detached head and for what git would not take as a name."""
    is_a_name = name.isprintable() and not re.search(r"[ :*?\\]|^[/`]", name)
    return name[:200] if is_a_name and name != "HEAD" else ""


class Checkouts:
    """Asks git about folders, once each. An answer is empty where the folder, or git, is missing."""

    def __init__(self) -> None:
        self._git = cache(_git)

    def repository(self, folder: str) -> str:
        remotes = self._git(folder, "remote").split()
        if not remotes:
            return ""
        name = "origin" if "origin" in remotes else remotes[0]
        return repository_of(self._git(folder, "config", "--get", f"remote.{name}.url"))

    def branch(self, folder: str) -> str:
        return self._git(folder, "branch", "--show-current")

    def is_default_branch(self, folder: str, branch: str) -> bool:
        return branch in USUAL_DEFAULT_BRANCHES or self._default_ref(folder) == f"refs/remotes/origin/{branch}"

    def changed_paths(self, folder: str, branch: str) -> list[str]:
        """Return what a branch changes from the default branch. Once it is merged or deleted, that is nothing."""
        bases = [self._default_ref(folder), *(f"refs/heads/{name}" for name in USUAL_DEFAULT_BRANCHES)]
        existing = self._git(folder, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
        base = next((ref for ref in bases if ref in existing), None)
        if base is None or f"refs/heads/{branch}" not in existing:
            return []
        # Plumbing, since `git diff` would run the programs that the folder's own configuration names.
        listed = self._git(folder, "diff-tree", "-r", "-z", "--name-only", "--merge-base", base, f"refs/heads/{branch}")
        return [path for path in listed.split("\0") if path]

    def _default_ref(self, folder: str) -> str:
        return self._git(folder, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")


def _git(folder: str, *arguments: str) -> str:
    try:
        if not (Path(folder).is_absolute() and Path(folder).is_dir()):
            return ""
        done = subprocess.run(
            ["git", "-C", folder, *arguments],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=10,
            check=True,
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return ""
    return done.stdout.strip()
