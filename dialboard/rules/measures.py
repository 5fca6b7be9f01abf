"""The measures of a run that belong to no figure of the report."""

from dataclasses import dataclass
from typing import Literal

from .measure_keys import Measure


@dataclass(frozen=True)
class RunsMeasure(Measure):
    """How many runs there are. An excluded run has no other measure."""

    topic = "runs"
    title = "Runs"

    figure: Literal["all", "excluded"]


@dataclass(frozen=True)
class ShadowMeasure(Measure):
    """What a lane did as a shadow."""

    topic = "shadow"
    title = "In shadow"

    lane: str
    figure: Literal["reviews", "no_answer", "findings"]


ALL_RUNS = RunsMeasure("all")
EXCLUDED_RUNS = RunsMeasure("excluded")
