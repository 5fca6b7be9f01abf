"""The block's `reviews` and `defects`."""

import re

from . import values
from .notes import Notes, quote
from .record import Review
from .spending import COST_KEYS, read_cost
from .tree import Tree, flatten
from .words import Loop, NoCount


def read_reviews(notes: Notes, tree: Tree | None) -> list[Review]:
    reviews = []
    for path, entry in notes.rows("reviews", tree):
        row = notes.known(path, entry, "loop", "pass", "phase", "shadow", "status", "found", *COST_KEYS)
        loop = notes.read(f"{path}.loop", row.get("loop"), _loop)
        number = notes.read(f"{path}.pass", row.get("pass"), values.passes)
        if not (loop and number):
            notes.warn(f"{path} needs a loop and a pass number, so it is kept but not counted.")
            notes.extra[path] = entry
            continue
        found = _found(notes, f"{path}.found", row.get("found"))
        failed = found is NoCount.FAILED or _failed(notes, f"{path}.status", flatten(row.get("status", "")))
        own = {
            "loop": loop,
            "pass": number,
            "phase": notes.read(f"{path}.phase", row.get("phase"), values.label),
            "shadow": bool(notes.read(f"{path}.shadow", row.get("shadow"), values.flag)),
            "failed": failed,
            "found": None if isinstance(found, NoCount) or (failed and not found) else found,
        }
        reviews.append(Review.model_validate(own | read_cost(notes, path, row)))
    return reviews


def read_defects(notes: Notes, tree: Tree | None) -> None:
    for name, entry in notes.entries("defects", tree).items():
        for key, value in notes.known(f"defects.{name}", entry, "severity", "outcome", "title").items():
            notes.take(f"defects.{key}.{_id(name)}", value)


def _loop(text: str) -> Loop:
    if not (match := re.match(r"(plan)|post_?(?:pr|impl)", values.key(text))):
        raise ValueError("plan or post_pr")
    return Loop.PLAN if match[1] else Loop.POST_PR


def _failed(notes: Notes, path: str, status: str) -> bool:
    """A status that is not understood counts as no answer, since a false zero would argue for less review."""
    word = values.key(status)
    if values.is_unknown(status) or re.match(
        r"ok|done|ran(?:_|$)|complete|succe|passed|approved|clean|changes_req", word
    ):
        return False
    if not re.match(r"fail|error|crash|timed?_?out|no_answer", word):
        notes.warn(f"{path} is {quote(status)}, so it counts as no answer. Expected ok or failed.")
    return True


def _id(text: str) -> str:
    return text.upper()[:80]


def _found(notes: Notes, path: str, tree: Tree | None) -> list[str] | int | NoCount | None:
    if not isinstance(tree, list):
        return notes.read(path, tree, values.count)
    ids = [flatten(row) for _, row in notes.rows(path, tree)]
    if any(values.is_unknown(name) or values.is_nothing(name) for name in ids):
        notes.reject(path, tree, "a list of ids, or [] for none")
        return None
    return list(dict.fromkeys(map(_id, ids)))
