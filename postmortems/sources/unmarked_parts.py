"""Tell the parts of a split record by what they say, where Linear's editor has dropped their markers."""

import re
from collections.abc import Sequence

from postmortems.parsing.schema import DIAL_KEYS

from .linear_markdown import FENCE, LOST_INDENTATION, TOP_LEVEL_LINE, fence_open_after, yaml_lines

_TITLE = re.compile(r"(?m)^(?:#|\*\*).*")
_RECORD_TITLE = re.compile(r"(?i)[^a-z]{0,20}(?:post[ _-]?mortem|wrap[ _-]?up)")
_FRONT_MATTER = re.compile(r"---\n[\w-]+:")
_DIAL_HEADING = re.compile(r"(?im)^(?:#|\*\*)[^a-z\n]{0,20}dial[ _-]record")
_CLOSING_SECTION = re.compile(r"(?im)^[^a-z\n]{0,20}(?:acceptance(?! criteria)|judge?ment(?! calls?))\b")
_SECTION_OR_TABLE = re.compile(r"(?m)^(?:##|\|)")
_TABLE_HEADER = re.compile(r".*\n\|[ :]*--")
_DIAL = re.compile(rf"(?im)^[ |*`]{{0,20}}(?:{'|'.join(DIAL_KEYS)})[*` ]{{0,4}}[:|]")
_OUTER_KEY = re.compile(r"(?m)^(?!plan:)(\w+):")
# What a line inside a dial block starts with: a list's item, or a key with nothing, a number or a setting after it.
_INNER_LINE = re.compile(
    r" *(?:- [{a-z]|[a-z_][\w-]*:(?: *$| +(?:[\d{\[#~]|ran\b|skipped|trimmed|full|single|dual|unknown)))"
)
_LEADING_CODE = re.compile(r"(?s)`{3,}\n(.*?)\n`{3,}(?:\n+|$)")


def opens_a_record(text: str) -> bool:
    """Return whether a comment starts with front matter, or has a postmortem's or a wrap-up's title."""
    if _FRONT_MATTER.match(text):
        return True
    title = _TITLE.search(text)
    return bool(title and _RECORD_TITLE.match(title[0]))


def may_continue_a_record(text: str) -> bool:
    """Return whether a comment looks like a later stretch of a record, and not like talk or another document."""
    if _DIAL_HEADING.search(text) or _starts_inside_a_block(text):
        return True
    if text.startswith("# "):
        return False
    return bool(_SECTION_OR_TABLE.search(text) or _CLOSING_SECTION.search(text) or _DIAL.search(text))


def continued(document: str, part: str) -> str | None:
    """Return the document with this part added, or None if the part does not carry it on."""
    if _ends_in_open_code(document) or _was_cut_inside_a_table(document, part):
        return f"{document}\n{part}"
    if _was_cut_inside_its_block(document, part):
        return _with_block_continued(document, part)
    if _follows(document, part):
        return f"{document}\n\n{part}"
    return None


def joined(parts: Sequence[bytes]) -> bytes:
    """Return as one text the parts that are known to belong together, mending any block that was cut."""
    document, *later = [part.decode().strip("\n") for part in parts]
    for part in later:
        document = continued(document, part) or f"{document}\n\n{part}"
    return document.encode()


def _follows(document: str, part: str) -> bool:
    if opens_a_record(part):
        # Only front matter can have come before a title.
        return not _TITLE.search(document) and not _FRONT_MATTER.match(part)
    if _DIAL.search(document):
        return not _DIAL.search(part) and bool(_CLOSING_SECTION.search(part))
    if _DIAL.search(part):
        # Under no heading, a block is a record of its own.
        return bool(_DIAL_HEADING.search(document) or _DIAL_HEADING.search(part))
    return True


def _ends_in_open_code(text: str) -> bool:
    open_fence = ""
    for line in text.split("\n"):
        open_fence = fence_open_after(line, open_fence)
    return bool(open_fence)


def _was_cut_inside_a_table(document: str, part: str) -> bool:
    """Return whether the document ends with a row, and the part starts with rows that have no header."""
    last_line = document.rpartition("\n")[2]
    return last_line.startswith("|") and part.startswith("|") and not _TABLE_HEADER.match(part)


def _starts_inside_a_block(part: str) -> bool:
    first_line = part.removeprefix("```\n").partition("\n")[0]
    return bool(TOP_LEVEL_LINE.match(first_line) or _INNER_LINE.match(first_line))


def _was_cut_inside_its_block(document: str, part: str) -> bool:
    """Return whether the part carries on the code block that the document ends with.

    The editor closes the block at the cut. In the next comment it takes the rest of the block for prose, and the
    block's own closing fence for the start of more code.
    """
    if not FENCE.fullmatch(document.rpartition("\n")[2]):
        return False
    if not _starts_inside_a_block(part):
        return part.startswith("```\n") and bool(_CLOSING_SECTION.search(part))
    block = document.rstrip("`").rpartition("```")[2]
    rest_of_block = part.removeprefix("```\n").partition("```")[0]
    return set(_OUTER_KEY.findall(block.lower())).isdisjoint(_top_level_keys(rest_of_block))


def _top_level_keys(lines: str) -> set[str]:
    return {line.partition(":")[0].lower() for line in lines.split("\n") if TOP_LEVEL_LINE.match(line)}


def _with_block_continued(document: str, part: str) -> str:
    before_cut, _, closing_fence = document.rpartition("\n")
    deeply_indented = _LEADING_CODE.match(part)
    if deeply_indented and _starts_inside_a_block(part):
        # Lines that are indented by four spaces come back as a code block of their own.
        part = f"{LOST_INDENTATION}\n{deeply_indented[1]}\n{part[deeply_indented.end() :]}"
    rest_of_block, _, false_code = part.partition("```")
    lines = [before_cut.rstrip("\n"), *_block_lines(rest_of_block), closing_fence]

    after_block = false_code.partition("\n")[2]
    if _ends_in_open_code(after_block):
        after_block = after_block.rpartition("\n")[0]
    return "\n".join([*lines, after_block]).rstrip("\n")


def _block_lines(rest_of_block: str) -> list[str]:
    """Return the lines after the cut, with a note before the first one whose indentation can't be told."""
    lines = [line for line in yaml_lines(rest_of_block.strip("\n")) if line]
    for place, line in enumerate(lines):
        if line == LOST_INDENTATION:
            break
        if not TOP_LEVEL_LINE.match(line) and not line.startswith((" ", "#", "- {")):
            return [*lines[:place], LOST_INDENTATION, *lines[place:]]
    return lines
