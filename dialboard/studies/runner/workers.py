"""The threads and folders that a run works in, and how they are cleared away however it ends."""

import tempfile
from collections.abc import Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from hashlib import sha256
from os import fsencode
from pathlib import Path
from threading import Event
from typing import NamedTuple, Protocol, TypeVar

from .processes import end_abandoned_programs

T = TypeVar("T")

# On Windows, Ctrl-C doesn't end a wait that has no time limit.
_SECONDS_A_WAIT = 0.5


class Watcher(Protocol):
    """Whoever shows a run's progress."""

    def start(self, work: str, steps: int) -> None: ...

    def advance(self, status: str = "") -> None: ...

    def warn(self, sentence: str) -> None: ...


class Workers(NamedTuple):
    pool: ThreadPoolExecutor
    stop: Event


@contextmanager
def workers(jobs: int) -> Iterator[Workers]:
    """Give threads to work in. On the way out, the programs that they still run are ended, and waited for."""
    pool = ThreadPoolExecutor(jobs)
    stop = Event()
    try:
        yield Workers(pool, stop)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def next_done(futures: Collection[Future[T]]) -> Future[T]:
    """Return one of the futures as soon as it is done."""
    while True:
        done, _ = wait(futures, _SECONDS_A_WAIT, FIRST_COMPLETED)
        if done:
            return done.pop()


@contextmanager
def scratch_folder(out: Path) -> Iterator[Path]:
    """Give a folder for the cases, after clearing what a killed run into `out` left. Hold the journal's lock.

    Meanwhile every other temporary folder, such as a review's copy, is made in a second one. Both are named after a
    hash of `out`, by which the next run finds them, and which tells a lane nothing.
    """
    prefix = f"tmp{sha256(fsencode(out.resolve())).hexdigest()[:12]}-"
    end_abandoned_programs()
    with _temporary(prefix) as for_cases, _temporary(prefix) as for_copies:
        for leftover in list(Path(for_cases).parent.glob(f"{prefix}*")):
            if str(leftover) not in (for_cases, for_copies):
                _discard(leftover, into=Path(for_cases))
        usual = tempfile.tempdir
        tempfile.tempdir = for_copies
        try:
            yield Path(for_cases)
        finally:
            tempfile.tempdir = usual


def _temporary(prefix: str) -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True)


def _discard(leftover: Path, into: Path) -> None:
    """Remove a folder by way of a temporary one, whose clean-up copes with git's read-only files."""
    with suppress(OSError), tempfile.TemporaryDirectory(dir=into, ignore_cleanup_errors=True) as bin_folder:
        leftover.rename(Path(bin_folder) / "leftover")
