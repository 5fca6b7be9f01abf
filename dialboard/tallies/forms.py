"""A scope as a URL's query says it."""

from typing import Any

from django import forms

from dialboard.rules.weeks import Week
from dialboard.team.fields import LabelField, RepositoryField
from postmortems.models import Conventions

from .scope import UNKNOWN, Scope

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
    change_type = LabelField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["from"] = WeekField(required=False)

    def scope(self) -> Scope:
        data = self.cleaned_data
        first, last = data["from"] or data["week"], data["to"] or data["week"]
        if first and last and first > last:
            first, last = last, first
        repo = data["repo"] and Conventions.current().current_name(data["repo"])
        return Scope(first, last, repo, data["zone"], data["change_type"])
