"""What a URL's query asks of the report and of the run list."""

import re
from dataclasses import replace
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.db.models import Q, QuerySet
from django.http import QueryDict

from dialboard.rules.measure_keys import Measure, read_measure
from dialboard.rules.measures import ALL_RUNS, EXCLUDED_RUNS
from dialboard.rules.weeks import Week
from dialboard.tallies.forms import ScopeForm
from dialboard.tallies.periods import NamedPeriod
from dialboard.tallies.scope import Scope
from dialboard.web.api import problems
from dialboard.web.paging import CountedRows
from postmortems.models import IngestSettings, StoredRun
from postmortems.parsing import values
from postmortems.parsing.address import pull_request

from .report import Report, build_report

MAX_MEASURES = 120
_NAMES_A_PULL_REQUEST = re.compile(r"#\d+$|/pulls?/\d")


def requested_report(query: QueryDict, week: Week | None, unless_asked: NamedPeriod | None = None) -> Report:
    """Return the report that ends with `week`, unless the query names another. With neither, return the latest.

    It is of one week, unless the query gives a start or a period. `unless_asked` is the period if no week is named.
    """
    form = ScopeForm(query)
    if not form.is_valid():
        raise BadRequest(problems(form))
    asked = form.cleaned_data
    last = asked["to"] or asked["week"] or week
    start = form.named_period or asked["from"] or asked["week"]
    if start is None and last is None:
        start = unless_asked
    return build_report(start, last, **form.filters())


def wants_long_form(query: QueryDict) -> bool:
    return bool(forms.BooleanField(required=False).clean(query.get("long")))


class MeasuresField(forms.CharField):
    """One measure, or several with commas between."""

    def __init__(self) -> None:
        super().__init__(max_length=6000, required=False)

    def clean(self, value: Any) -> list[Measure]:
        texts = _split(super().clean(value))
        measures = [measure for measure in map(read_measure, texts) if measure]
        if len(measures) < len(texts) or len(measures) > MAX_MEASURES:
            raise forms.ValidationError("This is not a figure of the report.")
        return measures


class RunSearchForm(ScopeForm):
    """The run list's query. `behind` keeps the runs that add to a figure, and `without` those that don't."""

    q = forms.CharField(max_length=200, required=False)
    pr = forms.IntegerField(min_value=1, max_value=2**31 - 1, required=False)
    behind = MeasuresField()
    without = MeasuresField()
    other_than = forms.RegexField(r"^[\w.,-]+\Z", max_length=6000, required=False)

    def scope(self) -> Scope:
        return replace(super().scope(), other_than=self.cleaned_data["other_than"])

    def clean_other_than(self) -> tuple[str, ...]:
        try:
            return tuple(values.change_type(name) for name in _split(self.cleaned_data["other_than"]))
        except ValueError as error:
            raise forms.ValidationError(f"Expected {error}.") from None

    def clean_behind(self) -> list[Measure]:
        behind: list[Measure] = self.cleaned_data["behind"]
        return [] if behind == [ALL_RUNS] else behind

    @property
    def is_search(self) -> bool:
        """Whether it asks for more than the tallies can tell."""
        asked = self.cleaned_data
        if asked["q"] or asked["pr"]:
            return True
        return bool(asked["without"] and asked["behind"]) or asked["without"] == [EXCLUDED_RUNS]

    def rows(self) -> CountedRows[StoredRun]:
        """Return the runs that it finds, ready for paging."""
        runs = self._runs()
        total = runs.count() if self.is_search else self._count_from_tallies()
        return CountedRows(runs if total else runs.none(), total)

    def _runs(self) -> QuerySet[StoredRun]:
        """Excluded runs are found only by their own figure, or by a search for them."""
        asked = self.cleaned_data
        scope = self.scope()
        runs = scope.runs(*asked["behind"])
        if asked["without"]:
            runs = runs.exclude(pk__in=scope.runs(*asked["without"]))
        if not asked["behind"] and not asked["q"]:
            runs = runs.filter(excluded=False)
        if asked["pr"]:
            runs = runs.filter(pr=asked["pr"])
        for word in asked["q"].casefold().split():
            runs = runs.filter(_matching(word))
        return runs

    def _count_from_tallies(self) -> int:
        """Unlike a count of rows, this takes no longer as runs are added."""
        scope = self.scope()
        behind = self.cleaned_data["behind"] or [ALL_RUNS]
        return scope.count(*behind) - scope.count(*self.cleaned_data["without"])


def _split(text: str) -> list[str]:
    return [name for name in text.split(",") if name]


def _matching(word: str) -> Q:
    """Return the runs that a word finds. `#41`, `owner/name#41` and a pull request's URL don't find #410 too."""
    if not _NAMES_A_PULL_REQUEST.search(word):
        return Q(search__contains=word)
    try:
        repo, pr = pull_request(word)
    except ValueError:
        return Q(search__contains=word)
    if repo:
        return Q(repo=IngestSettings.current().current_name(repo), pr=pr)
    return Q(search__regex=rf"#{pr}( |$)")
