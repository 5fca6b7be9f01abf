"""Loops that their cap stopped while they were still finding."""

from dataclasses import dataclass
from typing import Literal, Self

from dialboard.display import words
from dialboard.display.blocks import Section, TextCell, TextTable, cell
from dialboard.display.links import RunLinks
from dialboard.rules.measure_keys import Counted, Measure, Totals
from dialboard.rules.reviewed_run import ReviewedRun

from .base import Figure, Period, review_order


@dataclass(frozen=True)
class CapMeasure(Measure):
    """Runs that reached a loop's cap, and those that certainly or possibly had a finding in the last pass."""

    topic = "cap"
    title = "At the cap"

    loop: str
    cap: int
    figure: Literal["reached", "low", "high"]


@dataclass(frozen=True)
class CappedLoops:
    loop: str
    cap: int
    reached: int
    still_finding_low: int
    still_finding_high: int


@dataclass(frozen=True)
class CapsFigure(Figure):
    capped_loops: list[CappedLoops]

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        for loop, still_finding in reviewed.at_cap.items():
            cap = reviewed.run.passes_of(loop).cap or 0
            yield CapMeasure(loop, cap, "reached"), 1
            yield CapMeasure(loop, cap, "low"), still_finding.low
            yield CapMeasure(loop, cap, "high"), still_finding.high

    @classmethod
    def read(cls, period: Period) -> Self:
        caps = {(measure.loop, measure.cap) for measure in period.totals.of(CapMeasure)}
        rows = [_read_cap(period.totals, loop, cap) for loop, cap in caps]
        return cls(sorted(rows, key=lambda row: (review_order(row.loop), row.cap)))

    def section(self, period: Period) -> Section:
        rows = [_cells(row, period.link) for row in self.capped_loops]
        return Section(
            "caps",
            "Stopped by the cap while still finding",
            ["The last pass had a finding, so nobody reviewed its fix. A range means that the counts can't tell."],
            [TextTable(["Loop", "Reached the cap", "Still finding"], rows)],
            "No loop is known to have reached its cap.",
        )


def _read_cap(totals: Totals, loop: str, cap: int) -> CappedLoops:
    return CappedLoops(
        loop=loop,
        cap=cap,
        reached=totals[CapMeasure(loop, cap, "reached")].total,
        still_finding_low=totals[CapMeasure(loop, cap, "low")].total,
        still_finding_high=totals[CapMeasure(loop, cap, "high")].total,
    )


def _cells(row: CappedLoops, link: RunLinks) -> list[TextCell]:
    still_finding = words.span(row.still_finding_low, row.still_finding_high)
    return [
        cell(words.loop(row.loop), note=[f"cap of {row.cap}"]),
        cell(link.runs(row.reached, CapMeasure(row.loop, row.cap, "reached"))),
        cell(link(still_finding, CapMeasure(row.loop, row.cap, "high"))),
    ]
