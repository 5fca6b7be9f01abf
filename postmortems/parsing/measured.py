"""Several documents' measured reviews as one list: a union by id, numbered by time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from . import values
from .merge_costs import cost_fields, cost_of
from .record import Facts, Record, Review

_UNDATED = datetime.max.replace(tzinfo=UTC)
_FILLED_FIELDS = ("role", "effort", "wall_clock_s", "commit", "started_at")


def group_names(id_lists: Iterable[Sequence[str]]) -> dict[str, str]:
    """Return, for each id, the lowest id of its review. Lists that share any id are of one review."""
    groups: dict[str, set[str]] = {}
    for ids in id_lists:
        touched = [groups.setdefault(name, {name}) for name in ids]
        largest = max(touched, key=len)
        for group in touched:
            if group is not largest:
                largest |= group
                groups |= dict.fromkeys(group, largest)
    names: dict[str, str] = {}
    for name in sorted(groups):
        if name not in names:
            names |= dict.fromkeys(groups[name], name)
    return names


def united(records: Iterable[Record]) -> list[Review]:
    """Return each measured review once, in the order of time. The records come in the order they were written."""
    rows: list[Review] = []
    for record in records:
        rows += record.measured_reviews
    names = group_names(row.ids for row in rows)
    versions = defaultdict(list)
    for row in rows:
        versions[names[row.ids[0]]].append(row)
    reviews = [_fullest(its_versions) for its_versions in versions.values()]
    return in_time_order(reviews)


def in_time_order(reviews: Iterable[Review]) -> list[Review]:
    return sorted(reviews, key=lambda review: (review.started_at or _UNDATED, min(review.ids)))


def numbered(reviews: Iterable[Review]) -> list[Review]:
    """Return the reviews with their passes, counted for each loop and lane. Any beyond the last pass join it."""
    seen = Counter[tuple[str, str | None]]()
    with_passes = []
    for review in reviews:
        seen[review.loop, review.lane] += 1
        number = min(seen[review.loop, review.lane], values.MAX_PASSES)
        with_passes.append(review.model_copy(update={"number": number, "measured_only": True}))
    return with_passes


def _fullest(versions: list[Review]) -> Review:
    """Return the version with the most tokens, the later in a tie, with its gaps filled from the others."""
    best, *others = sorted(versions, key=_all_tokens)[::-1]
    ids = set(best.ids)
    for other in others:
        best = best.model_copy(update=_gaps_filled(best, other) | _answer_filled(best, other))
        ids.update(other.ids)
    return best.model_copy(update={"same_as": sorted(ids - {best.id})})


def _all_tokens(review: Review) -> int:
    cache_read = review.usage.cache_read if review.usage else None
    return (review.tokens or 0) + (cache_read or 0)


def _gaps_filled(best: Review, other: Review) -> dict[str, Any]:
    """Return what only the other version knows. Money that it gives for fewer tokens is a lower bound."""
    filled = {name: getattr(other, name) for name in _FILLED_FIELDS if getattr(best, name) is None}
    if not (best.model or best.models):
        filled |= {"model": other.model, "models": other.models}
    for name in ("cost_usd", "list_usd"):
        if cost_of(best, name) is None and cost_of(other, name) is not None:
            dollars, lower_bound = cost_of(other, name)
            filled |= cost_fields(name, [dollars, lower_bound or _all_tokens(other) < _all_tokens(best)])
    return filled


def _answer_filled(best: Review, other: Review) -> dict[str, Any]:
    """Return the other version's answer where the best has none, or its titles where both count the same."""
    if best.found is None and other.found is not None:
        return {"found": other.found, "failed": other.failed, "findings": other.findings}
    if best.found != other.found:
        return {}
    # A review that was cut off, and has spent more since, has gone on.
    failed = best.failed or (other.failed and best.found is None and _all_tokens(other) == _all_tokens(best))
    return {"failed": failed, "findings": best.findings or other.findings}


def with_settled_measurements(records: Sequence[Record]) -> list[Record]:
    """Return the records, with the zone and the surfaces of the measurements settled among them.

    A measurement's zone only fills a gap, so the first stands. Each saw some of the change, so its surfaces add up.
    """
    measurements = [record for record in records if record.measured]
    if not measurements:
        return list(records)
    has_zone = any(_states_a_zone(record.facts) for record in records if not record.measured)
    surfaces = _all_surfaces(measurements)
    settled = []
    for record in records:
        if not record.measured:
            settled.append(record)
            continue
        facts = dict(record.facts)
        if has_zone:
            facts.pop("zone", None)
        if "surfaces" in facts:
            facts["surfaces"] = surfaces
        has_zone = has_zone or "zone" in facts
        settled.append(record.model_copy(update={"facts": facts}))
    return settled


def _states_a_zone(facts: Facts) -> bool:
    return "zone" in facts or "effective_zone" in facts


def _all_surfaces(records: Iterable[Record]) -> list[str]:
    surfaces: set[str] = set()
    for record in records:
        surfaces.update(record.facts.get("surfaces", ()))
    return sorted(surfaces)


def latest_start(reviews: Iterable[Review]) -> datetime | None:
    return max((review.started_at for review in reviews if review.started_at), default=None)
