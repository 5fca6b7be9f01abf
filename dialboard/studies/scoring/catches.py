"""Catch rates. A catch matches the defect and gates, and nothing leaves the denominator."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from math import ceil, log
from typing import NamedTuple

from dialboard.rules.rates import Rate, rate

from .study import Case, Finding, Severity, Sitting, Split

NO_SEVERITY = "unknown"


@dataclass(frozen=True)
class Catch:
    """`defects` counts each repeat. Repeats are not independent, and `distinct_defects` stand behind them."""

    defects: int
    distinct_defects: int
    caught: int
    below_gate: int
    catch_rate: float | None
    catch_interval: tuple[float, float] | None

    @property
    def rate(self) -> Rate | None:
        return rate(self.caught, self.defects)


class Required(NamedTuple):
    """A case's required defects with their severities, and how many it has of each."""

    severities: Mapping[str, str]
    counts: Mapping[str, int]


def required(case: Case, least: Severity) -> Required:
    found = {defect.id: str(defect.severity or NO_SEVERITY) for defect in case.defects if defect.is_required(least)}
    return Required(found, Counter(found.values()))


def gated(findings: Iterable[Finding]) -> set[str]:
    return {id_ for finding in findings if finding.gating for id_ in finding.matches}


class _Slice(NamedTuple):
    split: Split
    group: str
    severity: str
    complete: bool


class Catches:
    """One lane's counts, in slices that add up to each of its figures."""

    def __init__(self, sittings: Iterable[Sitting], needs: Mapping[str, Required], complete: Collection[str]) -> None:
        self._counts: defaultdict[_Slice, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        for case, reviews in sittings:
            severities, counts = needs[case.id]
            slices = {name: self._counts[_Slice(case.split, case.group, name, case.id in complete)] for name in counts}
            for name, total in counts.items():
                slices[name][0] += total * len(reviews)
                slices[name][1] += total
            for review in filter(None, reviews.values()):
                caught = gated(review.reported)
                for id_ in {id_ for finding in review.reported for id_ in finding.matches if id_ in severities}:
                    slices[severities[id_]][2 if id_ in caught else 3] += 1

    def of(self, split: Split, only_complete: bool = False) -> Catch:
        return _sum(v for key, v in self._counts.items() if key.split is split and key.complete >= only_complete)

    def by(self, part: str) -> dict[str, Catch]:
        """Held-out figures by `group` or `severity`."""
        parts = defaultdict(list)
        for key, counts in self._counts.items():
            if key.split is Split.HELD_OUT:
                parts[getattr(key, part)].append(counts)
        return {name: _sum(parts[name]) for name in sorted(parts)}


def _sum(slices: Iterable[list[int]]) -> Catch:
    defects, distinct, caught, below = map(sum, zip([0, 0, 0, 0], *slices, strict=True))
    found = rate(caught, defects)
    return Catch(
        defects, distinct, caught, below, found.value if found else None, (found.low, found.high) if found else None
    )


@dataclass(frozen=True)
class Claim:
    """To claim a miss rate under `miss_rate`, so many independent defects must all be caught."""

    miss_rate: float = 0.01
    confidence: float = 0.95

    @property
    def defects_needed(self) -> int:
        """Exact and one-sided."""
        return ceil(log(1 - self.confidence) / log(1 - self.miss_rate))

    def weeks(self, runs_a_week: float | None) -> int | None:
        """With one known defect in each run."""
        return ceil(self.defects_needed / runs_a_week) if runs_a_week else None
