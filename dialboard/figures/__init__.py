"""The report's figures. Each is one class that counts a run, reads the sums, and words them. No Django."""

from dialboard.rules.attribution import Attribution
from dialboard.rules.measure_keys import Measure
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.shadows import count_shadows
from postmortems.parsing import Run

from .acceptance import AcceptanceFigure
from .base import Figure
from .bill import BillFigure
from .caps import CapsFigure
from .compliance import ComplianceFigure
from .costs import CostsFigure
from .coverage import CoverageFigure
from .findings import FindingsFigure
from .judgments import JudgmentsFigure
from .lanes import LanesFigure
from .later_passes import LaterPassesFigure
from .models import ModelsFigure
from .only_one_lane import OnlyOneLaneFigure
from .reviewers import ReviewersFigure
from .unplaced_tokens import UnplacedTokensFigure
from .verifiers import VerifiersFigure

FIGURES: list[type[Figure]] = [
    BillFigure,
    FindingsFigure,
    CostsFigure,
    UnplacedTokensFigure,
    LanesFigure,
    LaterPassesFigure,
    CapsFigure,
    OnlyOneLaneFigure,
    ReviewersFigure,
    VerifiersFigure,
    ModelsFigure,
    JudgmentsFigure,
    AcceptanceFigure,
    CoverageFigure,
    ComplianceFigure,
]
"""Every figure, in the order of the report."""


def count_run(run: Run, attribution: Attribution) -> dict[Measure, int]:
    """Return what a run adds to each measure. Zeros are left out, so the runs that have one are the runs behind it."""
    return count_reviewed(ReviewedRun(run, attribution))


def count_reviewed(reviewed: ReviewedRun) -> dict[Measure, int]:
    """Return the same as `count_run`, for a caller that has more to ask of the run."""
    parts = [figure.count(reviewed) for figure in FIGURES]
    parts.append(count_shadows(reviewed.run))
    counts: dict[Measure, int] = {ALL_RUNS: 1}
    for part in parts:
        for measure, value in part:
            if value:
                counts[measure] = counts.get(measure, 0) + value
    return counts
