"""The text of a spec that is drafted from a repository's history."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dialboard.studies.scoring.fields import MAX_NAME
from dialboard.studies.scoring.keys import quote
from postmortems.parsing import UnreadableError
from postmortems.parsing.tree import printable

from .git import git
from .history import Guesses, PastCommit
from .repository import Repository
from .spec_commands import find_program

GUESSES = "The labels are guesses from the history. Check each one before you trust a catch rate."
_SHORT_HASH = 12
_LONGEST_SUBJECT = 100


@dataclass(frozen=True)
class DraftLane:
    name: str
    settings: str
    """As YAML."""
    reads: str = ""
    """The suffix of the files that a linter reads. A lane with none may cost money, so it is never added unasked."""


KNOWN_LANES = (
    DraftLane(
        "ruff",
        "{command: [ruff, check, --no-fix, --output-format, sarif, .], format: sarif, ok_exit_codes: [0, 1]}",
        ".py",
    ),
    # B101 objects to every assert, and so to every control that has a test.
    DraftLane(
        "bandit",
        "{command: [bandit, -q, -r, --skip, B101, --format, sarif, .], format: sarif, ok_exit_codes: [0, 1]}",
        ".py",
    ),
    DraftLane("codex", "{preset: codex}"),
    DraftLane("claude", "{preset: claude}"),
)


def free_lanes(repository: Repository) -> list[DraftLane]:
    """Return the linters that are installed, and that have something to read in this repository."""
    paths = os.fsdecode(git(repository.git_folder, "ls-tree", "-r", "-z", "--name-only", "HEAD"))
    return [lane for lane in KNOWN_LANES if lane.reads and f"{lane.reads}\0" in paths and find_program(lane.name)]


def asked_lanes(names: Sequence[str], spec_folder: Path | None) -> list[DraftLane]:
    """Return the lanes with these names. Any other name is a program that prints the `json` format."""
    known = {lane.name: lane for lane in KNOWN_LANES}
    lanes: dict[str, DraftLane] = {}
    for name in names:
        lane = known.get(name.lower())
        program = find_program(lane.name if lane else name)
        if program is None:
            raise UnreadableError(f"--lane: there is no program {quote(name)} that can be run")
        if lane is None:
            command = _quoted(_path_from(spec_folder, Path(program)))
            lane = DraftLane(_one_line(Path(name).stem), f"{{command: [{command}], format: json}}")
        if lanes.setdefault(lane.name.casefold(), lane) != lane:
            raise UnreadableError(f"--lane: two lanes would be called {quote(lane.name)}")
    return list(lanes.values())


def draft(repository: Repository, guesses: Guesses, lanes: Sequence[DraftLane], spec_folder: Path | None) -> str:
    """Return a spec. Its paths are relative to `spec_folder`, or are full if that is not known."""
    root = repository.top or repository.git_folder
    name = _one_line(root.name.removesuffix(".git"))[:MAX_NAME] or "study"
    lines = [f"# {GUESSES}", f"name: {_quoted(name)}", f"repo: {_quoted(_path_from(spec_folder, root))}", "cases:"]
    if guesses.fixes:
        lines.append(
            "  # Likely fixes. Each is undone, and its defect is where the fix was. Delete any that fixed none."
        )
        lines += [_case_line("fix", "revert", commit) for commit in guesses.fixes]
    if guesses.controls:
        lines.append("  # Likely controls. Every finding in one counts as false, so delete any that had a defect.")
        lines += [_case_line("control", "commit", commit) for commit in guesses.controls]
    lines.append("lanes:")
    lines += [f"  {_quoted(lane.name)}: {lane.settings}" for lane in lanes]
    lines += _suggested_lanes(lanes)
    lines.append("judge: location")
    return "\n".join(lines)


def _case_line(label: str, key: str, commit: PastCommit) -> str:
    short_hash = commit.hash[:_SHORT_HASH]
    subject = _one_line(commit.subject)[:_LONGEST_SUBJECT]
    return f'  - {{id: {label}-{short_hash}, {key}: "{short_hash}"}}  # {subject}'


def _suggested_lanes(chosen: Sequence[DraftLane]) -> list[str]:
    lines = ["  # To add a lane, remove its #. Each review by an agent costs money."]
    for lane in KNOWN_LANES:
        if lane not in chosen and not lane.reads:
            lines.append(f"  # {lane.name}: {lane.settings}")
    lines.append("  # mine: {command: [./review.py], format: json}")
    return lines


def _path_from(spec_folder: Path | None, path: Path) -> str:
    if spec_folder is None or spec_folder.drive != path.drive:
        return path.as_posix()
    relative = Path(os.path.relpath(path, spec_folder)).as_posix()
    if relative == "." or relative.partition("/")[0] == "..":
        return relative
    return f"./{relative}"


def _one_line(text: str) -> str:
    """Return text with no character that would end a YAML comment, or that YAML refuses."""
    return "".join(filter(str.isprintable, printable(text)))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
