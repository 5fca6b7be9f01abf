"""How a cut has turned out, and the verdict on it."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from dialboard.rules.promises import Promise
from dialboard.rules.watches import AuditWatch

from .comparison import LEAST_AUDITS, Comparison, Rise, RiseKind
from .entries import LedgerEntry
from .estimates import Estimate
from .following import AuditResults, Unfollowed
from .samples import LedgerUnit

LEAST_RUNS = 10
"""With fewer runs since the cut, a comparison is thin."""
ERRORS_FOR_A_SAVING = 2.0
KEPT_PROMISE = 0.5
"""A cut has worked if it delivers this share of its promise."""
LEAST_ESCAPES = 2


class CutVerdict(StrEnum):
    COUNTING = "counting"
    NO_RUNS = "no_runs"
    ALARM = "alarm"
    NOT_FOLLOWED = "not_followed"
    UNKNOWN = "unknown"
    STILL_PAID = "still_paid"
    THIN = "thin"
    MOVED = "moved"
    NO_SAVING = "no_saving"
    ESCAPES = "escapes"
    LESS = "less_than_promised"
    WORKED = "worked"


@dataclass(frozen=True)
class EscapeCounts:
    """The escapes of the runs since a cut and of the runs before it, and how many runs those are."""

    since: int
    runs_since: int
    before: int
    runs_before: int

    @property
    def have_risen(self) -> bool:
        """Whether there are several since, at more than twice the rate before."""
        if self.since < LEAST_ESCAPES:
            return False
        return not self.runs_before or self.since * self.runs_before > 2 * self.before * self.runs_since


@dataclass(frozen=True)
class CutOutcome:
    """Savings are for one run that had the cut, unless a name says otherwise. None is unknown."""

    entry: LedgerEntry
    is_counting: bool
    """The runs are being counted again, so it has no figures."""
    promise: Promise
    comparison: Comparison
    audits: AuditResults
    escapes: EscapeCounts
    unfollowed: list[Unfollowed]
    alarms: list[AuditWatch]
    is_blurred: bool
    """Another cut of the same review began or ended among the compared runs."""
    prices_changed: bool
    flat_saved: float
    """What flat prices have cost less since, in all."""
    currency: str

    @cached_property
    def savings(self) -> dict[LedgerUnit, Estimate | None]:
        return {unit: self.comparison.saving(unit) for unit in LedgerUnit}

    @cached_property
    def unit(self) -> LedgerUnit:
        """What it is judged in: money, unless only tokens can be set against the promise."""
        if self.savings[LedgerUnit.MONEY] is None:
            return LedgerUnit.TOKENS
        if self.savings[LedgerUnit.TOKENS] is None:
            return LedgerUnit.MONEY
        money_compares = self._promised(LedgerUnit.MONEY) and not self.prices_changed
        if self._promised(LedgerUnit.TOKENS) and not money_compares:
            return LedgerUnit.TOKENS
        return LedgerUnit.MONEY

    @property
    def saving(self) -> Estimate | None:
        return self.savings[self.unit]

    @property
    def promised(self) -> float | None:
        return self._promised(self.unit)

    def _promised(self, unit: LedgerUnit) -> float | None:
        if unit is LedgerUnit.MONEY and self.promise.currency != self.currency:
            return None
        return self.comparison.promised(unit)

    def promised_a_run(self, unit: LedgerUnit) -> float | None:
        """Return the promise in the mix of rows of the compared runs or, with none, in the mix that was replayed."""
        if self.comparison.runs:
            return self.comparison.promised(unit)
        return self.promise.tokens_a_run if unit is LedgerUnit.TOKENS else self.promise.money_a_run

    def saved_in_all(self, unit: LedgerUnit) -> float | None:
        """Return the saving over all the compared runs, with any flat price that has ended."""
        saving = self.savings[unit]
        flat = self.flat_saved if unit is LedgerUnit.MONEY else 0
        if saving is None:
            return flat or None
        return saving.value * self.comparison.runs + flat

    @cached_property
    def rises(self) -> list[Rise]:
        """Where the cost has moved to. Too few runs show nothing."""
        return [] if self.has_few_runs else self.comparison.rises(self.unit)

    @property
    def has_few_runs(self) -> bool:
        compared = self.comparison
        return compared.runs < LEAST_RUNS or compared.audits_as_control + compared.runs_before < LEAST_AUDITS

    @property
    def is_ignored(self) -> bool:
        """Whether the runs follow none of its cuts."""
        return sum(found.is_ignored for found in self.unfollowed) == len(self.entry.cuts)

    @cached_property
    def verdict(self) -> CutVerdict:
        if self.is_counting:
            return CutVerdict.COUNTING
        if self.alarms:
            return CutVerdict.ALARM
        if not self.comparison.runs_since:
            return CutVerdict.NO_RUNS
        if self.is_ignored:
            return CutVerdict.NOT_FOLLOWED
        if self.saving is None:
            return CutVerdict.UNKNOWN
        if self.has_few_runs:
            return CutVerdict.THIN
        return self._verdict_on(self.saving)

    def _verdict_on(self, saving: Estimate) -> CutVerdict:
        promised = self.promised or 0
        enough = KEPT_PROMISE * promised
        is_clear = saving.low(ERRORS_FOR_A_SAVING) > 0
        is_short = saving.value < enough
        if self.rises and (is_short or not is_clear):
            return CutVerdict.MOVED
        if not is_clear:
            return CutVerdict.NO_SAVING if saving.high(ERRORS_FOR_A_SAVING) <= enough else CutVerdict.THIN
        if any(rise.kind in (RiseKind.TIME, RiseKind.REWORK) for rise in self.rises):
            return CutVerdict.MOVED
        if self.escapes.have_risen:
            return CutVerdict.ESCAPES
        # A lighter check was promised the whole cost of the check, as the most that it could save.
        if is_short and not self.promise.at_most:
            return CutVerdict.LESS
        return CutVerdict.WORKED
