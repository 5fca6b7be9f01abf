"""How today's scores and verdicts differ from those that earlier rules gave, in sentences."""

from dataclasses import replace

from .lane_sets import LaneSets
from .qualification import QualificationVerdict
from .scores import LaneScore, Scores
from .spending import LaneSpending

NAMED_SETS = 3
_NAMED_FIGURES = {
    "caught": "catches",
    "below_gate": "matches below the gate",
    "false_findings": "false findings",
    "failed_reviews": "failed reviews",
    "partial_reviews": "partial reviews",
}


def score_differences(stored: Scores, today: Scores) -> list[str]:
    """Return a sentence for each difference. A figure that the earlier rules didn't have is no difference."""
    differences = []
    for lane, stored_lane in stored.lanes.items():
        differences += _lane_differences(lane, stored_lane, today.lanes[lane])
    if _unbeaten(stored.sets) != _unbeaten(today.sets):
        differences.append(f"The best sets of lanes are {_unbeaten(today.sets)}, not {_unbeaten(stored.sets)}.")
    elif (stored.sets.unit, stored.sets.listed) != (today.sets.unit, today.sets.listed):
        differences.append("The sets of lanes have other catches or costs.")
    return differences


def verdicts_differ(stored: QualificationVerdict, today: QualificationVerdict) -> bool:
    """Say whether two verdicts differ in more than their wording."""
    return replace(stored, reason="") != replace(today, reason="")


def _lane_differences(lane: str, stored: LaneScore, today: LaneScore) -> list[str]:
    differences = []
    for figure, label in _NAMED_FIGURES.items():
        before = getattr(stored, figure)
        after = getattr(today, figure)
        if before != after:
            differences.append(f"The count of {lane}'s {label} is {after:,}, not {before:,}.")
    if not differences and _without_later_figures(stored) != _without_later_figures(today):
        differences.append(f"Some of {lane}'s lesser figures differ.")
    return differences


def _without_later_figures(lane: LaneScore) -> LaneScore:
    spent = LaneSpending(_rounded(lane.spent.tokens), _rounded(lane.spent.seconds), lane.spent.lower_bound)
    return replace(lane, spent=spent, spent_per_round=None, not_judged=None, retried_attempts=None)


def _rounded(total: float | None) -> float | None:
    """Return a sum without the last digits, which depend on the order of its terms."""
    return None if total is None else round(total, 3)


def _unbeaten(sets: LaneSets) -> str:
    """Return the first of the best sets, such as "(cheap), (cheap, dear)"."""
    names = [f"({', '.join(lane_set.lanes)})" for lane_set in sets.listed if lane_set.best]
    if len(names) > NAMED_SETS:
        return f"{', '.join(names[:NAMED_SETS])} and {len(names) - NAMED_SETS:,} more"
    return ", ".join(names)
