from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from dialboard.display import words
from dialboard.management.base import DialboardCommand, add_repo_option, progress_bar
from postmortems.ingest import Incoming, IngestStatus, ingest
from postmortems.models import Source
from postmortems.parsing.tree import printable
from postmortems.sources.folder import SUFFIXES, find_files, read_file

BATCH_FILES = 500
BATCH_BYTES = 8 * 1024 * 1024


class Command(DialboardCommand):
    help = f"Store files, and the {', '.join(SUFFIXES)} files under folders. Unreadable ones wait in the inbox."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
        add_repo_option(parser)

    def handle(self, paths: list[Path], repo: str | None, **options: Any) -> None:
        self.counts, self.not_stored, self.progress = Counter[IngestStatus](), 0, progress_bar()
        dated_by: dict[str, str] = {}
        # Walked twice, since a list of 300,000 paths would take 100 MB.
        total = sum(1 for _ in find_files(paths))
        with self.progress:
            for batch in self._batches(self.progress.track(find_files(paths), total, description="Reading"), repo):
                for incoming, outcome in zip(batch, ingest(batch), strict=True):
                    self.counts[outcome.status] += 1
                    if outcome.run:
                        dated_by[outcome.run.pk] = outcome.run.dated_by
                    else:
                        self._complain(incoming.origin, outcome.problem)
        self._summarise(sum(source == Source.FILE for source in dated_by.values()))

    def _batches(self, files: Iterable[Path | OSError], repo: str | None) -> Iterator[list[Incoming]]:
        batch, size = list[Incoming](), 0
        for file in files:
            try:
                if isinstance(file, OSError):
                    raise file
                batch.append(read_file(file, repo))
            except OSError as error:
                self.not_stored += 1
                self._complain(repr(error.filename)[1:-1], error.strerror or "it could not be opened")
                continue
            size += len(batch[-1].body)
            if len(batch) == BATCH_FILES or size > BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _complain(self, name: str, problem: str) -> None:
        self.progress.console.out(printable(f"{name}: {problem}"), highlight=False)

    def _summarise(self, undated: int) -> None:
        counts = self.counts
        not_stored = self.not_stored + counts[IngestStatus.TOO_LARGE]
        deleted = f", {counts[IngestStatus.DELETED]} of deleted runs" if counts[IngestStatus.DELETED] else ""
        if undated:
            self.stdout.write(
                f"{words.count(undated, 'run')} had only a file's time for a date. "
                "A fresh clone gives every file the same one: add finished_at to put each run in its week."
            )
        unreadable = counts[IngestStatus.UNREADABLE] + not_stored
        self.stdout.write(
            f"{counts[IngestStatus.NEW]} new, {counts[IngestStatus.SEEN]} seen, {unreadable} unreadable{deleted}."
        )
        if not_stored:
            raise CommandError(f"{words.count(not_stored, 'file')} could not be kept, even in the inbox.")
