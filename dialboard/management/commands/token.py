from typing import Any

from django.core.management import CommandError, CommandParser

from dialboard.accounts.forms import TokenForm
from dialboard.accounts.models import Token, TokenScope
from dialboard.management.base import DialboardCommand
from dialboard.web.api import problems


class Command(DialboardCommand):
    help = "Create an API token and print it, this once. The Team page lists and revokes tokens."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a token")
        create.add_argument("name", metavar="NAME", help="what will use it")
        create.add_argument(
            "--scope", dest="scopes", nargs="+", action="extend", choices=TokenScope.values, required=True
        )

    def handle(self, name: str, scopes: list[str], **options: Any) -> None:
        form = TokenForm({"name": name, "scopes": sorted(set(scopes))})
        if not form.is_valid():
            raise CommandError(problems(form))
        _, secret = Token.objects.create_key(from_command_line=True, **form.cleaned_data)
        self.stdout.write(secret)
