"""Blocks as text for a terminal."""

import io
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from postmortems.parsing.tree import printable

from .blocks import Section, Text, TextTable, plain


def _line(text: Text) -> str:
    return printable(plain(text))


def page(title: str, opening: Iterable[Text], sections: Iterable[Section], width: int) -> str:
    out = io.StringIO()
    console = Console(file=out, width=width, markup=False, emoji=False, highlight=False, color_system=None)
    console.print(title, "=" * len(title), "", sep="\n")
    for text in opening:
        console.print(_line(text))
    for section in sections:
        _print_section(console, section)
    return "".join(f"{line.rstrip()}\n" for line in out.getvalue().splitlines())


def _print_section(console: Console, section: Section) -> None:
    console.print("", section.title, "-" * len(section.title), sep="\n")
    opening = _line(section.intro) if section.filled else section.empty
    if opening:
        console.print(opening)
    for table in section.filled:
        console.print(_drawn(table))
    for note in section.notes:
        console.print(_line(note))


def _drawn(table: TextTable) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD)
    for name in table.columns:
        drawn.add_column(name, overflow="fold")
    for row in table.rows:
        cells = [printable(str(cell)) for cell in row]
        drawn.add_row(*cells)
    return drawn
