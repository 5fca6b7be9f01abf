"""What each lane did in some runs, from the tallies."""

from dataclasses import dataclass

from dialboard.figures.lanes import LaneMeasure
from dialboard.figures.reviewers import LaneWorkMeasure, WorkCount
from dialboard.rules.measure_keys import Totals
from postmortems.parsing.vocabulary import Loop, Stage


@dataclass(frozen=True)
class LaneWork:
    """One lane in one loop. `LaneWorkMeasure` says what the counts mean."""

    loop: Loop
    lane: str
    runs: int
    reviews: int
    failed: int
    unknown: int
    cut_short: int
    findings: int
    compared: int
    unconfirmed: int
    addressed: int
    dismissed: int

    @property
    def unanswered(self) -> int:
        return self.failed + self.unknown

    @property
    def has_a_count(self) -> bool:
        return self.findings > 0 or self.reviews > self.unanswered

    @property
    def mostly_unanswered(self) -> bool:
        return self.unanswered * 2 > self.reviews

    def measure(self, figure: WorkCount) -> LaneWorkMeasure:
        return LaneWorkMeasure(self.loop, self.lane, figure)


def work_by_loop(totals: Totals) -> dict[Loop, list[LaneWork]]:
    """Return each loop's lanes, in the order of their names."""
    lanes = {(measure.loop, measure.lane) for measure in totals.of(LaneWorkMeasure)}
    by_loop: dict[Loop, list[LaneWork]] = {}
    for loop, lane in sorted(lanes):
        by_loop.setdefault(loop, []).append(work_of(totals, loop, lane))
    return by_loop


def work_of(totals: Totals, loop: Loop, lane: str) -> LaneWork:
    def total(figure: WorkCount) -> int:
        return totals[LaneWorkMeasure(loop, lane, figure)].total

    return LaneWork(
        loop=loop,
        lane=lane,
        runs=totals[LaneWorkMeasure(loop, lane, "reviews")].runs,
        reviews=total("reviews"),
        failed=total("failed"),
        unknown=total("unknown"),
        cut_short=total("cut_short"),
        findings=sum(totals[measure].total for measure in findings_measures(loop, lane)),
        compared=total("compared"),
        unconfirmed=total("unconfirmed"),
        addressed=total("addressed"),
        dismissed=total("dismissed"),
    )


def findings_measures(loop: Loop, lane: str) -> list[LaneMeasure]:
    return [LaneMeasure(loop, stage, lane, "findings") for stage in Stage]
