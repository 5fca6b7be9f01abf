"""How a run compares with its plan, or else with the table of its day. A run is never refused for what it did."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Literal

from postmortems.parsing.record import Frozen

from .dials import DIALS, RunFacts, Settings, Trial, Value, dial, dials_of, in_order
from .dials.base import added
from .floors import FLOOR, FLOOR_ZONE, KNOWN_SURFACES, floors_among
from .plans import ZONE, Plan, highest, standard
from .table import Table, zone_of
from .yields import Result


class ComplianceStatus(StrEnum):
    """Gravest first."""

    BREACH = "floor_breach"
    BELOW = "below_plan"
    UNEXPLAINED = "deviated_without_reason"
    DEVIATED = "deviated"
    FOLLOWED = "followed"
    UNJUDGED = "not_judged"


NOTABLE = (ComplianceStatus.BREACH, ComplianceStatus.BELOW, ComplianceStatus.UNEXPLAINED, ComplianceStatus.DEVIATED)


class Gain(Frozen):
    """What added effort caught, as a range, and what it cost."""

    answered: bool
    low: int
    high: int
    tokens: int | None
    tokens_whole: bool
    tokens_rough: bool

    @property
    def result(self) -> Result:
        """Only a certain finding pays off."""
        return Result.HIT if self.low else Result.CLEAN if self.answered else Result.NO_ANSWER


class Move(Frozen):
    """`raised` has the old and new setting of each dial that an upward move lifted."""

    dial: str
    old: Value | None
    new: Value
    up: bool
    granted: bool
    reason: str | None
    by: Literal["agent", "human"] = "agent"
    raised: dict[str, tuple[Value, Value]] = {}
    gain: Gain | None = None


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


@dataclass(frozen=True)
class RunWithPlan:
    """A run with its plan, if it has one, and the table in force on its date, if one was adopted."""

    work: RunFacts
    plan: Plan | None
    table: Table | None
    at: datetime

    @cached_property
    def floors(self) -> list[str]:
        return floors_among(self.work.surfaces, self.table.surfaces if self.table else KNOWN_SURFACES)

    def row(self, zone: int | None) -> tuple[str, Settings] | None:
        if self.table is None or zone is None:
            return None
        change_type = self.work.run.change_type or (self.plan.change_type if self.plan else None)
        return standard(self.table, zone, change_type, bool(self.floors))

    @cached_property
    def expected(self) -> Settings:
        """The least that it should have had. Empty where nothing says."""
        if self.plan:
            return self.plan.dials
        if not (self.table and (found := self.row(self.work.run.effective_zone))):
            return {}
        profile, settings = found
        excepted = {
            e.dial: e.value
            for e in self.table.in_force(self.at)
            if e.profile == profile and not (self.floors and e.dial in FLOOR)
            if dial(e.dial).rank(e.value) < dial(e.dial).rank(settings.get(e.dial))
        }
        return {**settings, **excepted}

    @cached_property
    def trials(self) -> dict[str, dict[Value, Trial]]:
        """By dial and target."""
        return {
            each.name: {trial.target: trial for trial in each.trials(self.work, self.expected.get(each.name))}
            for each in dials_of(self.work, self.expected)
        }

    def result(self, name: str, target: Value) -> Result | None:
        """None if the run didn't pay for anything above the target. Skipping what its plan called for is no answer."""
        each, trial = dial(name), self.trials.get(name, {}).get(target)
        planned = self.plan.dials.get(name) if self.plan else None
        if trial and trial.result is Result.HIT:
            return Result.HIT
        if planned and each.rank(planned) > each.rank(target) and each.may_have_skipped(self.work, planned):
            return Result.NO_ANSWER
        return trial.result if trial else None


def judge(case: RunWithPlan) -> Compliance:
    run, plan = case.work.run, case.plan
    breaches = list(_breaches(case))
    own = case.row(run.effective_zone if run.zone is None else run.zone)
    ran_in = case.row(run.effective_zone)
    origin, usual = (plan.origin, plan.usual) if plan else own or (None, {})
    moves = list(_moves(case, origin, usual)) if origin and run.has_dials else []
    judged = moves or (origin and any(each.ran_at(case.work) for each in DIALS.values()))
    unknown = any(DIALS[name].ran_at(case.work) is None for name in FLOOR) or run.effective_zone is None
    return Compliance(
        status=ComplianceStatus.BREACH if breaches else _status(moves) if judged else ComplianceStatus.UNJUDGED,
        profile=plan.profile if plan else ran_in[0] if ran_in else None,
        origin=origin,
        floors=case.floors,
        floors_checked=not unknown if case.floors else plan is not None or run.surfaces is not None,
        breaches=breaches,
        outage=_outage(case.work, breaches),
        moves=moves,
        over_budget=bool(case.table and sum(map(_notches, moves)) > case.table.budget),
    )


