"""Runs one program of the user's, and ends every process that it started."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryFile
from threading import Event
from typing import IO

import psutil

from postmortems.parsing.document import decode

from .answers import RawAnswer
from .environment import environment_in

MAX_OUTPUT_MB = 64
_KEPT_ERROR_BYTES = 4_000
_SECONDS_BETWEEN_LOOKS = 0.05

_TREE_VARIABLE = "PROCESS_TREE_MARK"
"""Every process of one run inherits this, so it finds those that left both their parent and their group."""


class StoppedError(Exception):
    """The study was stopped while the program ran, so it neither answered nor failed."""


def run_program(command: Sequence[str], folder: Path, timeout: float, stop: Event, given: str = "") -> RawAnswer:
    """Return what a program printed in this folder, with `given` as its standard input."""
    mark = f"{os.getpid()}-{token_hex(8)}"
    # With files in place of pipes, neither a full pipe nor a child that holds one open can stall the study.
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        stdin.write(given.encode())
        stdin.seek(0)
        started = time.monotonic()
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment_in(folder) | {_TREE_VARIABLE: mark},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            return RawAnswer(cut_off=f"could not be started: {error.strerror}")
        try:
            cut_off = _wait_for(process, timeout, stop, outputs=(stdout, stderr))
            seconds = time.monotonic() - started
        finally:
            _end_tree(process, mark)
        return RawAnswer(
            stdout="" if _is_too_large(stdout) else _text_from(stdout, 0),
            stderr=_text_from(stderr, max(0, _size(stderr) - _KEPT_ERROR_BYTES)),
            exit_code=None if cut_off else process.returncode,
            cut_off=cut_off,
            seconds=round(seconds, 3),
            folders=(str(folder.absolute()), str(folder.resolve())),
        )


def end_abandoned_programs() -> None:
    """End the programs that a study left running when it was killed, so that they spend no more."""
    _end_marked(_is_abandoned)


def _is_abandoned(mark: str) -> bool:
    owner = mark.partition("-")[0]
    return owner.isdecimal() and not psutil.pid_exists(int(owner))


def _wait_for(
    process: "subprocess.Popen[bytes]", timeout: float, stop: Event, outputs: Sequence[IO[bytes]]
) -> str | None:
    """Return why the program has to be cut off, or None once it has ended by itself."""
    deadline = time.monotonic() + timeout
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_BETWEEN_LOOKS)
        if any(_is_too_large(output) for output in outputs):
            return f"printed more than {MAX_OUTPUT_MB} MB"
        if process.returncode is not None:
            return None
        if stop.is_set():
            raise StoppedError
        if time.monotonic() > deadline:
            return f"timed out after {timeout:g} s"


def _end_tree(process: "subprocess.Popen[bytes]", mark: str) -> None:
    """Kill a program's descendants, its process group, and whatever else has its mark. Each finds some of its own."""
    descendants = []
    if process.returncode is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    process.wait()
    _end_marked(lambda found: found == mark)


def _end_marked(is_wanted: Callable[[str], bool]) -> None:
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if pid != os.getpid() and is_wanted(process.environ().get(_TREE_VARIABLE, "")):
                process.kill()


def _size(output: IO[bytes]) -> int:
    return os.fstat(output.fileno()).st_size


def _is_too_large(output: IO[bytes]) -> bool:
    return _size(output) > MAX_OUTPUT_MB * 1_000_000


def _text_from(output: IO[bytes], offset: int) -> str:
    output.seek(offset)
    return decode(output.read(), errors="replace")
