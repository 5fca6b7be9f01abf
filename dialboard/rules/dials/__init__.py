"""Each dial, defined once: its ladder, its words, and how a run is judged against it."""

from .base import Dial, RunFacts, Settings, Trial, Value
from .effort import REVIEWERS
from .lookup import ZONE, dial, dials_of, dials_shown, in_order, is_open, judged_dial, read_dial
from .registry import DIALS

__all__ = [
    "DIALS",
    "REVIEWERS",
    "ZONE",
    "Dial",
    "RunFacts",
    "Settings",
    "Trial",
    "Value",
    "dial",
    "dials_of",
    "dials_shown",
    "in_order",
    "is_open",
    "judged_dial",
    "read_dial",
]
