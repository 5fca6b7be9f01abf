"""How a run compares with its plan, or else with the table of its day. A run is never refused for what it did."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from postmortems.parsing.record import Frozen

from . import dials
from .dials import DIALS, ZONE, Dial, RunFacts, Settings, Trial, Value, dials_of, in_order
from .dials.base import added
from .floors import FLOOR, FLOOR_ZONE, KNOWN_SURFACES, floors_among
from .plans import Asker, Deviation, Plan, standard
from .table import Table, highest, zone_of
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
        """Whether it paid off, which only a certain finding does."""
        if self.low:
            return Result.HIT
        return Result.CLEAN if self.answered else Result.NO_ANSWER


class Move(Frozen):
    """A difference from the item's own row. `raised` has the old and new setting of each dial that it lifted."""

    dial: str
    old: Value | None
    new: Value
    up: bool
    granted: bool
    reason: str | None
    by: Asker = "agent"
    raised: dict[str, tuple[Value, Value]] = {}
    gain: Gain | None = None

    @property
    def notches_up(self) -> int:
        if not self.up:
            return 0
        if self.dial == ZONE:
            return int(self.old or 0) - int(self.new)
        dial = dials.dial(self.dial)
        return dial.rank(self.new) - dial.rank(self.old)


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


class RowForRun(NamedTuple):
    """`profile` is None, and there are no settings, for a run that has no zone or no table."""

    profile: str | None
    settings: Settings


@dataclass(frozen=True)
class RunWithPlan:
    """A run with its plan, if it has one, and the table in force on its date, if one was adopted."""

    facts: RunFacts
    plan: Plan | None
    table: Table | None
    at: datetime

    @cached_property
    def floors(self) -> list[str]:
        return floors_among(self.facts.surfaces, self.table.surfaces if self.table else KNOWN_SURFACES)

    def row(self, zone: int | None) -> RowForRun:
        """Return what the table gives such a run in this zone. Nobody asked it for a provisional setting."""
        if self.table is None or zone is None:
            return RowForRun(None, {})
        change_type = self.facts.run.change_type
        if self.plan and not change_type:
            change_type = self.plan.change_type
        profile, settings = standard(self.table, zone, change_type, bool(self.floors))
        rows = (profile, self.table.row_for(zone, change_type))
        for cell in self.table.provisional:
            if cell.profile in rows:
                settings.pop(cell.dial, None)
        return RowForRun(profile, settings)

    @cached_property
    def ran_in(self) -> RowForRun:
        return self.row(self.facts.run.effective_zone)

    @cached_property
    def origin(self) -> RowForRun:
        """The item's own row, before any deviation."""
        if self.plan:
            return RowForRun(self.plan.origin, self.plan.usual)
        run = self.facts.run
        return self.ran_in if run.zone in (None, run.effective_zone) else self.row(run.zone)

    @cached_property
    def expected(self) -> Settings:
        """The least that it should have had. Empty where nothing says."""
        if self.plan:
            return self.plan.dials
        if self.table is None or self.ran_in.profile is None:
            return {}
        settings = dict(self.ran_in.settings)
        for exception in self.table.in_force(self.at):
            dial = dials.dial(exception.dial)
            if exception.profile != self.ran_in.profile or (self.floors and dial.floor):
                continue
            if dial.is_below(exception.value, settings.get(dial.name)):
                settings[dial.name] = exception.value
        return settings

    @cached_property
    def trials(self) -> dict[str, dict[Value, Trial]]:
        """By dial and target."""
        by_dial = {}
        for dial in dials_of(self.facts, self.expected):
            its_trials = dial.trials(self.facts, self.expected.get(dial.name))
            by_dial[dial.name] = {trial.target: trial for trial in its_trials}
        return by_dial

    def trial(self, name: str, target: Value) -> Trial | None:
        return self.trials.get(name, {}).get(target)

    def result(self, name: str, target: Value) -> Result | None:
        """Return what the effort above the target bought, or None if the run paid for none.

        Skipping what its plan called for is no answer.
        """
        trial = self.trial(name, target)
        if trial and trial.result is Result.HIT:
            return Result.HIT
        dial = dials.dial(name)
        planned = self.plan.dials.get(name) if self.plan else None
        if planned and dial.is_below(target, planned) and dial.may_have_skipped(self.facts, planned):
            return Result.NO_ANSWER
        return trial.result if trial else None

    def settings_had(self) -> dict[str, Value]:
        """Return the settings that ran, for each dial that the record tells of. The plan is no proof of one."""
        settings = {}
        for dial in dials_of(self.facts):
            had = dial.had(self.facts, self.expected.get(dial.name))
            if had is not None:
                settings[dial.name] = had
        return settings


def judge(judged: RunWithPlan) -> Compliance:
    breaches = _breaches(judged)
    moves = _moves(judged)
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


# Floors


def _breaches(judged: RunWithPlan) -> list[str]:
    if not judged.floors:
        return []
    breaches = []
    zone = judged.facts.run.effective_zone
    if zone is not None and zone > FLOOR_ZONE:
        breaches.append(ZONE)
    for name, least in FLOOR.items():
        if DIALS[name].skipped(judged.facts, least) or DIALS[name].lost(judged.facts):
            breaches.append(name)
    return breaches


