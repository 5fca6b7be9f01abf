"""A report's content, before it is HTML, Markdown or terminal text. Strings here are always plain text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Link:
    text: str
    url: str

    def __str__(self) -> str:
        return self.text


Text: TypeAlias = Sequence[str | Link]


def plain(text: Text) -> str:
    return "".join(map(str, text))


def listed(parts: Iterable[Text], last: str = " and ") -> Text:
    """a, b and c."""
    items, joined = list(parts), list[str | Link]()
    for index, item in enumerate(items):
        joined += ["" if not index else last if index == len(items) - 1 else ", ", *item]
    return joined


@dataclass(frozen=True)
class TextCell:
    """`faint` marks an absence, such as "unknown"."""

    text: Text
    note: Text = ()
    faint: bool = False

    def __str__(self) -> str:
        return f"{plain(self.text)} ({plain(self.note)})" if self.note else plain(self.text)


def cell(*text: str | Link, note: Text = ()) -> TextCell:
    return TextCell(text, note)


def absent(word: str, note: Text = ()) -> TextCell:
    return TextCell([word], note, faint=True)


@dataclass(frozen=True)
class TextTable:
    """The first cell of a row names it."""

    columns: Sequence[str]
    rows: Sequence[Sequence[TextCell]]


@dataclass(frozen=True)
class Section:
    """`empty` stands in for the tables when none has a row."""

    id: str
    title: str
    intro: Text = ()
    tables: Sequence[TextTable] = ()
    empty: str = ""
    notes: Sequence[Text] = ()

    @property
    def filled(self) -> list[TextTable]:
        return [table for table in self.tables if table.rows]
