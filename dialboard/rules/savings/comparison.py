"""Set the runs that had a cut against its control, row by row, so that a change in the mix of work is no saving."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from operator import methodcaller
from typing import NamedTuple, Self

from dialboard.rules.dials import dial
from dialboard.rules.dials.verifiers import VerifierDial
from dialboard.rules.measure_keys import Totals
from dialboard.rules.promises import RowPromise

from .estimates import Estimate, on_same_runs
from .samples import BilledReviewer, LedgerUnit, Pricer, Sample

LEAST_AUDITS = 5
"""A row's audits are its control once it has this many."""
ERRORS_FOR_A_RISE = 2.6
"""Many things are checked for a rise, so each must stand further out than the saving has to."""
LEAST_RISE = 0.15
LEAST_DROP_IN_USE = 0.2


@dataclass(frozen=True, eq=False)
class RowSums:
    """The sums of one row's runs, before a cut and since."""

    promised: RowPromise
    before: Totals
    since: Totals


@dataclass(frozen=True)
class ComparedRow:
    promised: RowPromise
    cut: Sample
    control: Sample
    by_audits: bool


class RiseKind(StrEnum):
    PASSES = "passes"
    LANE = "lane"
    TIME = "time"
    REWORK = "rework"


@dataclass(frozen=True)
class Rise:
    """Something that went up with the cut, as a mean for a run. `spender` names the loop, or the lane or verifier."""

    kind: RiseKind
    old: float
    new: float
    spender: BilledReviewer | None = None


class _Sides(NamedTuple):
    """A mean in one row's control and in its runs with the cut, and how many of those there are."""

    in_control: Estimate
    with_cut: Estimate
    runs: int


@dataclass(frozen=True)
class _MeanShift:
    """A mean in the control, and how far the runs with the cut lie above it."""

    old: float
    change: Estimate

    @classmethod
    def over(cls, rows: Sequence[_Sides]) -> Self | None:
        """Return the shift over these rows, each weighed by its runs, or None if there are none."""
        runs = sum(row.runs for row in rows)
        if not runs:
            return None
        old = 0.0
        change = Estimate()
        for row in rows:
            old += row.in_control.value * row.runs / runs
            change += (row.with_cut - row.in_control) * (row.runs / runs)
        return cls(old, change)

    @property
    def is_a_rise(self) -> bool:
        return self.change.low(ERRORS_FOR_A_RISE) > 0 and self.change.value > LEAST_RISE * self.old

    def rise(self, kind: RiseKind, spender: BilledReviewer | None = None) -> Rise:
        return Rise(kind, self.old, self.old + self.change.value, spender)


def review_of(name: str) -> str | None:
    """Return the loop or verifier whose cost a dial sets, or None if it may be any."""
    if isinstance(dial(name), VerifierDial):
        return name
    return getattr(dial(name), "loop", None)


def share_a_review(some: Collection[str], others: Collection[str]) -> bool:
    """Say whether any of these dials sets the cost of the same review as any of the others."""
    reviews = set(map(review_of, some))
    other_reviews = set(map(review_of, others))
    if not reviews or not other_reviews:
        return False
    return None in reviews | other_reviews or not reviews.isdisjoint(other_reviews)


