"""The sums of a replay, before they are priced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .parts import PartReplay


@dataclass
class ReplaySums:
    """`saved` and `added` are quantities by the text of their meter. A lower effort adds the cost of its shadows."""

    runs: int = 0
    judged: int = 0
    no_answer: int = 0
    protected: int = 0
    low: int = 0
    high: int = 0
    saved: dict[str, int] = field(default_factory=dict)
    added: dict[str, int] = field(default_factory=dict)
    lower_bound: bool = False
    rough: bool = False
    at_most: bool = False

    def add(self, other: "ReplaySums") -> None:
        self.runs += other.runs
        self.judged += other.judged
        self.no_answer += other.no_answer
        self.protected += other.protected
        self.low += other.low
        self.high += other.high
        add_quantities(self.saved, other.saved)
        add_quantities(self.added, other.added)
        self.lower_bound |= other.lower_bound
        self.rough |= other.rough
        self.at_most |= other.at_most

    def add_part(self, replayed: PartReplay, amounts: Sequence[Mapping[str, int]], runs: int = 1) -> None:
        """Add the findings and costs of a part that so many runs share. `amounts` are those of all of them.

        The runs themselves are left to the caller to count, since each may have several parts.
        """
        missed = replayed.missed.span
        self.low += missed.low * runs
        self.high += missed.high * runs
        for place in replayed.saved:
            add_quantities(self.saved, amounts[place])
        for place in replayed.added:
            add_quantities(self.added, amounts[place])
        self.lower_bound |= replayed.lower_bound
        self.rough |= replayed.rough
        self.at_most |= replayed.at_most


def add_quantities(total: dict[str, int], more: Mapping[str, int]) -> None:
    """Add to a total in place. `Counter.update` takes several times as long."""
    for meter, quantity in more.items():
        total[meter] = total.get(meter, 0) + quantity
