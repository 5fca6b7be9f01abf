"""Remarks that stand apart from a count, and may still put its zero in doubt: `lanes: dual (claude timed out)`."""

import re
from typing import NamedTuple

from . import names, remarks
from .notes import says_nothing
from .tree import Tree, comment_on, flatten
from .vocabulary import Loop

# "3/3 (cap exhausted)" tells how the loop ended, and nothing of any review in it.
_OF_THE_CAP = re.compile(r"\bcap|\b(?:of|all) (?:passes|rounds)|\b(?:pass|round)\w* (?:limit|exhausted)|converg")


class Caveat(NamedTuple):
    """With no `loop`, it is about every loop, unless its words name one."""

    text: str
    loop: Loop | None = None


def in_settings(block: dict[str, Tree]) -> list[Caveat]:
    """What is remarked of the lanes and of the passes, where it tells of a failure."""
    lanes = block.get("lanes", "")
    found = [Caveat(remark) for remark in _failures(lanes)]
    passes = block.get("passes")
    if not isinstance(passes, dict):
        return found
    for written, used in passes.items():
        for remark in _failures(used):
            if not _OF_THE_CAP.search(remarks.words(remark)):
                found.append(Caveat(remark, _loop_or_none(written)))
    return found


def in_key(written: str) -> list[Caveat]:
    """The remark on a key, as in `codex (timed out)`, unless it only describes the review."""
    remark = written.partition("(")[2].removesuffix(")")
    if remark and (remarks.says_failed(remark) or remarks.is_unread_sentence(remark)):
        return [Caveat(remark)]
    return []


def in_notes(entries: dict[str, Tree]) -> list[Caveat]:
    """The notes among these entries that are not known to be harmless. A total is no such note."""
    found = []
    for written, value in entries.items():
        if not names.is_note(written) or says_nothing(flatten(value)):
            continue
        if remarks.sign(flatten(value)) is not remarks.Sign.HARMLESS:
            found.append(Caveat(flatten(value)))
    return found


def _failures(tree: Tree) -> list[str]:
    text = flatten(tree)
    remark = text.partition("(")[2].removesuffix(")") or text
    return [said for said in (remark, comment_on(tree)) if remarks.says_failed(said)]


def _loop_or_none(written: str) -> Loop | None:
    try:
        return names.loop(written)
    except ValueError:
        return None
