"""Several rows of one document for one lane in one pass: its attempts, or several reviewers, as one review."""

from collections.abc import Iterable
from typing import TypeVar

from .record import Review
from .run import Defect, total_found

T = TypeVar("T")


def one_per_pass(rows: Iterable[Review], defects: dict[str, Defect]) -> dict[str, Review]:
    """The reviews by path, each adding up the rows that share its path."""
    by_path: dict[str, list[Review]] = {}
    for row in rows:
        by_path.setdefault(row.path, []).append(row)
    return {path: _added_up(parts, defects) for path, parts in by_path.items()}


def _added_up(rows: list[Review], defects: dict[str, Defect]) -> Review:
    """Every row cost something. Of one reviewer's attempts, a retry answers for those that failed before it."""
    parts = [row for row in rows if not row.not_run] or rows[:1]
    if len(parts) == 1:
        return parts[0]
    answers = _final_answers(parts)
    together = {
        "role": _shared(part.role for part in parts),
        "attempt": None,
        "model": _shared(answer.model for answer in answers),
        "effort": _shared(answer.effort for answer in answers),
        "parts": parts,
    }
    return parts[0].model_copy(update=together | _costs(parts) | _answer(answers, defects))


def _costs(parts: list[Review]) -> dict[str, object]:
    """The parts' tokens and time. With one part unknown, tokens are a lower bound and the time is unknown."""
    tokens = [part.tokens for part in parts]
    seconds = [part.wall_clock_s for part in parts]
    is_partial = None in tokens or any(part.tokens_lower_bound for part in parts)
    return {
        "tokens": sum(filter(None, tokens)) or None,
        "tokens_lower_bound": any(tokens) and is_partial,
        "wall_clock_s": None if None in seconds else sum(filter(None, seconds)),
    }


def _final_answers(parts: list[Review]) -> list[Review]:
    by_role: dict[str | None, list[Review]] = {}
    for part in sorted(parts, key=lambda part: part.attempt or 1):
        by_role.setdefault(part.role, []).append(part)
    answers = []
    for attempts in by_role.values():
        answers += _not_superseded(attempts)
    return answers


def _not_superseded(attempts: list[Review]) -> list[Review]:
    """One reviewer's rows, less those that a retry replaced. What an earlier attempt found still counts."""
    *earlier, last = attempts
    is_retry = (last.attempt or 1) > 1
    kept = []
    for row in earlier:
        if not (is_retry or row.failed):
            kept.append(row)
        elif isinstance(row.found, list):
            kept.append(row.model_copy(update={"failed": False}))
        elif row.found:
            # With no ids, the retry may have reported the same findings again.
            beyond = max(0, row.found - sum(other.size or 0 for other in [*kept, last]))
            kept.append(row.model_copy(update={"failed": False, "found": beyond}))
    return [*kept, last]


def _answer(answers: list[Review], defects: dict[str, Defect]) -> dict[str, object]:
    found = _found(answers, defects)
    failed = any(answer.failed for answer in answers)
    uncounted = any(answer.found is None for answer in answers)
    if not found:
        return {"failed": failed, "found": None if uncounted else found, "found_lower_bound": False}
    partial = any(answer.found_lower_bound for answer in answers) or (uncounted and not failed)
    return {"failed": failed, "found": found, "found_lower_bound": partial}


def _found(answers: list[Review], defects: dict[str, Defect]) -> list[str] | int:
    """Each id once. If a row gives only a number, all that is left is a number."""
    ids: list[str] = []
    for answer in answers:
        if isinstance(answer.found, list):
            ids += answer.found
        elif answer.found:
            return total_found(answers, defects)
    return list(dict.fromkeys(ids))


def _shared(found: Iterable[T | None]) -> T | None:
    """The one known value, if there is just one."""
    known = {value for value in found if value is not None}
    return known.pop() if len(known) == 1 else None
