"""The lines of an answer that is written as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_DECORATION = re.compile(r"[*_`]|[^\w\s:;,.()\[\]/|·—–%#?-]")
_LIST_MARK = re.compile(r"(?:[-*+•]|(?:\*\*)?\d{1,3}[.)])\s")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_RULE = re.compile(r"\s*([-*_])\1{2,}\s*")


@dataclass(frozen=True)
class AnswerLine:
    text: str
    words: str
    """In lower case, with no list mark, emphasis or emoji."""
    depth: int
    """A heading's number of hashes, or else 0."""
    is_item: bool
    indent: int

    @property
    def is_numbered(self) -> bool:
        return self.is_item and self.text.lstrip("*")[0].isdecimal()

    @property
    def is_bold(self) -> bool:
        return self.text.startswith("**")

    @property
    def is_bold_heading(self) -> bool:
        return self.is_bold and not self.is_item and self.text.rstrip(":").endswith("**")

    @property
    def cells(self) -> list[str]:
        """The words in each cell of a table's row. Any other line has none."""
        if not self.text.startswith("|"):
            return []
        return [cell.strip() for cell in self.words.strip("|").split("|")]


def lines_of(answer: str) -> Iterator[AnswerLine]:
    """Yield the lines that say something, outside code and quotations."""
    in_code = False
    for raw in answer.splitlines():
        text = raw.strip()[:1000]
        if _FENCE.match(text):
            in_code = not in_code
        elif text and not in_code and not text.startswith(">") and not _RULE.fullmatch(text):
            yield _line(text, indent=len(raw) - len(raw.lstrip()))


def _line(text: str, indent: int) -> AnswerLine:
    body = text.lstrip("#")
    depth = len(text) - len(body) if body.startswith(" ") else 0
    body = body.lstrip()
    mark = _LIST_MARK.match(body)
    if mark:
        body = body[mark.end() :]
    words = " ".join(_DECORATION.sub("", body[:300]).lower().split())
    return AnswerLine(text, words, depth, is_item=mark is not None and not depth, indent=indent)


def leaves_code_open(answer: str) -> bool:
    """Say whether a code block never ends, so that all after its start went unread."""
    fences = [line for line in answer.splitlines() if _FENCE.match(line)]
    return len(fences) % 2 == 1
