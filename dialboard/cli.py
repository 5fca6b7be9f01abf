"""The `dialboard` command, which is also `python manage.py`."""

import gc
import os
import sys
from importlib.metadata import version

USAGE = """\
usage: dialboard COMMAND [options]

  serve     Run the dashboard, its worker and its scheduler
  parse     Print one document's run as JSON, and store nothing
  ingest    Store files and folders of documents
  sweep     Add a GitHub repository, Linear team or folder, and sweep it to the end
  report    Print a week's report
  study     Score a study, store one, or register a new lane's qualification
  token     Create an API token
  reparse   Rebuild every run from its documents
  backup    Write everything to one file
  restore   Load a backup, into SQLite or PostgreSQL
  worker    Do the background work, when REDIS_URL is set
  beat      Schedule that work

`dialboard COMMAND --help` lists its options. Django's own commands work too."""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["help"], ["-h"], ["--help"], ["--version"]):
        print(version("dialboard") if arguments == ["--version"] else USAGE)
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "dialboard.settings"
    # The data folder is chosen as settings load, before any command sees its options.
    if arguments[0] == "serve" and "--demo" in arguments:
        os.environ["DIALBOARD_DEMO"] = "true"
    from django.core.management import execute_from_command_line

    # Reading documents makes many small objects and few cycles, so Python's frequent collections only cost time.
    gc.set_threshold(20_000)
    try:
        execute_from_command_line(["dialboard", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        sys.exit(f"dialboard: {error}")
