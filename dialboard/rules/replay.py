"""What a lower setting would have missed and saved in past runs."""

from dataclasses import dataclass

from .case_counts import CLEAN_AT, ON_FLOOR
from .costs import Amount
from .dials import Value
from .measures import Measure, Topic, Totals, measure
from .yields import Result, Span

TOPICS = (Topic.RUNS, Topic.TRIAL, Topic.SAVING)


@dataclass(frozen=True)
class Replay:
    """`judged` runs paid for more than the target and answered. The rest of `runs` would have gone the same."""

    dial: str
    target: Value
    runs: int
    judged: int
    judged_measures: list[Measure]
    missed: Span
    runs_missing: Span
    tokens: Amount | None
    seconds: Amount | None
    rough: bool
    unjudged: int
    on_floor: int


def replay(totals: Totals, name: str, target: Value) -> Replay:
    def saving(figure: str) -> int:
        return totals.get(Topic.SAVING, name, target, figure).total

    def amount(figure: str) -> Amount | None:
        saved, extra = saving(figure), saving(f"extra_{figure}")
        return Amount(max(0, saved - extra), not saving(f"partial_{figure}")) if saved or extra else None

    starts = tuple(measure(Topic.TRIAL, name, target, outcome) for outcome in (Result.HIT, CLEAN_AT))
    judged = sorted(each for each in totals.sums if each.startswith(starts))
    return Replay(
        dial=name,
        target=target,
        runs=totals.get(Topic.RUNS, "all").total,
        judged=sum(totals.sums[each].total for each in judged),
        judged_measures=judged,
        missed=Span(saving("low"), saving("high")),
        runs_missing=Span(*(totals.get(Topic.SAVING, name, target, end).runs for end in ("low", "high"))),
        tokens=amount("tokens"),
        seconds=amount("seconds"),
        rough=bool(saving("rough")),
        unjudged=totals.get(Topic.TRIAL, name, target, Result.NO_ANSWER).total,
        on_floor=totals.get(Topic.TRIAL, name, target, ON_FLOOR).total,
    )
