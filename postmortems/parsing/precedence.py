"""Which of several sources gives a value, and what the others said."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from . import fields
from .record import Record
from .vocabulary import ValueOrigin

T = TypeVar("T")

_RANK = {origin: rank for rank, origin in enumerate(ValueOrigin)}


class Sourced(NamedTuple, Generic[T]):
    value: T
    origin: ValueOrigin


@dataclass(frozen=True)
class Disagreement:
    path: str
    kept: str
    others: list[str]


@dataclass
class Provenance:
    """What a merge notes as it goes: where each value came from, what lost, and what to warn of."""

    origins: dict[str, ValueOrigin] = field(default_factory=dict)
    disagreements: list[Disagreement] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def compare(self, path: str, kept: Any, stated: Iterable[Any]) -> bool:
        """Note the stated values that differ from the one kept, and say whether there are any."""
        others = sorted({fields.show(path, value) for value in stated if value != kept})
        if others:
            self.disagreements.append(Disagreement(path, fields.show(path, kept), others))
        return bool(others)


def weakest_first(records: Iterable[Record]) -> list[Record]:
    """Measurements, then wrap-ups, then postmortems. Those of one kind stay in the order they were written."""
    return sorted(records, key=lambda record: _RANK[record.origin])


def best_cost(stated: list[Sourced[T]]) -> Sourced[T]:
    """The winner among tokens, times, models or efforts, given weakest first. A measurement beats any self-report."""
    measured = [claim for claim in stated if claim.origin is ValueOrigin.MEASUREMENT]
    return (measured or stated)[-1]
