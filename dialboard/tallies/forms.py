"""A scope as a URL's query says it."""

from typing import Any

from django import forms

from dialboard.rules.weeks import Week
from dialboard.web.fields import ReadField, RepositoryField
from postmortems.models import IngestSettings
from postmortems.parsing import values

from .periods import NamedPeriod
from .scope import UNKNOWN, Scope, first_week, known_change_types, known_repos, latest_week, today

ZONES = [("", "All zones"), *((str(zone), f"Zone {zone}") for zone in range(4)), (UNKNOWN, "No zone")]


class WeekField(forms.Field):
    def to_python(self, value: Any) -> Week | None:
        try:
            return Week.parse(value) if value else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class PeriodField(forms.Field):
    def to_python(self, value: Any) -> NamedPeriod | None:
        try:
            return NamedPeriod.parse(value) if value else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class ScopeForm(forms.Form):
    """`week` is short for the same `from` and `to`. A `period` ends with `to`, or else the latest week with runs."""

    week = WeekField(required=False)
    to = WeekField(required=False)
    period = PeriodField(required=False)
    repo = RepositoryField(required=False)
    zone = forms.ChoiceField(choices=ZONES, required=False)
    change_type = ReadField(values.change_type, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["from"] = WeekField(required=False)

    @property
    def named_period(self) -> NamedPeriod | None:
        """The period that it asks for by name. A week to start from overrules that."""
        period: NamedPeriod | None = self.cleaned_data["period"]
        return None if self.cleaned_data["from"] else period

    def scope(self) -> Scope:
        first, last = self._weeks()
        return Scope(first, last, other_than=(), **self.filters())

    def filters(self) -> dict[str, str]:
        """Return the repository, zone and change type that it asks for."""
        data = self.cleaned_data
        repo = data["repo"] and IngestSettings.current().current_name(data["repo"])
        return Scope(repo=repo, zone=data["zone"], change_type=data["change_type"]).filters

    def _weeks(self) -> tuple[Week | None, Week | None]:
        data = self.cleaned_data
        last = data["to"] or data["week"]
        if period := self.named_period:
            last = last or latest_or_this_week()
            return period.first_week(last), last
        first = data["from"] or data["week"]
        if first and last and first > last:
            return last, first
        return first, last


def latest_or_this_week() -> Week:
    return latest_week() or Week.of(today())


def filter_choices(scope: Scope) -> dict[str, object]:
    """Return what the filter bar offers. Whatever is chosen is always among it."""
    chosen = [week for week in (scope.first, scope.last) if week]
    now = Week.of(today())
    weeks = {*min(first_week() or now, now).through(now)[-260:], *chosen}
    return {"weeks": sorted(weeks, reverse=True), **run_filter_choices(scope)}


def run_filter_choices(scope: Scope) -> dict[str, object]:
    """Return the same, without the weeks."""
    return {
        "scope": scope,
        "repos": sorted({*known_repos(), scope.repo} - {""}),
        "zones": ZONES,
        "change_types": [*sorted({*known_change_types(), scope.change_type} - {"", UNKNOWN}), UNKNOWN],
    }
