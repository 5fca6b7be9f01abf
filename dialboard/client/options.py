"""Command-line options that several commands have."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from datetime import date
from typing import TypeVar

from postmortems.parsing.address import repository

T = TypeVar("T")


def option(read: Callable[[str], T], template: str = "{}") -> Callable[[str], T]:
    """Return an argparse type that shows the message of the ValueError that `read` raises."""

    def convert(text: str) -> T:
        try:
            return read(text)
        except ValueError as error:
            raise ArgumentTypeError(template.format(error)) from None

    return convert


def day_option(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError("expected a day such as 2026-07-21") from None


def add_repo_option(parser: ArgumentParser) -> None:
    help_text = "owner/name, for documents that name none"
    parser.add_argument("--repo", type=option(repository, "expected {}"), help=help_text)
