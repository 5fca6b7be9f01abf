"""Spending that makes no run, as one sum for each conversation, model and day."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from .addresses import AddressBook, short_id
from .combining import Combined
from .rows import Row, as_text, day_of, known, spent
from .sessions import Lane, Request, Session


class _SumKey(NamedTuple):
    """Every copy of a request has the same key, so deleting a file can only make a sum smaller.

    A subagent is a conversation of its own, since its file may outlast its session's.
    """

    lane: Lane
    root: str
    model: str
    day: date


@dataclass
class _DaySum:
    session: Session
    other: list[Request] = field(default_factory=list)
    unplaced: list[Request] = field(default_factory=list)
    unplaced_is_partial: bool = False
    in_runs: list[Request] = field(default_factory=list)


class _DaySums(dict[_SumKey, _DaySum]):
    def of(self, session: Session, request: Request) -> _DaySum:
        key = _SumKey(session.lane, request.agent_id or session.root, request.model, day_of(request.at))
        if key not in self:
            self[key] = _DaySum(session)
        return self[key]


def sum_rows(combined: Combined, addresses: AddressBook, unplaced: set[str], since: date | None) -> list[Row]:
    """Return the sums, oldest first. `unplaced` has the ids of the reviews that are in no run."""
    sums = _DaySums()
    for session, requests in combined.other_requests:
        for request in requests:
            sums.of(session, request).other.append(request)
    for review in combined.reviews:
        for request in review.seen.requests:
            day_sum = sums.of(review.session, request)
            if review.seen.id in unplaced:
                day_sum.unplaced.append(request)
                day_sum.unplaced_is_partial |= review.seen.partial
            else:
                day_sum.in_runs.append(request)
    rows = [_sum_row(key, day_sum, addresses) for key, day_sum in sums.items() if key.day >= (since or date.min)]
    return sorted(rows, key=lambda row: (row["at"], row["id"]))


def _sum_row(key: _SumKey, day_sum: _DaySum, addresses: AddressBook) -> Row:
    """Return a sum's row. One whose requests are all in runs still replaces what was sent before they had any."""
    session = day_sum.session
    requests = day_sum.other + day_sum.unplaced + day_sum.in_runs
    row = {
        "id": short_id(key.lane, key.root, key.model, key.day.isoformat()),
        "at": as_text(min(request.at for request in requests)),
        "repo": addresses.repository(session, session.workplace) or None,
        "lane": key.lane.value,
        "model": key.model or None,
        "requests": len(requests),
        "in_runs": len(day_sum.in_runs) or None,
        "other": spent(key.lane, day_sum.other, session.is_damaged) or None,
        "review": spent(key.lane, day_sum.unplaced, day_sum.unplaced_is_partial) or None,
    }
    return known(row)
