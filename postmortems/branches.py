"""Which pull request a branch was for at a given time. A name can be used again for another. No Django."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

PAUSE = timedelta(days=14)
"""A branch that is reviewed again after this long is taken to be new work, unless its pull request is still open."""

SHARED_BRANCHES = frozenset({"", "main", "master", "trunk", "HEAD"})
"""Everybody's work is on these, so they tie no document to another."""


@dataclass(frozen=True)
class Tie:
    """A sign that a branch was a run's from `first` to `last`. It is `final` if the pull request closed then.

    `written_at` is when a document said so, where `last` is only the date that it gives its run.
    """

    run_id: str
    first: datetime
    last: datetime
    final: bool = False
    written_at: datetime | None = None


def runs_at(times: Sequence[datetime], ties: Iterable[Tie], earliest_review: datetime | None) -> dict[datetime, str]:
    """Return the run that the branch was for at each of these times. One after all its runs has no entry."""
    spans = _spans(_believed(tie, earliest_review) for tie in ties)
    runs = {}
    for time in sorted(set(times)):
        span = _span_at(time, spans)
        if span:
            runs[time] = span.run_id
            # Each review is a sign of life, so steady work on one branch stays together.
            spans[spans.index(span)] = replace(span, last=span.last if span.final else max(span.last, time))
    return runs


def _believed(tie: Tie, earliest_review: datetime | None) -> Tie:
    """Return the tie, lasting until it was written if its own date lies long before every review of the branch."""
    if tie.written_at and earliest_review and tie.last + PAUSE < earliest_review:
        return replace(tie, last=max(tie.last, tie.written_at))
    return tie


def _spans(ties: Iterable[Tie]) -> list[Tie]:
    """Return one tie for each run, the earliest first. The time at which a pull request closed overrules the rest."""
    by_run: dict[str, Tie] = {}
    for tie in ties:
        known = by_run.get(tie.run_id, tie)
        end = max(known, tie, key=lambda one: (one.final, one.last))
        by_run[tie.run_id] = Tie(tie.run_id, min(known.first, tie.first), end.last, end.final)
    return sorted(by_run.values(), key=lambda span: (span.first, span.last, span.run_id))


def _span_at(time: datetime, spans: list[Tie]) -> Tie | None:
    """Return the run that is nearest in time, of those that had not ended."""
    going_on = [span for span in spans if time <= span.last or (not span.final and time - span.last <= PAUSE)]
    return min(reversed(going_on), key=lambda span: _distance(time, span), default=None)


def _distance(time: datetime, span: Tie) -> timedelta:
    return max(span.first - time, time - span.last, timedelta(0))
