"""Catch rates. A catch matches the defect and gates, and nothing leaves the denominator."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from dialboard.rules.rates import Rate, rate

from .study import Case, Finding, OwedReviews, Severity, Split

NO_SEVERITY = "unknown"

RequiredDefects: TypeAlias = Mapping[str, Severity | None]
"""The defects of a case that a lane is expected to catch: the severity of each, by its id."""
RequiredByCase: TypeAlias = Mapping[str, RequiredDefects]


def required_defects(case: Case, min_severity: Severity) -> RequiredDefects:
    return {defect.id: defect.severity for defect in case.defects if defect.is_required(min_severity)}


def required_by_case(cases: Iterable[Case], min_severity: Severity) -> RequiredByCase:
    return {case.id: required_defects(case, min_severity) for case in cases}


def matched_ids(findings: Iterable[Finding]) -> set[str]:
    """Return the ids of the defects that any of the findings matches."""
    ids: set[str] = set()
    for finding in findings:
        ids.update(finding.matches)
    return ids


def caught_ids(findings: Iterable[Finding]) -> set[str]:
    """Return the ids of the defects that a gating finding matches."""
    ids: set[str] = set()
    for finding in findings:
        if finding.gating:
            ids.update(finding.matches)
    return ids


@dataclass(frozen=True)
class CatchRate:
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


class _CatchSlice(NamedTuple):
    split: Split
    group: str
    severity: Severity | None
    all_lanes_completed: bool


@dataclass
class _SliceCounts:
    defects: int = 0
    distinct_defects: int = 0
    caught: int = 0
    below_gate: int = 0


class LaneCatches:
    """One lane's counts, in slices that add up to each of its catch rates."""

    def __init__(self, owed: Iterable[OwedReviews], required: RequiredByCase, complete_cases: Collection[str]) -> None:
        self._slices: defaultdict[_CatchSlice, _SliceCounts] = defaultdict(_SliceCounts)
        for on_case in owed:
            self._count(on_case, required[on_case.case.id], on_case.case.id in complete_cases)

    def _count(self, owed: OwedReviews, required: RequiredDefects, all_lanes_completed: bool) -> None:
        counts_by_defect = {}
        for defect_id, severity in required.items():
            counts = self._slices[_CatchSlice(owed.case.split, owed.case.group, severity, all_lanes_completed)]
            counts.defects += len(owed.reviews)
            counts.distinct_defects += 1
            counts_by_defect[defect_id] = counts
        for review in owed.given:
            caught = caught_ids(review.reported)
            for defect_id in matched_ids(review.reported) & required.keys():
                if defect_id in caught:
                    counts_by_defect[defect_id].caught += 1
                else:
                    counts_by_defect[defect_id].below_gate += 1

    def in_split(self, split: Split) -> CatchRate:
        return _total(counts for key, counts in self._slices.items() if key.split is split)

    def in_complete_cases(self) -> CatchRate:
        return _total(counts for key, counts in self._held_out().items() if key.all_lanes_completed)

    def by_group(self) -> dict[str, CatchRate]:
        groups = defaultdict(list)
        for key, counts in self._held_out().items():
            groups[key.group].append(counts)
        return {name: _total(groups[name]) for name in sorted(groups)}

    def by_severity(self) -> dict[str, CatchRate]:
        severities = defaultdict(list)
        for key, counts in self._held_out().items():
            severities[str(key.severity or NO_SEVERITY)].append(counts)
        return {name: _total(severities[name]) for name in sorted(severities)}

    def _held_out(self) -> dict[_CatchSlice, _SliceCounts]:
        return {key: counts for key, counts in self._slices.items() if key.split is Split.HELD_OUT}


def _total(slices: Iterable[_SliceCounts]) -> CatchRate:
    total = _SliceCounts()
    for counts in slices:
        total.defects += counts.defects
        total.distinct_defects += counts.distinct_defects
        total.caught += counts.caught
        total.below_gate += counts.below_gate
    share = rate(total.caught, total.defects)
    if not share:
        return CatchRate(**vars(total), catch_rate=None, catch_interval=None)
    return CatchRate(**vars(total), catch_rate=share.value, catch_interval=(share.low, share.high))
