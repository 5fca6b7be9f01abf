"""Markdown's block structure, in bounded time and without what is quoted."""

from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from .errors import MAX_CELLS, MAX_LINES, MAX_MARKUP, UnreadableError

_DEEPEST = 10
_FOLD = "\ufdd4"


def blocks(text: str) -> list[Token]:
    """The document's blocks. A table comes out as a paragraph: its cells are costly, and few tables matter."""
    if text.count("\n") > MAX_LINES:
        raise UnreadableError(f"it is over the limit of {MAX_LINES:,} lines")
    lines, starts = _folded(text)
    tokens = _BLOCKS.parse("\n".join(lines), {"starts": starts})
    for token in tokens:
        if token.map:
            token.map = [starts[line] for line in token.map]
            token.content = token.content.replace(_FOLD, "\n")
    return tokens


def _folded(text: str) -> tuple[list[str], list[int]]:
    """Each table's rows as one line, with the line that each began on. Most of a postmortem's lines are such rows.

    A row after a row can neither open nor close a block, but markdown-it would try each of its rules on it, twice.
    """
    lines: list[str] = []
    starts: list[int] = []
    number = 0
    for are_rows, group in groupby(text.replace(_FOLD, "\ufffd").split("\n"), lambda line: line.startswith("|")):
        alike = list(group)
        if are_rows:
            lines.append(_FOLD.join(alike))
            starts.append(number)
        else:
            lines += alike
            starts += range(number, number + len(alike))
        number += len(alike)
    return lines, [*starts, number]


def table(paragraph: str) -> list[list[str]]:
    """The rows of the table in a paragraph, header first."""
    if paragraph.count("|") + paragraph.count("\n") > MAX_CELLS:
        raise UnreadableError(f"the dial table is over the limit of {MAX_CELLS:,} cells")
    rows: list[list[str]] = []
    in_cell = False
    for token in _TABLES.parse(paragraph):
        if token.type == "tr_open":
            rows.append([])
        elif in_cell:
            rows[-1].append(token.content)
        in_cell = token.type in ("th_open", "td_open")
    return rows


def _skip(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A rule for markdown-it that passes over quotations and what is nested too deep, and holds the limit."""
    if len(state.tokens) > MAX_MARKUP:
        raise UnreadableError(
            f"it is over the limit of {MAX_MARKUP:,} Markdown elements", state.env["starts"][start] + 1
        )
    if state.parentType == "blockquote":
        state.line = end
    elif state.level > _DEEPEST:
        # At its own depth limit, markdown-it would drop the rest of the document.
        state.line = start + 1
    else:
        return False
    return True


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").disable(["inline", "text_join", "reference"])
    parser.block.ruler.before("table", "skip", _skip)
    return parser


_BLOCKS = _parser()
_TABLES = _parser().enable("table")
