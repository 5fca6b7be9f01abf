import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from dialboard.management.base import DialboardCommand, add_repo_option
from postmortems.assembly import alone
from postmortems.parsing import UnreadableError, read_document
from postmortems.parsing.errors import MAX_BYTES
from postmortems.sources.folder import read_file


class Command(DialboardCommand):
    help = "Print one document's run as JSON, and store nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="Markdown, YAML or JSON; - for standard input")
        add_repo_option(parser)

    def handle(self, file: str, repo: str | None, **options: Any) -> None:
        try:
            body = sys.stdin.buffer.read(MAX_BYTES + 1) if file == "-" else read_file(Path(file), repo).body
            record = read_document(body, repo)
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}") from None
        except UnreadableError as error:
            raise CommandError(f"{file}: {error}") from None
        self.stdout.write(alone(record).model_dump_json(indent=2))
