"""Several documents' reviews and agents, and the lead's corrections of them, to one list of each."""

from collections.abc import Mapping, Sequence
from typing import Any

from .counts import SettledCounts
from .merge_costs import COSTS, cost_fields, cost_of, with_best_costs, with_corrected_costs
from .precedence import Provenance, Sourced
from .record import Agent, Facts, Record, Review, agent_paths
from .review_findings import Defect
from .review_parts import one_per_pass
from .vocabulary import Count, NoCount, Stage, ValueOrigin, weight


def merge_reviews(
    listed: Sequence[Sourced[list[Review]]],
    defects: dict[str, Defect],
    corrections: Mapping[str, Any],
    notes: Provenance,
) -> list[Review]:
    """One review for each lane and pass. `listed` has each document's reviews, weakest first."""
    by_path: dict[str, list[Sourced[Review]]] = {}
    for rows, origin in listed:
        for path, review in one_per_pass(rows, defects).items():
            by_path.setdefault(path, []).append(Sourced(review, origin))
    reviews = []
    for path, versions in by_path.items():
        review = _with_best_answer(path, versions, corrections, notes)
        review = with_best_costs(path, review, versions, notes)
        reviews.append(with_corrections(review, corrections))
    return reviews


def with_steps(
    counts: SettledCounts, records: Sequence[Record], corrections: Mapping[str, Any], notes: Provenance
) -> list[Review]:
    """The settled reviews, with the costs that tables of steps add. A step changes no count, lane or pass."""
    reviews = {review.path: review for review in counts.reviews}
    for record in reversed(records):
        steps = [_in_its_lane(step, counts) for step in record.steps if _ran(step, counts)]
        for path, step in one_per_pass(steps, {}).items():
            listed = reviews.get(path)
            if listed is None and _is_listed_otherwise(step, counts.reviews):
                continue
            if listed is None or listed.tokens is None:
                reviews[path] = with_corrections(_costed(listed or step, step), corrections)
                notes.origins[f"{path}.tokens"] = record.origin
    return list(reviews.values())


def merge_agents(records: Sequence[Record], corrections: Mapping[str, Any], notes: Provenance) -> list[Agent]:
    """One roster. `records` come weakest first."""
    roster: list[list[Sourced[Agent]]] = []
    for record in sorted(records, key=lambda record: record.measured):
        roster = _joined_roster(roster, record)
    bases = [_filled(versions) for versions in roster]
    agents = []
    for path, base, versions in zip(agent_paths(bases), bases, roster, strict=True):
        agent = with_best_costs(path, base, versions, notes)
        agents.append(with_corrected_costs(path, agent, corrections))
    return agents


def row_values(reviews: list[Review], agents: list[Agent]) -> Facts:
    """The known values of these reviews and agents, by path."""
    found: Facts = {f"{review.path}.found": _answer_of(review) for review in reviews}
    rows: list[tuple[str, Agent | Review]] = [(review.path, review) for review in reviews]
    rows += zip(agent_paths(agents), agents, strict=True)
    for path, row in rows:
        found |= {f"{path}.{name}": cost_of(row, name) for name in COSTS}
    return {path: value for path, value in found.items() if value is not None}


def _answer_of(review: Review) -> list[str] | Count | None:
    if review.found:
        return review.found
    if review.failed:
        return NoCount.FAILED
    return NoCount.NOT_RUN if review.not_run else review.found


def _strength(version: Sourced[Review]) -> tuple[float, bool]:
    """The larger count wins, and then the one with ids."""
    answer = _answer_of(version.value)
    if isinstance(answer, list):
        return len(answer), True
    return weight(answer), False


def _with_best_answer(
    path: str, versions: list[Sourced[Review]], corrections: Mapping[str, Any], notes: Provenance
) -> Review:
    best, origin = max(reversed(versions), key=_strength)
    kept = _answer_of(best)
    found_path = f"{path}.found"
    if kept is not None:
        notes.origins[found_path] = origin
    if len(versions) == 1:
        return best
    answers = [_answer_of(review) for review, _ in versions]
    differing = [answer for answer in answers if not _agrees(answer, kept)]
    if notes.compare(found_path, kept, differing) and found_path not in corrections:
        notes.warnings.append(
            f"Its documents disagree on what {best.lane or 'the review'} found in {best.loop} pass {best.number}. "
            "The larger count was kept; a correction settles it."
        )
    return best.model_copy(update={"measured_only": all(review.measured_only for review, _ in versions)})


