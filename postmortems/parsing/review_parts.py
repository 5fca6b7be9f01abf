"""Several rows of one document for one lane in one pass: its attempts, or several reviewers, as one review."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from . import money
from .record import Review, Usage
from .review_findings import Defect, total_found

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
    """The parts' costs. With one part unknown, tokens and money are lower bounds, and the time is unknown."""
    tokens, tokens_lower_bound = _sum([(part.tokens, part.tokens_lower_bound) for part in parts])
    cost_usd, cost_lower_bound = _sum([(part.cost_usd, part.cost_lower_bound) for part in parts])
    list_usd, list_lower_bound = _sum([(part.list_usd, part.list_lower_bound) for part in parts])
    seconds, lacks_a_time = _sum([(part.wall_clock_s, False) for part in parts])
    return {
        "tokens": tokens,
        "tokens_lower_bound": tokens_lower_bound,
        "usage": _usage(parts),
        "cost_usd": cost_usd,
        "cost_lower_bound": cost_lower_bound,
        "list_usd": list_usd,
        "list_lower_bound": list_lower_bound,
        "wall_clock_s": None if lacks_a_time else seconds,
    }


def _sum(amounts: Sequence[tuple[float | None, bool]]) -> tuple[float | None, bool]:
    """The sum of the known amounts, and whether it is a lower bound. Each comes with whether it is one itself."""
    known = [amount for amount, _ in amounts if amount is not None]
    if not known:
        return None, False
    lower_bound = len(known) < len(amounts) or any(is_partial for _, is_partial in amounts)
    return money.rounded(sum(known)), lower_bound


def _usage(parts: list[Review]) -> Usage | None:
    """The parts' tokens by class. There are none if a part gives only a total, since they would leave it out."""
    usages = [part.usage for part in parts if part.usage]
    if not usages or any(part.tokens and not part.usage for part in parts):
        return None
    classes = {}
    for name in Usage.model_fields:
        number, is_partial = _sum([(getattr(usage, name), False) for usage in usages])
        classes[name] = None if is_partial and name in ("input", "output") else number
    return Usage.model_validate(classes)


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
