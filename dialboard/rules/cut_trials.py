"""A trial: some cuts that run for a while with no evidence. Once there is a table, they are exceptions in it."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Self

from postmortems.parsing.record import Frozen

from .cuts import Cut, bots_in
from .dials import Settings, Value, dial
from .edits import EXCEPTION_DAYS
from .promises import Promise
from .table import CellNote, RefusedError, zone_row


class LoweredCell(CellNote):
    old: Value
    to: Value


class Stint(Frozen):
    """A stretch of time in which a cut held. With no `end`, it holds until the table changes again."""

    start: datetime
    end: datetime | None = None

    def has(self, moment: datetime) -> bool:
        return self.start <= moment and (self.end is None or moment < self.end)


class TrialStint(Stint):
    end: datetime
    by: str
    reason: str


class CutTrial(Frozen):
    """It has a stint for its start, and one for each renewal."""

    id: int
    cuts: list[Cut]
    rows: list[str]
    """The rows that the table had at the start."""
    had_table: bool
    """Whether a table had been adopted at the start."""
    cells: list[LoweredCell] = []
    """Every cell that it has lowered."""
    restored: list[CellNote] = []
    """The cells that the answer to an alarm took out of it."""
    stints: list[TrialStint] = []
    ended_by: str = ""
    """Who ended its latest stint early."""
    promise: Promise

    @property
    def started(self) -> datetime:
        return self.stints[0].start

    @property
    def until(self) -> datetime:
        return self.stints[-1].end

    @property
    def bots(self) -> frozenset[str]:
        """The bots that it turns off. A trial that has any has no other cuts, and no place in the table."""
        return bots_in(self.cuts)

    def runs_at(self, moment: datetime) -> bool:
        return any(stint.has(moment) for stint in self.stints)

    def renewed(self, stint: TrialStint) -> Self:
        """Return it with one more stint. One that is under way gives way to the new one."""
        if self.stints and stint.end <= self.until:
            raise RefusedError("This trial already runs for longer than that. To stop it sooner, end it.")
        earlier = self.ended(stint.start, by="").stints
        return self.model_copy(update={"stints": [*earlier, stint], "ended_by": ""})

    def ended(self, now: datetime, by: str) -> Self:
        stints = [stint.model_copy(update={"end": min(stint.end, now)}) for stint in self.stints]
        return self.model_copy(update={"stints": stints, "ended_by": by})

    def has_restored(self, cell: CellNote) -> bool:
        return any(restored.is_at(cell.profile, cell.dial) for restored in self.restored)

    def with_cells(self, cells: Iterable[LoweredCell]) -> Self:
        """Return it with those of these cells that it doesn't have yet."""
        known = {(cell.profile, cell.dial) for cell in self.cells}
        added = [cell for cell in cells if (cell.profile, cell.dial) not in known]
        return self.model_copy(update={"cells": self.cells + added})


def new_stint(now: datetime, days: int, by: str, reason: str) -> TrialStint:
    if not 1 <= days <= EXCEPTION_DAYS:
        raise RefusedError(f"A trial lasts from 1 to {EXCEPTION_DAYS} days.")
    return TrialStint(start=now, end=now + timedelta(days), by=by, reason=reason)


def total_days(stints: Iterable[TrialStint]) -> int:
    """Return how many days the stints last in all, to the nearest day and at least one. An overlap counts once."""
    total = timedelta()
    counted_until = None
    for stint in sorted(stints, key=lambda stint: stint.start):
        start = max(stint.start, counted_until or stint.start)
        if stint.end > start:
            total += stint.end - start
            counted_until = stint.end
    return max(1, math.floor(total / timedelta(days=1) + 0.5))


def row_at_start(profile: str, rows_at_start: Sequence[str]) -> str:
    """Return the row that this row's items were in when a trial started."""
    return profile if profile in rows_at_start else zone_row(profile)


def as_before_trials(settings: Settings, profile: str, trials: Sequence[CutTrial]) -> dict[str, Value]:
    """Return what a row's runs had, with each setting that a trial allowed put back to what the row had before.

    Otherwise a trial's cut would pass for the row's own setting, and could be adopted with no evidence.
    """
    restored = dict(settings)
    for trial in reversed(trials):
        row = row_at_start(profile, trial.rows)
        for cell in trial.cells:
            had = restored.get(cell.dial)
            if had is None or cell.profile not in (profile, row):
                continue
            if not dial(cell.dial).is_below(had, cell.to):
                restored[cell.dial] = dial(cell.dial).higher(had, cell.old)
    return restored
