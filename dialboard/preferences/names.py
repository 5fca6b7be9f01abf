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
    lanes: list[str]
    models: list[str]
    payers: list[str]
    """The models and lanes that a price can apply to, which include the lanes that only verify."""


def names_seen() -> NamesSeen:
    """Return the names in all the runs that count."""
    totals = Scope().totals()
    loops = {measure.loop for measure in totals.of(LaneMeasure)}
    verifiers = {measure.verifier for measure in totals.of(VerifierMeasure)}
    lanes = {measure.lane for measure in totals.of(LaneMeasure) if measure.lane}
    models = {measure.model for measure in totals.of(ModelSeenMeasure)}
    paying_lanes = {read_meter(measure.meter).paid_by for measure in totals.of(MeterMeasure)} - {""}
    return NamesSeen(
        reviews=sorted(loops | verifiers),
        lanes=sorted(lanes),
        models=sorted(models),
        payers=sorted(models | lanes | paying_lanes),
    )
