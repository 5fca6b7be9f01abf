"""What a study's spec asks for, once it has been read and checked."""

from dataclasses import dataclass, field
from enum import StrEnum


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


@dataclass(frozen=True)
class KnownDefect:
    """A defect, with its place in the changed tree."""

    id: str
    path: str | None = None
    spans: tuple[tuple[int, int], ...] = ()
    """The first and last line of each part of it. With none, it is anywhere in the file."""
    severity: str | None = None
    title: str | None = None
    neutral: bool = False


@dataclass(frozen=True)
class Change:
    """What a lane is asked to review. The lines are those of the changed tree, by path with forward slashes."""

    changed_lines: dict[str, frozenset[int]] = field(default_factory=dict)
