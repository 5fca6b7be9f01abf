from typing import Any

from django.core.management import CommandError, CommandParser

from dialboard.accounts.api import problems
from dialboard.accounts.forms import TokenForm
from dialboard.accounts.models import Token, TokenScope
from dialboard.management.base import DialboardCommand


class Command(DialboardCommand):
    help = "Create an API token and print it, this once. The Team page lists and revokes tokens."

    def add_arguments(self, parser: CommandParser) -> None:
        create = parser.add_subparsers(dest="action", required=True).add_parser("create", help="create a token")
        create.add_argument("name", metavar="NAME", help="what will use it")
        create.add_argument(
            "--scope", dest="scopes", nargs="+", action="extend", choices=TokenScope.values, required=True
        )

    def handle(self, name: str, scopes: list[str], **options: Any) -> None:
        form = TokenForm({"name": name, "scopes": sorted(set(scopes))})
        if not form.is_valid():
            raise CommandError(problems(form))
        self.stdout.write(Token.objects.create_key(**form.cleaned_data)[1])
