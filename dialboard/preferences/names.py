"""The names that the runs use, against which the page checks the lead's settings."""

from dataclasses import dataclass

from dialboard.figures.cost_measures import ModelSeenMeasure
from dialboard.figures.lanes import LaneMeasure
from dialboard.figures.verifiers import VerifierMeasure
from dialboard.rules.bill_measures import MeterMeasure
from dialboard.rules.meters import read_meter
from dialboard.tallies.scope import Scope


@dataclass(frozen=True)
class NamesSeen:
    """Each list is sorted. `reviews` has the loops and the verifiers."""

    reviews: list[str]
    loops: list[str]
    lanes: list[str]
    models: list[str]
    payer_lanes: list[str]
    """The lanes that a price can apply to, which include those that only verify or review in shadow."""
    loop_lanes: list[tuple[str, str]]
    """Each loop with each lane that is on its bill."""

    @property
    def payers(self) -> list[str]:
        return sorted({*self.models, *self.payer_lanes})


def names_seen() -> NamesSeen:
    """Return the names in all the runs that count."""
    totals = Scope().totals()
    loops = {measure.loop for measure in totals.of(LaneMeasure)}
    verifiers = {measure.verifier for measure in totals.of(VerifierMeasure)}
    lanes = {measure.lane for measure in totals.of(LaneMeasure) if measure.lane}
    models = {measure.model for measure in totals.of(ModelSeenMeasure)}
    meters = [read_meter(measure.meter) for measure in totals.of(MeterMeasure)]
    paying_lanes = {meter.paid_by for meter in meters if meter.paid_by}
    return NamesSeen(
        reviews=sorted(loops | verifiers),
        loops=sorted(loops),
        lanes=sorted(lanes),
        models=sorted(models),
        payer_lanes=sorted(lanes | paying_lanes),
        loop_lanes=sorted({(meter.review, meter.lane) for meter in meters if meter.in_a_loop}),
    )
