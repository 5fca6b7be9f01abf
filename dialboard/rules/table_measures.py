"""The measures that set a run against the table: evidence, audits and deviations."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BeforeValidator

from .measure_keys import Measure
from .yields import Result

_MOST_GROUPS = 4


def _number_or_word(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


DialValue: TypeAlias = Annotated[int | str, BeforeValidator(_number_or_word)]


@dataclass(frozen=True)
class TrialMeasure(Measure):
    """Runs that paid for more than a target, by what that caught.

    A clean run also says the highest setting that it vouches for, since the row's own applies only when it is read.
    """

    topic = "trial"
    title = "Evidence"
    by_day = True

    dial: str
    target: DialValue
    result: Result
    vouches_for: DialValue = ""


@dataclass(frozen=True)
class CoverMeasure(Measure):
    """Clean runs of a lane that had findings, by which other lanes reported them too.

    Such a run is a hit once all the lanes of any one group are off, which is known only when it is read.
    """

    topic = "cover"
    title = "Covered by other lanes"
    by_day = True

    dial: str
    groups: str
    """`a|b+c` says that a finding was also reported by a or b, and another by c."""

    @classmethod
    def of(cls, dial: str, covers: Collection[frozenset[str]]) -> Self:
        """Return the measure of a trial's covers."""
        return cls(dial, written_groups(covers))

    def is_lost_without(self, lanes: frozenset[str]) -> bool:
        return _has_a_group_within(self.groups, lanes)


@dataclass(frozen=True)
class UnansweredCoverMeasure(Measure):
    """The same as a CoverMeasure, for the runs in which a bot had findings but gave no whole answer."""

    topic = "unanswered_cover"
    title = "Covered by other bots, with no whole answer"
    by_day = True

    dial: str
    groups: str

    def is_lost_without(self, lanes: frozenset[str]) -> bool:
        return _has_a_group_within(self.groups, lanes)


@dataclass(frozen=True)
class SharedMeasure(Measure):
    """Runs in which a bot shared findings, whatever else it found, by the other bots. A proposed match counts.

    A run `awaits_confirming` if only its proposals make it a hit.
    """

    topic = "shared"
    title = "Shared with other bots"
    by_day = True

    dial: str
    groups: str
    state: Literal["settled", "awaits_confirming"]

    def is_lost_without(self, lanes: frozenset[str]) -> bool:
        return _has_a_group_within(self.groups, lanes)


def written_groups(covers: Collection[frozenset[str]]) -> str:
    """Return groups of lanes as a measure holds them. To keep it short, many groups count only one lane each."""
    smallest = [cover for cover in covers if not any(other < cover for other in covers)]
    if len(smallest) > _MOST_GROUPS:
        groups = {min(cover) for cover in smallest}
    else:
        groups = {"|".join(sorted(cover)) for cover in smallest}
    return "+".join(sorted(groups))


def _has_a_group_within(groups: str, lanes: frozenset[str]) -> bool:
    return any(lanes.issuperset(group.split("|")) for group in groups.split("+"))


@dataclass(frozen=True)
class OnFloorMeasure(Measure):
    """Runs that paid for more than a target because a floor required it. They are no evidence."""

    topic = "on_floor"
    title = "Kept by a floor"
    by_day = True

    dial: str
    target: DialValue


@dataclass(frozen=True)
class CarriedMeasure(Measure):
    """A hit or a missing answer in a run that left its plan's zone or change type, which are given here."""

    topic = "carried"
    title = "Planned for another row"
    by_day = True

    zone: int
    change_type: str
    dial: str
    target: DialValue
    result: Result


@dataclass(frozen=True)
class AuditMeasure(Measure):
    """Audits of a dial, under the zone and change type of the row that let it go down."""

    topic = "audit"
    title = "Audits"
    by_day = True

    zone: int
    change_type: str
    dial: str
    result: Result


@dataclass(frozen=True)
class RaisedMeasure(Measure):
    """Runs that raised a dial above their row's setting, by what that caught."""

    topic = "raised"
    title = "Deviations"
    by_day = True

    zone: int
    change_type: str
    dial: str
    old: DialValue
    new: DialValue
    result: Result


@dataclass(frozen=True)
class PayoffMeasure(Measure):
    """What upward deviations caught and cost, beside the runs that followed the table."""

    topic = "payoff"
    title = "Pay-off"
    by_day = True

    whose: Literal["deviations", "table"]
    figure: Result | Literal["tokens", "findings"]


@dataclass(frozen=True)
class ComplianceMeasure(Measure):
    """Runs by how they compare with their plan, or `floors_not_checked`."""

    topic = "compliance"
    title = "Against the plan"

    status: str


@dataclass(frozen=True)
class ReviewerMeasure(Measure):
    """Runs in which a lane or a verifier used a model."""

    topic = "reviewer"
    title = "Reviewer"
    by_day = True

    review: str
    lane: str
    model: str
