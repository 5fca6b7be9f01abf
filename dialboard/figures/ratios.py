"""Spending for each finding."""

from collections.abc import Callable
from dataclasses import dataclass

from dialboard.display import words
from dialboard.display.blocks import Text, TextCell, absent, cell
from dialboard.display.links import RunLinks
from dialboard.rules.measure_keys import Measure, Totals
from dialboard.rules.rates import per


@dataclass(frozen=True)
class Ratio:
    """Spending against findings, over the runs that have both."""

    runs: int
    spent: int
    findings: int
    per_finding: float | None


@dataclass(frozen=True)
class RatioMeasures:
    """The two measures that a ratio is read from."""

    spent: Measure
    findings: Measure

    def read(self, totals: Totals) -> Ratio | None:
        """Return the ratio, or None if no run gives both its parts."""
        spent = totals[self.spent]
        if not spent.runs:
            return None
        findings = totals[self.findings].total
        return Ratio(spent.runs, spent.total, findings, per(spent.total, findings))

    def cell(self, ratio: Ratio | None, write: Callable[[float], str], link: RunLinks) -> TextCell:
        """Return a table's cell for the ratio, with what it is based on. `write` words an amount."""
        if ratio is None:
            return absent("unknown")
        runs = link.runs(ratio.runs, self.spent)
        if ratio.per_finding is None:
            return cell(link("no finding", self.spent), note=[f"for {write(ratio.spent)} in ", runs])
        note: Text = [link(words.count(ratio.findings, "finding"), self.findings), " in ", runs]
        return cell(link(write(ratio.per_finding), self.spent), note=note)
