"""The keys of a study's objects. Keys of one's own are allowed, but not a slip: `gateing` would silently gate."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, TypeAlias

from postmortems.parsing import UnreadableError
from postmortems.parsing.tree import printable

from .study import Case, CaseReview, Finding, KnownDefect, StudyHeading

JsonObject: TypeAlias = dict[str, Any]


def _keys_of(shape: type) -> frozenset[str]:
    names = [field.name for field in fields(shape)]
    return frozenset(["type", *names])


KEYS = {
    "study": _keys_of(StudyHeading),
    "case": _keys_of(Case),
    "defects": _keys_of(KnownDefect),
    # `error` is read with the other words for a failure, since it also sets the status.
    "review": _keys_of(CaseReview) - {"error"},
    "findings": _keys_of(Finding),
}
# The first rules took these for keys of one's own. Their near misses, such as `judge`, still are.
LATER_KEYS = frozenset(["attempt", "cost_usd", "error", "judged", "list_price_date"])

_LIST_KEYS = {"case": "defects", "review": "findings"}
_MISPLACED = {("review", "matches"), ("review", "gating"), ("review", "verified"), ("case", "neutral")}


def quote(text: object) -> str:
    """Return the start of a user's text in quotation marks."""
    return f"“{safe_start(str(text))}”"


def safe_start(text: str) -> str:
    """Return the start of a user's text. A lone surrogate can be written in JSON, but not to a page or a terminal."""
    return printable(text)[:60].encode(errors="replace").decode()


def with_lower_case_keys(pairs: list[tuple[str, Any]], kept_nulls: frozenset[str]) -> JsonObject:
    """Return an object with its keys in lower case. A null is as good as no key, except under `kept_nulls`."""
    row = {key.strip().lower(): value for key, value in pairs}
    if len(row) < len(pairs):
        counts = Counter(key.strip().lower() for key, _ in pairs)
        repeated_key, _ = counts.most_common(1)[0]
        raise UnreadableError(f"the key {quote(repeated_key)} is given twice")
    if None not in row.values():
        return row
    return {key: value for key, value in row.items() if value is not None or key in kept_nulls}


def objects_in(kind: str, row: JsonObject) -> Iterator[tuple[str, JsonObject]]:
    """Yield a line's object, then each of its defects or findings, with their kinds."""
    yield kind, row
    list_key = _LIST_KEYS.get(kind)
    if list_key and isinstance(row.get(list_key), list):
        for part in row[list_key]:
            if isinstance(part, dict):
                yield list_key, part


def own_keys(kind: str, row: JsonObject) -> list[str]:
    """Return the keys that an object of this kind doesn't have."""
    return sorted(row.keys() - KEYS[kind])


def refuse_slips(kind: str, row: JsonObject) -> None:
    """Refuse a key that is misspelt, or that belongs one level down."""
    for key in own_keys(kind, row):
        if (kind, key) in _MISPLACED:
            raise UnreadableError(f"“{key}” belongs in each of the {kind}'s {_LIST_KEYS[kind]}")
        meant = _key_meant(kind, key[:40])
        if meant and meant not in row:
            raise UnreadableError(f"{quote(key)} is not a key. Is it “{meant}”?")


@lru_cache(maxsize=1024)
def _key_meant(kind: str, key: str) -> str | None:
    closest = get_close_matches(key, KEYS[kind] - LATER_KEYS, n=1, cutoff=0.82)
    return closest[0] if closest else None
