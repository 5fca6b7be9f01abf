"""Find the parts of a Markdown document: front matter, title, dial block, judgment, acceptance."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from . import address, markdown, values
from .tree import COLOUR, printable, scalar
from .vocabulary import DocumentKind

_FRONT_MATTER_WITHIN = 20_000
_FRONT_MATTER = re.compile(r"(?m)^--- *\n\n*(?P<keys>(?:#.*\n)*[\w-]+ *:.*\n(?:(?!```|##|---).*\n)*)(?:---|\.\.\.) *$")
_FENCED_FRONT_MATTER = re.compile(
    r"(?im)^(?P<fence>`{3,9}|~{3,9}) ?(?:ya?ml|text|md|markdown)? *\n\n*(?:--- *\n)?"
    r"(?P<keys>[\w-]+ *:.*\n(?:(?!```|~~~|---).*\n)*)(?:--- *\n\n*)?(?P=fence) *$"
)
_NAMES_THE_RUN = re.compile(r"(?im)^(?:type *: *[\"']?(?:post-?mortem|wrap)|(?:pr|item) *:)")
# Front matter comes before any of these.
_BODY = re.compile(r"(?m)^(?:```|~~~|>|[\w-]+:\s|#+ Dial)")
_BODY_BEFORE_A_FENCE = re.compile(r"(?im)^(?:```|~~~|##+ (?!post|wrap|front|meta)|[#*]+ ?dial)")
_FOLD_TAG = re.compile(r"(?i)</?details[^<>\n]{0,20}>|<summary>.{0,300}?</summary>")
_TITLE = re.compile(
    r"(?i)\W*(?:(?P<postmortem>post[ -]?mortem)|wrap[ -]?up)(?: report| follow[ -]?up)?\b"
    r"(?: ?[—–:-]+ ?(?P<subject>.+)| (?P<number>#?\d.*)| ?\(.*|\W*$)"
)
_BOLD_LINE = re.compile(r"\*\*([^*\n]{1,60})\*\*:?")
_SECTIONS = re.compile(r"dial_record|acceptance|judge?ment")
_DIAL_ROW = re.compile(r"(?im)^[|*`_ ]{0,40}(?:dials?|zone)[*`_ ]*\|")
_WRAPPER = re.compile(r"(?is)(\s*)(`{3,9})(?:markdown|md) *(\n.*\n)\2\s*")
# What copying from a web page, a word processor or a terminal leaves behind.
_STRAYS = dict.fromkeys("\u00a0\u202f\u2009\u2028\u2029\x85", " ") | dict.fromkeys("\u200b\ufeff", "")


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

    @cached_property
    def title(self) -> re.Match[str] | None:
        """The first of the opening headings that calls the document a postmortem or a wrap-up."""
        for section in self.sections[1:4]:
            if match := _TITLE.match(section.heading.replace("*", "")):
                return match
        return None

    @property
    def titled_kind(self) -> DocumentKind | None:
        if self.title is None:
            return None
        return DocumentKind.POSTMORTEM if self.title["postmortem"] else DocumentKind.WRAP_UP

    @property
    def subject(self) -> str:
        """What the title goes on to say: `40` in "Postmortem — 40"."""
        if self.title is None:
            return ""
        return self.title["subject"] or self.title["number"] or ""

    def paragraphs(self) -> Iterator[str]:
        for section in self.sections:
            yield from section.paragraphs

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
        word = re.compile(pattern)
        for paragraph in self.paragraphs():
            # The word alone is much quicker to rule out.
            match = label.search(paragraph) if word.search(paragraph.lower()) else None
            if match:
                yield paragraph[match.end() :].lstrip("*_ ")

    def dial_tables(self) -> list[str]:
        """The tables under the dial heading whose first column names dials."""
        tables: list[str] = []
        for section in self.under("dial_record"):
            tables += filter(_DIAL_ROW.search, section.paragraphs)
        return tables


def item_in_heading(heading: str) -> str | None:
    """The item, as it is written, that a title such as "Postmortem — 40" names."""
    return address.item_in_title(read_layout(f"# {printable(heading)[:200]}").subject)


def read_layout(text: str) -> Layout:
    text = _cleaned(text)
    front_matter, text = _take_front_matter(text)
    if "<details" in text:
        text = _FOLD_TAG.sub("", text)
    return Layout(front_matter, text, _sections(text))


def _cleaned(text: str) -> str:
    """The text as it was meant, whatever it was copied from. Each line keeps its number."""
    text = COLOUR.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    for stray, replacement in _STRAYS.items():
        text = text.replace(stray, replacement)
    if text.lstrip("\n").startswith((" ", "\t")) or " \n" in text or "\t\n" in text:
        text = textwrap.dedent(text)
    if wrapped := _WRAPPER.fullmatch(text):
        return wrapped[1] + wrapped[3]
    return text


def _take_front_matter(text: str) -> tuple[Passage | None, str]:
    """The front matter, and the text with blank lines in its place."""
    match = _FRONT_MATTER.search(text, 0, _FRONT_MATTER_WITHIN)
    if match is None or _BODY.search(text, 0, match.start()):
        match = _fenced_front_matter(text)
    if match is None:
        return None, text
    front_matter = Passage(match["keys"], text.count("\n", 0, match.start("keys")) + 1)
    return front_matter, text[: match.start()] + "\n" * match[0].count("\n") + text[match.end() :]


def _fenced_front_matter(text: str) -> re.Match[str] | None:
    """A fence before the first section that names the run. If nothing follows it, it is the dial block itself."""
    match = _FENCED_FRONT_MATTER.search(text, 0, _FRONT_MATTER_WITHIN)
    if match is None or _BODY_BEFORE_A_FENCE.search(text, 0, match.start()):
        return None
    has_sections = re.compile(r"(?m)^(?:#|\*\*)").search(text, match.end())
    return match if has_sections and _NAMES_THE_RUN.search(match["keys"]) else None


def _sections(text: str) -> list[MarkdownSection]:
    sections = [MarkdownSection("", 0)]
    level = 0
    for token in markdown.blocks(text):
        if not token.map:
            continue
        if token.type == "heading_open":
            level = int(token.tag[1])
        elif token.type in ("fence", "code_block"):
            first_line = token.map[0] + (2 if token.type == "fence" else 1)
            sections[-1].fences.append(Passage(token.content, first_line))
        elif token.type == "inline" and (level or _is_bold_heading(token.content)):
            sections.append(MarkdownSection(scalar(token.content)[:300], level or 6))
            level = 0
        elif token.type == "inline":
            sections[-1].paragraphs.append(token.content)
    return sections


def _is_bold_heading(paragraph: str) -> bool:
    """Whether a line such as `**Dial record**` stands for the heading of a section that is read."""
    bold = _BOLD_LINE.fullmatch(paragraph)
    return bool(bold and _SECTIONS.match(values.key(bold[1])) and ":" not in bold[1][:-1])
