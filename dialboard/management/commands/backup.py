from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from dialboard.backups import back_up
from dialboard.management.base import DialboardCommand


class Command(DialboardCommand):
    help = "Write everything to one file, and print its path. The server can go on running."

    def add_arguments(self, parser: CommandParser) -> None:
        about = "a new file, or a folder; by default, backups/ in the data folder"
        parser.add_argument("path", metavar="PATH", nargs="?", type=Path, help=about)

    def handle(self, path: Path | None, **options: Any) -> None:
        self.stdout.write(str(back_up(path)))
