"""What the readers of every format share: JSON to a model, and a reported path to the repository's."""

import posixpath
from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from postmortems.parsing.tree import printable
from postmortems.transcripts.titles import relative_path

MAX_PATH = 500
MAX_TEXT = 2_000

Model = TypeVar("Model", bound=BaseModel)


class UnreadableOutputError(Exception):
    """A program's output is not in its format. The message says where."""


def parsed(output: str, model: type[Model]) -> Model:
    """Return the output as this model, or raise UnreadableOutputError with its first fault."""
    if not output.strip():
        raise UnreadableOutputError("it printed nothing")
    try:
        return model.model_validate_json(output)
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "json_invalid":
            raise UnreadableOutputError(f"its output is not JSON: {printable(output[:80])}") from None
        where = ".".join(str(step) for step in fault["loc"]) or "its output"
        raise UnreadableOutputError(printable(f"{where[:100]}: {fault['msg']}")) from None


def path_in_repository(path: str, folders: Sequence[str]) -> str:
    """Return a path from the root of the copy, with forward slashes. One that leads outside it stays as it is."""
    path = posixpath.normpath(path.replace("\\", "/"))
    for folder in folders:
        if relative := relative_path(path, folder):
            return relative[:MAX_PATH]
    return path[:MAX_PATH]
