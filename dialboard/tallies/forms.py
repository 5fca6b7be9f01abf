"""A scope as a URL's query says it."""

from typing import Any

from django import forms

from dialboard.rules.weeks import Week
from dialboard.web.fields import ReadField, RepositoryField
from postmortems.models import IngestSettings
from postmortems.parsing import values

from .scope import UNKNOWN, Scope, first_week, known_change_types, known_repos, today

ZONES = [("", "All zones"), *((str(zone), f"Zone {zone}") for zone in range(4)), (UNKNOWN, "No zone")]


class WeekField(forms.Field):
    def to_python(self, value: Any) -> Week | None:
        try:
            return Week.parse(value) if value else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class ScopeForm(forms.Form):
    """`week` is short for the same `from` and `to`."""

    week = WeekField(required=False)
    to = WeekField(required=False)
    repo = RepositoryField(required=False)
    zone = forms.ChoiceField(choices=ZONES, required=False)
    change_type = ReadField(values.change_type, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["from"] = WeekField(required=False)

    def scope(self) -> Scope:
        data = self.cleaned_data
        first, last = data["from"] or data["week"], data["to"] or data["week"]
        if first and last and first > last:
            first, last = last, first
        repo = data["repo"] and IngestSettings.current().current_name(data["repo"])
        return Scope(first, last, repo, data["zone"], data["change_type"])


def filter_choices(scope: Scope) -> dict[str, object]:
    """What the filter bar offers. Whatever is chosen is always among it."""
    chosen = [week for week in (scope.first, scope.last) if week]
    now = Week.of(today())
    weeks = {*min(first_week() or now, now).through(now)[-260:], *chosen}
    return {
        "scope": scope,
        "weeks": sorted(weeks, reverse=True),
        "repos": sorted({*known_repos(), scope.repo} - {""}),
        "zones": ZONES,
        "change_types": [*sorted({*known_change_types(), scope.change_type} - {"", UNKNOWN}), UNKNOWN],
    }
