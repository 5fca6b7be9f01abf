"""Blocks as Markdown, in which users' text stays text."""

import re
from collections.abc import Iterable

from postmortems.parsing.tree import printable

from .blocks import Section, Text, TextTable, plain

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])")
# GitHub makes mentions and links of these even when they are escaped, so a zero-width space breaks them.
_LIVE = re.compile(r"(?i)@(?=\w)|:(?=//)|\bwww(?=\.)")


def escape(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", printable(text))
    return _LIVE.sub("\\g<0>\u200b", escaped)


def table(block: TextTable) -> str:
    lines = [_row(escape(name) for name in block.columns), _row("---" for _ in block.columns)]
    for row in block.rows:
        lines.append(_row(escape(str(cell)) for cell in row))
    return "\n".join(lines)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def page(title: str, opening: Iterable[Text], sections: Iterable[Section], level: int = 1) -> str:
    paragraphs = [_heading(title, level)]
    paragraphs += [escape(plain(text)) for text in opening]
    for section in sections:
        paragraphs += _section(section, level + 1)
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _heading(title: str, level: int) -> str:
    return f"{'#' * level} {escape(title)}"


def _section(section: Section, level: int) -> list[str]:
    paragraphs = [_heading(section.title, level)]
    if section.filled:
        paragraphs.append(escape(plain(section.intro)))
        paragraphs += [table(block) for block in section.filled]
    else:
        paragraphs.append(escape(section.empty))
    return paragraphs + [escape(plain(note)) for note in section.notes]
