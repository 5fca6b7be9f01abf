"""The `dialboard` command, which is also `python manage.py`."""

import gc
import os
import sys
from importlib import import_module
from importlib.metadata import version
from io import TextIOWrapper
from typing import cast

CLIENT_COMMANDS = ("parse", "collect", "plan")
"""Each is a module of `dialboard.client`, and starts without Django, unless it is to store a collection."""

USAGE = """\
usage: dialboard COMMAND [options]

  serve           Run the dashboard, its worker and its scheduler
  collect         Read reviews and their cost from Claude Code's and Codex's transcripts
  plan            Print an item's dials, from a server or from its saved table
  parse           Print one document's run as JSON, and store nothing
  ingest          Store files and folders of documents
  sweep           Add a source, such as a GitHub repository, and sweep it to the end
  report          Print what review cost, what it found, and what to cut
  study           Run reviewers on known defects, score them, or qualify a new lane
  token           Create an API token
  changepassword  Set a person's password, and unlock their account
  reparse         Rebuild every run from its documents
  backup          Write everything to one file
  restore         Load a backup, into SQLite or PostgreSQL
  worker          Do the background work, when REDIS_URL is set
  beat            Schedule that work

`dialboard COMMAND --help` lists its options. Django's own commands work too."""


def main() -> None:
    # Windows gives a pipe or a file an encoding that lacks most characters, and JSON must be UTF-8 anyway.
    for stream in (sys.stdout, sys.stderr):
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors=stream.errors)
    # Reading documents makes many small objects and few cycles, so Python's frequent collections only cost time.
    gc.set_threshold(20_000)
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        sys.exit(f"dialboard: {error}")


def _run(arguments: list[str]) -> None:
    match arguments:
        case [] | ["help"] | ["-h"] | ["--help"]:
            print(USAGE)
        case ["--version"]:
            print(version("dialboard"))
        case ["help", command] if command in CLIENT_COMMANDS:
            _run_client_command(command, ["--help"])
        case ["collect", *options] if import_module("dialboard.client.collect").stores_here(options):
            _run_django_command(arguments)
        case [command, *options] if command in CLIENT_COMMANDS:
            _run_client_command(command, options)
        case _:
            _run_django_command(arguments)


def _run_client_command(command: str, options: list[str]) -> None:
    import_module(f"dialboard.client.{command}").main(options)


def _run_django_command(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "dialboard.settings"
    # The data folder is chosen as settings load, before any command sees its options.
    if arguments[0] == "serve" and "--demo" in arguments:
        os.environ["DIALBOARD_DEMO"] = "true"
    execute_from_command_line(["dialboard", *arguments])
