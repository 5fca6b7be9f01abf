"""The threads and folders that a run works in, and how they are cleared away however it ends."""

from collections.abc import Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from hashlib import sha256
from os import fsencode
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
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
    """Give a folder for the cases and their copies, after clearing away what a killed run into `out` left.

    Its name has a hash of `out`, by which the next run finds it, and which tells a lane nothing. Hold the run's lock.
    """
    prefix = f"tmp{sha256(fsencode(out.resolve())).hexdigest()[:12]}-"
    end_abandoned_programs()
    for leftover in list(Path(gettempdir()).glob(f"{prefix}*")):
        # Unlike rmtree, a temporary folder's clean-up copes with git's read-only files.
        with suppress(OSError), TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as discarded:
            leftover.rename(Path(discarded, "leftover"))
    with TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as folder:
        yield Path(folder)
