"""A comment's Markdown and HTML as lines that say where they stand, so that quoted words aren't taken for marks."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from markdown_it.common.utils import unescapeAll

from postmortems.parsing.tree import printable

CODE_INDENT = 4

_QUOTE = re.compile(r"(?:[ \t]*+>)++")
_ALERT = re.compile(r"\[![A-Za-z]+\]")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_CODE_SPAN = r"(?<!`)`++[^`]++`++"
_STRUCTURE = re.compile(rf"{_CODE_SPAN}|<!--|<(/?(?:details|summary|blockquote|br))\b[^<>]*+>", re.IGNORECASE)
_BORROWED_WORDS = re.compile(rf'{_CODE_SPAN}|(?<![=\w])"[^"<>]*+"|“[^“”]*+”')
_AROUND_CODE = re.compile(f"({_CODE_SPAN})")
_CODE_TAG = re.compile(r"</?code>|<b><i>|</i></b>")
_TAG = re.compile(
    r"</?(?:a|b|dd|div|dl|em|h[1-6]|hr|i|img|li|p|picture|pre|s|source|span|strong|sub|sup|table|td|tr|ul)"
    r"(?:\s[^<>]*+|/)?>"
)
_IMAGE = re.compile(rf"(?P<code>{_CODE_SPAN})|!\[[^\[\]]*+\](?:\([^()]*+\))?")
_LINK = re.compile(rf"(?P<code>{_CODE_SPAN})|\[(?P<label>[^\[\]]*+)\]\([^()\s]*+\)")
_HEADING_OR_RULE = re.compile(r"^(?:#{1,6} |[-*_]{3,}+$)")


class LineKind(Enum):
    PROSE = auto()
    SUMMARY = auto()
    """The title of a fold, which is a `<details>` element."""
    HIDDEN = auto()
    """What an HTML comment holds."""
    FOLD_END = auto()


@dataclass(frozen=True)
class Line:
    kind: LineKind
    text: str
    depth: int
    """How many folds it is in. A fold's title is in that fold."""
    quoted: bool = False
    """Whether it is in a quotation. An alert, such as `> [!WARNING]`, is the author's own."""
    indent: int = 0

    @property
    def is_visible(self) -> bool:
        return self.kind in (LineKind.PROSE, LineKind.SUMMARY)

    @property
    def own_words(self) -> str:
        """The text without what it quotes. A table's row describes the change, so it has none."""
        if self.quoted or self.indent >= CODE_INDENT or self.text.startswith("|"):
            return ""
        return _BORROWED_WORDS.sub("…", self.text).replace("’", "'")


def lines_of(body: str) -> list[Line]:
    """Return a body's lines, without blank ones and code blocks. A fold or an HTML comment also ends a line."""
    scanner = _Scanner()
    for text in body.replace("\u200b", "").replace("\ufeff", "").splitlines():
        scanner.read(text)
    return scanner.lines


def plain(text: str) -> str:
    """Return a line without its tags, images, link targets and bold marks. Code stays as it is, in backticks."""
    text = _IMAGE.sub(r"\g<code>", text)
    text = _LINK.sub(r"\g<code>\g<label>", text)
    pieces = []
    for piece in _AROUND_CODE.split(text):
        if not piece.startswith("`"):
            piece = _TAG.sub("", _CODE_TAG.sub("`", piece))
            piece = unescapeAll(piece.replace("**", ""))
        pieces.append(piece)
    return _HEADING_OR_RULE.sub("", printable("".join(pieces)))


class _Scanner:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.depth = 0
        self.fence = ""
        self.fence_is_quoted = False
        self.quoted = False
        self.indent = 0
        self.in_alert = False
        self.in_html_comment = False
        self.title_is_next = False

    def read(self, text: str) -> None:
        quote = _QUOTE.match(text)
        if quote:
            text = text[quote.end() :].removeprefix(" ")
        self.indent = len(text.expandtabs(CODE_INDENT)) - len(text.expandtabs(CODE_INDENT).lstrip())
        text = text.strip()

        if self._is_code(text, is_quoted=quote is not None):
            return
        if not self.in_html_comment and (fence := _FENCE.match(text)):
            self.fence = fence.group()
            self.fence_is_quoted = quote is not None
            return

        if quote and _ALERT.fullmatch(text):
            self.in_alert = True
            return
        if not quote:
            self.in_alert = False
        self.quoted = quote is not None and not self.in_alert
        self._split(text)

    def _is_code(self, text: str, is_quoted: bool) -> bool:
        """Return whether the line belongs to an open code block, which its closing fence or its quotation ends."""
        if self.fence_is_quoted and not is_quoted:
            self.fence = ""
        if not self.fence:
            return False
        if is_quoted == self.fence_is_quoted and text.startswith(self.fence) and not text.strip(self.fence[0]):
            self.fence = ""
        return True

    def _split(self, text: str) -> None:
        start = 0
        if self.in_html_comment:
            start = self._read_html_comment(text, 0)
        position = start
        while found := _STRUCTURE.search(text, position):
            position = found.end()
            if found.group().startswith("`"):
                continue
            self._add_visible(text[start : found.start()])
            if found.group() == "<!--":
                position = self._read_html_comment(text, position)
            else:
                self._follow_tag(found.group(1).lower())
            start = position
        self._add_visible(text[start:])

    def _read_html_comment(self, text: str, start: int) -> int:
        """Return where the comment ends in this line."""
        end = text.find("-->", start)
        self.in_html_comment = end < 0
        if self.in_html_comment:
            end = len(text)
        self._add(LineKind.HIDDEN, text[start:end].strip())
        return end + len("-->")

    def _follow_tag(self, tag: str) -> None:
        if tag == "details":
            self.depth += 1
        elif tag == "/details" and self.depth:
            self.depth -= 1
            self._add(LineKind.FOLD_END, "")
        elif tag in ("summary", "/summary"):
            self.title_is_next = tag == "summary"

    def _add_visible(self, text: str) -> None:
        text = text.strip()
        if not text:
            return
        kind = LineKind.SUMMARY if self.title_is_next else LineKind.PROSE
        self.title_is_next = False
        self._add(kind, text)

    def _add(self, kind: LineKind, text: str) -> None:
        self.lines.append(Line(kind, text, self.depth, self.quoted, self.indent))
