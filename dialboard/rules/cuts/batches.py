"""Runs that every cut treats alike, gathered by equal outlines so that each outline is replayed once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .cut import DialTarget, Lowered
from .parts import replay_part
from .sheet import PartOutline, RunSheet, SheetPart
from .sums import ReplaySums, add_quantities


@dataclass
class _EqualParts:
    """`runs` has a bit for each run with this outline, by its place in the batch. `amounts` are summed over them."""

    amounts: list[dict[str, int]]
    runs: int = 0


@dataclass
class _MarkedSums:
    """Sums whose runs are sets of bits, so that a run which is in two of them is counted once."""

    sums: ReplaySums = field(default_factory=ReplaySums)
    judged: int = 0
    no_answer: int = 0
    protected: int = 0
    missing: int = 0
    missing_by_name: int = 0

    def add(self, other: "_MarkedSums") -> None:
        self.sums.add(other.sums)
        self.judged |= other.judged
        self.no_answer |= other.no_answer
        self.protected |= other.protected
        self.missing |= other.missing
        self.missing_by_name |= other.missing_by_name


class _PartsOfOneName:
    """One loop, or one verifier, in all the runs of a batch."""

    def __init__(self) -> None:
        self.targets: set[DialTarget] = set()
        self._by_outline: dict[PartOutline, _EqualParts] = {}
        self._replays: dict[Lowered, _MarkedSums] = {}

    def add(self, part: SheetPart, run_bit: int) -> None:
        equal = self._by_outline.get(part.outline)
        if equal is None:
            equal = _EqualParts([{} for _ in part.amounts])
            self._by_outline[part.outline] = equal
            self.targets.update(part.outline.targets)
        equal.runs |= run_bit
        for total, amount in zip(equal.amounts, part.amounts, strict=True):
            add_quantities(total, amount)

    def replay(self, lowered: Lowered) -> _MarkedSums:
        if lowered not in self._replays:
            self._replays[lowered] = self._replay_each_outline(lowered)
        return self._replays[lowered]

    def _replay_each_outline(self, lowered: Lowered) -> _MarkedSums:
        marked = _MarkedSums()
        for outline, equal in self._by_outline.items():
            replayed = replay_part(outline, lowered)
            marked.sums.add_part(replayed, equal.amounts, equal.runs.bit_count())
            if replayed.judged:
                marked.judged |= equal.runs
            if replayed.no_answer:
                marked.no_answer |= equal.runs
            if replayed.protected:
                marked.protected |= equal.runs
            if replayed.missed.ids:
                marked.missing_by_name |= equal.runs
            if replayed.missed.ids or replayed.missed.unnamed:
                marked.missing |= equal.runs
        return marked


class RunBatch:
    """Some runs of one zone and change type. It remembers its replays, so never alter what it returns."""

    def __init__(self, zone: int | None, change_type: str, sheets: Iterable[tuple[str, RunSheet]]) -> None:
        """`sheets` are the runs' ids, each with its sheet."""
        self.zone = zone
        self.change_type = change_type
        self.run_ids: list[str] = []
        self.unknown_surfaces = 0
        parts: defaultdict[tuple[str, bool], _PartsOfOneName] = defaultdict(_PartsOfOneName)
        for place, (run_id, sheet) in enumerate(sheets):
            self.run_ids.append(run_id)
            if not sheet.surfaces_known:
                self.unknown_surfaces += 1
            for part in sheet.parts:
                # A loop and a verifier may share a name.
                parts[part.name, part.outline.loop is None].add(part, 1 << place)
        self._parts = dict(parts)

    @property
    def dials_by_part(self) -> dict[tuple[str, bool], set[str]]:
        """For each loop and verifier, the dials that can change it."""
        return {key: {target.dial for target in parts.targets} for key, parts in self._parts.items()}

    def add_findings_and_costs(self, sums: ReplaySums, lowered: Lowered) -> None:
        """Add what these settings would have missed and saved, without counting the runs."""
        for marked in self._replays(lowered):
            sums.add(marked.sums)

    def replay(self, lowered: Lowered) -> ReplaySums:
        marked = self._together(lowered)
        sums = marked.sums
        sums.runs = (marked.judged | marked.no_answer | marked.protected).bit_count()
        sums.judged = marked.judged.bit_count()
        sums.no_answer = marked.no_answer.bit_count()
        sums.protected = marked.protected.bit_count()
        return sums

    def runs_missing(self, lowered: Lowered) -> tuple[list[str], list[str]]:
        """Return the runs that might have shipped a finding: those where one has a name, and then the others."""
        marked = self._together(lowered)
        return self._ids_of(marked.missing_by_name), self._ids_of(marked.missing & ~marked.missing_by_name)

    def _replays(self, lowered: Lowered) -> Iterator[_MarkedSums]:
        for parts in self._parts.values():
            its_own = lowered & parts.targets
            if its_own:
                yield parts.replay(its_own)

    def _together(self, lowered: Lowered) -> _MarkedSums:
        together = _MarkedSums()
        for marked in self._replays(lowered):
            together.add(marked)
        return together

    def _ids_of(self, bits: int) -> list[str]:
        if not bits:
            return []
        return [run_id for place, run_id in enumerate(self.run_ids) if bits >> place & 1]
