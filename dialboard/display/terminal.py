"""Blocks as text for a terminal."""

import io
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable

from postmortems.parsing.tree import printable

from .blocks import Section, Text, plain


def _line(text: Text) -> str:
    return printable(plain(text))


def page(title: str, opening: Iterable[Text], sections: Iterable[Section], width: int) -> str:
    out = io.StringIO()
    console = Console(file=out, width=width, markup=False, emoji=False, highlight=False, color_system=None)
    console.print(title, "=" * len(title), "", *map(_line, opening), sep="\n")
    for section in sections:
        console.print("", section.title, "-" * len(section.title), sep="\n")
        console.print(_line(section.intro) if section.filled else section.empty)
        for table in section.filled:
            drawn = RichTable(*(Column(name, overflow="fold") for name in table.columns), box=box.SIMPLE_HEAD)
            for row in table.rows:
                drawn.add_row(*(printable(str(cell)) for cell in row))
            console.print(drawn)
        for note in section.notes:
            console.print(_line(note))
    return "".join(f"{line.rstrip()}\n" for line in out.getvalue().splitlines())
