"""Where a run differed from its row of the table, and what going above the row bought."""

from collections.abc import Mapping

from postmortems.parsing.record import Frozen

from . import dials
from .dials import ZONE, Dial, LaneDial, Settings, Trial, Value, in_order
from .dials.base import added
from .plans import Asker, Deviation
from .run_with_plan import RunWithPlan
from .table import highest, zone_of
from .yields import Result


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


def moves_of(judged: RunWithPlan) -> list[Move]:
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
    if zone is None or zone == planned_zone or run.zone_is_filled_in:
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
        if isinstance(dial, LaneDial) and judged.is_short_of_lanes(dial):
            return None
        return Move(dial=dial.name, old=least, new=ran, up=False, granted=False, reason=run.deviations)
    explained = most.get(dial.name, dial.unset or least)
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
