"""Each dial, defined once: its ladder, its words, and how a run is judged against it."""

from .base import OFF, ON, Dial, RunFacts, Settings, Trial, Value
from .bots import BotDial
from .effort import REVIEWERS
from .lanes import LanesDial
from .lookup import ZONE, dial, dials_of, dials_shown, in_order, is_open, judged_dial, lane_dial, read_dial
from .one_lane import LaneDial, lane_dial_name, lanes_off
from .registry import DIALS

__all__ = [
    "DIALS",
    "OFF",
    "ON",
    "REVIEWERS",
    "ZONE",
    "BotDial",
    "Dial",
    "LaneDial",
    "LanesDial",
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
    "lane_dial",
    "lane_dial_name",
    "lanes_off",
    "read_dial",
]
