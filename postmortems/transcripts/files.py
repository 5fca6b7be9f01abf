"""Find the sessions in the agents' folders."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from hashlib import sha256
from pathlib import Path

from msgspec import Struct, json

from . import claude, codex
from .json_lines import JsonLines, UnreadableFileError
from .options import ReadingOptions
from .saved_outputs import read_saved_output
from .sessions import Lane, Session

_TRANSCRIPT_FOLDERS = {Lane.CLAUDE: ("projects",), Lane.CODEX: ("sessions", "archived_sessions")}
_SUFFIXES = (".jsonl", ".jsonl.zst", ".json")
_NEVER_READ = ("auth.json", "history.jsonl", "settings.json", "settings.local.json", "sessions-index.json")
"""The agents' own credentials, settings and indexes."""


class FileFormat(Enum):
    CLAUDE_TRANSCRIPT = auto()
    CODEX_TRANSCRIPT = auto()
    SAVED_OUTPUT = auto()


@dataclass(frozen=True)
class SessionFiles:
    """The files of one session, which are read together."""

    format: FileFormat
    paths: tuple[Path, ...]

    def fingerprint(self) -> str:
        """Return a hash that changes whenever one of the files does."""
        states = []
        for path in self.paths:
            try:
                status = path.stat()
                states.append(f"{path} {status.st_size} {status.st_mtime_ns}")
            except OSError:
                states.append(f"{path} missing")
        return sha256(os.fsencode("\n".join(states))).hexdigest()[:32]

    def read(self, options: ReadingOptions) -> tuple[Session | None, list[str]]:
        """Return the session, and a sentence for each file that could not be read whole. None quotes the file."""
        if self.format is FileFormat.CLAUDE_TRANSCRIPT:
            return claude.read_session(self.paths, options)
        if self.format is FileFormat.CODEX_TRANSCRIPT:
            return codex.read_rollout(self.paths[0], options)
        return read_saved_output(self.paths[0], options)


@dataclass
class FoundSessions:
    sessions: list[SessionFiles] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def usual_folders(environment: Mapping[str, str]) -> list[tuple[Lane, Path]]:
    """Return the folders in which the agents keep their transcripts, whether or not they exist."""
    named_for_claude = [name.strip() for name in environment.get("CLAUDE_CONFIG_DIR", "").split(",") if name.strip()]
    homes = [(Lane.CLAUDE, name) for name in named_for_claude or ["~/.claude", "~/.config/claude"]]
    homes.append((Lane.CODEX, environment.get("CODEX_HOME") or "~/.codex"))
    folders = []
    for lane, home in homes:
        folders += [(lane, Path(home).expanduser() / name) for name in _TRANSCRIPT_FOLDERS[lane]]
    return folders


def lane_of_folder(folder: Path) -> Lane | None:
    """Return the agent whose home, or whose folder of transcripts, this is."""
    for lane, names in _TRANSCRIPT_FOLDERS.items():
        if any((folder / name).is_dir() for name in names) or (folder.name in names and folder.is_dir()):
            return lane
    return None


def find_sessions(lane: Lane, named: Path) -> FoundSessions:
    """Return the sessions in an agent's home, in any folder of its transcripts or saved outputs, or in one file."""
    found = FoundSessions()
    transcript_folders = [named / name for name in _TRANSCRIPT_FOLDERS[lane] if (named / name).is_dir()]
    only_transcripts = bool(transcript_folders) or named.name in _TRANSCRIPT_FOLDERS[lane]
    claude_sessions = defaultdict(list)
    for folder in transcript_folders or [named]:
        for path in _files_in(folder, found.problems):
            if only_transcripts and path.suffix == ".json":
                continue
            file_format = _format_of(path, lane, only_transcripts)
            if file_format is FileFormat.CLAUDE_TRANSCRIPT:
                claude_sessions[_claude_session_of(path)].append(path)
            else:
                found.sessions.append(SessionFiles(file_format, (path,)))
    for paths in claude_sessions.values():
        found.sessions.append(SessionFiles(FileFormat.CLAUDE_TRANSCRIPT, tuple(paths)))
    return found


def _files_in(folder: Path, problems: list[str]) -> Iterator[Path]:
    """Yield the files that may be transcripts or saved outputs, in order. A pipe or a device is none."""
    if folder.is_file():
        yield folder
        return

    def note(error: OSError) -> None:
        problems.append(f"{error.filename}: {error.strerror}")

    for parent, subfolders, names in os.walk(folder, onerror=note):
        subfolders[:] = sorted(name for name in subfolders if name not in (".git", "node_modules", "tool-results"))
        for name in sorted(names):
            is_a_candidate = name.endswith(_SUFFIXES) and not name.endswith(".meta.json")
            if not is_a_candidate or name.startswith(".") or name in _NEVER_READ:
                continue
            path = Path(parent, name)
            if os.path.isfile(path):  # noqa: PTH113, since Path.is_file raises where it has no permission.
                yield path
            else:
                problems.append(f"{path}: it is not a file")


class _Identity(Struct, rename={"transcript_of": "sessionId"}):
    type: str = ""
    transcript_of: str = ""
    timestamp: str = ""
    session_id: str = ""
    """Only Claude's saved output spells it so."""

    @property
    def begins_a_transcript(self) -> bool:
        if self.session_id and not self.transcript_of:
            return False
        return bool(self.transcript_of or self.timestamp) or self.type in ("summary", "file-history-snapshot")


_IDENTITY = json.Decoder(_Identity)


def _format_of(path: Path, lane: Lane, is_a_transcript: bool) -> FileFormat:
    if is_a_transcript or path.suffix == ".zst" or _first_line(path).begins_a_transcript:
        return FileFormat.CLAUDE_TRANSCRIPT if lane is Lane.CLAUDE else FileFormat.CODEX_TRANSCRIPT
    return FileFormat.SAVED_OUTPUT


def _first_line(path: Path) -> _Identity:
    try:
        return next(iter(JsonLines(path, _IDENTITY)), _Identity())
    except UnreadableFileError:  # Reading the file names the cause.
        return _Identity()


def _claude_session_of(path: Path) -> Path:
    """Return the path, with no suffix, of the session that a file belongs to."""
    if not path.name.startswith("agent-"):
        return path.with_suffix("")
    for parent in path.parents:
        if parent.name == "subagents":
            return parent.parent
    # Early versions kept a subagent's file beside its session's.
    return path.parent / (_first_line(path).transcript_of or path.stem)
