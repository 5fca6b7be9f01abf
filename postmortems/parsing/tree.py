"""YAML or JSON to a tree whose scalars are all text.

The tree is built from parser events, because the stock loaders type scalars (`2:13` becomes 133),
expand aliases and let a duplicate key win silently.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import yaml

from . import values
from .comments import about_this_run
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
_SURROGATES = re.compile(r"\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_GLUED = re.compile(r"([A-Za-z][\w-]*):(.+)")
_JSON_COMMENT = re.compile(r"(?m)^[ \t]*//.*")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F) if chr(code).isalnum()}
COLOUR = re.compile(r"\x1b\[[\d;]{0,40}m")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class _Comments(NamedTuple):
    """`beside` is on a value's own line. `every` adds those just above it, and on the keys it is indented under."""

    beside: str = ""
    every: str = ""


class _CommentedText(str):
    comments: _Comments


class _CommentedList(list[Tree]):
    comments: _Comments


def load(text: str, first_line: int = 1) -> Tree:
    try:
        return _Builder(_mend(text), first_line).document()
    except UnreadableError:
        # Only now, so that the Markdown in a valid block's sentences is kept as written.
        unmarked = _MARKED.sub(_unmark, text)
        if unmarked == text:
            raise
    return _Builder(_mend(unmarked), first_line).document()


def comment_on(tree: Tree | None) -> str:
    """The YAML comments beside a value, just above it, and on the keys that it is indented under."""
    return tree.comments.every if isinstance(tree, _CommentedText | _CommentedList) else ""


def comment_beside(tree: Tree | None) -> str:
    """The YAML comment on a value's own line."""
    return tree.comments.beside if isinstance(tree, _CommentedText | _CommentedList) else ""


def printable(text: str) -> str:
    """One line with no control characters, safe for any database or terminal."""
    return _UNPRINTABLE.sub("\ufffd", " ".join(COLOUR.sub("", text).rstrip("\0").split()))


@values.remembered
def scalar(text: str) -> str:
    """A key or value in one spelling, however it was typed. Long texts are no names, and are slow to normalise."""
    text = printable(text)
    return unicodedata.normalize("NFC", text).translate(_FULL_WIDTH) if len(text) <= 200 else text


def flatten(tree: Tree) -> str:
    if isinstance(tree, dict):
        return ", ".join(f"{key}: {flatten(value)}" for key, value in tree.items())
    return tree if isinstance(tree, str) else ", ".join(map(flatten, tree))


def _mend(text: str) -> str:
    """Make the slips that agents ordinarily write into valid YAML, line for line."""
    uncommented = _JSON_COMMENT.sub("", text)
    if uncommented.lstrip().startswith("{"):
        text = uncommented
    text = _REFERENCE.sub(lambda match: match[1] + _OPENER + match[2].translate(_HIDE), text)
    text = _FLOW_REFERENCE.sub(lambda match: match[1] + "#".translate(_HIDE), text)
    text = _SENTENCE.sub(lambda match: match[1] + _OPENER + _hide_sentence(match[3]), text)
    text = _REMARK.sub(lambda match: match[0].translate(_HIDE), text)
    return _SURROGATES.sub(_join_surrogates, text)


def _join_surrogates(match: re.Match[str]) -> str:
    """The emoji that JSON escapes as a surrogate pair, which YAML lacks. An escaped backslash stays."""
    if len(match[0]) == 2:
        return match[0]
    return str(json.loads(f'"{match[0]}"'))


def _hide_sentence(text: str) -> str:
    return re.sub(r":|#(?=\d)", lambda match: match[0].translate(_HIDE), text)


def _unmark(match: re.Match[str]) -> str:
    text = match[match.lastindex or 0]
    return text if text[0] in "[{" or text.endswith(":") else _OPENER + text.translate(_HIDE)


def _comments(text: str) -> dict[int, _Comments]:
    """The comments by line, from 0. A comment on a line of its own goes with the next line."""
    if "#" not in text:
        return {}
    found = {}
    gathered = ""
    for number, line in enumerate(text.split("\n")):
        beside = _comment_in(line)
        gathered = f"{beside} {gathered}".strip()[:300]
        if gathered and not line.lstrip().startswith("#"):
            found[number] = _Comments(beside, gathered)
            gathered = ""
    return found


def _comment_in(line: str) -> str:
    match = _COMMENT.match(line)
    if match is None:
        return ""
    return about_this_run(printable(match[1][:300].translate(_SHOW)))


