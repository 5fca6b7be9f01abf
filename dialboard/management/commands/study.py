from typing import Any

from django.core.management import CommandError, CommandParser

from dialboard.management.base import DialboardCommand
from dialboard.management.study_actions import files, runs, specs
from dialboard.rules.table import RefusedError
from postmortems.parsing import UnreadableError


class Command(DialboardCommand):
    help = "Run reviewers on changes whose defects are known, score them, and qualify a new lane."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        for action in (*specs.ACTIONS, *runs.ACTIONS, *files.ACTIONS):
            action_parser = actions.add_parser(action.name, help=action.help)
            action.add_arguments(action_parser)
            action_parser.set_defaults(perform=action.perform)

    def handle(self, **options: Any) -> None:
        try:
            lines = options["perform"](options)
        except (UnreadableError, RefusedError) as error:
            raise CommandError(f"{options['file']}: {error}" if "file" in options else str(error)) from None
        for line in lines:
            self.stdout.write(line)
