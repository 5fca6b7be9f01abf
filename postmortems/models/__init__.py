"""What `postmortems` stores."""

from .documents import DELIVERED, Addressed, Decision, Document, Source, run_id
from .runs import FormerRun, ReviewPlace, StoredRun
from .settings import IngestSettings
from .spending import SpendingAmounts, StoredSum, WeeklySpending
from .swept import Part, Posting, PullRequest, Revert

__all__ = [
    "DELIVERED",
    "Addressed",
    "Decision",
    "Document",
    "FormerRun",
    "IngestSettings",
    "Part",
    "Posting",
    "PullRequest",
    "Revert",
    "ReviewPlace",
    "Source",
    "SpendingAmounts",
    "StoredRun",
    "StoredSum",
    "WeeklySpending",
    "run_id",
]
