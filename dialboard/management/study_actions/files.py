"""The actions on a study's file, and on a registration."""

import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path

from django.core.management import CommandError

from dialboard.studies import printing, queries, storing
from dialboard.studies.models import Registration
from dialboard.studies.running import BY
from dialboard.studies.scoring.fields import MAX_NAME
from dialboard.studies.scoring.reading import MAX_BYTES, read_results
from dialboard.studies.scoring.scores import score
from dialboard.studies.scoring.study import Severity
from dialboard.studies.selectors import NO_SCORER, escapes_as_cases
from postmortems.parsing.tree import printable
from postmortems.rebuild import finish_rebuild

from .action import Action, Options, add_min_severity, add_rule_numbers, rule_in


def _add_file_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="JSON Lines; - for standard input")
    add_min_severity(parser)


def _add_score_arguments(parser: ArgumentParser) -> None:
    _add_file_arguments(parser)
    parser.add_argument("--format", choices=("text", "markdown", "json"), default="text")


def _add_add_arguments(parser: ArgumentParser) -> None:
    _add_file_arguments(parser)
    parser.add_argument("--registration", type=int, metavar="ID", help="these are its results; reviews alone will do")


def _add_register_arguments(parser: ArgumentParser) -> None:
    _add_file_arguments(parser)
    parser.add_argument("--baseline", required=True, metavar="LANE")
    parser.add_argument("--candidate", required=True, metavar="LANE")
    add_rule_numbers(parser)


def _add_withdraw_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("registration", type=int, metavar="ID")


def _add_escapes_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--scorer", default=NO_SCORER, help="who will match findings to these defects")


def _read_file(name: str) -> bytes:
    """Return a file's bytes, cut one past the limit, which is enough to refuse it."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with Path(name).open("rb") as opened:
            return opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise CommandError(f"{name}: {error.strerror}") from None


def _min_severity(options: Options) -> Severity:
    return Severity(options["min_severity"] or Severity.LOW)


def _registration(options: Options) -> Registration:
    registration = queries.registrations().filter(pk=options["registration"]).first()
    if not registration:
        raise CommandError(f"There is no registration {options['registration']}.")
    return registration


def _score(options: Options) -> list[str]:
    scores = score(read_results(_read_file(options["file"])), _min_severity(options))
    if options["format"] == "json":
        return [printing.scores_as_json(scores)]
    if options["format"] == "markdown":
        return [printing.scores_as_markdown(scores)]
    return [printing.scores_as_text(scores, shutil.get_terminal_size((120, 24)).columns)]


def _add(options: Options) -> list[str]:
    body = _read_file(options["file"])
    if options["registration"] is None:
        stored, is_new = storing.add_study(body, _min_severity(options), BY)
    elif options["min_severity"]:
        raise CommandError("A registration has its own --min-severity.")
    else:
        stored, is_new = storing.load_results(_registration(options), body, BY)
    return printing.study_receipt(stored, is_new)


def _register(options: Options) -> list[str]:
    body = _read_file(options["file"])
    registration, is_new = storing.register(body, rule_in(options), BY)
    return printing.registration_receipt(registration, is_new)


def _withdraw(options: Options) -> list[str]:
    registration = _registration(options)
    storing.withdraw(registration, BY)
    return [f"Withdrew registration {registration.pk}, {registration}."]


def _escapes(options: Options) -> list[str]:
    scorer = printable(options["scorer"])
    if not 0 < len(scorer) <= MAX_NAME:
        raise CommandError(f"--scorer is a name of up to {MAX_NAME} characters.")
    finish_rebuild()
    return [escapes_as_cases(scorer).decode()]


ACTIONS = (
    Action("score", "print a study's scores, and store nothing", _add_score_arguments, _score),
    Action("add", "store a study, which settles the open registrations that it fits", _add_add_arguments, _add),
    Action("register", "freeze a rule and its cases, before any results", _add_register_arguments, _register),
    Action("withdraw", "close a registration that has no results", _add_withdraw_arguments, _withdraw),
    Action("escapes", "print the recorded escapes as the cases of a new study", _add_escapes_arguments, _escapes),
)
