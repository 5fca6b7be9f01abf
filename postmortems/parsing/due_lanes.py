"""Which lanes were due in a loop, and which of them were lost."""

from collections.abc import Collection
from dataclasses import dataclass, field

from .errors import MAX_ROWS
from .record import Review
from .statement import Statement
from .vocabulary import (
    BOTS,
    DUAL,
    LANE_KEYS,
    PLAN,
    POST_PR,
    SINGLE,
    STARTER_LOOPS,
    USUAL_LANES,
    Loop,
    Stage,
    is_positive,
)

_NO_COSTS = dict.fromkeys(("tokens", "usage", "cost_usd", "list_usd"))


@dataclass(frozen=True)
class DueLanes:
    """`lanes` is None if the record doesn't say. `lost` are those among them that a fallback replaced."""

    lanes: list[str] | None
    lost: set[str] = field(default_factory=set)

    @property
    def working(self) -> list[str]:
        return [lane for lane in self.lanes or () if lane not in self.lost]


def due_lanes(statement: Statement, loop: Loop) -> DueLanes:
    if loop in STARTER_LOOPS:
        return _as_stated(statement, loop, _reviewers(statement, STARTER_LOOPS), USUAL_LANES)
    named = statement.written_lanes.get(loop, set()) | _reviewers(statement, [loop])
    if loop == BOTS:
        return _named_bots(statement, named)
    if any(f"{key}.{loop}" in statement.facts for key in LANE_KEYS):
        return _as_stated(statement, loop, named, ())
    return _by_its_counts(statement, loop, named)


def with_lanes(statement: Statement) -> list[Review]:
    """The reviews, each with its lane where that can be told.

    A count with no lane is the only lane's. With several lanes, only a zero can be shared out, and not its cost.
    Sharing stops once the list is twice as long as a document's may be.
    """
    loops = {review.loop for review in statement.reviews if not review.lane}
    working = {loop: due_lanes(statement, loop).working for loop in loops}
    reviews = []
    for review in statement.reviews:
        lanes = [] if review.lane else working[review.loop]
        if len(lanes) == 1:
            reviews.append(review.model_copy(update={"lane": lanes[0]}))
        elif lanes and review.size == 0 and len(reviews) < 2 * MAX_ROWS:
            reviews += [review.model_copy(update={"lane": lane} | _NO_COSTS) for lane in lanes]
        else:
            reviews.append(review)
    return reviews


def _reviewers(statement: Statement, loops: Collection[Loop]) -> set[str]:
    """The lanes that the run's own account lists in these loops."""
    reported = [review for review in statement.reviews if not (review.shadow or review.measured_only)]
    return {review.lane for review in reported if review.lane and review.loop in loops}


def _named_bots(statement: Statement, named: set[str]) -> DueLanes:
    """The bots that the run gives by name. `single` and `dual` stand for agents, even where a bot has such a name."""
    if any(isinstance(statement.facts.get(f"{key}.{BOTS}"), list) for key in LANE_KEYS):
        return _as_stated(statement, BOTS, named, ())
    return DueLanes(sorted(named) or None)


def _as_stated(statement: Statement, loop: Loop, named: set[str], assumed: Collection[str]) -> DueLanes:
    """The lanes by the loop's own settings. A fallback from an `assumed` lane shows that it was due too."""
    lanes = _lanes_meant(statement, f"lanes.{loop}", named)
    if f"lanes.{loop}" in statement.corrected:
        return DueLanes(sorted(lanes) or None)
    requested = _lanes_meant(statement, f"requested_lanes.{loop}", named)
    effective = _lanes_meant(statement, f"effective_lanes.{loop}", named)
    lost = set()
    if not effective:
        lost = _fell_back(statement, {*(requested or lanes), *assumed})
    due = requested | lanes | effective | lost
    ran = effective or lanes or due
    return DueLanes(sorted(due) or None, lost | (due - ran))


def _fell_back(statement: Statement, candidates: set[str]) -> set[str]:
    fallback = statement.facts.get("runtime_fallback", "").lower()
    return {lane for lane in candidates if fallback.startswith(lane)}


def _lanes_meant(statement: Statement, path: str, named: set[str]) -> set[str]:
    """The lanes that a setting stands for. `dual` is the named ones, made up to two."""
    setting = statement.facts.get(path)
    if setting == SINGLE:
        return {statement.primary_lane}
    if setting != DUAL:
        return set(setting or ())
    if len(named) == 1:
        partners = [lane for lane in (statement.primary_lane, *USUAL_LANES) if lane not in named]
        return {*named, partners[0]}
    return set(named or USUAL_LANES)


def _by_its_counts(statement: Statement, loop: Loop, named: set[str]) -> DueLanes:
    """The lanes of a loop that has no setting: those that its counts name, or else the whole run's."""
    shared = _shared_lanes(statement)
    if not named:
        return DueLanes(None) if _is_only_measured(statement, loop) else shared
    if shared.lanes is None:
        return DueLanes(None if statement.primary_lane in named else sorted(named))
    if named.isdisjoint(shared.lanes):
        return DueLanes(sorted(named))
    # Beside the run's own lanes, a usual lane's zero may be left over from the template.
    idle = {lane for lane in USUAL_LANES if lane not in shared.lanes and not _took_part(statement, loop, lane)}
    return DueLanes(sorted(named - idle), shared.lost & named)


def _shared_lanes(statement: Statement) -> DueLanes:
    """The lanes that one setting, such as `lanes: dual`, gives to the whole run."""
    for key in LANE_KEYS:
        if statement.facts.get(f"{key}.{PLAN}") != statement.facts.get(f"{key}.{POST_PR}"):
            return DueLanes(None)
    return due_lanes(statement, POST_PR)


def _is_only_measured(statement: Statement, loop: Loop) -> bool:
    return any(review.measured_only and review.lane for review in statement.reviews if review.loop == loop)


def _took_part(statement: Statement, loop: Loop, lane: str) -> bool:
    if lane in _reviewers(statement, [loop]):
        return True
    return any(is_positive(statement.written_count(loop, stage, lane)) for stage in Stage)
