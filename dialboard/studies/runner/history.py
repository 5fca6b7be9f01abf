"""Guesses which commits of a history are fixes, and which would make controls."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice
from pathlib import PurePosixPath

from .differences import differences
from .file_kinds import FileKind, kind_of
from .git import git, run_git
from .repository import Repository

COMMITS_READ = 2000
MOST_FIX_LINES = 100
MOST_UNNAMED_FIX_LINES = 40
MOST_CONTROL_LINES = 200

_CHORE = re.compile(
    r"(?i)^(?:(?:docs?|style|tests?|ci|build|chore)\b[^: ]{0,40}:|test |document )|\b(?:typos?|spelling|docstrings?)\b"
    r"|\b(?:fix|mend)\w{0,3}:? (?:an? |the |some )?(?:lint(?:ing|er)?|formatting|style|whitespace|indentation"
    r"|comments?|wording|mypy|ruff|flake8|eslint|clippy|types?(?! error)|typing|(?:\w{1,20} )?tests?|ci|build)\b"
)
_SAYS_FIX = re.compile(r"(?i)(?:^|[:\]] )(?:fix(?:e[sd]|ing)?|mend|repair)\b|\b(?:bug|bugfix|hotfix)\b")
_NEW_WORK = re.compile(
    r"(?i)(?:feat|feature|add|implement|introduce|support|create|refactor|rewrite|rename|move|split|extract|remove"
    r"|drop|bump|release|tidy|simplify|clean)(?:s|e?d)?\b"
)
_HINTS_AT_FIX = re.compile(
    r"(?i)(?:^|[:\]] )(?:correct|prevent|avoid|guard|stop|resolve|don't|do not|never)\b"
    r"|\b(?:fix(?:e[sd])?|crash(?:es)?|regression|leaks?|race|deadlock|overflow|off.by.one)\b(?!-)"
)
_CLOSES_AN_ISSUE = re.compile(r"(?i)\bfix(?:e[sd])?:? #\d")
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


@dataclass(frozen=True)
class _Extent:
    """How much a commit changes. The lines are those of code."""

    added: int
    removed: int
    changes_a_program: bool
    changes_tests: bool

    def is_within(self, most_lines: int) -> bool:
        return self.changes_a_program and 0 < self.added + self.removed <= most_lines


class _Wording(Enum):
    """What a commit's message makes it sound like."""

    CHORE = auto()
    FIX = auto()
    NEW_WORK = auto()
    MAYBE_A_FIX = auto()
    PLAIN = auto()


def guess_cases(repository: Repository, most_fixes: int, most_controls: int) -> Guesses:
    """Return the likeliest fixes, and the newest other small commits whose lines those fixes left alone."""
    wordings = {commit: _wording(commit) for commit in _lasting_commits(repository)}
    fixes = list(islice(_likely_fixes(repository, wordings), most_fixes))
    faulty: set[str] = set()
    for fix in fixes:
        faulty |= _origins_of_fixed_lines(repository, fix)
    controls: list[PastCommit] = []
    for commit, wording in wordings.items():
        if len(controls) == most_controls:
            break
        if wording not in (_Wording.NEW_WORK, _Wording.PLAIN) or commit in fixes or commit.hash in faulty:
            continue
        if _extent(repository, commit).is_within(MOST_CONTROL_LINES):
            controls.append(commit)
    return Guesses(fixes, controls)


def _wording(commit: PastCommit) -> _Wording:
    if _CHORE.search(commit.subject):
        return _Wording.CHORE
    if _SAYS_FIX.search(commit.subject):
        return _Wording.FIX
    if _NEW_WORK.match(commit.subject):
        return _Wording.NEW_WORK
    if _HINTS_AT_FIX.search(commit.subject) or _CLOSES_AN_ISSUE.search(commit.body):
        return _Wording.MAYBE_A_FIX
    return _Wording.PLAIN


def _likely_fixes(repository: Repository, wordings: Mapping[PastCommit, _Wording]) -> Iterator[PastCommit]:
    """Yield the small commits that say they are fixes, those that hint at it, and then small edits with a test."""
    for wanted in (_Wording.FIX, _Wording.MAYBE_A_FIX):
        for commit, wording in wordings.items():
            if wording is wanted and _extent(repository, commit).is_within(MOST_FIX_LINES):
                yield commit
    for commit, wording in wordings.items():
        if wording is _Wording.PLAIN:
            extent = _extent(repository, commit)
            if extent.is_within(MOST_UNNAMED_FIX_LINES) and extent.removed and extent.changes_tests:
                yield commit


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


def _extent(repository: Repository, commit: PastCommit) -> _Extent:
    counts = git(repository.git_folder, "diff-tree", "-r", "-z", "--numstat", commit.parent, commit.hash)
    added = removed = 0
    changes_a_program = changes_tests = False
    for row in os.fsdecode(counts).split("\0")[:-1]:
        more, fewer, path = row.split("\t", 2)
        kind = kind_of(path)
        changes_tests |= kind is FileKind.TEST
        # A binary file has a dash for each count.
        if kind is FileKind.CODE and more.isdigit():
            added += int(more)
            removed += int(fewer)
            changes_a_program |= _is_a_program(path)
    return _Extent(added, removed, changes_a_program, changes_tests)


def _is_a_program(path: str) -> bool:
    return not path.startswith(".") and PurePosixPath(path).suffix.lower() not in _NOT_PROGRAMS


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
