"""Each dial, defined once: its ladder, and how a run is judged against it."""

from functools import lru_cache

from postmortems.parsing import values
from postmortems.parsing.vocabulary import STARTER_LOOPS

from .base import Dial, RunFacts, Settings, Trial, Value
from .effort import REVIEWERS, EffortDial, effort_roles
from .lanes import LanesDial
from .passes import PassesDial
from .verifiers import FrontendDial, QaPassDial

__all__ = ["DIALS", "REVIEWERS", "Dial", "RunFacts", "Settings", "Trial", "Value", "dial", "dials_of", "in_order"]

DIALS: dict[str, Dial] = {
    each.name: each
    for each in (*map(LanesDial, STARTER_LOOPS), *map(PassesDial, STARTER_LOOPS), FrontendDial(), QaPassDial())
}
"""The dials that every row sets. There is also one effort dial for each role, which a row may leave unset."""


@lru_cache(maxsize=256)
def dial(text: str) -> Dial:
    """Raises ValueError with what was expected."""
    name = values.key(text[:100])
    if name.startswith("effort_"):
        return EffortDial(values.name(name.removeprefix("effort_")))
    if name not in DIALS:
        raise ValueError(f"one of {', '.join(DIALS)} or effort.ROLE")
    return DIALS[name]


def in_order(*settings: Settings) -> list[Dial]:
    """The fixed dials, then the effort dials that any of these sets."""
    return [*DIALS.values(), *map(dial, sorted(set().union(*settings) - DIALS.keys()))]


def dials_of(work: RunFacts, *settings: Settings) -> list[Dial]:
    """The dials that a run may have something to say about."""
    return in_order({f"effort.{role}": "" for role in effort_roles(work)}, *settings)
