"""What each single lower setting would have done to a run, as measures. Their sums need no look at any run."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from dialboard.rules.bill_measures import MeterText
from dialboard.rules.dials import OFF, BotDial, LaneDial, dial, lane_dial_name
from dialboard.rules.measure_keys import Counted, Measure, Totals
from dialboard.rules.run_with_plan import RunWithPlan
from dialboard.rules.table_measures import DialValue, OnFloorMeasure
from postmortems.parsing.vocabulary import Loop

from .cut import DialTarget
from .parts import replay_part
from .sheet import DialAnswer, RunSheet
from .sums import ReplaySums

SavingFigure: TypeAlias = Literal[
    "judged",
    "no_answer",
    "both",
    "lane_stays",
    "low",
    "high",
    "lower_bound",
    "rough",
    "at_most",
    "seconds",
    "extra_seconds",
    "partial_seconds",
]


@dataclass(frozen=True)
class SavingMeasure(Measure):
    """What a target would have missed and saved. `extra` is where it costs more, and `partial` counts gaps.

    `both` counts the runs that were judged in one loop and gave no answer in another. `lane_stays` counts those that
    would have kept a lane that is turned off.
    """

    topic = "saving"
    title = "Replay"

    dial: str
    target: DialValue
    figure: SavingFigure


@dataclass(frozen=True)
class SavedMeterMeasure(Measure):
    """The spending that a target would have saved, or added."""

    topic = "saved"
    title = "Replay"

    dial: str
    target: DialValue
    side: Literal["saved", "added"]
    meter: MeterText


def count_savings(judged: RunWithPlan, sheet: RunSheet) -> dict[Measure, int]:
    """Return the run's counts that are above zero."""
    by_target = _replay_each_target(sheet)
    counts: dict[Measure, int] = {}
    for target, sums in by_target.items():
        counts.update(_figures(target, sums))
        if sums.judged:
            counts.update(_seconds(judged, target))
    for loop in judged.facts.run.loops:
        for lane in judged.facts.lanes_due(loop):
            off = DialTarget(lane_dial_name(loop, lane), OFF)
            if off not in by_target:
                counts[SavingMeasure(off.dial, off.to, "lane_stays")] = 1
    return counts


def _replay_each_target(sheet: RunSheet) -> dict[DialTarget, ReplaySums]:
    by_target: defaultdict[DialTarget, ReplaySums] = defaultdict(ReplaySums)
    for part in sheet.parts:
        for its_answer in part.outline.answers:
            if its_answer.answer is DialAnswer.PROTECTED:
                continue
            replayed = replay_part(part.outline, frozenset([its_answer.target]))
            sums = by_target[its_answer.target]
            sums.add_part(replayed, part.amounts)
            sums.judged |= replayed.judged
            sums.no_answer |= replayed.no_answer
    return by_target


def _figures(target: DialTarget, sums: ReplaySums) -> Counted:
    figures: dict[SavingFigure, int] = {
        "judged": sums.judged,
        "no_answer": sums.no_answer,
        "both": sums.judged & sums.no_answer,
        "low": sums.low,
        "high": sums.high,
        "lower_bound": int(sums.lower_bound),
        "rough": int(sums.rough),
        "at_most": int(sums.at_most),
    }
    for figure, value in figures.items():
        if value:
            yield SavingMeasure(target.dial, target.to, figure), value
    for meter, quantity in sums.saved.items():
        if quantity:
            yield SavedMeterMeasure(target.dial, target.to, "saved", meter), quantity
    for meter, quantity in sums.added.items():
        if quantity:
            yield SavedMeterMeasure(target.dial, target.to, "added", meter), quantity


def _seconds(judged: RunWithPlan, target: DialTarget) -> Counted:
    trial = judged.trial(*target)
    seconds = trial.seconds if trial else None
    if seconds is None or not seconds.complete:
        yield SavingMeasure(target.dial, target.to, "partial_seconds"), 1
    # Counts are never negative, and a shadow can take longer than the review that it stands in for.
    if seconds and seconds.value > 0:
        yield SavingMeasure(target.dial, target.to, "seconds"), seconds.value
    elif seconds and seconds.value < 0:
        yield SavingMeasure(target.dial, target.to, "extra_seconds"), -seconds.value


@dataclass
class TalliedSavings:
    """What some runs' measures say: the sums of each target, each loop's lanes, the bots, and who would stay."""

    by_target: dict[DialTarget, ReplaySums] = field(default_factory=dict)
    lanes: dict[Loop, set[str]] = field(default_factory=dict)
    bots: set[str] = field(default_factory=set)
    staying: set[str] = field(default_factory=set)
    """The dials of the lanes that some run would keep, for a floor or as its only lane."""


def tallied_savings(totals: Totals) -> TalliedSavings:
    tallied = TalliedSavings()
    for target in _targets_tried(totals):
        tallied.by_target[target] = _figures_of(totals, target)
        its_dial = dial(target.dial)
        if isinstance(its_dial, BotDial):
            tallied.bots.add(its_dial.lane)
            continue
        if not isinstance(its_dial, LaneDial):
            continue
        if totals[SavingMeasure(target.dial, target.to, "lane_stays")].total:
            tallied.staying.add(target.dial)
        if tallied.by_target[target].judged or tallied.by_target[target].no_answer or target.dial in tallied.staying:
            tallied.lanes.setdefault(its_dial.loop, set()).add(its_dial.lane)
    for measure in totals.of(SavedMeterMeasure):
        _add_meter(tallied.by_target[DialTarget(measure.dial, measure.target)], measure, totals)
    return tallied


def sums_of_target(totals: Totals, target: DialTarget) -> ReplaySums:
    """Return the same sums as `tallied_savings`, for one target."""
    sums = _figures_of(totals, target)
    for measure in totals.of(SavedMeterMeasure):
        if (measure.dial, measure.target) == target:
            _add_meter(sums, measure, totals)
    return sums


def _targets_tried(totals: Totals) -> set[DialTarget]:
    tried = set()
    for measure in totals.sums:
        if isinstance(measure, SavingMeasure | OnFloorMeasure):
            tried.add(DialTarget(measure.dial, measure.target))
    return tried


def _figures_of(totals: Totals, target: DialTarget) -> ReplaySums:
    def total(figure: SavingFigure) -> int:
        return totals[SavingMeasure(target.dial, target.to, figure)].total

    judged = total("judged")
    no_answer = total("no_answer")
    protected = totals[OnFloorMeasure(target.dial, target.to)].total
    return ReplaySums(
        runs=judged + no_answer + protected - total("both"),
        judged=judged,
        no_answer=no_answer,
        protected=protected,
        low=total("low"),
        high=total("high"),
        lower_bound=total("lower_bound") > 0,
        rough=total("rough") > 0,
        at_most=total("at_most") > 0,
    )


def _add_meter(sums: ReplaySums, measure: SavedMeterMeasure, totals: Totals) -> None:
    side = sums.saved if measure.side == "saved" else sums.added
    side[measure.meter] = totals[measure].total
