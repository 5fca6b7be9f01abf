"""How the run turned out: its judgment, its acceptance and whether it was reverted."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from . import paths, prose, values
from .layout import Layout
from .notes import Keys, Notes
from .record import Review
from .tree import Tree, flatten, printable
from .vocabulary import Acceptance

_JUDGMENT_HEADING = r"judge?ment(?!_calls?)"
_ACCEPTANCE_HEADING = r"acceptance(?:_(?:status|state|outcome|result|verdict|decision|record|by_.*))?$"
_JUDGMENT_KEYS = Keys("verdict", "dial", "text")
_IS_NO_SENTENCE = re.compile(r"\||`?<(?!s>|del>)")
_PARAGRAPHS = 100
_SENTENCE = 2000


def read_outcomes(notes: Notes, layout: Layout, block: dict[str, Tree], reviews: list[Review]) -> None:
    """Read them from the block, or else from the prose."""
    loops = {review.loop for review in reviews}.union(filter(None, map(paths.loop_of, notes.facts)))
    verifiers = set(filter(None, map(paths.verifier_of, notes.facts)))
    read_dial = partial(prose.dial, loops=loops, verifiers=verifiers)
    _read_judgment(notes, block.get("judgment"), read_dial)
    if "judgment.verdict" not in notes.facts:
        _read_judgment(notes, _judgment_paragraph(layout), read_dial)
    said = prose.ACCEPTANCE_CHOICES.in_paragraphs(_said(layout, _ACCEPTANCE_HEADING, "acceptance"))
    _read_acceptance(notes, block.get("acceptance") or _acceptance_paragraph(said))
    texts = [flatten(block.get("acceptance", "")), *said]
    if any(prose.says_reverted(text[:_SENTENCE]) for text in texts):
        notes.state("reverted", True)
    notes.state("reverted", notes.read("reverted", block.get("reverted"), _reverted))


def _read_judgment(notes: Notes, tree: Tree | None, read_dial: Callable[[str], str]) -> None:
    """Read a judgment. Its dial and sentence are filed under its verdict, so a merge never pairs them with another."""
    if not isinstance(tree, str):
        parts = notes.known("judgment", tree, _JUDGMENT_KEYS)
    elif values.is_nothing(tree):
        return
    else:
        parts = {"verdict": tree, "text": tree.replace("**", "")}
    verdict = notes.read("judgment", parts.get("verdict"), prose.verdict)
    if verdict is None:
        return
    notes.state("judgment.verdict", verdict)
    notes.take(f"judgment.text.{verdict}", parts.get("text"))
    if "dial" not in parts:
        with suppress(ValueError):
            notes.state(f"judgment.dial.{verdict}", read_dial(flatten(parts.get("text", ""))[:_SENTENCE]))
    elif not values.is_nothing(flatten(parts["dial"])):
        notes.state(f"judgment.dial.{verdict}", notes.read("judgment.dial", parts["dial"], read_dial))


def _read_acceptance(notes: Notes, tree: Tree | None) -> None:
    if tree is None:
        return
    text = flatten(tree)[:_SENTENCE]
    if prose.says_reverted(text) and not _gives(prose.acceptance, text):
        return
    notes.take("acceptance", tree)
    if notes.facts.get("acceptance") is Acceptance.MERGED_AFTER_REWORK:
        notes.state("rework_commits", prose.rework_commits(text))


def _reverted(text: str) -> bool:
    """`true`, `no`, `yes (in #220)`, or only the pull request that undid it."""
    if re.match(r"(?i)(?:in |by )?(?:#\d|https?://)", text):
        return True
    return values.flag(re.split(r"[ ,(]", text)[0])


def _said(layout: Layout, heading: str, label: str) -> Iterator[str]:
    """The first paragraphs that stand under such a heading, or after such a label."""
    paragraphs: list[str] = []
    for section in layout.under(heading):
        if "criteri" not in section.name:
            rest_of_heading = re.split(r"[:—–]| - ", section.heading, maxsplit=1)[1:]
            paragraphs += rest_of_heading + section.paragraphs
    paragraphs += layout.labelled(label)
    return _opening(paragraphs)


def _opening(paragraphs: list[str]) -> Iterator[str]:
    texts = (printable(paragraph[: 2 * _SENTENCE]) for paragraph in paragraphs)
    return islice(filter(None, texts), _PARAGRAPHS)


def _judgment_paragraph(layout: Layout) -> str | None:
    """The first paragraph that gives a verdict, under its own heading or else under the dial heading."""
    nearby: list[str] = []
    for section in layout.under("dial_record"):
        nearby += section.paragraphs
    for paragraphs in (_said(layout, _JUDGMENT_HEADING, "judge?ment"), _opening(nearby)):
        sentences = [text for text in paragraphs if not _IS_NO_SENTENCE.match(text)]
        for text in prose.VERDICT_CHOICES.in_paragraphs(sentences):
            if _gives(prose.verdict, text):
                return prose.VERDICT_CHOICES.in_text(text)
    return None


def _acceptance_paragraph(said: list[str]) -> str | None:
    """The first paragraph that gives an outcome, else the first of all, for the warning to quote."""
    for text in said:
        if _gives(prose.acceptance, text):
            return text
    return said[0] if said else None


def _gives(read: Callable[[str], object], text: str) -> bool:
    try:
        read(text[:_SENTENCE])
    except ValueError:
        return False
    return True
