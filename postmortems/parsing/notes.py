"""What has been read from a document so far, and what could not be."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from . import fields, values
from .errors import MAX_ROWS, UnreadableError
from .record import Facts, RecordWarning
from .tree import Tree, flatten
from .vocabulary import WarningKind

T = TypeVar("T")
MAX_WARNINGS = 50


def quote(tree: Tree) -> str:
    text = flatten(tree)
    if len(text) > 80:
        text = f"{text[:80]}…"
    return f"“{text}”"


class Keys:
    """The keys that one mapping may have, each with the other words for it, best first."""

    def __init__(self, *keys: str, **synonyms: str) -> None:
        self._meanings: dict[str, tuple[str, int]] = {}
        spellings: Mapping[str, str] = dict.fromkeys(keys, "") | synonyms
        for key, others in spellings.items():
            key = key.removesuffix("_")
            for rank, spelling in enumerate([key, *others.split()]):
                self._meanings[_squeezed(spelling)] = key, rank

    def meaning(self, written: str) -> str | None:
        key, _ = self._meanings.get(_squeezed(written), (None, 0))
        return key

    def sort(self, entries: dict[str, Tree]) -> tuple[dict[str, Tree], dict[str, Tree]]:
        """The entries under their keys, and the others as written. Of two words for one key, the better is taken."""
        chosen: dict[str, tuple[int, str]] = {}
        for written in entries:
            key, rank = self._meanings.get(_squeezed(written), ("", 0))
            if key and (key not in chosen or rank < chosen[key][0]):
                chosen[key] = rank, written
        others = dict(entries)
        known = {key: others.pop(written) for key, (_, written) in chosen.items()}
        return known, others


@values.remembered
def _squeezed(written: str) -> str:
    """A key with nothing between its words, so that `finished_at`, `Finished At` and `finishedAt` are one."""
    return values.key(written).replace("_", "")


@dataclass
class Notes:
    facts: Facts = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)
    warnings: list[RecordWarning] = field(default_factory=list)

    def warn(self, kind: WarningKind, text: str) -> None:
        if len(self.warnings) >= MAX_WARNINGS:
            return
        warning = RecordWarning(kind=kind, text=text)
        if warning not in self.warnings:
            self.warnings.append(warning)

    def reject(self, path: str, tree: Tree, expected: object) -> None:
        self.warn(WarningKind.NOT_READ, f"{path}: could not read {quote(tree)}, so it is unknown. Expected {expected}.")

    def read(self, path: str, tree: Tree | None, reader: Callable[[str], T]) -> T | None:
        """Read one value. An unreadable one costs that value only."""
        if tree is None:
            return None
        if not isinstance(tree, str):
            self.reject(path, tree, "a single value")
            return None
        if values.is_unknown(tree):
            return None
        try:
            return reader(tree[:2000])
        except ValueError as error:
            self.reject(path, tree, error)
            return None

    def take(self, path: str, tree: Tree | None) -> None:
        """Read the fact at a path, and state it."""
        if tree is not None:
            self.state(path, self.read(path, tree, fields.reader(path)))

    def state(self, path: str, value: object) -> None:
        if value is not None:
            self.facts[path] = value

    def keep(self, path: str, entries: Mapping[str, Tree]) -> None:
        """Keep entries that are not read, as they were written."""
        for written, value in entries.items():
            self.extra[f"{path}.{written}" if path else written] = value

    def entries(self, path: str, tree: Tree | None) -> dict[str, Tree]:
        """A mapping as written."""
        if isinstance(tree, dict):
            _check_size(path, len(tree))
            return tree
        self._expected(path, tree, "keys and values")
        return {}

    def known(self, path: str, tree: Tree | None, keys: Keys) -> dict[str, Tree]:
        """A mapping's entries under these keys, however they are spelt. The others are kept as written."""
        known, others = keys.sort(self.entries(path, tree))
        self.keep(path, others)
        return known

    def named(self, path: str, tree: Tree | None, read_name: Callable[[str], str]) -> dict[str, Tree]:
        """A mapping's entries by the loop or verifier that each names. The others are kept as written."""
        found = {}
        for written, value in self.entries(path, tree).items():
            try:
                name = read_name(written)
            except ValueError:
                self.keep(path, {written: value})
                continue
            if name in found:
                self.keep(path, {written: value})
                self.warn(WarningKind.NOT_READ, f"{path} names {name} twice, so {quote(written)} is not counted.")
            else:
                found[name] = value
        return found

    def rows(self, path: str, tree: Tree | None) -> Iterator[tuple[str, Tree]]:
        """A list's entries, each after its path."""
        if not isinstance(tree, list):
            self._expected(path, tree, "a list")
            return
        _check_size(path, len(tree))
        for number, row in enumerate(tree, 1):
            yield f"{path}[{number}]", row

    def _expected(self, path: str, tree: Tree | None, expected: str) -> None:
        if tree and not says_nothing(tree):
            self.reject(path, tree, expected)
            self.extra[path] = tree


def says_nothing(tree: Tree) -> bool:
    """Whether a value is `unknown`, `none` or the like."""
    return isinstance(tree, str) and (values.is_unknown(tree) or values.is_nothing(tree))


def _check_size(path: str, size: int) -> None:
    if size > MAX_ROWS:
        raise UnreadableError(f"{path or 'the block'} has {size:,} entries; the limit is {MAX_ROWS}")
