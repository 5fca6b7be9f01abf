"""A run at the terminal: its progress, and how it is stopped."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from django.core.management import CommandError
from rich.progress import Progress

from postmortems.parsing.tree import printable

# Windows has no SIGHUP.
_STOPPING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class ProgressWatcher:
    """Shows the work in hand on a progress bar. Off a terminal, as in a log, it prints a line for each tenth."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._work = ""
        self._steps = 0
        self._done = 0
        self._task = progress.add_task("")

    def start(self, work: str, steps: int) -> None:
        self._work = work
        self._steps = steps
        self._done = 0
        self._progress.reset(self._task, total=steps, description=work)

    def advance(self, status: str = "") -> None:
        description = f"{self._work} ({status})" if status else self._work
        self._progress.update(self._task, advance=1, description=description)
        self._done += 1
        if self._progress.disable and self._tenths(self._done) > self._tenths(self._done - 1):
            self._print(f"{description}: {self._done:,} of {self._steps:,}")

    def warn(self, sentence: str) -> None:
        self._print(printable(sentence))

    def _tenths(self, done: int) -> int:
        return 10 * done // self._steps

    def _print(self, line: str) -> None:
        self._progress.console.out(line, highlight=False)


class _Interruption(KeyboardInterrupt):
    def __init__(self, signal_number: int) -> None:
        super().__init__()
        self.signal_number = signal_number


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Treat a request to end, and a closed terminal, as Ctrl-C. Under nohup, the terminal may still close."""
    usual = {}
    for number in _STOPPING_SIGNALS:
        is_under_nohup = number.name == "SIGHUP" and signal.getsignal(number) is signal.SIG_IGN
        if not is_under_nohup:
            usual[number] = signal.signal(number, _interrupt)
    try:
        yield
    except _Interruption as interruption:
        message = "Interrupted. Every finished review is kept, and the same command resumes."
        raise CommandError(message, returncode=128 + interruption.signal_number) from None
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def _interrupt(signal_number: int, frame: FrameType | None) -> None:
    # A second Ctrl-C would cut short the ending of the reviewers, and leave them to spend.
    for number in _STOPPING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise _Interruption(signal_number)
