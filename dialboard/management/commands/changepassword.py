import getpass
from typing import Any

from axes.utils import reset as end_lock_out
from django.contrib.auth.management.commands import changepassword

from dialboard.management.base import DialboardCommand


class Command(DialboardCommand, changepassword.Command):
    help = "Set a person's password, and unlock their account if wrong passwords have locked it."
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> str | None:
        # Django's own default, which is needed here to know whom to unlock.
        options["username"] = options["username"] or getpass.getuser()
        confirmation = super().handle(*args, **options)
        end_lock_out(username=options["username"])
        return confirmation
