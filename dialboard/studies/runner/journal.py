"""The file beside a study's file that keeps all that a run has paid for. It only grows, one entry a line."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Annotated, Literal, TypeAlias

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from dialboard.rules.table import RefusedError
from dialboard.studies.scoring.qualification import Rule

from .answers import RawAnswer
from .terms import Terms


class Began(BaseModel):
    entry: Literal["began"] = "began"
    format: Literal[1] = 1
    run_id: str
    terms: Terms


class Relabelled(BaseModel):
    """The run was judged again, under these terms."""

    entry: Literal["relabelled"] = "relabelled"
    terms: Terms


class Registered(BaseModel):
    entry: Literal["registered"] = "registered"
    rule: Rule
    frozen_hash: str


class Reviewed(BaseModel):
    """One attempt at a review. A later entry for the same review is its next attempt."""

    entry: Literal["reviewed"] = "reviewed"
    case: str
    lane: str
    repeat: int
    raw: RawAnswer


class Judged(BaseModel):
    """What a judge's command said of some findings, by their keys. None is one that it could not judge."""

    entry: Literal["judged"] = "judged"
    judge: tuple[str, ...]
    matches: dict[str, tuple[str, ...] | None]


class Wrote(BaseModel):
    """A study's file with this hash is the run's own, and so may be replaced."""

    entry: Literal["wrote"] = "wrote"
    sha256: str


Entry: TypeAlias = Began | Relabelled | Registered | Reviewed | Judged | Wrote
_ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="entry")])


def replace_file(path: Path, content: bytes) -> None:
    """Write a file so that, whenever the process is killed, it is the old one or the new one."""
    draft = path.with_name(f".{path.name}.draft")
    with draft.open("wb") as opened:
        opened.write(content)
        opened.flush()
        os.fsync(opened.fileno())
    draft.replace(path)


class Journal:
    def __init__(self, study_file: Path) -> None:
        self.path = study_file.with_name(f"{study_file.name}.journal")
        self._whole_bytes = 0
        self._appending = Lock()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other run from this journal. The system frees the lock of a process that is killed."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path.with_name(f".{self.path.name}.lock"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise RefusedError(f"Another run is using {self.path}. Wait for it to end, or stop it.") from None
        try:
            yield
        finally:
            lock.release()

    def entries(self) -> Iterator[Entry]:
        """Yield the entries, of which the first is `Began`. A last line that a kill has cut short is none."""
        self._whole_bytes = 0
        if not self.path.exists():
            return
        with self.path.open("rb") as opened:
            for number, line in enumerate(opened, start=1):
                if number > 1 and not line.endswith(b"\n"):
                    return
                yield self._entry_on(number, line)
                self._whole_bytes += len(line)

    def _entry_on(self, number: int, line: bytes) -> Entry:
        try:
            entry = _ENTRY.validate_json(line)
        except ValidationError:
            entry = None
        if number == 1 and not isinstance(entry, Began):
            raise RefusedError(f"{self.path} is not a journal that this version wrote. Choose another --out.")
        if entry is None:
            raise RefusedError(f"Line {number} of {self.path} is damaged. Remove that line, and its work is redone.")
        return entry

    def begin(self, began: Began) -> None:
        line = _as_line(began)
        replace_file(self.path, line)
        self._whole_bytes = len(line)

    def append(self, entry: Entry) -> None:
        """Put an entry on the disk, over any part of a line that was cut short. Any thread may call it."""
        line = _as_line(entry)
        with self._appending, self.path.open("r+b") as opened:
            opened.truncate(self._whole_bytes)
            opened.seek(self._whole_bytes)
            opened.write(line)
            opened.flush()
            os.fsync(opened.fileno())
            self._whole_bytes += len(line)


def _as_line(entry: Entry) -> bytes:
    return entry.model_dump_json().encode() + b"\n"