def _agrees(answer: list[str] | Count | None, kept: list[str] | Count | None) -> bool:
    """Silence agrees with anything, and a number with a list of that many ids."""
    if isinstance(answer, list) and isinstance(kept, list):
        return set(answer) == set(kept)
    if isinstance(kept, list):
        return answer is None or answer == len(kept)
    return answer is None or answer == kept


def with_corrections(review: Review, corrections: Mapping[str, Any]) -> Review:
    path = review.path
    review = with_corrected_costs(path, review, corrections)
    if f"{path}.found" not in corrections:
        return review
    answer = corrections[f"{path}.found"]
    changes = {
        "failed": answer == NoCount.FAILED,
        "not_run": answer == NoCount.NOT_RUN,
        "found": None if isinstance(answer, str) else answer,
        "found_lower_bound": False,
    }
    return review.model_copy(update=changes)


def _ran(step: Review, counts: SettledCounts) -> bool:
    """Whether the run's counts leave room for this pass."""
    loop = counts.loops.get(step.loop)
    if loop is None or loop.passes_run[step.stage] == 0:
        return False
    return loop.used is None or step.number <= loop.used


def _in_its_lane(step: Review, counts: SettledCounts) -> Review:
    counted = counts.loops[step.loop].findings[Stage.PASS1]
    if step.lane is None and len(counted) == 1:
        return step.model_copy(update={"lane": next(iter(counted))})
    return step


def _is_listed_otherwise(step: Review, reviews: list[Review]) -> bool:
    """Whether `reviews` has this pass under a lane or a phase that the step doesn't give."""
    same_pass = [review for review in reviews if (review.loop, review.number) == (step.loop, step.number)]
    return any(review.steered and step.lane in (None, review.lane) for review in same_pass)


def _costed(review: Review, step: Review) -> Review:
    costs = cost_fields("tokens", cost_of(step, "tokens"))
    if review.cost_usd is None:
        costs |= cost_fields("cost_usd", cost_of(step, "cost_usd"))
    return review.model_copy(update=costs | {"wall_clock_s": review.wall_clock_s or step.wall_clock_s})


def _joined_roster(weaker: list[list[Sourced[Agent]]], record: Record) -> list[list[Sourced[Agent]]]:
    """The record's roster stands. The weaker one fills its gaps, and adds the roles and lanes that it lacks.

    Each entry of a roster is the versions of one agent, weakest first.
    """
    unpaired = [(_filled(versions), versions) for versions in weaker]
    roster = []
    for agent in record.agents:
        twins = [pair for pair in unpaired if _same_job(agent, pair[0])]
        versions: list[Sourced[Agent]] = []
        if twins:
            twin = max(twins, key=lambda pair: (pair[0].model == agent.model, _may_match(pair[0].model, agent.model)))
            unpaired.remove(twin)
            versions = twin[1]
        roster.append([*versions, Sourced(agent, record.origin)])
    for other, versions in unpaired:
        if not any(_same_job(agent, other) and _may_match(agent.model, other.model) for agent in record.agents):
            roster.append(versions)
    return roster


def _same_job(one: Agent, other: Agent) -> bool:
    return one.role == other.role and _may_match(one.lane, other.lane)


def _may_match(one: str | None, other: str | None) -> bool:
    return one is None or other is None or one == other


def _filled(versions: list[Sourced[Agent]]) -> Agent:
    """One agent from its versions, each filling the gaps of the stronger. A measurement is the weakest here."""
    if len(versions) == 1:
        return versions[0].value
    known: dict[str, Any] = {}
    for agent, _ in sorted(versions, key=lambda version: version.origin is not ValueOrigin.MEASUREMENT):
        known |= agent.model_dump(exclude_none=True)
    return Agent(**known)
