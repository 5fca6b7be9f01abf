"""Guesses which commits of a history are fixes, and which would make controls."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from .differences import differences
from .file_kinds import FileKind, kind_of
from .git import git, run_git
from .repository import Repository

COMMITS_READ = 2000
MOST_FIX_LINES = 100
MOST_CONTROL_LINES = 200

_SAYS_FIX = re.compile(
    r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|mend(?:s|ed)?|repair(?:s|ed)?)\b(?!-(?:width|size))"
)
_HINTS_AT_FIX = re.compile(
    r"(?i)(?:^|: )(?:correct|prevent|avoid|guard|stop|resolve|don't|do not|never)\b"
    r"|\b(?:crash(?:es)?|regression|leaks?|race|deadlock|overflow|off.by.one|injection|no longer)\b"
)
_CHORE = re.compile(
    r"(?i)^(?:docs?|style|tests?|ci|build|chore)\b[^: ]{0,40}:|\b(?:typos?|spelling|docstrings?)\b"
    r"|\b(?:fix|mend)\w{0,3}:? (?:an? |the |some )?(?:lint(?:ing|er)?|formatting|style|whitespace|indentation"
    r"|comments?|wording|mypy|ruff|flake8|eslint|clippy|types?(?! error)|typing|tests?|ci|build|warnings?)\b"
)
_NEW_WORK = re.compile(r"(?i)feat\b|refactor\b")
_REVERTED = re.compile(r"This reverts commit ([0-9a-f]{40,64})")
_BLAMED = re.compile(rb"(?m)^([0-9a-f]{40,64}) \d+ \d+")
_NOT_PROGRAMS = (".json", ".toml", ".yaml", ".yml", ".cfg", ".ini", ".txt", ".lock", ".sum", ".mod", ".csv", ".svg")


@dataclass(frozen=True)
class PastCommit:
    hash: str
    parent: str
    subject: str
    body: str


@dataclass(frozen=True)
class Guesses:
    fixes: list[PastCommit]
    controls: list[PastCommit]


def guess_cases(repository: Repository, most_fixes: int, most_controls: int) -> Guesses:
    """Return the newest small commits that read as fixes, and small ones whose lines those fixes left alone."""
    said, hinted, others = [], [], []
    for commit in _lasting_commits(repository):
        if _CHORE.search(commit.subject):
            continue
        if _NEW_WORK.match(commit.subject):
            others.append(commit)
        elif _SAYS_FIX.search(commit.subject):
            said.append(commit)
        elif _HINTS_AT_FIX.search(commit.subject):
            hinted.append(commit)
        elif not _SAYS_FIX.search(commit.body):
            others.append(commit)
    fixes = list(islice(_small(repository, said + hinted, MOST_FIX_LINES), most_fixes))
    faulty: set[str] = set()
    for fix in fixes:
        faulty |= _origins_of_fixed_lines(repository, fix)
    sound = [commit for commit in others if commit.hash not in faulty]
    return Guesses(fixes, list(islice(_small(repository, sound, MOST_CONTROL_LINES), most_controls)))


def _lasting_commits(repository: Repository) -> list[PastCommit]:
    """Return the commits with one parent, newest first, without reverts and what they undid."""
    options = [f"--max-count={COMMITS_READ}", "--min-parents=1", "--max-parents=1", "--encoding=UTF-8"]
    listing = git(repository.git_folder, "rev-list", *options, "--format=%x00%H%x00%P%x00%s%x00%b%x00", "HEAD", "--")
    fields = listing.decode(errors="replace").split("\0")
    commits = []
    undone: set[str] = set()
    # Git puts a line of its own before each commit's four fields.
    for start in range(1, len(fields), 5):
        commit = PastCommit(*fields[start : start + 4])
        if reverted := _REVERTED.findall(commit.body):
            undone.update(reverted)
        elif commit.hash not in undone:
            commits.append(commit)
    return commits


def _small(repository: Repository, commits: Iterable[PastCommit], most_lines: int) -> Iterator[PastCommit]:
    """Yield the commits that change a program, in no more than so many lines of code."""
    for commit in commits:
        counts = git(repository.git_folder, "diff-tree", "-r", "-z", "--numstat", commit.parent, commit.hash)
        lines = 0
        changes_a_program = False
        for row in os.fsdecode(counts).split("\0")[:-1]:
            added, removed, path = row.split("\t", 2)
            if kind_of(path) is FileKind.CODE and added.isdigit():
                lines += int(added) + int(removed)
                changes_a_program = changes_a_program or _is_a_program(path)
        if changes_a_program and 0 < lines <= most_lines:
            yield commit


def _is_a_program(path: str) -> bool:
    return not path.startswith(".") and PurePosixPath(path).suffix.lower() not in ("", *_NOT_PROGRAMS)


def _origins_of_fixed_lines(repository: Repository, fix: PastCommit) -> set[str]:
    """Return the commits that last changed the lines which a fix then changed. One of them brought the defect in."""
    origins = set()
    for file in differences(repository.git_folder, fix.hash, fix.parent):
        if file.spans and kind_of(file.path) is FileKind.CODE:
            options = ["--incremental", "--no-textconv", "--no-ignore-revs-file"]
            options += [f"-L{first},{last}" for first, last in file.spans]
            # Git refuses to blame an empty file or a submodule, and then names no commit.
            blame = run_git(repository.git_folder, "blame", *options, fix.parent, "--", file.path)
            origins |= {found.decode() for found in _BLAMED.findall(blame.stdout)}
    return origins
