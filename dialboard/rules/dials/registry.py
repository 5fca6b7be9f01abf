"""The dials that every row of the table sets. docs/adding-a-dial.md shows how to add one."""

from postmortems.parsing.vocabulary import DUAL, PLAN, POST_PR, SINGLE

from .base import Dial
from .lanes import LanesDial
from .passes import PassesDial
from .verifiers import FrontendDial, QaPassDial

_REGISTERED: list[Dial] = [
    LanesDial(PLAN, starter=(DUAL, SINGLE, SINGLE, SINGLE), floor=DUAL),
    LanesDial(POST_PR, starter=(DUAL, SINGLE, SINGLE, SINGLE), floor=DUAL),
    PassesDial(PLAN, starter=(3, 3, 1, 1)),
    PassesDial(POST_PR, starter=(3, 3, 1, 1)),
    FrontendDial(),
    QaPassDial(),
]

DIALS: dict[str, Dial] = {registered.name: registered for registered in _REGISTERED}
