from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from dialboard.backups import restore
from dialboard.display import words
from dialboard.management.base import DialboardCommand, whereabouts
from postmortems.models import Document, IngestSettings, StoredRun


class Command(DialboardCommand):
    help = "Load a backup into SQLite or PostgreSQL, whichever it came from."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace what is there, after backing it up")

    def handle(self, path: Path, overwrite: bool, **options: Any) -> None:
        overwritten = restore(path, overwrite)
        if overwritten:
            self.stdout.write(f"What was there is backed up as {overwritten}")
        runs = words.count(StoredRun.objects.count(), "run")
        documents = words.count(Document.objects.count(), "document")
        self.stdout.write(f"Restored {runs} and {documents} into {whereabouts()}.")
        if IngestSettings.current().is_rebuilding:
            self.stdout.write("The server will count the runs again, and shows a banner until that ends.")
