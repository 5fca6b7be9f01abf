"""From a number to the runs behind it."""

from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from dialboard.rules.measure_keys import Measure
from dialboard.rules.rates import Rate

from . import words
from .blocks import Link, Text, TextCell, absent, cell


class RunLinks:
    """Makes links to the run list. `link(12, measure)` leads to the runs that add to the measure.

    `start` is the run list's address, with the query that chooses a period and any filters.
    """

    def __init__(self, start: str) -> None:
        self.start = start

    def __call__(self, label: str | int, measure: Measure) -> Link:
        return Link(_written(label), self.url(measure))

    def url(self, measure: Measure) -> str:
        return f"{self.start}&behind={_quoted(measure)}"

    def url_of_any(self, measures: Iterable[Measure]) -> str:
        return f"{self.start}&behind={','.join(map(_quoted, measures))}"

    def without(self, runs: int, measure: Measure) -> Link:
        """Return a link to the runs that add nothing to the measure."""
        return Link(_written(runs), f"{self.start}&without={_quoted(measure)}")

    def any_of(self, label: str | int, measures: Iterable[Measure]) -> Link:
        """Return a link to the runs that add to any of the measures."""
        return Link(_written(label), self.url_of_any(measures))

    def runs(self, runs: int, measure: Measure) -> Link:
        """Return a link that says “12 runs”."""
        return self(words.count(runs, "run"), measure)

    def share(self, rate: Rate, hits: Measure, among: Measure | list[Measure]) -> Text:
        """Return “3 of 12 runs”, with each number linked. The 12 may be the runs behind any of several measures."""
        measures = among if isinstance(among, list) else [among]
        return [self(rate.hits, hits), " of ", self.any_of(words.count(rate.n, "run"), measures)]

    def rate(self, rate: Rate | None, hits: Measure, among: Measure | list[Measure]) -> TextCell:
        """Return a table's cell with the share, and its percentage and interval under it."""
        if rate is None:
            return absent("no answers")
        return cell(*self.share(rate, hits, among), note=[words.likely(rate)])


@lru_cache(maxsize=4096)
def _quoted(measure: Measure) -> str:
    return quote(str(measure), safe="/")


def _written(label: str | int) -> str:
    return f"{label:,}" if isinstance(label, int) else label