def _outage(work: RunFacts, breaches: list[str]) -> str | None:
    """Beside a breach, only an outage that caused it: the dial was set high enough, and its reviewer failed."""
    names = [n for n in breaches if n in FLOOR and not DIALS[n].skipped(work, FLOOR[n])] if breaches else DIALS
    lost = sorted({reviewer for name in names for reviewer in DIALS[name].lost(work)})
    cause = f" ({work.run.fallback_cause})" if work.run.fallback_cause else ""
    return f"{' and '.join(lost)} gave no answer{cause}" if lost else None


def _notches(move: Move) -> int:
    if not move.up:
        return 0
    if move.dial == ZONE:
        return int(move.old or 0) - int(move.new)
    return dial(move.dial).rank(move.new) - dial(move.dial).rank(move.old)


def _status(moves: list[Move]) -> ComplianceStatus:
    if any(not (move.up or move.granted) for move in moves):
        return ComplianceStatus.BELOW
    if any(not move.reason for move in moves):
        return ComplianceStatus.UNEXPLAINED
    return ComplianceStatus.DEVIATED if moves else ComplianceStatus.FOLLOWED


def _breaches(case: RunWithPlan) -> Iterator[str]:
    if case.floors:
        if (case.work.run.effective_zone or 0) > FLOOR_ZONE:
            yield ZONE
        yield from (n for n, least in FLOOR.items() if DIALS[n].skipped(case.work, least) or DIALS[n].lost(case.work))


def _moves(case: RunWithPlan, origin: str, usual: Settings) -> Iterator[Move]:
    work, plan, least = case.work, case.plan, case.expected
    run, most = work.run, least
    for each in plan.deviations if plan else ():
        to = case.row(int(each.new)) if each.dial == ZONE else ("", {each.dial: each.new})
        base = usual if each.dial == ZONE else {each.dial: each.old} if each.old else {}
        move = Move(**each.model_dump(exclude={"notches"}), up=each.notches > 0, granted=True)
        yield _with_gain(case, move, base, to[1] if to else {})
    zone = plan.zone if plan else zone_of(origin)
    if run.effective_zone is not None and run.effective_zone != zone:
        move = Move(
            dial=ZONE,
            old=zone,
            new=run.effective_zone,
            up=run.effective_zone < zone,
            granted=False,
            reason=run.deviations,
        )
        if move.up and (found := case.row(run.effective_zone)):
            most = highest(least, found[1])
        yield _with_gain(case, move, least if plan else usual, most)
    if not plan and (found := case.row(run.effective_zone)):
        most = highest(most, found[1])
    for each_dial in in_order(least):
        name = each_dial.name
        ran, reason = each_dial.moved_to(work, least[name]), run.deviations
        if each_dial.lost(work) and each_dial.rank(least[name]):
            ran, reason = each_dial.ladder[0], f"Outage: {run.fallback_cause or 'a reviewer gave no answer'}"
        if ran is None:
            continue
        up = each_dial.rank(ran) > each_dial.rank(least[name])
        old = most.get(name, least[name]) if up else least[name]
        if not up or each_dial.rank(ran) > each_dial.rank(old):
            move = Move(dial=name, old=old, new=ran, up=up, granted=False, reason=reason)
            yield _with_gain(case, move, {name: old}, {name: ran})


def _with_gain(case: RunWithPlan, move: Move, old: Settings, new: Settings) -> Move:
    if not move.up:
        return move
    raised = {
        name: (was, value)
        for name, value in new.items()
        if (was := old.get(name, dial(name).unset)) and dial(name).rank(value) > dial(name).rank(was)
    }
    return move.model_copy(update={"raised": raised, "gain": gain(case, raised)})


def gain(case: RunWithPlan, raised: Mapping[str, tuple[Value, Value]]) -> Gain:
    """Dials overlap, as a second lane does with a second pass, so several give only bounds."""
    trials = [trial for name, (old, _) in raised.items() if (trial := case.trials.get(name, {}).get(old))]
    untold = any(
        dial(name).skipped(case.work, new) or (dial(name).needs_shadow and old not in case.trials.get(name, {}))
        for name, (old, new) in raised.items()
    )
    tokens = added(trial.tokens for trial in trials)
    return Gain(
        answered=not untold and all(trial.result is not Result.NO_ANSWER for trial in trials),
        low=max((trial.findings.low for trial in trials), default=0),
        high=sum(trial.findings.high for trial in trials),
        tokens=tokens.value if tokens else None if trials or untold else 0,
        tokens_whole=not untold and (tokens.complete if tokens else not trials),
        tokens_rough=len(trials) > 1 or any(trial.rough for trial in trials),
    )
