"""The keys of a study's objects. Keys of one's own are allowed, but not a slip: `gateing` would silently gate."""

from collections import Counter
from dataclasses import fields
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from postmortems.parsing import UnreadableError
from postmortems.parsing.tree import printable

from .study import Case, CaseReview, Finding, Heading, KnownDefect

_KEYS = {
    kind: {"type", *(field.name for field in fields(shape))}
    for kind, shape in {
        "study": Heading,
        "case": Case,
        "defects": KnownDefect,
        "review": CaseReview,
        "findings": Finding,
    }.items()
}
_PARTS = {"case": "defects", "review": "findings"}
_MISPLACED = {("review", "matches"), ("review", "gating"), ("review", "verified"), ("case", "neutral")}


def quote(text: object) -> str:
    """A lone surrogate can be written in JSON, but not to a page or a terminal."""
    return f"“{printable(str(text))[:60].encode(errors='replace').decode()}”"


def folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object with its keys in lower case. A null is as good as no key."""
    found = {key.strip().lower(): value for key, value in pairs}
    if len(found) < len(pairs):
        twice = Counter(key.strip().lower() for key, _ in pairs).most_common(1)[0][0]
        raise UnreadableError(f"the key {quote(twice)} is given twice")
    return {key: value for key, value in found.items() if value is not None} if None in found.values() else found


@lru_cache(maxsize=1024)
def _meant(kind: str, key: str) -> str | None:
    return next(iter(get_close_matches(key, _KEYS[kind], n=1, cutoff=0.82)), None)


def check_keys(kind: str, row: dict[str, Any]) -> None:
    for key in sorted(row.keys() - _KEYS[kind]):
        if (kind, key) in _MISPLACED:
            raise UnreadableError(f"“{key}” belongs in each of the {kind}'s {_PARTS[kind]}")
        if (meant := _meant(kind, key[:40])) and meant not in row:
            raise UnreadableError(f"{quote(key)} is not a key. Is it “{meant}”?")
    if kind in _PARTS and isinstance(parts := row.get(_PARTS[kind]), list):
        for part in parts:
            if isinstance(part, dict):
                check_keys(_PARTS[kind], part)
