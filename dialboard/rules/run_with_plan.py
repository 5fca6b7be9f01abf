"""A run beside what it should have had: its plan, or else the table of its day."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from . import dials
from .dials import OFF, ON, LaneDial, RunFacts, Settings, Trial, Value, dials_of
from .floors import KNOWN_SURFACES, floors_among
from .plans import Plan, standard, without_lanes_on
from .table import Table
from .yields import Result


class RowForRun(NamedTuple):
    """`profile` is None, and there are no settings, for a run that has no zone or no table."""

    profile: str | None
    settings: Settings


@dataclass(frozen=True)
class RunWithPlan:
    """A run with its plan, if it has one, and the table in force on its date, if one was adopted."""

    facts: RunFacts
    plan: Plan | None
    table: Table | None
    at: datetime

    @cached_property
    def floors(self) -> list[str]:
        return floors_among(self.facts.surfaces, self.table.surfaces if self.table else KNOWN_SURFACES)

    def row(self, zone: int | None) -> RowForRun:
        """Return what the table gives such a run in this zone. Nobody asked it for a provisional setting."""
        if self.table is None or zone is None:
            return RowForRun(None, {})
        change_type = self.facts.run.change_type
        if self.plan and not change_type:
            change_type = self.plan.change_type
        profile, settings = standard(self.table, zone, change_type, bool(self.floors))
        rows = (profile, self.table.row_for(zone, change_type))
        for cell in self.table.provisional:
            if cell.profile in rows:
                settings.pop(cell.dial, None)
        return RowForRun(profile, settings)

    @cached_property
    def ran_in(self) -> RowForRun:
        return self.row(self.facts.run.effective_zone)

    @cached_property
    def origin(self) -> RowForRun:
        """The item's own row, before any deviation."""
        if self.plan:
            return RowForRun(self.plan.origin, self.plan.usual)
        run = self.facts.run
        return self.ran_in if run.zone in (None, run.effective_zone) else self.row(run.zone)

    @cached_property
    def expected(self) -> Settings:
        """The least that it should have had. Empty where nothing says."""
        if self.plan:
            return self.plan.settings
        if self.table is None or self.ran_in.profile is None:
            return {}
        settings = without_lanes_on(self.ran_in.settings)
        for exception in self.table.in_force(self.at):
            dial = dials.dial(exception.dial)
            if exception.profile != self.ran_in.profile or (self.floors and dial.floor):
                continue
            if dial.is_below(exception.value, settings.get(dial.name)):
                settings[dial.name] = exception.value
        if self.floors:
            settings |= dict.fromkeys(self._lanes_cut_anywhere(self.table), ON)
        return settings

    def _lanes_cut_anywhere(self, table: Table) -> list[str]:
        """Return the dials of the lanes that a row or an exception turns off, and that a floor must bring back."""
        turned_off = [exception.dial for exception in table.in_force(self.at)]
        for settings in table.rows.values():
            turned_off += [name for name, setting in settings.items() if setting == OFF]
        return [name for name in turned_off if isinstance(dials.dial(name), LaneDial)]

    @cached_property
    def _unaudited(self) -> Settings:
        """What it would have had with no audit and no deviation up. Only the lanes that are on here cover another."""
        if self.plan is None:
            return self.expected
        turned_off = {name: setting for name, setting in self.plan.usual.items() if setting == OFF}
        return self.plan.dials | turned_off | self.plan.audited

    @cached_property
    def trials(self) -> dict[str, dict[Value, Trial]]:
        """By dial and target."""
        by_dial = {}
        for dial in dials_of(self.facts, self.expected):
            if self.facts.run.measured_only and not dial.is_seen_in(self.facts):
                continue
            its_trials = dial.trials_under(self.facts, self.expected, self._unaudited)
            by_dial[dial.name] = {trial.target: trial for trial in its_trials}
        return by_dial

    def trial(self, name: str, target: Value) -> Trial | None:
        return self.trials.get(name, {}).get(target)

    def result(self, name: str, target: Value) -> Result | None:
        """Return what the effort above the target bought, or None if the run paid for none.

        Skipping what its plan called for is no answer.
        """
        trial = self.trial(name, target)
        if trial and trial.result is Result.HIT:
            return Result.HIT
        dial = dials.dial(name)
        planned = self.expected.get(name) if self.plan else None
        if planned and dial.is_below(target, planned) and dial.may_have_skipped(self.facts, planned):
            return Result.NO_ANSWER
        return trial.result if trial else None

    def is_short_of_lanes(self, dial: LaneDial) -> bool:
        """Say whether the lane's loop ran single where it should have been dual, which accounts for a missing lane."""
        planned = self.expected.get(dial.single_or_dual.name)
        return planned is not None and dial.single_or_dual.skipped(self.facts, planned)

    def settings_had(self) -> dict[str, Value]:
        """Return the settings that ran, for each dial that the record tells of. The plan is no proof of one."""
        settings = {}
        for dial in dials_of(self.facts, self.expected):
            had = dial.had(self.facts, self.expected.get(dial.name))
            if had is not None:
                settings[dial.name] = had
        return settings
