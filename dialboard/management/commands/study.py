import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from dialboard.management.base import DialboardCommand
from dialboard.rules.table import RefusedError
from dialboard.studies import printing, queries, storing
from dialboard.studies.forms import RuleForm
from dialboard.studies.models import Registration
from dialboard.studies.scoring.fields import MAX_NAME
from dialboard.studies.scoring.qualification import Rule
from dialboard.studies.scoring.reading import MAX_BYTES, read_results
from dialboard.studies.scoring.scores import score
from dialboard.studies.scoring.study import Severity
from dialboard.studies.selectors import NO_SCORER, escapes_as_cases
from dialboard.web.api import problems
from postmortems.parsing import UnreadableError
from postmortems.parsing.tree import printable
from postmortems.rebuild import finish_rebuild

BY = "the command line"


class Command(DialboardCommand):
    help = "Score reviews of changes whose defects are known, and qualify a new lane."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        scoring = actions.add_parser("score", help="print a study's scores, and store nothing")
        _add_file_arguments(scoring)
        scoring.add_argument("--format", choices=("text", "markdown", "json"), default="text")

        add = actions.add_parser("add", help="store a study, which settles the open registrations that it fits")
        _add_file_arguments(add)
        add.add_argument("--registration", type=int, metavar="ID", help="these are its results; reviews alone will do")

        register = actions.add_parser("register", help="freeze a rule and its cases, before any results")
        _add_file_arguments(register)
        register.add_argument("--baseline", required=True, metavar="LANE")
        register.add_argument("--candidate", required=True, metavar="LANE")
        register.add_argument("--new-defects", metavar="N", help=f"at least so many; default: {Rule.new_defects}")
        register.add_argument("--extra-false", metavar="N", help=f"at most so many; default: {Rule.extra_false}")

        withdraw = actions.add_parser("withdraw", help="close a registration that has no results")
        withdraw.add_argument("registration", type=int, metavar="ID")

        escapes = actions.add_parser("escapes", help="print the recorded escapes as the cases of a new study")
        escapes.add_argument("--scorer", default=NO_SCORER, help="who will match findings to these defects")

    def handle(self, action: str, **options: Any) -> None:
        actions = {"score": _score, "add": _add, "register": _register, "withdraw": _withdraw, "escapes": _escapes}
        try:
            lines = actions[action](options)
        except (UnreadableError, RefusedError) as error:
            raise CommandError(f"{options['file']}: {error}" if "file" in options else str(error)) from None
        for line in lines:
            self.stdout.write(line)


def _add_file_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="JSON Lines; - for standard input")
    severities = [severity.value for severity in Severity]
    parser.add_argument("--min-severity", type=str.lower, choices=severities, help="default: all")


def _read_file(name: str) -> bytes:
    """Return a file's bytes, cut one past the limit, which is enough to refuse it."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with Path(name).open("rb") as opened:
            return opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise CommandError(f"{name}: {error.strerror}") from None


def _min_severity(options: dict[str, Any]) -> Severity:
    return Severity(options["min_severity"] or Severity.LOW)


def _registration(options: dict[str, Any]) -> Registration:
    registration = queries.registrations().filter(pk=options["registration"]).first()
    if not registration:
        raise CommandError(f"There is no registration {options['registration']}.")
    return registration


def _score(options: dict[str, Any]) -> list[str]:
    scores = score(read_results(_read_file(options["file"])), _min_severity(options))
    if options["format"] == "json":
        return [printing.scores_as_json(scores)]
    if options["format"] == "markdown":
        return [printing.scores_as_markdown(scores)]
    return [printing.scores_as_text(scores, shutil.get_terminal_size((120, 24)).columns)]


def _add(options: dict[str, Any]) -> list[str]:
    body = _read_file(options["file"])
    if options["registration"] is None:
        stored, is_new = storing.add_study(body, _min_severity(options), BY)
    elif options["min_severity"]:
        raise CommandError("A registration has its own --min-severity.")
    else:
        stored, is_new = storing.load_results(_registration(options), body, BY)
    return printing.study_receipt(stored, is_new)


def _register(options: dict[str, Any]) -> list[str]:
    body = _read_file(options["file"])
    form = RuleForm(options)
    if not form.is_valid():
        raise CommandError(problems(form))
    registration, is_new = storing.register(body, form.rule(), BY)
    return printing.registration_receipt(registration, is_new)


def _withdraw(options: dict[str, Any]) -> list[str]:
    registration = _registration(options)
    storing.withdraw(registration, BY)
    return [f"Withdrew registration {registration.pk}, {registration}."]


def _escapes(options: dict[str, Any]) -> list[str]:
    scorer = printable(options["scorer"])
    if not 0 < len(scorer) <= MAX_NAME:
        raise CommandError(f"--scorer is a name of up to {MAX_NAME} characters.")
    finish_rebuild()
    return [escapes_as_cases(scorer).decode()]