def _floors_checked(judged: RunWithPlan) -> bool:
    """Say whether the record tells enough to rule a breach out."""
    run = judged.facts.run
    if not judged.floors:
        return judged.plan is not None or run.surfaces is not None
    if run.effective_zone is None:
        return False
    return all(DIALS[name].ran_at(judged.facts) for name in FLOOR)


def _outage(judged: RunWithPlan, breaches: list[str]) -> str | None:
    """Say which reviewers failed. Beside a breach, only those that caused it: their dial was set high enough."""
    facts = judged.facts
    if breaches:
        breached = [DIALS[name] for name in breaches if name != ZONE]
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


# Moves


def _moves(judged: RunWithPlan) -> list[Move]:
    """Return the deviations that its plan granted, then those that only its record shows."""
    origin = judged.origin.profile
    if origin is None or not judged.facts.run.has_dials:
        return []
    moves = []
    if judged.plan:
        moves += [_granted_move(judged, deviation) for deviation in judged.plan.deviations]

    zone = judged.plan.zone if judged.plan else zone_of(origin)
    most = _most_that_is_explained(judged, zone)
    unplanned = [_zone_move(judged, zone, most)]
    unplanned += [_dial_move(judged, dial, most) for dial in in_order(judged.expected)]
    return moves + [move for move in unplanned if move]


def _granted_move(judged: RunWithPlan, deviation: Deviation) -> Move:
    move = Move(**deviation.model_dump(exclude={"notches"}), up=deviation.notches > 0, granted=True)
    if deviation.dial == ZONE:
        return _with_gain(judged, move, judged.origin.settings, judged.row(int(deviation.new)).settings)
    old = {deviation.dial: deviation.old} if deviation.old else {}
    return _with_gain(judged, move, old, {deviation.dial: deviation.new})


def _most_that_is_explained(judged: RunWithPlan, planned_zone: int) -> Settings:
    """Return the highest settings that are no move of their own, because the run's zone accounts for them."""
    zone = judged.facts.run.effective_zone
    went_up = zone is not None and zone < planned_zone
    if judged.ran_in.profile and (went_up or judged.plan is None):
        return highest(judged.expected, judged.ran_in.settings)
    return judged.expected


def _zone_move(judged: RunWithPlan, planned_zone: int, most: Settings) -> Move | None:
    run = judged.facts.run
    zone = run.effective_zone
    if zone is None or zone == planned_zone:
        return None
    move = Move(dial=ZONE, old=planned_zone, new=zone, up=zone < planned_zone, granted=False, reason=run.deviations)
    before = judged.expected if judged.plan else judged.origin.settings
    return _with_gain(judged, move, before, most)


def _dial_move(judged: RunWithPlan, dial: Dial, most: Settings) -> Move | None:
    run = judged.facts.run
    least = judged.expected[dial.name]
    if dial.lost(judged.facts) and least != dial.ladder[0]:
        reason = f"Outage: {run.fallback_cause or 'a reviewer gave no answer'}"
        return Move(dial=dial.name, old=least, new=dial.ladder[0], up=False, granted=False, reason=reason)

    ran = dial.moved_to(judged.facts, least)
    if ran is None:
        return None
    if not dial.is_below(least, ran):
        return Move(dial=dial.name, old=least, new=ran, up=False, granted=False, reason=run.deviations)
    explained = most.get(dial.name, least)
    if not dial.is_below(explained, ran):
        return None
    move = Move(dial=dial.name, old=explained, new=ran, up=True, granted=False, reason=run.deviations)
    return _with_gain(judged, move, {dial.name: explained}, {dial.name: ran})


def _with_gain(judged: RunWithPlan, move: Move, old: Settings, new: Settings) -> Move:
    if not move.up:
        return move
    raised = {}
    for name, setting in new.items():
        dial = dials.dial(name)
        was = old.get(name, dial.unset)
        if was and dial.is_below(was, setting):
            raised[name] = (was, setting)
    return move.model_copy(update={"raised": raised, "gain": gain(judged, raised)})


def gain(judged: RunWithPlan, raised: Mapping[str, tuple[Value, Value]]) -> Gain:
    """Return what raising these dials bought. Dials overlap, as lanes do with passes, so several give only bounds."""
    trials = []
    is_told = True
    for name, (old, new) in raised.items():
        dial = dials.dial(name)
        trial = judged.trial(name, old)
        if trial:
            trials.append(trial)
        if dial.skipped(judged.facts, new) or (dial.needs_shadow and trial is None):
            is_told = False
    if not trials:
        tokens = 0 if is_told else None
        return Gain(answered=is_told, low=0, high=0, tokens=tokens, tokens_whole=is_told, tokens_rough=False)
    return _gain_of(trials, is_told)


def _gain_of(trials: list[Trial], is_told: bool) -> Gain:
    results = {trial.result for trial in trials}
    tokens = added(trial.tokens for trial in trials)
    return Gain(
        answered=is_told and Result.NO_ANSWER not in results,
        low=max(trial.findings.low for trial in trials),
        high=sum(trial.findings.high for trial in trials),
        tokens=tokens.value if tokens else None,
        tokens_whole=is_told and tokens is not None and tokens.complete,
        tokens_rough=len(trials) > 1 or trials[0].rough,
    )
