"""Find the parts of a Markdown document: front matter, title, dial block, judgment, acceptance."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from . import markdown, values
from .tree import COLOUR, scalar

_FRONT_MATTER = re.compile(r"(?m)^--- *\n\n*((?:#.*\n)*[\w-]+ *:.*\n(?:(?!```|##|---).*\n)*)(?:---|\.\.\.) *$")
_FOLD_TAG = re.compile(r"(?i)</?details[^<>\n]{0,20}>|<summary>.{0,300}?</summary>")
_TITLE = re.compile(
    r"(?i)\W*(?:(post[ -]?mortem)|wrap[ -]?up)(?: report| follow[ -]?up)?\b(?: ?[—–:-]+ ?(.+)| (#?\d.*)| ?\(.*|\W*$)"
)
_BOLD_LINE = re.compile(r"\*\*([^*\n]{1,60})\*\*:?")
_SECTIONS = re.compile(r"dial_record|acceptance|judge?ment")
_DIAL_ROW = re.compile(r"(?im)^[|*`_ ]{0,40}(?:dials?|zone)[*`_ ]*\|")
_WRAPPER = re.compile(r"(?is)(\s*)(`{3,9})(?:markdown|md) *(\n.*\n)\2\s*")
# What copying from a web page, a word processor or a terminal leaves behind.
_SPACES, _UNSEEN = "\u00a0\u202f\u2009\u2028\u2029\x85", "\u200b\ufeff"


@dataclass(frozen=True)
class Passage:
    text: str
    line: int


@dataclass
class MarkdownSection:
    heading: str
    level: int
    paragraphs: list[str] = field(default_factory=list)
    fences: list[Passage] = field(default_factory=list)

    @cached_property
    def name(self) -> str:
        """What the heading is about, less its number and whatever it goes on to say."""
        return values.key(re.split(r"[:(—–&/,]| - | and ", re.sub(r"^[\W\d_]+", "", self.heading))[0])

    def is_named(self, pattern: str) -> bool:
        return bool(re.match(pattern, self.name))


@dataclass(frozen=True)
class Layout:
    """`body` is the document with its front matter blanked, so line numbers still hold."""

    front_matter: Passage | None
    body: str
    sections: list[MarkdownSection]

    @property
    def title(self) -> re.Match[str] | None:
        """Group 1 is set for a postmortem; group 2 or 3 is its subject."""
        headings = [section.heading for section in self.sections[1:4]]
        return next(filter(None, (_TITLE.match(heading.replace("*", "")) for heading in headings)), None)

    def under(self, pattern: str) -> Iterator[MarkdownSection]:
        """The sections with such a heading, and their subsections."""
        inside = 0
        for section in self.sections:
            if section.is_named(pattern):
                inside = section.level
            elif section.level <= inside:
                inside = 0
            if inside:
                yield section

    def labelled(self, pattern: str) -> Iterator[str]:
        """The text after each `**Label:**` that opens a line or follows a `·`, to the end of its paragraph."""
        label = re.compile(rf"(?im)(?:^|[·•])[*_ ]{{0,20}}(?:{pattern})[*_ ]{{0,20}}(?:[:—–]| - )")
        for section in self.sections:
            for paragraph in section.paragraphs:
                if match := label.search(paragraph):
                    yield paragraph[match.end() :].lstrip("*_ ")

    def table_rows(self) -> list[tuple[str, str]]:
        """The rows of the first table under the dial heading whose first column names dials."""
        paragraphs = (paragraph for section in self.under("dial_record") for paragraph in section.paragraphs)
        if paragraph := next(filter(_DIAL_ROW.search, paragraphs), None):
            return [(scalar(row[0]), scalar(row[1])) for row in markdown.table(paragraph)[1:] if len(row) > 1]
        return []


def read_layout(text: str) -> Layout:
    text = COLOUR.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    for character in _SPACES + _UNSEEN:
        text = text.replace(character, " " if character in _SPACES else "")
    text = textwrap.dedent(text)
    if wrapped := _WRAPPER.fullmatch(text):
        text = wrapped[1] + wrapped[3]
    front_matter = None
    match = _FRONT_MATTER.search(text, 0, 20_000)
    if match and not re.search(r"(?m)^(?:```|~~~|>|[\w-]+:\s|#+ Dial)", text[: match.start()]):
        front_matter = Passage(match[1], text.count("\n", 0, match.start(1)) + 1)
        text = text[: match.start()] + "\n" * match[0].count("\n") + text[match.end() :]
    if "<details" in text:
        text = _FOLD_TAG.sub("", text)
    return Layout(front_matter, text, _sections(text))


def _sections(text: str) -> list[MarkdownSection]:
    sections = [MarkdownSection("", 0)]
    level = 0
    for token in markdown.blocks(text):
        if not token.map:
            continue
        if token.type == "heading_open":
            level = int(token.tag[1])
        elif token.type in ("fence", "code_block"):
            sections[-1].fences.append(Passage(token.content, token.map[0] + 1 + (token.type == "fence")))
        elif token.type == "inline":
            bold = _BOLD_LINE.fullmatch(token.content)
            if level or (bold and _SECTIONS.match(values.key(bold[1])) and ":" not in bold[1][:-1]):
                sections.append(MarkdownSection(scalar(token.content)[:300], level or 6))
                level = 0
            else:
                sections[-1].paragraphs.append(token.content)
    return sections
