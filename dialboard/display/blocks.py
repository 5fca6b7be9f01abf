"""A report's content, before it is HTML, Markdown or terminal text. Strings here are always plain text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias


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
    """Join texts as "a, b and c"."""
    items = list(parts)
    joined: list[str | Link] = []
    for place, item in enumerate(items, start=1):
        if place > 1:
            joined.append(last if place == len(items) else ", ")
        joined += item
    return joined


def in_a_row(sentences: Iterable[Text]) -> Text:
    """Join sentences with a space between them. Empty ones are left out."""
    joined: list[str | Link] = []
    for sentence in filter(None, sentences):
        if joined:
            joined.append(" ")
        joined += sentence
    return joined


@dataclass(frozen=True)
class TextCell:
    """A table's cell, with a note in small print. `faint` marks an absence, such as "unknown"."""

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
    """Rows of cells under headings. The first cell of a row names it."""

    columns: Sequence[str]
    rows: Sequence[Sequence[TextCell]]

    @classmethod
    def from_columns(cls, columns: Mapping[str, Sequence[TextCell]]) -> Self:
        """Return the table that has these cells under each heading."""
        return cls(list(columns), list(zip(*columns.values(), strict=True)))


@dataclass(frozen=True)
class Section:
    """A titled part of a page. `empty` stands in for the tables when none has a row."""

    id: str
    title: str
    intro: Text = ()
    tables: Sequence[TextTable] = ()
    empty: str = ""
    notes: Sequence[Text] = ()

    @property
    def filled(self) -> list[TextTable]:
        return [table for table in self.tables if table.rows]
