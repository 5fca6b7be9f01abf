"""What an action is, and the options that several have."""

from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from django.core.management import CommandError

from dialboard.studies.forms import RuleForm
from dialboard.studies.scoring.qualification import Rule
from dialboard.studies.scoring.study import Severity
from dialboard.web.api import problems

Options: TypeAlias = dict[str, Any]


class Action(NamedTuple):
    name: str
    help: str
    add_arguments: Callable[[ArgumentParser], None]
    perform: Callable[[Options], list[str]]
    """It returns the lines to print."""


def add_min_severity(parser: ArgumentParser) -> None:
    severities = [severity.value for severity in Severity]
    parser.add_argument("--min-severity", type=str.lower, choices=severities, help="default: all")


def add_rule_numbers(parser: ArgumentParser) -> None:
    parser.add_argument("--new-defects", metavar="N", help=f"at least so many; default: {Rule.new_defects}")
    parser.add_argument("--extra-false", metavar="N", help=f"at most so many; default: {Rule.extra_false}")


def rule_in(options: Options) -> Rule:
    form = RuleForm(options)
    if not form.is_valid():
        raise CommandError(problems(form))
    return form.rule()
