"""The values of a spec's YAML. Each knows its line, and is text until its key says what else it is."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from typing import TypeVar

import yaml

from dialboard.studies.scoring.fields import MAX_NAME, keyword
from dialboard.studies.scoring.keys import quote
from postmortems.parsing import UnreadableError
from postmortems.parsing.tree import printable

Choice = TypeVar("Choice", bound=StrEnum)

_NULLS = ("", "~", "null")
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Value:
    label: str
    """What a message calls it, such as its key."""
    node: yaml.Node

    @property
    def line(self) -> int:
        return int(self.node.start_mark.line) + 1

    @property
    def is_text(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode)

    @property
    def is_null(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode) and not self.node.style and self.node.value in _NULLS

    def mistake(self, cause: str) -> UnreadableError:
        return UnreadableError(cause, self.line)

    def argument(self) -> str:
        """Return the text exactly as it was written, even if it is empty."""
        if not self.is_text:
            raise self.mistake(f"{self.label} must be text. Put it in quotation marks if it has brackets or a colon")
        if "\0" in self.node.value:
            raise self.mistake(f"{self.label} has a NUL character")
        return str(self.node.value)

    def text(self) -> str:
        text = self.argument().strip()
        if not text:
            raise self.mistake(f"{self.label} is empty")
        return text

    def name(self) -> str:
        """Return text that a study's file will take as a name."""
        name = printable(self.text())
        if not 0 < len(name) <= MAX_NAME:
            raise self.mistake(f"{self.label} must have 1 to {MAX_NAME} characters")
        return name

    def number(self, least: float, most: float) -> float:
        try:
            number = float(self.text())
        except ValueError:
            number = math.nan
        if not least <= number <= most:
            raise self.mistake(f"{self.label} is {quote(self.text())}. It must be a number from {least} to {most}")
        return number

    def whole_number(self, least: int, most: int) -> int:
        number = self.number(least, most)
        if not number.is_integer():
            raise self.mistake(f"{self.label} is {quote(self.text())}. It must be a whole number")
        return int(number)

    def truth(self) -> bool:
        if self.text().lower() not in _TRUTHS:
            raise self.mistake(f"{self.label} is {quote(self.text())}. It must be true or false")
        return _TRUTHS[self.text().lower()]

    def choice(self, choices: type[Choice]) -> Choice:
        try:
            return choices(str(keyword(self.text())))
        except ValueError:
            raise self.mistake(
                f"{self.label} is {quote(self.text())}. It must be one of {', '.join(choices)}"
            ) from None

    def items(self, label: str, most: int) -> list["Value"]:
        """Return a list's items, each of which a message calls by this label."""
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.mistake(f"{self.label} must be a list")
        if len(self.node.value) > most:
            raise self.mistake(f"{self.label} has more than the limit of {most:,}")
        return [Value(label, node) for node in self.node.value]

    def one_or_more(self, most: int) -> list["Value"]:
        """Return a list's items, or this value if it stands alone."""
        if self.is_text:
            return [self]
        items = self.items(self.label, most)
        if not items:
            raise self.mistake(f"{self.label} is empty")
        return items

    def pairs(self) -> Iterator[tuple["Value", yaml.Node]]:
        """Yield a mapping's keys with their values."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.mistake(f"{self.label} must be written as key: value, with a space after each colon")
        for key, node in self.node.value:
            yield Value("a key", key), node


class Fields:
    """A mapping whose keys are all known, and each given once."""

    def __init__(self, owner: Value, known: Collection[str]) -> None:
        self.owner = owner
        self.values: dict[str, Value] = {}
        lines: dict[str, int] = {}
        for key, node in owner.pairs():
            name = str(keyword(key.text()))
            if name not in known:
                advice = _advice(name, node, owner.node, known)
                raise key.mistake(f"{owner.label} has no key {quote(key.text())}. {advice}")
            if name in lines:
                raise key.mistake(f"{name} is given twice. The first is on line {lines[name]}")
            lines[name] = key.line
            self.values[name] = Value(name, node)

    def required(self, key: str) -> Value:
        if key not in self.values:
            raise self.owner.mistake(f"{self.owner.label} needs the key {quote(key)}")
        return self.values[key]

    def optional(self, key: str) -> Value | None:
        value = self.values.get(key)
        if value is None or value.is_null:
            return None
        return value


def load(text: str) -> Value:
    """Return the whole spec as one value."""
    try:
        node = yaml.compose(text, Loader=yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        raise _not_yaml(error, text) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise UnreadableError(f"not valid YAML: {error.reason}", line) from None
    if node is None:
        raise UnreadableError("it is empty. Draft a spec with: dialboard study cases REPO")
    return Value("the spec", node)


def _advice(key: str, node: yaml.Node, owner: yaml.Node, known: Collection[str]) -> str:
    is_between_braces = isinstance(owner, yaml.MappingNode) and owner.flow_style
    if is_between_braces and node.value == "":
        return "Between braces, text with a comma needs quotation marks, and a colon needs a space after it"
    if similar := get_close_matches(key, known, n=1):
        return f"Did you mean {quote(similar[0])}?"
    return f"Its keys are {', '.join(known)}"


def _not_yaml(error: yaml.MarkedYAMLError, text: str) -> UnreadableError:
    lines = text.rstrip().split("\n")
    index = min(error.problem_mark.line, len(lines) - 1) if error.problem_mark else 0
    cause = f"not valid YAML: {printable(error.problem or '')}"
    if error.context_mark and error.context_mark.line < index:
        cause += f" ({printable(error.context or '')}, from line {error.context_mark.line + 1})"
    if hint := _hint(lines, index):
        cause += f". {hint}"
    return UnreadableError(cause, index + 1)


def _hint(lines: list[str], index: int) -> str | None:
    """Return the likely cause of a fault at this line, where it is one that pasting or an editor brings in."""
    line = lines[index].lstrip(" ")
    if line.startswith("\t"):
        return "Indent with spaces, not tabs"
    if line.startswith("```"):
        return "Remove the lines of backticks around the spec"
    if line.startswith("---"):
        return "A spec is one document, so remove this line"
    # The parser may notice one only on the next line.
    for suspect in (index, index - 1):
        if suspect >= 0 and "\N{NO-BREAK SPACE}" in lines[suspect]:
            return f"Line {suspect + 1} has a no-break space. Type a plain one"
    return None
