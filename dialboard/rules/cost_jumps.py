"""Jumps in cost under an unchanged label: the same model at the same effort, in the same review, costing far more."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from .charges import Charge
from .costs import Spend
from .measure_keys import Counted, Measure, Sum, Totals
from .meters import MICRO
from .outlays import MIXED
from .weeks import Week

WEEKS_BEFORE = 8
"""A week's runs are compared with those of this many weeks before it."""
WEEKS_SEARCHED = 13
FEWEST_RUNS = 5
SMALLEST_FACTOR = 4
_FEWEST_BANDS = SMALLEST_FACTOR.bit_length() - 1
MOST_OVERLAP = 0.1
"""Of all pairs of an earlier and a later run, the share in which the later one may fail to cost more."""
MOST_OVERLAP_A_PAIR = 0.001
"""With few runs, chance parts them more easily. So each pair earns this much overlap, up to MOST_OVERLAP."""


class JumpUnit(StrEnum):
    """What is compared, best first. Like is compared with like, so a record that starts to say more is no jump."""

    DOLLARS = "usd"
    TOKENS = "tokens"
    WITH_CACHE_READS = "tokens_with_cache_reads"


@dataclass(frozen=True)
class PassCostMeasure(Measure):
    """What a pass cost in each run, by size: one `band` holds the costs from one power of two to the next."""

    topic = "pass_cost"
    title = "Cost of a pass"

    review: str
    lane: str
    model: str
    effort: str
    unit: JumpUnit
    band: int


class _Label(NamedTuple):
    review: str
    lane: str
    model: str
    effort: str


@dataclass(frozen=True)
class CostJump:
    """`before` and `after` are what a pass cost in the middle run, in `unit`. A verifier has no `lane`."""

    review: str
    lane: str | None
    model: str
    effort: str | None
    since: str
    unit: JumpUnit
    before: float
    after: float
    factor: float
    runs_before: int
    runs_after: int


_Bands: TypeAlias = dict[int, Sum]


class _Split(NamedTuple):
    since: Week
    before: _Bands
    after: _Bands


def count_pass_costs(spend: Spend, charges: list[Charge]) -> Counted:
    """Yield what a pass of a lane or a verifier cost. A review that failed is left out, since it stopped early."""
    passes = _passes_paid_for(spend)
    if not spend.model or MIXED in (spend.model, spend.effort) or spend.failed or not passes:
        return
    for unit, cost in _costs(charges):
        a_pass = cost // passes
        yield PassCostMeasure(spend.review, spend.lane, spend.model, spend.effort, unit, a_pass.bit_length()), a_pass


def _passes_paid_for(spend: Spend) -> int:
    """Return how many passes a review's cost is for, or 0 if that is unknown."""
    if spend.findings is not None:
        return spend.passes
    listed = spend.accounts[0]
    return len({row.pass_id for row in listed.rows if row.pass_id}) if listed.whole else 0


def _costs(charges: list[Charge]) -> Iterator[tuple[JumpUnit, int]]:
    """Yield the charges' sum in each unit in which all of them are known."""
    dollars = [charge.dollars.value for charge in charges if charge.dollars and charge.dollars.complete]
    if len(dollars) == len(charges):
        yield JumpUnit.DOLLARS, sum(dollars)
    if not all(charge.complete for charge in charges):
        return
    tokens = sum(charge.tokens for charge in charges)
    yield JumpUnit.TOKENS, tokens
    reads = [charge.usage.cache_read for charge in charges if charge.usage and charge.usage.cache_read is not None]
    if len(reads) == len(charges):
        yield JumpUnit.WITH_CACHE_READS, tokens + sum(reads)


def cost_jumps(weekly: Mapping[Week, Totals], first: Week, last: Week) -> list[CostJump]:
    """Return the jumps that began in these weeks, or the last 13 of them, and have lasted. The largest is first."""
    first = max(first, last + (1 - WEEKS_SEARCHED))
    jumps = []
    for label, by_unit in _series(weekly, (first + -WEEKS_BEFORE).through(last)).items():
        for unit in JumpUnit:
            if jump := _clearest_jump(label, unit, by_unit.get(unit, {}), first):
                jumps.append(jump)
                break
    return sorted(jumps, key=lambda jump: (-jump.factor, jump.review, jump.lane or "", jump.model))


