"""What a figure is, and what it is read from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self, TypeVar

from dialboard.display.blocks import Section, Text
from dialboard.display.charts import Chart
from dialboard.display.links import RunLinks
from dialboard.rules.bills import Bill
from dialboard.rules.measure_keys import Counted, Totals
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.reviewed_run import ReviewedRun
from postmortems.parsing.vocabulary import STARTER_LOOPS, STARTER_VERIFIERS

F = TypeVar("F", bound="Figure")
_STARTERS = STARTER_LOOPS + STARTER_VERIFIERS


@dataclass(frozen=True)
class Figure(ABC):
    """One part of the report. Each figure is a frozen dataclass whose fields are keys of the report's JSON."""

    @staticmethod
    @abstractmethod
    def count(reviewed: ReviewedRun) -> Counted:
        """Yield what one run adds to each of the figure's measures: a whole number, never below zero."""

    @classmethod
    @abstractmethod
    def read(cls, period: "Period") -> Self:
        """Return the figure for a period, from the sums of its measures."""

    def section(self, period: "Period") -> Section | None:
        """Return the figure's section of the report, if it has one."""
        return None

    def sentence(self, period: "Period") -> Text:
        """Return what the figure adds to the report's opening sentences, if anything."""
        return []

    def chart(self, period: "Period") -> Chart | None:
        """Return the chart that stands beside the figure's section, if it has one."""
        return None


@dataclass(frozen=True)
class Period:
    """The weeks and filters of one report: the sums of its runs, and what else the figures need."""

    totals: Totals
    link: RunLinks
    bill: Bill
    unreadable_documents: int
    inbox_url: str
    _figures: dict[type[Figure], Figure] = field(default_factory=dict, init=False)

    @property
    def currency(self) -> str:
        return self.bill.currency

    @property
    def runs(self) -> int:
        return self.totals[ALL_RUNS].total

    def figure(self, kind: type[F]) -> F:
        """Return a figure for this period. Each is read once."""
        if kind not in self._figures:
            self._figures[kind] = kind.read(self)
        figure = self._figures[kind]
        assert isinstance(figure, kind)
        return figure


def review_order(name: str) -> tuple[int, str]:
    """Return a key that sorts the starter loops first, then the starter verifiers, then the others by name."""
    if name in _STARTERS:
        return _STARTERS.index(name), name
    return len(_STARTERS), name


def in_order(names: Iterable[str]) -> list[str]:
    """Return the names of loops or verifiers, each once, in the order of the report."""
    return sorted(set(names), key=review_order)