def _advice(problem: str, line: str) -> str:
    """What to add to YAML's account of a problem on this line."""
    if re.match(r" *\t", line):
        return "; indent with spaces, not tabs"
    if problem == "could not find expected ':'":
        return "; write each line as `key: value`, with a space after the colon"
    if re.search(r"`|\*\*", line):
        return "; remove the Markdown (` or **) from this line"
    if problem == "found character that cannot start any token":
        return f", in “{printable(line[:200].translate(_SHOW))[:120]}”"
    return ""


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
                tree = self.node(event, 1) if isinstance(event, yaml.NodeEvent) else None
                if tree and trees:
                    raise self.refuse("a second YAML document starts here; post one at a time", event)
                if tree:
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
        cause += _advice(error.problem or "", self.text.split("\n")[line])
        return UnreadableError(cause, self.first_line + line)

    def refuse(self, cause: str, event: Any) -> UnreadableError:
        return UnreadableError(cause, self.first_line + event.start_mark.line)

    def node(self, event: Any, depth: int, inherited: str = "") -> Tree:
        self.nodes += 1
        if self.nodes > MAX_VALUES:
            raise self.refuse(f"the block is over the limit of {MAX_VALUES:,} keys and values", event)
        if isinstance(event, yaml.ScalarEvent):
            text = event.value if event.value.isascii() else event.value.translate(_SHOW)
            return self.commented(scalar(text), event, inherited)
        if isinstance(event, yaml.AliasEvent):
            raise self.refuse(f"the YAML alias *{(event.anchor or '')[:40]} is not allowed; write the value out", event)
        if depth > MAX_DEPTH:
            raise self.refuse(f"nested more than {MAX_DEPTH} levels deep", event)
        if isinstance(event, yaml.SequenceStartEvent):
            rows = [self.node(child, depth + 1, inherited) for child in self.children()]
            return self.commented(rows, event, inherited)
        return self.mapping(bool(event.flow_style), depth, inherited)

    def commented(self, value: str | list[Tree], event: Any, inherited: str) -> Tree:
        if not self.comments:
            return value
        comments = self.comments_at(event, inherited)
        if not comments.every:
            return value
        kept = _CommentedText(value) if isinstance(value, str) else _CommentedList(value)
        kept.comments = comments
        return kept

    def comments_at(self, event: Any, inherited: str) -> _Comments:
        own = self.comments.get(event.start_mark.line, _Comments())
        return _Comments(own.beside, f"{own.every} {inherited}".strip()[:300])

    def children(self) -> Iterator[Any]:
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield event

    def mapping(self, in_braces: bool, depth: int, inherited: str) -> dict[str, Tree]:
        found: dict[str, Tree] = {}
        seen: set[str] = set()
        previous_end = 0
        for event in self.children():
            key = str(flatten(self.node(event, depth + 1)))
            value_event = next(self.events)
            value = self.node(value_event, depth + 1, self.handed_down(event, value_event, inherited))
            # In braces, an entry with no colon after it is `codex:4` or the tail of `2,546,771`.
            if in_braces and value == "" and not self.text.startswith(":", event.end_mark.index):
                if glued := _GLUED.match(key):
                    key = glued[1]
                    value = self.commented(glued[2], event, inherited)
                elif self.join_to_last(found, key, event, previous_end, inherited):
                    previous_end = event.end_mark.index
                    continue
            spelling = values.key(key) or key
            if spelling in seen:
                raise self.refuse(f"duplicate key “{key[:60]}”; keep one of them", event)
            seen.add(spelling)
            found[key] = value
            previous_end = value_event.end_mark.index
        return found

    def handed_down(self, key_event: Any, value_event: Any, inherited: str) -> str:
        """The comments that a value inherits. It gets its key's if it is indented under that key."""
        if self.comments and value_event.start_mark.line > key_event.start_mark.line:
            return self.comments_at(key_event, inherited).every
        return inherited

    def join_to_last(self, found: dict[str, Tree], tail: str, event: Any, previous_end: int, inherited: str) -> bool:
        """Put back the text that a comma cut from the last value, and say whether there was such a value."""
        last_key = next(reversed(found), "")
        head = found.get(last_key)
        if not isinstance(head, str) or len(head) >= 200:
            return False
        comma = "," if event.start_mark.index == previous_end + 1 else ", "
        found[last_key] = self.commented(head + comma + tail, event, inherited)
        return True