def _series(weekly: Mapping[Week, Totals], weeks: list[Week]) -> dict[_Label, dict[JumpUnit, dict[Week, _Bands]]]:
    series: defaultdict[_Label, dict[JumpUnit, dict[Week, _Bands]]] = defaultdict(dict)
    for week in weeks:
        if week not in weekly:
            continue
        for measure in weekly[week].of(PassCostMeasure):
            label = _Label(measure.review, measure.lane, measure.model, measure.effort)
            bands = series[label].setdefault(measure.unit, {}).setdefault(week, {})
            bands[measure.band] = weekly[week][measure]
    return series


def _clearest_jump(label: _Label, unit: JumpUnit, by_week: dict[Week, _Bands], first: Week) -> CostJump | None:
    """Return the jump at the week that parts the cheap runs from the dear ones best, if it is one and is recent."""
    splits = [split for split in _splits(by_week) if _is_jump(split.before, split.after)]
    if not splits:
        return None
    since, before, after = min(splits, key=lambda split: (_overlap(split.before, split.after), split.since))
    if since < first:
        return None
    scale = MICRO if unit is JumpUnit.DOLLARS else 1
    return CostJump(
        review=label.review,
        lane=label.lane or None,
        model=label.model,
        effort=label.effort or None,
        since=str(since),
        unit=unit,
        before=_middle(before) / scale,
        after=_middle(after) / scale,
        factor=_middle(after) / _middle(before),
        runs_before=_runs(before),
        runs_after=_runs(after),
    )


def _splits(by_week: dict[Week, _Bands]) -> Iterator[_Split]:
    """Yield the runs on both sides of each week at which the cost may have jumped. `by_week` is oldest first.

    The middle of several weeks is never below the lowest of their middles, which rules out most weeks cheaply.
    """
    weeks = list(by_week)
    middle_bands = [_middle_band(bands) for bands in by_week.values()]
    after: _Bands = {}
    for place in range(len(weeks) - 1, 0, -1):
        since = weeks[place]
        after = _merged([after, by_week[since]])
        start = bisect_left(weeks, since + -WEEKS_BEFORE)
        if start < place and _middle_band(after) - min(middle_bands[start:place]) >= _FEWEST_BANDS:
            yield _Split(since, _merged(by_week[week] for week in weeks[start:place]), after)


def _is_jump(before: _Bands, after: _Bands) -> bool:
    if min(_runs(before), _runs(after)) < FEWEST_RUNS or _middle(after) < SMALLEST_FACTOR * _middle(before):
        return False
    pairs_beyond_the_fewest = _runs(before) * _runs(after) - FEWEST_RUNS**2
    return _overlap(before, after) <= min(MOST_OVERLAP, MOST_OVERLAP_A_PAIR * pairs_beyond_the_fewest)


def _merged(weeks: Iterable[_Bands]) -> _Bands:
    merged: _Bands = {}
    for bands in weeks:
        for band, more in bands.items():
            so_far = merged.get(band)
            merged[band] = Sum(so_far.total + more.total, so_far.runs + more.runs) if so_far else more
    return merged


def _runs(bands: _Bands) -> int:
    return sum(its_sum.runs for its_sum in bands.values())


def _middle(bands: _Bands) -> float:
    """Return the mean of the band that holds the median, which no outlier can move far."""
    middle = bands[_middle_band(bands)]
    return middle.total / middle.runs


def _middle_band(bands: _Bands) -> int:
    runs_to_pass = _runs(bands) / 2
    for band in sorted(bands):
        runs_to_pass -= bands[band].runs
        if runs_to_pass <= 0:
            break
    return band


def _overlap(before: _Bands, after: _Bands) -> float:
    """Return the share of pairs of runs in which the later one is in no higher band than the earlier one."""
    pairs = 0
    for earlier_band, earlier in before.items():
        pairs += earlier.runs * sum(later.runs for band, later in after.items() if band <= earlier_band)
    return pairs / (_runs(before) * _runs(after))
