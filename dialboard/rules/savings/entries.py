"""One entry of the ledger: a dial-down or a trial, as it was made."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from dialboard.rules.cut_trials import CutTrial, LoweredCell, Stint
from dialboard.rules.cuts import Cut, bots_in
from dialboard.rules.promises import Promise, RowPromise
from dialboard.rules.table import type_of, zone_row

from .comparison import share_a_review


@dataclass(frozen=True)
class LedgerEntry:
    """`rows` are those whose runs it is judged on. A dial-down has the `version` that made it.

    A cut of bots has no rows, and is a trial or has the number of its `cancellation`.
    """

    cuts: Sequence[Cut]
    cells: Sequence[LoweredCell]
    stints: Sequence[Stint]
    rows: Sequence[RowPromise]
    promise: Promise | None
    """None for a dial-down from before promises were kept."""
    by: str
    reason: str
    trial: CutTrial | None = None
    version: int | None = None
    cancellation: int | None = None

    @classmethod
    def of_trial(cls, trial: CutTrial) -> Self:
        return cls(
            cuts=trial.cuts,
            cells=trial.cells,
            stints=_without_seams(trial.stints),
            rows=[] if trial.bots else trial.promise.rows,
            promise=trial.promise,
            by=trial.stints[0].by,
            reason=trial.stints[0].reason,
            trial=trial,
        )

    @property
    def anchor(self) -> str:
        """Its place on the ledger's page."""
        if self.trial:
            return f"trial-{self.trial.id}"
        if self.cancellation:
            return f"cancellation-{self.cancellation}"
        return f"version-{self.version}-{self.cuts[0].profile.replace('/', '-')}"

    @property
    def started(self) -> datetime:
        return self.stints[0].start

    @property
    def dial_names(self) -> frozenset[str]:
        return frozenset(cut.dial for cut in self.cuts) | {cell.dial for cell in self.cells}

    @property
    def bots(self) -> frozenset[str]:
        return bots_in(self.cuts)

    def holds_at(self, moment: datetime) -> bool:
        return any(stint.has(moment) for stint in self.stints)

    def covers(self, profile: str) -> bool:
        """Say whether it is judged on runs of this row of today's table."""
        for row in self.rows:
            is_split_off = row.profile == zone_row(profile) and type_of(profile) not in row.other_than
            if row.profile == profile or is_split_off:
                return True
        return False

    def is_blurred_by(self, other: "LedgerEntry", first: datetime, until: datetime) -> bool:
        """Say whether the other cut changed the same review of the same runs, from `first` to `until` or this end."""
        if other is self or not share_a_review(self.dial_names, other.dial_names):
            return False
        if not (self._shares_rows(other) or other._shares_rows(self)):
            return False
        last = min(self.stints[-1].end or until, until)
        for stint in other.stints:
            for moment in (stint.start, stint.end):
                if moment and first < moment < last:
                    return True
        return False

    def _shares_rows(self, other: "LedgerEntry") -> bool:
        return any(self.covers(row.profile) for row in other.rows if row.profile)


def _without_seams(stints: Sequence[Stint]) -> list[Stint]:
    """Return the stints, with each that starts as the last one ends joined to it."""
    joined: list[Stint] = []
    for stint in stints:
        start = stint.start
        if joined and joined[-1].end == start:
            start = joined.pop().start
        joined.append(Stint(start=start, end=stint.end))
    return joined
