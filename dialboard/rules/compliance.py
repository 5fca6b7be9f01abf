"""How a run compares with its plan, or else with the table of its day. A run is never refused for what it did."""

from enum import StrEnum

from postmortems.parsing.record import Frozen

from .dials import DIALS, ON, ZONE, LaneDial, in_order
from .floors import FLOOR, FLOOR_ZONE
from .moves import Move, moves_of
from .run_with_plan import RunWithPlan


class ComplianceStatus(StrEnum):
    """Gravest first."""

    BREACH = "floor_breach"
    BELOW = "below_plan"
    UNEXPLAINED = "deviated_without_reason"
    DEVIATED = "deviated"
    FOLLOWED = "followed"
    UNJUDGED = "not_judged"


NOTABLE = (ComplianceStatus.BREACH, ComplianceStatus.BELOW, ComplianceStatus.UNEXPLAINED, ComplianceStatus.DEVIATED)


class Compliance(Frozen):
    """`breaches` names the dials, or the zone, that were under the floor. `outage` is why, if a reviewer failed."""

    status: ComplianceStatus
    profile: str | None
    origin: str | None
    floors: list[str]
    floors_checked: bool
    breaches: list[str]
    outage: str | None
    moves: list[Move]
    over_budget: bool


def judge(judged: RunWithPlan) -> Compliance:
    breaches = _breaches(judged)
    moves = moves_of(judged)
    notches_up = sum(move.notches_up for move in moves)
    return Compliance(
        status=_status(judged, breaches, moves),
        profile=judged.plan.profile if judged.plan else judged.ran_in.profile,
        origin=judged.origin.profile,
        floors=judged.floors,
        floors_checked=_floors_checked(judged),
        breaches=breaches,
        outage=_outage(judged, breaches),
        moves=moves,
        over_budget=judged.table is not None and notches_up > judged.table.budget,
    )


def _status(judged: RunWithPlan, breaches: list[str], moves: list[Move]) -> ComplianceStatus:
    if breaches:
        return ComplianceStatus.BREACH
    if moves:
        return _status_of_moves(moves)
    tells_a_setting = any(dial.ran_at(judged.facts) for dial in DIALS.values())
    if judged.origin.profile and tells_a_setting:
        return ComplianceStatus.FOLLOWED
    return ComplianceStatus.UNJUDGED


def _status_of_moves(moves: list[Move]) -> ComplianceStatus:
    if any(not move.up and not move.granted for move in moves):
        return ComplianceStatus.BELOW
    if any(not move.reason for move in moves):
        return ComplianceStatus.UNEXPLAINED
    return ComplianceStatus.DEVIATED


def _breaches(judged: RunWithPlan) -> list[str]:
    if not judged.floors:
        return []
    breaches = []
    zone = judged.facts.run.effective_zone
    if zone is not None and zone > FLOOR_ZONE and not judged.facts.run.zone_is_filled_in:
        breaches.append(ZONE)
    for name, least in FLOOR.items():
        if DIALS[name].skipped(judged.facts, least) or DIALS[name].lost(judged.facts):
            breaches.append(name)
    return breaches + _missing_lanes(judged)


def _missing_lanes(judged: RunWithPlan) -> list[str]:
    """Return the dials of the lanes that a run on a floor went without, though it had two others."""
    missing = []
    for dial in in_order(judged.expected):
        if isinstance(dial, LaneDial) and dial.skipped(judged.facts, ON) and not judged.is_short_of_lanes(dial):
            missing.append(dial.name)
    return missing


def _floors_checked(judged: RunWithPlan) -> bool:
    """Say whether the record tells enough to rule a breach out."""
    run = judged.facts.run
    if not judged.floors:
        return judged.plan is not None or run.surfaces is not None
    if run.effective_zone is None or run.zone_is_filled_in:
        return False
    return all(DIALS[name].ran_at(judged.facts) for name in FLOOR)


def _outage(judged: RunWithPlan, breaches: list[str]) -> str | None:
    """Say which reviewers failed. Beside a breach, only those that caused it: their dial was set high enough."""
    facts = judged.facts
    if breaches:
        breached = [DIALS[name] for name in breaches if name in FLOOR]
        suspects = [dial for dial in breached if not dial.skipped(facts, FLOOR[dial.name])]
    else:
        suspects = in_order(DIALS, judged.expected)
    lost = set()
    for dial in suspects:
        lost.update(dial.lost(facts))
    if not lost:
        return None
    outage = f"{' and '.join(sorted(lost))} gave no answer"
    return f"{outage} ({facts.run.fallback_cause})" if facts.run.fallback_cause else outage
