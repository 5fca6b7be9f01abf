"""Find a document's dial block: in a fence, in a table, or as the whole text."""

import re

from . import table, tree, values
from .errors import BlankTemplateError, UnreadableError
from .layout import Layout, Passage
from .notes import Notes
from .schema import DIAL_KEYS, KEYS
from .templates import has_placeholders
from .tree import Tree
from .vocabulary import WarningKind


def _key_pattern(keys: list[str]) -> re.Pattern[str]:
    """A pattern for one of these keys where it opens an entry, in YAML or JSON, and in camel case too."""
    spellings = "|".join(key.replace("_", "_?") for key in keys)
    return re.compile(rf"""(?im)(?:^|[{{,])[ \t]{{0,20}}["'`*]{{0,2}}({spellings})["'`*]{{0,2}} ?:""")


_DIAL_KEY = _key_pattern([*DIAL_KEYS, r"(?<![\w-])[a-z\d]{1,40}_findings"])
_ANY_KEY = _key_pattern([*DIAL_KEYS, *KEYS])
_OPENS_AS_DATA = re.compile(
    r"""(?:[ \t]*(?:#.*|//.*|---|%.*)?\n)*+[ \t]*(?:(?P<bracket>[{\[])(?![^\n\]]*\]\()|["']?[\w-]+["']? ?:\s)"""
)


def find_block(notes: Notes, layout: Layout, announced: bool) -> dict[str, Tree]:
    """The dial block as written, or an empty one. `announced` means that a title or a type calls it a record."""
    fences = _dial_fences(layout)
    tables = layout.dial_tables()
    with_dials = [fence for fence in fences if _DIAL_KEY.search(fence.text)]
    if with_dials:
        chosen = _first_filled(with_dials)
        _warn_of_others(notes, _other_blocks(layout, fences, chosen) + len(tables), f"the one on line {chosen.line}")
        return _load(chosen)
    if tables:
        _warn_of_others(notes, _other_blocks(layout, fences, None) + len(tables) - 1, "the first table")
        return table.as_block(notes, tables[0])
    if _is_bare_block(layout, announced):
        return _load(Passage(layout.body.rstrip().lstrip("\t"), 1))
    if fences and re.match(r"\s*[\w-]+: ", fences[0].text):
        _warn_of_others(notes, _other_blocks(layout, fences, fences[0]), f"the one on line {fences[0].line}")
        return _load(fences[0])
    return {}


def unwrapped(found: Tree) -> dict[str, Tree]:
    """A mapping's entries, with those under a `dial_record` key lifted out of it."""
    if not isinstance(found, dict):
        return {}
    wrapper = next((key for key in found if values.key(values.snake(key)) == "dial_record"), None)
    if wrapper is None:
        return found
    return {key: value for key, value in found.items() if key != wrapper} | unwrapped(found[wrapper])


def _dial_fences(layout: Layout) -> list[Passage]:
    """The fences under the dial heading, or those of a document that has nothing else."""
    if len(layout.sections) == 1 and not layout.sections[0].paragraphs:
        return layout.sections[0].fences
    fences: list[Passage] = []
    for section in layout.under("dial_record"):
        fences += section.fences
    return fences


def _first_filled(fences: list[Passage]) -> Passage:
    """The first block that is no copy of the template, or else the first."""
    if len(fences) > 1:
        for fence in fences:
            if not has_placeholders(fence.text):
                return fence
    return fences[0]


def _other_blocks(layout: Layout, dial_fences: list[Passage], chosen: Passage | None) -> int:
    """How many other fences hold dials. Under the dial heading, any key of a block will do."""
    under_the_heading = set(dial_fences)
    others = 0
    for section in layout.sections:
        for fence in section.fences:
            pattern = _ANY_KEY if fence in under_the_heading else _DIAL_KEY
            if fence is not chosen and pattern.search(fence.text) and not has_placeholders(fence.text):
                others += 1
    return others


def _warn_of_others(notes: Notes, others: int, chosen: str) -> None:
    if others:
        number = "two" if others == 1 else others + 1
        notes.warn(WarningKind.NOT_READ, f"There are {number} dial blocks. Only {chosen} was read.")


def _is_bare_block(layout: Layout, announced: bool) -> bool:
    """Whether the document is YAML or JSON, and no Markdown."""
    opening = _OPENS_AS_DATA.match(layout.body)
    if opening is None or "\n```" in layout.body:
        return False
    if opening["bracket"] or _DIAL_KEY.search(layout.body):
        return True
    return not announced and bool(re.search(r"(?im)^(?:pr|item): ", layout.body))


def _load(block: Passage) -> dict[str, Tree]:
    try:
        found = tree.load(block.text, block.line)
    except UnreadableError:
        if has_placeholders(block.text):
            raise BlankTemplateError from None
        raise
    if isinstance(found, str):
        raise UnreadableError("write each dial as `key: value`, with a space after the colon", block.line)
    if not isinstance(found, dict):
        raise UnreadableError(
            "a dial block is a set of keys and values for one run; post one run at a time", block.line
        )
    return unwrapped(found)
