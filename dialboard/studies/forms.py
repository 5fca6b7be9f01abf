"""The options of a study and of a rule, for pages, routes and commands alike."""

from typing import Any

from django import forms

from postmortems.parsing.tree import printable

from .scoring.fields import MAX_NAME
from .scoring.qualification import Rule
from .scoring.study import Severity

_LARGEST_COUNT = 100_000


class ScoringForm(forms.Form):
    min_severity = forms.ChoiceField(
        label="Count defects from",
        choices=[(severity.value, severity.value) for severity in Severity],
        required=False,
    )

    def clean_min_severity(self) -> Severity:
        return Severity(self.cleaned_data["min_severity"] or Severity.LOW)


class RuleForm(ScoringForm):
    baseline = forms.CharField(label="Baseline", max_length=MAX_NAME, help_text="The lane that you have.")
    candidate = forms.CharField(label="Candidate", max_length=MAX_NAME, help_text="The lane that you might add.")
    new_defects = forms.IntegerField(
        label="New defects",
        min_value=1,
        max_value=_LARGEST_COUNT,
        required=False,
        initial=Rule.new_defects,
        help_text="It needs at least so many verified defects that the baseline missed.",
    )
    extra_false = forms.IntegerField(
        label="Extra false findings",
        min_value=0,
        max_value=_LARGEST_COUNT,
        required=False,
        initial=Rule.extra_false,
        help_text="It may have at most so many more than the baseline.",
    )

    def clean_baseline(self) -> str:
        return printable(self.cleaned_data["baseline"])

    def clean_candidate(self) -> str:
        candidate = printable(self.cleaned_data["candidate"])
        if candidate.casefold() == self.cleaned_data.get("baseline", "").casefold():
            raise forms.ValidationError("It must be another lane than the baseline.")
        return candidate

    def rule(self) -> Rule:
        """Return the rule of a valid form. A number that was left empty takes its default."""
        given: dict[str, Any] = {}
        for name in RuleForm.base_fields:
            if self.cleaned_data[name] is not None:
                given[name] = self.cleaned_data[name]
        return Rule(**given)
