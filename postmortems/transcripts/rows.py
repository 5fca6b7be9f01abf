"""The row of one review, and the values that rows share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import Any, TypeAlias

from .addresses import short_id
from .combining import SessionReview
from .list_prices import list_cost
from .sessions import MOST_DOLLARS, Lane, Request

Row: TypeAlias = dict[str, Any]

MOST_MODELS = 20
MOST_TOKENS = 10**11


def review_row(review: SessionReview) -> Row:
    seen = review.seen
    lane = review.session.lane
    seconds = round((seen.ended - seen.started).total_seconds())
    row = {
        "id": short_id(lane, seen.id),
        "same_as": [short_id(lane, other) for other in seen.same_as] or None,
        "loop": seen.loop,
        "lane": lane.value,
        "role": seen.role or None,
        "started_at": as_text(seen.started),
        "wall_clock": f"{seconds}s" if seconds > 0 else None,
        "commit": seen.workplace.commit or None,
        **_model_and_effort(seen.requests),
        **spent(lane, seen.requests, seen.partial),
        "cost_usd": seen.cost_usd,
        "status": "failed" if seen.verdict.failed else None,
        "found": seen.verdict.must_fix,
        "findings": [known({"title": one.title, "place": one.place or None}) for one in seen.verdict.findings] or None,
    }
    return known(row)


def _model_and_effort(requests: Sequence[Request]) -> Row:
    """Return the model, or a list where there were several, and the effort that used the most tokens."""
    models = _names_by_tokens((request.model, request) for request in requests)
    efforts = _names_by_tokens((request.effort, request) for request in requests)
    row: Row = {}
    if models:
        row["model"] = models[0] if len(models) == 1 else models[:MOST_MODELS]
    if efforts:
        row["effort"] = efforts[0]
    return row


def _names_by_tokens(named_requests: Iterator[tuple[str, Request]]) -> list[str]:
    """Return the models or efforts of some requests, with the one that used the most tokens first."""
    tokens = Counter[str]()
    for name, request in named_requests:
        tokens[name] += request.sent + request.output
    return [name for name, _ in tokens.most_common() if name]


def spent(lane: Lane, requests: Sequence[Request], partial: bool) -> Row:
    """Return the tokens of some requests by class, and their list price. With no request, both are unknown.

    An amount that no server would take is cut to a lower bound, so that it can't cost the rest of its document.
    """
    if not requests:
        return {}
    tokens = {"input": 0, "output": 0, "cache_read": 0, "cache_write": 0}
    for request in requests:
        tokens["input"] += request.input
        tokens["output"] += request.output
        tokens["cache_read"] += request.cache_read
        tokens["cache_write"] += request.cache_write
        partial = partial or not request.finished
    row: Row = {"tokens": {name: min(count, MOST_TOKENS) for name, count in tokens.items()}}
    if partial or row["tokens"] != tokens:
        row["tokens_lower_bound"] = True
    cost = list_cost(lane, requests)
    if cost.usd is not None:
        row["list_usd"] = round(min(cost.usd, MOST_DOLLARS), 8)
        if partial or not cost.complete or cost.usd > MOST_DOLLARS:
            row["list_lower_bound"] = True
    return row


def day_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date()


def as_text(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def known(row: Row) -> Row:
    return {key: value for key, value in row.items() if value is not None}
