"""From a figure to the runs behind it, and back to words."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import quote, urlencode

from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Link, Text, TextCell, absent, cell
from dialboard.rules.measure_keys import Measure
from dialboard.rules.measures import MissingKeyMeasure
from dialboard.rules.rates import Rate

from .scope import Scope


class Links:
    """Makes links to the run list, within one scope. `link(12, measure)` leads to the runs that add to the measure."""

    def __init__(self, scope: Scope) -> None:
        self.start = f"{reverse('runs')}?{urlencode(scope.query)}"

    def __call__(self, label: str | int, measure: Measure) -> Link:
        return Link(_written(label), self.url(measure))

    def url(self, measure: Measure) -> str:
        return self._url("behind", str(measure))

    def without(self, runs: int, measure: Measure) -> Link:
        """Return a link to the runs that add nothing to the measure."""
        return Link(_written(runs), self._url("without", str(measure)))

    def any_of(self, label: str | int, measures: Iterable[Measure]) -> Link:
        """Return a link to the runs that add to any of the measures."""
        return Link(_written(label), self._url("behind", ",".join(map(str, measures))))

    def share(self, rate: Rate, hits: Measure, among: Measure) -> Text:
        """Return “3 of 12 runs”, with each number linked."""
        return [self(rate.hits, hits), " of ", self(words.count(rate.n, "run"), among)]

    def rate(self, rate: Rate | None, hits: Measure, among: Measure) -> TextCell:
        """Return a table's cell with the share, and its percentage and interval under it."""
        if rate is None:
            return absent("no answers")
        note = [f"{words.percent(rate.value)}, likely {words.interval(rate)}"]
        return cell(*self.share(rate, hits, among), note=note)

    def _url(self, relation: str, measures: str) -> str:
        return f"{self.start}&{relation}={_quoted(measures)}"


@lru_cache(maxsize=4096)
def _quoted(measures: str) -> str:
    return quote(measures, safe="/,")


def _written(label: str | int) -> str:
    return f"{label:,}" if isinstance(label, int) else label


_PART_WORDS = {
    **words.REVIEWS,
    **words.STAGES,
    "passes": "answered",
    "findings": "with findings",
    "paid_findings": "with findings and tokens",
    "compared": "beside another lane",
    "low": "certain",
    "high": "possible",
    "spent": "with cost and findings known",
    "hit": "caught something",
}


def describe(measures: Sequence[Measure]) -> str:
    """Return in words what the measures have in common."""
    first = measures[0]
    if any(type(measure) is not type(first) for measure in measures):
        return "Runs"
    if isinstance(first, MissingKeyMeasure):
        return f"{first.title} · {first.key}"
    described = [first.title]
    for position, part in enumerate(first.parts):
        if part and all(measure.parts[position] == part for measure in measures):
            described.append(_PART_WORDS.get(part) or part.replace("_", " "))
    return " · ".join(described)
