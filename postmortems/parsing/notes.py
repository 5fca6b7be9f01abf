"""What has been read from a document so far, and what could not be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from . import fields, values
from .errors import MAX_ROWS, UnreadableError
from .record import Facts
from .tree import Tree, flatten

T = TypeVar("T")
MAX_WARNINGS = 50


def quote(tree: Tree) -> str:
    text = flatten(tree)
    return f"“{text[:80]}{'…' if len(text) > 80 else ''}”"


@dataclass
class Notes:
    facts: Facts = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def warn(self, warning: str) -> None:
        if len(self.warnings) < MAX_WARNINGS and warning not in self.warnings:
            self.warnings.append(warning)

    def reject(self, path: str, tree: Tree, expected: object) -> None:
        self.warn(f"{path}: could not read {quote(tree)}, so it is unknown. Expected {expected}.")

    def read(self, path: str, tree: Tree | None, reader: Callable[[str], T]) -> T | None:
        """One value. An unreadable one costs that value only."""
        if tree is None or (isinstance(tree, str) and values.is_unknown(tree)):
            return None
        if not isinstance(tree, str):
            self.reject(path, tree, "a single value")
            return None
        try:
            return reader(tree[:2000])
        except ValueError as error:
            self.reject(path, tree, error)
            return None

    def take(self, path: str, tree: Tree | None) -> None:
        self.state(path, self.read(path, tree, fields.reader(path)))

    def state(self, path: str, value: object) -> None:
        if value is not None:
            self.facts[path] = value

    def entries(self, path: str, tree: Tree | None) -> dict[str, Tree]:
        """A mapping as written."""
        if isinstance(tree, dict):
            self._limit(path, len(tree))
            return tree
        self._absent(path, tree, "keys and values")
        return {}

    def known(self, path: str, tree: Tree | None, *keys: str) -> dict[str, Tree]:
        """A mapping's entries under these keys, however they are spelt. The others are kept as written."""
        found = {}
        for written, value in self.entries(path, tree).items():
            key = _SPELLINGS.get(values.key(written), values.key(written))
            if key in keys and key not in found:
                found[key] = value
            else:
                self.extra[f"{path}.{written}" if path else written] = value
        return found

    def rows(self, path: str, tree: Tree | None) -> Iterator[tuple[str, Tree]]:
        if isinstance(tree, list):
            self._limit(path, len(tree))
            yield from ((f"{path}[{number}]", row) for number, row in enumerate(tree, 1))
        else:
            self._absent(path, tree, "a list")

    def _absent(self, path: str, tree: Tree | None, expected: str) -> None:
        if tree and not (isinstance(tree, str) and (values.is_unknown(tree) or values.is_nothing(tree))):
            self.reject(path, tree, expected)
            self.extra[path] = tree

    def _limit(self, path: str, size: int) -> None:
        if size > MAX_ROWS:
            raise UnreadableError(f"{path or 'the block'} has {size:,} entries; the limit is {MAX_ROWS}")


_SPELLINGS = {
    "postpr": "post_pr",
    "post_impl": "post_pr",
    "pass_1": "pass1",
    "first_pass": "pass1",
    "later_passes": "later",
    "qa": "qa_pass",
    "frontend_verifier": "frontend",
    "judgement": "judgment",
    "wallclock": "wall_clock",
    "repository": "repo",
    "pull_request": "pr",
    "deviation": "deviations",
    "files": "files_changed",
}
