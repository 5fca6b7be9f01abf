"""YAML or JSON to a tree whose scalars are all text.

The tree is built from parser events, because the stock loaders type scalars (`2:13` becomes 133),
expand aliases and let a duplicate key win silently.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, TypeAlias

import yaml

from . import values
from .errors import MAX_DEPTH, MAX_VALUES, UnreadableError

Tree: TypeAlias = str | list["Tree"] | dict[str, "Tree"]

# Punctuation that is part of a value hides behind Unicode noncharacters while YAML reads it.
_HIDE = str.maketrans(":#,", "\ufdd0\ufdd1\ufdd2")
_OPENER = "\ufdd3"
_SHOW = str.maketrans("\ufdd0\ufdd1\ufdd2", ":#,", _OPENER)
_REFERENCE = re.compile(r"""(?im)^( *(?:pr|item|anchor) *: +)(?!["'{])(?=.{0,200}#\d)(.*)$""")
_FLOW_REFERENCE = re.compile(r"(?i)(\b(?:pr|item): +)#(?=\d)")
_SENTENCE = re.compile(
    r"(?im)^(( *)(?:deviations?|fallback_cause|runtime_fallback|judge?ment|acceptance|title|notes?|reason"
    r"""|item|anchor) *: +)(?![\s{\[|>"'&#]|\*\w)(.*(?:\n\2 +\S.*)*)"""
)
_REMARK = re.compile(r"""\([^()\n"'{}\[\]]*\)""")
_MARKED = re.compile(
    r"(?m)(?:^|(?<=[\[{, ]))"
    r"(?:\*\*`([^`\n]{1,200})`\*\*|\*\*([^*\n]{1,200})\*\*|`([^`\n]{1,200})`|\*([^*\s,]{1,200})\*)"
)
_COMMENT = re.compile(r"""(?:[^#"]|"[^"]*+"|(?<=\S)#)*+#(.*)""")
# A template's comment lists choices or states a rule; it says nothing of this run.
_INSTRUCTION = re.compile(r"(?i)\||\bif\b")
_SURROGATES = re.compile(r"\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_JSON_COMMENT = re.compile(r"(?m)^[ \t]*//.*")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F) if chr(code).isalnum()}
COLOUR = re.compile(r"\x1b\[[\d;]{0,40}m")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class _CommentedText(str):
    comment: str


class _CommentedList(list[Tree]):
    comment: str


def load(text: str, first_line: int = 1) -> Tree:
    try:
        return _Builder(_mend(text), first_line).document()
    except UnreadableError:
        # Only now, so that the Markdown in a valid block's sentences is kept as written.
        if (unmarked := _MARKED.sub(_unmark, text)) == text:
            raise
    return _Builder(_mend(unmarked), first_line).document()


def comment_on(tree: Tree | None) -> str:
    """The YAML comments beside a value, just above it, and on the keys that it is indented under."""
    return tree.comment if isinstance(tree, _CommentedText | _CommentedList) else ""


def printable(text: str) -> str:
    """One line with no control characters, safe for any database or terminal."""
    return _UNPRINTABLE.sub("\ufffd", " ".join(COLOUR.sub("", text).rstrip("\0").split()))


@values.remembered
def scalar(text: str) -> str:
    """A key or value in one spelling, however it was typed. Only names are short, and normalising is quadratic."""
    text = printable(text)
    return unicodedata.normalize("NFC", text).translate(_FULL_WIDTH) if len(text) <= 200 else text


def flatten(tree: Tree) -> str:
    if isinstance(tree, dict):
        return ", ".join(f"{key}: {flatten(value)}" for key, value in tree.items())
    return tree if isinstance(tree, str) else ", ".join(map(flatten, tree))


def _mend(text: str) -> str:
    """Make the slips that agents ordinarily write into valid YAML, line for line."""
    if (uncommented := _JSON_COMMENT.sub("", text)).lstrip().startswith("{"):
        text = uncommented
    text = _REFERENCE.sub(lambda m: m[1] + _OPENER + m[2].translate(_HIDE), text)
    text = _FLOW_REFERENCE.sub(lambda m: m[1] + "#".translate(_HIDE), text)
    text = _SENTENCE.sub(lambda m: m[1] + _OPENER + _hide_sentence(m[3]), text)
    text = _REMARK.sub(lambda m: m[0].translate(_HIDE), text)
    # JSON escapes an emoji as a surrogate pair, which YAML lacks.
    return _SURROGATES.sub(lambda m: m[0] if len(m[0]) == 2 else json.loads(f'"{m[0]}"'), text)


def _hide_sentence(text: str) -> str:
    return re.sub(r":|#(?=\d)", lambda m: m[0].translate(_HIDE), text)


def _unmark(match: re.Match[str]) -> str:
    text = match[match.lastindex or 0]
    return text if text[0] in "[{" or text.endswith(":") else _OPENER + text.translate(_HIDE)


def _comments(text: str) -> dict[int, str]:
    """By line, from 0. A comment on a line of its own goes with the next line."""
    found, above = {}, ""
    for number, line in enumerate(text.split("\n") if "#" in text else ()):
        match = _COMMENT.match(line)
        own = match[1][:300].translate(_SHOW) if match and not _INSTRUCTION.search(match[1]) else ""
        above = printable(f"{own} {above}")[:300]
        if above and not line.lstrip().startswith("#"):
            found[number], above = above, ""
    return found


class _Builder:
    def __init__(self, text: str, first_line: int) -> None:
        self.text = text
        self.first_line = first_line
        self.nodes = 0
        self.comments = _comments(text)
        self.events: Iterator[Any] = yaml.parse(text, Loader=yaml.CBaseLoader)

    def document(self) -> Tree:
        trees: list[Tree] = []
        try:
            for event in self.events:
                if isinstance(event, yaml.NodeEvent) and (tree := self.node(event, 1)):
                    if trees:
                        raise self.refuse("a second YAML document starts here; post one at a time", event)
                    trees.append(tree)
        except yaml.MarkedYAMLError as error:
            raise self.invalid(error) from None
        except yaml.reader.ReaderError as error:
            line = self.first_line + self.text.encode()[: error.position].count(b"\n")
            raise UnreadableError(f"not valid YAML: {error.reason}", line) from None
        return trees[0] if trees else {}

    def invalid(self, error: yaml.MarkedYAMLError) -> UnreadableError:
        last = self.text.rstrip().count("\n")
        line = min(error.problem_mark.line, last) if error.problem_mark else 0
        cause = f"not valid YAML: {error.problem}"
        if error.context_mark and error.context_mark.line < line:
            cause += f" ({error.context} that starts on line {self.first_line + error.context_mark.line})"
        if re.match(r" *\t", self.text.split("\n")[line]):
            cause += "; indent with spaces, not tabs"
        elif error.problem == "could not find expected ':'":
            cause += "; write each line as `key: value`, with a space after the colon"
        elif re.search(r"`|\*\*", self.text.split("\n")[line]):
            cause += "; remove the Markdown (` or **) from this line"
        return UnreadableError(cause, self.first_line + line)

    def refuse(self, cause: str, event: Any) -> UnreadableError:
        return UnreadableError(cause, self.first_line + event.start_mark.line)

    def node(self, event: Any, depth: int, inherited: str = "") -> Tree:
        self.nodes += 1
        if self.nodes > MAX_VALUES:
            raise self.refuse(f"the block is over the limit of {MAX_VALUES:,} keys and values", event)
        if isinstance(event, yaml.ScalarEvent):
            return self.commented(
                scalar(event.value if event.value.isascii() else event.value.translate(_SHOW)), event, inherited
            )
        if isinstance(event, yaml.AliasEvent):
            raise self.refuse(f"the YAML alias *{(event.anchor or '')[:40]} is not allowed; write the value out", event)
        if depth > MAX_DEPTH:
            raise self.refuse(f"nested more than {MAX_DEPTH} levels deep", event)
        if isinstance(event, yaml.SequenceStartEvent):
            rows = [self.node(child, depth + 1, inherited) for child in self.children()]
            return self.commented(rows, event, inherited)
        return self.mapping(bool(event.flow_style), depth, inherited)

    def commented(self, value: str | list[Tree], event: Any, inherited: str) -> Tree:
        if not (self.comments and (comment := self.comment(event, inherited))):
            return value
        kept = _CommentedText(value) if isinstance(value, str) else _CommentedList(value)
        kept.comment = comment
        return kept

    def comment(self, event: Any, inherited: str) -> str:
        return f"{self.comments.get(event.start_mark.line, '')} {inherited}".strip()[:300]

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def mapping(self, flow: bool, depth: int, inherited: str) -> dict[str, Tree]:
        found: dict[str, Tree] = {}
        seen: set[str] = set()
        previous, previous_end = "", 0
        for event in self.children():
            key = str(flatten(self.node(event, depth + 1)))
            value_event = next(self.events)
            indented = value_event.start_mark.line > event.start_mark.line
            value = self.node(value_event, depth + 1, self.comment(event, inherited) if indented else inherited)
            # In braces, an entry with no colon after it is `codex:4` or the tail of `2,546,771`.
            if flow and value == "" and not self.text.startswith(":", event.end_mark.index):
                before = found.get(previous)
                if glued := re.match(r"([A-Za-z][\w-]*):(.+)", key):
                    key, value = glued[1], self.commented(glued[2], event, inherited)
                elif isinstance(before, str) and len(before) < 200:
                    comma = "," if event.start_mark.index == previous_end + 1 else ", "
                    found[previous] = self.commented(before + comma + key, event, inherited)
                    previous_end = event.end_mark.index
                    continue
            if (same := values.key(key) or key) in seen:
                raise self.refuse(f"duplicate key “{key[:60]}”; keep one of them", event)
            seen.add(same)
            found[key] = value
            previous, previous_end = key, value_event.end_mark.index
        return found
