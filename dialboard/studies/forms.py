"""The options of a study and of a rule, for pages, routes and commands alike."""

from typing import Any

from django import forms

from postmortems.parsing.tree import printable

from .scoring.qualification import Rule
from .scoring.study import Severity


class ScoringForm(forms.Form):
    min_severity = forms.ChoiceField(
        label="Count defects from",
        choices=[(each.value, each.value) for each in Severity],
        required=False,
    )

    def clean_min_severity(self) -> Severity:
        return Severity(self.cleaned_data["min_severity"] or Severity.LOW)


class RuleForm(ScoringForm):
    baseline = forms.CharField(max_length=200, help_text="The lane that you have.")
    candidate = forms.CharField(max_length=200, help_text="The lane that you might add.")
    new_defects = forms.IntegerField(
        min_value=1,
        max_value=100_000,
        required=False,
        initial=Rule.new_defects,
        help_text="It needs at least so many verified defects that the baseline missed.",
    )
    extra_false = forms.IntegerField(
        label="Extra false findings",
        min_value=0,
        max_value=100_000,
        required=False,
        initial=Rule.extra_false,
        help_text="It may have at most so many more than the baseline.",
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        data |= {name: printable(data[name]) for name in ("baseline", "candidate") if name in data}
        if "candidate" in data and data["candidate"].casefold() == data.get("baseline", "").casefold():
            self.add_error("candidate", "It must be another lane than the baseline.")
        return data

    def rule(self) -> Rule:
        return Rule(**{name: v for name in RuleForm.base_fields if (v := self.cleaned_data[name]) is not None})
