"""`dialboard parse`."""

import sys
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path

from postmortems.naming import SETTINGS_TABLE, Naming
from postmortems.parsing import UnreadableError, read_document
from postmortems.parsing.errors import MAX_BYTES
from postmortems.sources.files import read_file

from .installation import DatabaseUnavailableError, last_row
from .options import add_repo_option


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    try:
        record = read_document(_read(options.file), options.repo)
        naming = _stored_naming()
    except OSError as error:
        sys.exit(f"{options.file}: {error.strerror}")
    except UnreadableError as error:
        sys.exit(f"{options.file}: {error}")
    except DatabaseUnavailableError as error:
        sys.exit(str(error))
    if record.makes_a_run:
        print(naming.run_of(record).model_dump_json(indent=2))
    else:
        print(record.model_dump_json(indent=2, include={"sums"}))


def _stored_naming() -> Naming:
    """Return the installation's primary lane and aliases, or the defaults if it has stored none."""
    row = last_row(SETTINGS_TABLE, json_columns=("aliases", "name_aliases"))
    if not row:
        return Naming()
    return Naming(row["primary_lane"], row["aliases"], row.get("name_aliases", {}))


def _parser() -> ArgumentParser:
    description = "Print one document's run as JSON, and store nothing."
    parser = ArgumentParser("dialboard parse", description=description, allow_abbrev=False)
    parser.add_argument("file", metavar="FILE", help="Markdown, YAML or JSON; - for standard input")
    add_repo_option(parser)
    # Django gives these to every other command, so a script may pass them to this one too. They change nothing.
    for flag in ("-v", "--verbosity", "--settings", "--pythonpath"):
        parser.add_argument(flag, help=SUPPRESS)
    for flag in ("--traceback", "--no-color", "--force-color"):
        parser.add_argument(flag, action="store_true", help=SUPPRESS)
    return parser


def _read(file: str) -> bytes:
    if file == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    return read_file(Path(file)).body
