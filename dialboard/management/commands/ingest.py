from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from dialboard.client.options import add_repo_option
from dialboard.display import words
from dialboard.management.base import DialboardCommand, progress_bar
from postmortems.ingest import Incoming, IngestStatus, ingest
from postmortems.models import Source
from postmortems.parsing.tree import printable
from postmortems.sources.files import SUFFIXES, find_files, read_file

BATCH_FILES = 500
BATCH_BYTES = 8 * 1024 * 1024


class Command(DialboardCommand):
    help = f"Store files, and the {', '.join(SUFFIXES)} files under folders. Unreadable ones wait in the inbox."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
        add_repo_option(parser)

    def handle(self, paths: list[Path], repo: str | None, **options: Any) -> None:
        self.statuses = Counter[IngestStatus]()
        self.unopened_files = 0
        self.undated_runs: set[str] = set()
        self.progress = progress_bar()
        # The folders are walked twice, since a list of 300,000 paths would take 100 MB.
        total = sum(1 for _ in find_files(paths))
        with self.progress:
            files = self.progress.track(find_files(paths), total, description="Reading")
            for batch in _batches(self._read(files, repo)):
                self._store(batch)
        self._summarise()

    def _read(self, files: Iterable[Path | OSError], repo: str | None) -> Iterator[Incoming]:
        """Yield the files that open, and complain of the others."""
        for file in files:
            if isinstance(file, OSError):
                self._count_unopened(file)
                continue
            try:
                content = read_file(file)
            except OSError as error:
                self._count_unopened(error)
            else:
                yield Incoming(content.body, Source.FILE, content.name, repo, content.modified_at, backfill=True)

    def _store(self, batch: list[Incoming]) -> None:
        for incoming, outcome in zip(batch, ingest(batch), strict=True):
            self.statuses[outcome.status] += 1
            if not outcome.counted:
                self._complain(incoming.origin, outcome.problem)
            if not outcome.run:
                continue
            if outcome.run.dated_by == Source.FILE:
                self.undated_runs.add(outcome.run.pk)
            else:
                self.undated_runs.discard(outcome.run.pk)

    def _count_unopened(self, error: OSError) -> None:
        self.unopened_files += 1
        # `repr` escapes the bytes of a name that are not text.
        name = repr(error.filename)[1:-1]
        self._complain(name, error.strerror or "it could not be opened")

    def _complain(self, name: str, problem: str) -> None:
        self.progress.console.out(printable(f"{name}: {problem}"), highlight=False)

    def _summarise(self) -> None:
        if self.undated_runs:
            self.stdout.write(
                f"{words.count(len(self.undated_runs), 'run')} had only a file's time for a date. "
                "A fresh clone gives every file the same one: add finished_at to put each run in its week."
            )
        not_stored = self.unopened_files + self.statuses[IngestStatus.TOO_LARGE]
        totals = [
            f"{self.statuses[IngestStatus.NEW]} new",
            f"{self.statuses[IngestStatus.SEEN]} seen",
            f"{self.statuses[IngestStatus.UNREADABLE] + not_stored} unreadable",
        ]
        if self.statuses[IngestStatus.DELETED]:
            totals.append(f"{self.statuses[IngestStatus.DELETED]} of deleted runs")
        self.stdout.write(f"{', '.join(totals)}.")
        if not_stored:
            raise CommandError(f"{words.count(not_stored, 'file')} could not be kept, even in the inbox.")


def _batches(documents: Iterable[Incoming]) -> Iterator[list[Incoming]]:
    batch: list[Incoming] = []
    size = 0
    for incoming in documents:
        batch.append(incoming)
        size += len(incoming.body)
        if len(batch) == BATCH_FILES or size > BATCH_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch
