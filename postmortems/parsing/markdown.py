"""Markdown's block structure, in bounded time and without what is quoted."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from .errors import MAX_CELLS, MAX_LINES, MAX_MARKUP, UnreadableError

_DEEPEST = 10


def blocks(text: str) -> list[Token]:
    """A table comes out as a paragraph: its cells are costly, and only one table matters."""
    if text.count("\n") > MAX_LINES:
        raise UnreadableError(f"it is over the limit of {MAX_LINES:,} lines")
    return _BLOCKS.parse(text)


def table(paragraph: str) -> list[list[str]]:
    """The rows of the table in a paragraph, header first."""
    if paragraph.count("|") + paragraph.count("\n") > MAX_CELLS:
        raise UnreadableError(f"the dial table is over the limit of {MAX_CELLS:,} cells")
    rows: list[list[str]] = []
    cell = False
    for token in _TABLES.parse(paragraph):
        if token.type == "tr_open":
            rows.append([])
        elif cell:
            rows[-1].append(token.content)
        cell = token.type in ("th_open", "td_open")
    return rows


def _skip(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if len(state.tokens) > MAX_MARKUP:
        raise UnreadableError(f"it is over the limit of {MAX_MARKUP:,} Markdown elements", start + 1)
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
