"""The git command, run so that neither the user's settings nor their GIT_ variables change what it does."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from postmortems.parsing import UnreadableError
from postmortems.parsing.tree import printable

_FIXED_VARIABLES = {
    "LC_ALL": "C",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    # A partial clone would fetch what it lacks, and so change the user's repository.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
}
# Nothing that is written here has to outlast a crash.
_FIXED_SETTINGS = ("-c", f"core.attributesFile={os.devnull}", "-c", "core.fsync=none")
_LONGEST_COMPLAINT = 500


class GitError(UnreadableError):
    """Git refused. The cause is in git's own words."""


def environment_without_git() -> dict[str, str]:
    """Return this process's variables without git's, such as the GIT_DIR that a hook is started with."""
    return {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}


def run_git(
    git_folder: Path,
    *arguments: str,
    feed: bytes = b"",
    variables: Mapping[str, str] | None = None,
    into: IO[bytes] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Return how a command ended in the repository whose `.git` this is. Its output goes `into` a file, if given."""
    environment = environment_without_git() | _FIXED_VARIABLES | dict(variables or {})
    environment["GIT_DIR"] = str(git_folder)
    return _run(["-C", str(git_folder), *_FIXED_SETTINGS, *arguments], environment, feed, into)


def git(
    git_folder: Path,
    *arguments: str,
    feed: bytes = b"",
    variables: Mapping[str, str] | None = None,
    into: IO[bytes] | None = None,
) -> bytes:
    """Return what a command prints, and raise GitError if it fails."""
    done = run_git(git_folder, *arguments, feed=feed, variables=variables, into=into)
    if done.returncode:
        raise GitError(f"git {arguments[0]} failed: {complaint(done)}")
    return done.stdout


def git_line(git_folder: Path, *arguments: str, feed: bytes = b"", variables: Mapping[str, str] | None = None) -> str:
    """Return the one line that a command prints, such as a hash."""
    return git(git_folder, *arguments, feed=feed, variables=variables).decode().strip()


def locate(folder: Path, option: str) -> Path:
    """Return the path that `git rev-parse` gives for an option in a user's folder.

    Only this reads the user's own settings, because `safe.directory` there says which repositories they trust.
    """
    environment = environment_without_git() | {"LC_ALL": "C"}
    for name, value in os.environ.items():
        if name.startswith("GIT_CONFIG_"):
            environment[name] = value
    done = _run(["-C", str(folder), "rev-parse", option], environment, b"", None)
    if done.returncode:
        raise GitError(complaint(done))
    return Path(os.fsdecode(done.stdout.removesuffix(b"\n"))).resolve()


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """Return git's errors as one line that is safe to print."""
    lines = done.stderr.decode(errors="replace").splitlines()
    errors = []
    for line in lines:
        level, _, text = line.partition(": ")
        if level in ("error", "fatal"):
            errors.append(text)
    return printable("; ".join(errors or lines))[:_LONGEST_COMPLAINT]


def _run(
    arguments: Sequence[str], environment: Mapping[str, str], feed: bytes, into: IO[bytes] | None
) -> subprocess.CompletedProcess[bytes]:
    output = into or subprocess.PIPE
    try:
        return subprocess.run(
            ["git", *arguments], input=feed, stdout=output, stderr=subprocess.PIPE, env=environment, check=False
        )
    except FileNotFoundError:
        raise GitError("git is not installed, or is not on PATH") from None