class Comparison:
    """Every figure is a mean for one run that had the cut. Rows that have no control are left out."""

    def __init__(self, dial_names: frozenset[str], rows: Sequence[RowSums], price: Pricer) -> None:
        self._names = dial_names
        self._reviews = set(map(review_of, dial_names))
        self._cost_shifts: dict[tuple[BilledReviewer, LedgerUnit], _MeanShift | None] = {}
        self.runs_since = 0
        self.rows: list[ComparedRow] = []
        for row in rows:
            cut = Sample(row.since, dial_names.isdisjoint, price)
            audits = Sample(row.since, self._is_control, price)
            by_audits = audits.runs >= LEAST_AUDITS
            control = audits if by_audits else Sample(row.before, lambda audited: not audited, price)
            self.runs_since += cut.runs
            if cut.runs and control.runs:
                self.rows.append(ComparedRow(row.promised, cut, control, by_audits))
        self.runs = sum(row.cut.runs for row in self.rows)
        self.audits_as_control = sum(row.control.runs for row in self.rows if row.by_audits)
        self.runs_before = sum(row.control.runs for row in self.rows if not row.by_audits)

    def _is_control(self, audited: frozenset[str]) -> bool:
        """Say whether an audit undid this cut, and no other cut of the same review."""
        return bool(audited & self._names) and not share_a_review(self._names, audited - self._names)

    def _is_cut(self, spender: BilledReviewer) -> bool:
        return None in self._reviews or spender.review in self._reviews

    @cached_property
    def _spenders(self) -> list[BilledReviewer]:
        spenders: set[BilledReviewer] = set()
        for row in self.rows:
            spenders |= row.cut.spenders | row.control.spenders
        return sorted(spenders)

    def _shift(self, read: Callable[[Sample], Estimate | None]) -> _MeanShift | None:
        """Return how a figure moved, over the rows that have it on both sides, or None if none has."""
        sides = []
        for row in self.rows:
            in_control = read(row.control)
            with_cut = read(row.cut)
            if in_control and with_cut:
                sides.append(_Sides(in_control, with_cut, row.cut.runs))
        return _MeanShift.over(sides)

    def _cost_shift(self, spender: BilledReviewer, unit: LedgerUnit) -> _MeanShift | None:
        """Return how a reviewer's cost moved, or None if a row where it reviewed doesn't say."""
        if (spender, unit) not in self._cost_shifts:
            sides = [self._costs_in(row, spender, unit) for row in self.rows]
            known = [both for both in sides if both]
            self._cost_shifts[spender, unit] = _MeanShift.over(known) if len(known) == len(sides) else None
        return self._cost_shifts[spender, unit]

    def _costs_in(self, row: ComparedRow, spender: BilledReviewer, unit: LedgerUnit) -> _Sides | None:
        """Return a reviewer's cost on both sides. Runs that have gone silent on a cut review are no saving."""
        in_control = row.control.cost(spender, unit)
        with_cut = row.cut.cost(spender, unit)
        if in_control is None or with_cut is None:
            return None
        told_in_control = row.control.share_told(spender.review)
        if self._is_cut(spender) and told_in_control:
            told_with_cut = row.cut.share_told(spender.review)
            if not told_with_cut:
                return None
            with_cut *= told_in_control / told_with_cut
        return _Sides(in_control, with_cut, row.cut.runs)

    def without_cost(self, unit: LedgerUnit) -> list[BilledReviewer]:
        """Return the reviewers of the cut reviews that the saving leaves out, since their cost is unknown."""
        return [spender for spender in self._spenders if self._is_cut(spender) and not self._cost_shift(spender, unit)]

    def saving(self, unit: LedgerUnit) -> Estimate | None:
        """Return how much less the cut reviews cost, less what other reviews clearly cost more. None is unknown."""
        of_cut_reviews = []
        moved = Estimate()
        for spender in self._spenders:
            shift = self._cost_shift(spender, unit)
            if not self._is_cut(spender):
                if shift and shift.is_a_rise:
                    moved += shift.change
            elif shift:
                of_cut_reviews.append(shift.change)
            elif self._use_changed(spender):
                return None
        if not of_cut_reviews:
            return None
        return (on_same_runs(of_cut_reviews) + moved) * -1

    def _use_changed(self, spender: BilledReviewer) -> bool:
        """Say whether a reviewer came or went with the cut, so that no saving can be told without its cost."""
        for row in self.rows:
            if abs(row.cut.share_with(spender) - row.control.share_with(spender)) > LEAST_DROP_IN_USE:
                return True
        return False

    def promised(self, unit: LedgerUnit) -> float | None:
        """Return what replay promised for a run, in the mix of rows that the compared runs have."""
        total = 0.0
        is_known = False
        for row in self.rows:
            saved = row.promised.tokens if unit is LedgerUnit.TOKENS else row.promised.money
            if saved is not None and row.promised.runs:
                total += saved / row.promised.runs * row.cut.runs
                is_known = True
        return total / self.runs if is_known else None

    def rises(self, unit: LedgerUnit) -> list[Rise]:
        """Return where the cost has moved to. A loop that takes more passes explains the rise of its lanes."""
        rises = self._more_passes()
        longer_loops = {rise.spender.review for rise in rises if rise.spender}
        for spender in self._spenders:
            shift = self._cost_shift(spender, unit)
            if shift and shift.is_a_rise and not (shift.old and spender.review in longer_loops):
                rises.append(shift.rise(RiseKind.LANE, spender))
        for kind, shift in self._side_effects.items():
            if shift and shift.is_a_rise:
                rises.append(shift.rise(kind))
        return rises

    def _more_passes(self) -> list[Rise]:
        rises = []
        for loop in sorted(self._loops):
            shift = self._shift(methodcaller("passes", loop))
            if shift and shift.is_a_rise:
                rises.append(shift.rise(RiseKind.PASSES, BilledReviewer(loop, "")))
        return rises

    @cached_property
    def _loops(self) -> set[str]:
        loops: set[str] = set()
        for row in self.rows:
            loops |= row.cut.loops & row.control.loops
        return loops

    @cached_property
    def _side_effects(self) -> dict[RiseKind, _MeanShift | None]:
        return {RiseKind.TIME: self._shift(Sample.seconds), RiseKind.REWORK: self._shift(Sample.rework)}

    def unchecked(self, unit: LedgerUnit) -> list[RiseKind]:
        """Return the places to which the cost could have moved unseen, since the records don't tell of them."""
        kinds = []
        if not self._loops:
            kinds.append(RiseKind.PASSES)
        if not any(self._cost_shift(spender, unit) for spender in self._spenders if spender.lane):
            kinds.append(RiseKind.LANE)
        return kinds + [kind for kind, shift in self._side_effects.items() if shift is None]
