"""The kinds of value in a study's file, and how each is tidied."""

from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from postmortems.parsing.tree import printable

MAX_NAME = 200
MAX_TITLE = 300


def keyword(value: object) -> object:
    """Return text in the one spelling that keywords have, such as held_out. Any other value stays as it is."""
    if not isinstance(value, str):
        return value
    return value.strip().lower().replace("-", "_").replace(" ", "_")


def _whole_number_as_text(value: object) -> object:
    return str(value) if type(value) is int else value


@lru_cache(maxsize=4096)
def _name(text: str) -> str:
    """Return a name that is safe to print. It is cached, so that the rows of a large study share their names."""
    name = printable(text)
    if not name:
        raise ValueError("some text")
    return name


def _title(text: str) -> str:
    return printable(text)[:MAX_TITLE].rstrip()


def _none_if_unknown(value: object) -> object:
    return None if keyword(value) in ("unknown", "") else value


def _number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a number")
    if isinstance(value, str):
        return _none_if_unknown(value)
    return value


def _without_dollar_sign(value: object) -> object:
    return value.strip().removeprefix("$") if isinstance(value, str) else value


KEYWORD = BeforeValidator(keyword)
OR_UNKNOWN = BeforeValidator(_none_if_unknown)
NUMBER = BeforeValidator(_number)

Name = Annotated[str, Field(max_length=MAX_NAME), BeforeValidator(_whole_number_as_text), AfterValidator(_name)]
Title = Annotated[str, BeforeValidator(_whole_number_as_text), AfterValidator(_title)]
Quantity = Annotated[Annotated[float, Field(ge=0, le=1e13, allow_inf_nan=False)] | None, NUMBER]
Dollars = Annotated[Quantity, BeforeValidator(_without_dollar_sign)]
