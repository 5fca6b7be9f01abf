"""A run's sheet: all that a replay needs of it, in a form that is quick to store, read and compare.

A sheet has a part for each loop and verifier. A part's outline says who found what in which pass. It has no amounts
and no names of findings, so many runs have the same outline, and it is replayed once for them all.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from dialboard.rules.bot_overlap import BotOverlap

from .cut import DialTarget, already_off

FORMAT = 1
"""Raise this when the stored form changes. A sheet in another form is passed over until its run is counted again."""


class DialAnswer(StrEnum):
    """What a run that paid for more than a target can say of it."""

    ANSWERED = "answered"
    NO_ANSWER = "no_answer"
    PROTECTED = "protected"


class Reported(NamedTuple):
    """Some findings: those with an id, each by its place in the part's `names`, and a count of the rest."""

    ids: frozenset[int]
    unnamed: int

    @property
    def any(self) -> bool:
        return bool(self.ids or self.unnamed)


class LighterReview(NamedTuple):
    """A shadow that repeated a review at a lower effort."""

    target: DialTarget
    found: Reported
    answered: bool


class LaneReport(NamedTuple):
    """What one lane found in the passes `first` to `last`. `repeats` are the ids that an earlier pass had too."""

    lane: str
    first: int
    last: int
    found: Reported
    repeats: frozenset[int]
    lighter: tuple[LighterReview, ...]


class Round(NamedTuple):
    """One pass or, where the counts are lumped, all the passes of a stage. A clean lane needs no report."""

    phase: str
    first: int
    is_one_pass: bool
    reports: tuple[LaneReport, ...]
    unanswered_lanes: tuple[str, ...]


class LanelessCount(NamedTuple):
    """Findings that are given for a pass, but for none of its lanes."""

    number: int
    findings: int


class LoopOutline(NamedTuple):
    """`rounds` are in the order of their passes. Where they are `by_commit`, the lanes were not in step."""

    lanes: tuple[str, ...]
    primary: str
    rounds: tuple[Round, ...]
    laneless: tuple[LanelessCount, ...]
    by_commit: bool = False


class TargetAnswer(NamedTuple):
    """Outside a loop, it also gives what the target would have missed, and whether its saving is only an upper end."""

    target: DialTarget
    answer: DialAnswer
    low: int = 0
    high: int = 0
    at_most: bool = False


class CostPlace(NamedTuple):
    """What one of a part's costs paid for. `lane` is empty, and `number` None, where they are unknown.

    With `lighter`, only that setting takes it away. For an effort it is the review that a shadow repeated or, if
    `is_shadow`, that shadow, which would be paid for instead.
    """

    lane: str
    number: int | None
    rough: bool = False
    lighter: DialTarget | None = None
    is_shadow: bool = False


class PartOutline(NamedTuple):
    """`loop` is None for a verifier."""

    answers: tuple[TargetAnswer, ...]
    loop: LoopOutline | BotOverlap | None
    costs: tuple[CostPlace, ...]

    @property
    def targets(self) -> list[DialTarget]:
        """The settings that bear on its replay."""
        targets = [its_answer.target for its_answer in self.answers]
        if isinstance(self.loop, BotOverlap):
            targets += map(already_off, self.loop.lanes)
        return targets


@dataclass(frozen=True)
class SheetPart:
    """`name` is a loop's, or the dial's of a verifier. `amounts` has, for each of the outline's costs, its meters."""

    name: str
    outline: PartOutline
    amounts: list[dict[str, int]]
    names: list[str]


@dataclass(frozen=True)
class RunSheet:
    parts: list[SheetPart]
    surfaces_known: bool


_OUTLINE = TypeAdapter(PartOutline)


def sheet_json(sheet: RunSheet) -> dict[str, Any]:
    """Return a sheet as it is stored. Each outline is text of its own, so that equal ones are read once."""
    parts = []
    for part in sheet.parts:
        parts.append([part.name, _OUTLINE.dump_json(part.outline).decode(), part.amounts, part.names])
    return {"format": FORMAT, "surfaces_known": sheet.surfaces_known, "parts": parts}


def read_sheet(stored: dict[str, Any]) -> RunSheet | None:
    """Return the sheet that was stored, or None if another version of Dialboard wrote it in another form."""
    if stored.get("format") != FORMAT:
        return None
    parts = []
    for name, outline_json, amounts, names in stored["parts"]:
        parts.append(SheetPart(name, _read_outline(outline_json), amounts, names))
    return RunSheet(parts, stored["surfaces_known"])


@lru_cache(maxsize=8192)
def _read_outline(text: str) -> PartOutline:
    return _OUTLINE.validate_json(text)
