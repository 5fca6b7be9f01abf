"""The block's `reviews` and `defects`."""

import re
from collections.abc import Collection

from . import remarks, values
from .notes import Notes, quote
from .record import Review
from .spending import COST_KEYS, read_cost
from .tree import Tree, comment_on, flatten
from .vocabulary import PLAN, POST_PR, Loop, NoCount, Stage
from .zeros import read_count, warn_of_doubt

_KEYS = ("loop", "pass", "phase", "shadow", "status", "found", *COST_KEYS)
_SUCCESS_KEYS = ("ok", "ran", "done", "success", "succeeded", "complete", "completed", "finished", "answered")
_WENT_WELL = re.compile(r"ok|done|ran(?:_|$)|complete|finished|succe|passed|approved|clean|changes_req")


def read_reviews(notes: Notes, tree: Tree | None, caveat: str) -> list[Review]:
    reviews = []
    for path, entry in notes.rows("reviews", tree):
        row = notes.known(path, entry, *_KEYS)
        loop = notes.read(f"{path}.loop", row.get("loop"), _loop)
        number = notes.read(f"{path}.pass", row.get("pass"), values.passes)
        if not (loop and number and isinstance(entry, dict)):
            notes.warn(f"{path} needs a loop and a pass number, so it is kept but not counted.")
            notes.extra[path] = entry
            continue
        cost = read_cost(notes, path, row)
        subject = (loop, Stage.PASS1 if number == 1 else Stage.LATER, str(cost["lane"]))
        found = _found(notes, f"{path}.found", row.get("found"), subject, caveat)
        failed = found is NoCount.FAILED or _failed(notes, f"{path}.status", flatten(row.get("status", "")))
        if not (failed or found) and (sign := _sign_of_failure(entry, subject)):
            warn_of_doubt(notes, path, sign)
            failed = True
        elif (
            not failed and found in (0, []) and (status := flatten(row.get("status", ""))) and values.is_unknown(status)
        ):
            warn_of_doubt(notes, path, f"status: {status}")
            found = None
        own = {
            "loop": loop,
            "pass": number,
            "phase": notes.read(f"{path}.phase", row.get("phase"), values.label),
            "shadow": bool(notes.read(f"{path}.shadow", row.get("shadow"), values.flag)),
            "failed": failed,
            "found": None if isinstance(found, NoCount) or (failed and not found) else found,
        }
        reviews.append(Review.model_validate(own | cost))
    return reviews


def read_defects(notes: Notes, tree: Tree | None) -> None:
    for name, entry in notes.entries("defects", tree).items():
        for key, value in notes.known(f"defects.{name}", entry, "severity", "outcome", "title").items():
            notes.take(f"defects.{key}.{_id(name)}", value)


def _loop(text: str) -> Loop:
    if not (match := re.match(r"(plan)|post_?(?:pr|impl)", values.key(text))):
        raise ValueError("plan or post_pr")
    return PLAN if match[1] else POST_PR


def _failed(notes: Notes, path: str, status: str) -> bool:
    """A status that is not understood counts as no answer, since a false zero would argue for less review."""
    if values.is_unknown(status):
        return False
    if remarks.says_failed(status):
        if _WENT_WELL.match(values.key(status)):
            warn_of_doubt(notes, path, status)
        return True
    if _WENT_WELL.match(values.key(status)):
        return False
    notes.warn(f"{path} is {quote(status)}, so it counts as no answer. Expected ok or failed.")
    return True


def _sign_of_failure(entry: dict[str, Tree], subject: Collection[str]) -> str | None:
    """An improvised key or a comment that tells of one, such as `error: timeout` or `ok: false`."""
    for written, value in entry.items():
        key, text, comment = values.key(written), flatten(value), comment_on(value)
        if remarks.says_failed(comment) and remarks.concerns(comment, subject):
            return comment
        if key in _KEYS:
            continue
        denied = values.is_nothing(text) or text == "0"
        if key == "timeout" and text[:1].isdigit():
            continue  # A limit that was set, not one that was hit.
        if remarks.says_failed(key) or remarks.says_not_run(key) or re.match(r"error|exception|exit_", key):
            failed = not (denied or values.plain(text) in ("", "null", "~", "n/a"))
        else:
            failed = (denied and key in _SUCCESS_KEYS) or remarks.says_failed(text) or remarks.says_not_run(text)
        if failed:
            return f"{written}: {text}"
    return None


def _id(text: str) -> str:
    return text.strip("`*").upper()[:80]


def _found(
    notes: Notes, path: str, tree: Tree | None, subject: Collection[str], caveat: str
) -> list[str] | int | NoCount | None:
    if not (tree and isinstance(tree, list)):
        count = read_count(notes, path, tree, subject, caveat=caveat)
        return [] if count == 0 and tree == [] else count
    ids = [flatten(row) for _, row in notes.rows(path, tree)]
    if any(values.is_unknown(name) or values.is_nothing(name) for name in ids):
        notes.reject(path, tree, "a list of ids, or [] for none")
        return None
    return list(dict.fromkeys(map(_id, ids)))
