"""What one lower setting would have missed and saved in past runs, in tokens and time."""

from collections.abc import Mapping
from dataclasses import dataclass

from .costs import Amount
from .cuts.cut import DialTarget
from .cuts.measures import SavingFigure, SavingMeasure, sums_of_target
from .cuts.sums import ReplaySums
from .dials import Value
from .measure_keys import Sum, Totals
from .measures import ALL_RUNS
from .meters import read_meter, tokens_in
from .yields import Span


@dataclass(frozen=True)
class Replay:
    """`judged` runs paid for more than the target and answered. The rest of `runs` would have gone the same."""

    dial: str
    target: Value
    runs: int
    judged: int
    judged_measures: list[SavingMeasure]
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

    sums = sums_of_target(totals, DialTarget(name, target))
    return Replay(
        dial=name,
        target=target,
        runs=totals[ALL_RUNS].total,
        judged=sums.judged,
        judged_measures=[SavingMeasure(name, target, "judged")],
        missed=Span(sums.low, sums.high),
        runs_missing=Span(saving("low").runs, saving("high").runs),
        tokens=_net_tokens(sums),
        seconds=_net_seconds(saving("seconds"), saving("extra_seconds"), saving("partial_seconds")),
        rough=sums.rough or sums.at_most,
        unjudged=sums.no_answer,
        on_floor=sums.protected,
    )


def _net_tokens(sums: ReplaySums) -> Amount | None:
    """Return what is saved less what costs more, or None if no run gives its tokens."""
    saved = _tokens(sums.saved)
    if saved is None:
        return None
    added = _tokens(sums.added)
    net = saved.value - added.value if added else saved.value
    return Amount(max(0, net), complete=saved.complete and not sums.lower_bound)


def _tokens(quantities: Mapping[str, int]) -> Amount | None:
    return tokens_in({read_meter(meter): quantity for meter, quantity in quantities.items()})


def _net_seconds(saved: Sum, extra: Sum, gaps: Sum) -> Amount | None:
    if not (saved.total or extra.total):
        return None
    return Amount(max(0, saved.total - extra.total), complete=not gaps.total)
