"""How many runs kept to their plans. The page of deviations words these numbers, and the report's JSON has them."""

from dataclasses import dataclass
from typing import Self

from dialboard.rules.compliance import ComplianceStatus
from dialboard.rules.measure_keys import Counted
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.table_measures import ComplianceMeasure

from .base import Figure, Period


@dataclass(frozen=True)
class ComplianceFigure(Figure):
    conduct: dict[str, int]

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        """A run alone can't tell. `rules.table_counts` counts it beside its plan."""
        return iter(())

    @classmethod
    def read(cls, period: Period) -> Self:
        statuses = [*map(str, ComplianceStatus), "floors_not_checked"]
        return cls({status: period.totals[ComplianceMeasure(status)].total for status in statuses})
