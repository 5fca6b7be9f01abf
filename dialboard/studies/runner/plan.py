"""What a study's spec asks for, once it has been read and checked."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from dialboard.studies.scoring.study import Split


class OutputFormat(StrEnum):
    SARIF = "sarif"
    JSON = "json"


class Preset(StrEnum):
    CODEX = "codex"
    CLAUDE = "claude"


@dataclass(frozen=True)
class Lane:
    """One reviewer. It has either a `format` or a `preset`."""

    name: str
    command: tuple[str, ...]
    """With a preset, this is the program and any arguments that go before the preset's own."""
    format: OutputFormat | None = None
    preset: Preset | None = None
    model: str | None = None
    effort: str | None = None
    timeout: float = 900
    ok_exit_codes: tuple[int, ...] = (0,)
    written_command: tuple[str, ...] = ()
    """The command as the spec has it. In `command`, the program and the spec's own files have their full paths."""


class JudgeKind(StrEnum):
    LOCATION = "location"
    COMMAND = "command"
    LEAD = "lead"


@dataclass(frozen=True)
class Judge:
    """Whoever matches findings to defects. Its name is the study's scorer."""

    kind: JudgeKind = JudgeKind.LOCATION
    name: str = "location"
    command: tuple[str, ...] = ()
    timeout: float = 900
    written_command: tuple[str, ...] = ()


@dataclass(frozen=True)
class Place:
    """Where a defect is, in one file of the changed tree."""

    path: str
    spans: tuple[tuple[int, int], ...] = ()
    """The first and last line of each part of it. With none, it is anywhere in the file."""


@dataclass(frozen=True)
class KnownDefect:
    """A defect. It has a place in each file that its fix changed, and may have none if no judge needs one."""

    id: str
    places: tuple[Place, ...] = ()
    severity: str | None = None
    title: str | None = None
    neutral: bool = False


@dataclass(frozen=True)
class Change:
    """What a lane is asked to review. The lines are those of the changed tree, by path with forward slashes."""

    changed_lines: dict[str, frozenset[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class StatedDefect:
    """A defect of the spec, with the lines of the spec that say where it is."""

    defect: KnownDefect
    path_line: int
    spans_line: int


class CaseKind(StrEnum):
    PATCH = "patch"
    REVERT = "revert"
    COMMIT = "commit"


@dataclass(frozen=True)
class StatedCase:
    """A case as the spec states it. Commits are full hashes."""

    id: str
    kind: CaseKind
    line: int
    """The line of the spec that has its `patch`, `revert` or `commit`."""
    commit: str | None = None
    """The fix to undo, or the commit to review."""
    base: str | None = None
    patch: Path | None = None
    defects: tuple[StatedDefect, ...] = ()
    group: str = ""
    split: Split = Split.HELD_OUT


@dataclass(frozen=True)
class Spec:
    path: Path
    name: str
    repo: Path
    repeats: int
    cases: tuple[StatedCase, ...]
    lanes: tuple[Lane, ...]
    judge: Judge


@dataclass(frozen=True)
class PreparedCase:
    """A case whose two trees are built, and whose defects have their places."""

    id: str
    defects: tuple[KnownDefect, ...]
    change: Change
    base_tree: str
    changed_tree: str
    store: Path
    """The repository that holds both trees."""
    group: str = ""
    split: Split = Split.HELD_OUT
