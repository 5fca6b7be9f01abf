"""What a lower setting would have missed and saved in past runs."""

from dataclasses import dataclass

from .costs import Amount
from .dials import Value
from .measure_keys import Sum, Totals
from .measures import ALL_RUNS
from .table_measures import OnFloorMeasure, SavingFigure, SavingMeasure, TrialMeasure
from .yields import Result, Span


@dataclass(frozen=True)
class Replay:
    """`judged` runs paid for more than the target and answered. The rest of `runs` would have gone the same."""

    dial: str
    target: Value
    runs: int
    judged: int
    judged_measures: list[TrialMeasure]
    missed: Span
    runs_missing: Span
    tokens: Amount | None
    seconds: Amount | None
    rough: bool
    unjudged: int
    on_floor: int


def replay(totals: Totals, name: str, target: Value) -> Replay:
    def saving(figure: SavingFigure) -> Sum:
        return totals[SavingMeasure(name, target, figure)]

    judged = []
    for trial in totals.of(TrialMeasure):
        if (trial.dial, trial.target) == (name, target) and trial.result is not Result.NO_ANSWER:
            judged.append(trial)
    return Replay(
        dial=name,
        target=target,
        runs=totals[ALL_RUNS].total,
        judged=sum(totals[trial].total for trial in judged),
        judged_measures=sorted(judged, key=str),
        missed=Span(saving("low").total, saving("high").total),
        runs_missing=Span(saving("low").runs, saving("high").runs),
        tokens=_net(saving("tokens"), saving("extra_tokens"), saving("partial_tokens")),
        seconds=_net(saving("seconds"), saving("extra_seconds"), saving("partial_seconds")),
        rough=saving("rough").total > 0,
        unjudged=totals[TrialMeasure(name, target, Result.NO_ANSWER)].total,
        on_floor=totals[OnFloorMeasure(name, target)].total,
    )


def _net(saved: Sum, extra: Sum, gaps: Sum) -> Amount | None:
    """Return what is saved less what costs more, or None if no run gives either."""
    if not (saved.total or extra.total):
        return None
    return Amount(max(0, saved.total - extra.total), complete=not gaps.total)
