"""Blocks as Markdown, in which users' text stays text."""

import re
from collections.abc import Iterable

from postmortems.parsing.tree import printable

from .blocks import Section, Text, TextTable, plain

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])")
# GitHub makes mentions and links of these even when they are escaped, so a zero-width space breaks them.
_LIVE = re.compile(r"(?i)@(?=\w)|:(?=//)|\bwww(?=\.)")


def escape(text: str) -> str:
    return _LIVE.sub("\\g<0>\u200b", _MARKUP.sub(r"\\\g<0>", printable(text)))


def table(block: TextTable) -> str:
    rows = [[escape(name) for name in block.columns], ["---"] * len(block.columns)]
    rows += [[escape(str(cell)) for cell in row] for row in block.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def page(title: str, opening: Iterable[Text], sections: Iterable[Section], level: int = 1) -> str:
    parts = [f"{'#' * level} {escape(title)}", *(escape(plain(text)) for text in opening)]
    for section in sections:
        parts.append(f"{'#' * (level + 1)} {escape(section.title)}")
        if section.filled:
            parts += [escape(plain(section.intro)), *map(table, section.filled)]
        else:
            parts.append(escape(section.empty))
        parts += [escape(plain(note)) for note in section.notes]
    return "\n\n".join(filter(None, parts)) + "\n"
