import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.db.models import Q, QuerySet
from django.http import QueryDict

from dialboard.accounts.api import problems
from dialboard.rules.measure_keys import Measure, read_measure
from dialboard.rules.measures import ALL_RUNS, EXCLUDED_RUNS
from dialboard.rules.weeks import Week
from dialboard.tallies.forms import ScopeForm
from dialboard.tallies.scope import Scope, latest_week, today
from dialboard.web.fields import ReasonField
from postmortems.decisions import correctable, read_correction
from postmortems.models import IngestSettings, StoredRun
from postmortems.parsing import Run
from postmortems.parsing.address import pull_request

from .figures import Report, build_report

MAX_MEASURES = 120


def requested_report(query: QueryDict, week: Week | None) -> Report:
    """`week` is the last week, unless the query names another. With neither, it is the latest that has runs."""
    form = ScopeForm(query)
    if not form.is_valid():
        raise BadRequest(problems(form))
    scope = form.scope()
    last = scope.last or week or latest_week() or Week.of(today())
    first = scope.first or last
    return build_report(min(first, last), max(first, last), **scope.filters)


def _listed(text: str) -> list[str]:
    return [name for name in text.split(",") if name]


def _matching(word: str) -> Q:
    """`#41`, `owner/name#41` and a pull request's URL find that one, and not #410 too."""
    if re.search(r"#\d+$|/pulls?/\d", word):
        with suppress(ValueError):
            repo, pr = pull_request(word)
            return (
                Q(repo=IngestSettings.current().current_name(repo), pr=pr) if repo else Q(search__regex=rf"#{pr}( |$)")
            )
    return Q(search__contains=word)


class MeasuresField(forms.CharField):
    """One measure, or several with commas between."""

    def __init__(self) -> None:
        super().__init__(max_length=6000, required=False)

    def clean(self, value: Any) -> list[Measure]:
        texts = _listed(super().clean(value))
        measures = [measure for measure in map(read_measure, texts) if measure]
        if len(measures) < len(texts) or len(measures) > MAX_MEASURES:
            raise forms.ValidationError("This is not a figure of the report.")
        return measures


class RunSearchForm(ScopeForm):
    """`behind` keeps the runs that add to a figure, and `without` those that don't."""

    q = forms.CharField(max_length=200, required=False)
    pr = forms.IntegerField(min_value=1, max_value=2**31 - 1, required=False)
    behind = MeasuresField()
    without = MeasuresField()
    other_than = forms.RegexField(r"^[\w.,-]+\Z", max_length=6000, required=False)

    def scope(self) -> Scope:
        return replace(super().scope(), other_than=tuple(_listed(self.cleaned_data["other_than"])))

    def clean_behind(self) -> list[Measure]:
        behind: list[Measure] = self.cleaned_data["behind"]
        return [] if behind == [ALL_RUNS] else behind

    @property
    def is_search(self) -> bool:
        """Whether it asks for more than the tallies can tell."""
        data = self.cleaned_data
        return bool(
            data["q"] or data["pr"] or (data["without"] and data["behind"]) or data["without"] == [EXCLUDED_RUNS]
        )

    def runs(self) -> QuerySet[StoredRun]:
        """Excluded runs are found only by their own figure, or by a search for them."""
        data, scope = self.cleaned_data, self.scope()
        found = scope.runs(*data["behind"])
        if data["without"]:
            found = found.exclude(pk__in=scope.runs(*data["without"]))
        if not data["behind"] and not data["q"]:
            found = found.filter(excluded=False)
        for word in data["q"].casefold().split():
            found = found.filter(_matching(word))
        return found.filter(pr=data["pr"]) if data["pr"] else found

    def count(self) -> int:
        """From the tallies where they can tell, so that it doesn't grow with the corpus."""
        if self.is_search:
            return self.runs().count()
        data, scope = self.cleaned_data, self.scope()
        return scope.count(*(data["behind"] or [ALL_RUNS])) - scope.count(*data["without"])


class ReasonForm(forms.Form):
    reason = ReasonField()


class CorrectionForm(forms.Form):
    path = forms.ChoiceField(label="Field")
    value = forms.CharField(max_length=200, help_text="As a dial block would write it, or “unknown”.")
    reason = ReasonField()

    def __init__(self, run: Run, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id="correction_%s")
        self.fields["path"] = forms.ChoiceField(label="Field", choices=[(path, path) for path in correctable(run)])

    def clean_value(self) -> Any:
        if "path" not in self.cleaned_data:
            return None
        try:
            return read_correction(self.cleaned_data["path"], self.cleaned_data["value"])
        except ValueError as error:
            raise forms.ValidationError(f"Expected {error}.") from None
