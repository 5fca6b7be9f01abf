"""The defects that reviews reported, and which of them count as yield."""

from collections.abc import Iterable

from pydantic import Field

from . import severities
from .record import Frozen, Review
from .vocabulary import (
    BOTS,
    Loop,
    Match,
)


class Defect(Frozen):
    severity: str | None = None
    outcome: str | None = None
    title: str | None = None
    links: list[str] = Field(default_factory=list, description="The URLs of the comments that report it.")
    match: Match | None = Field(None, description="For several findings. It is confirmed once every two of them are.")
    confirmed: list[tuple[str, str]] = Field(
        default_factory=list, description="The ids of each two of its findings that the lead confirmed."
    )

    @property
    def refuted(self) -> bool:
        return severities.is_refuted(self.outcome or "")

    @property
    def lesser(self) -> bool:
        """Whether it is less than a Must Fix. A severity that isn't known is not, since doubt keeps a dial up."""
        return severities.is_lesser(self.severity or "")

    def match_of(self, first: str, second: str) -> Match:
        """How sure it is that two of its findings, given by id, are the same."""
        if (min(first, second), max(first, second)) in self.confirmed:
            return Match.CONFIRMED
        return Match.PROPOSED


def standing(found: Iterable[str], defects: dict[str, Defect]) -> frozenset[str]:
    """The ids that are yield: Must Fixes that nobody refuted."""
    ids = set()
    for name in found:
        defect = defects.get(name)
        if defect is None or not (defect.refuted or defect.lesser):
            ids.add(name)
    return frozenset(ids)


def total_found(reviews: Iterable[Review], defects: dict[str, Defect]) -> int:
    """The number of findings in these reviews, with an id that is reported twice counted once."""
    ids: list[str] = []
    unnamed = 0
    for review in reviews:
        if isinstance(review.found, list):
            ids += review.found
        else:
            unnamed += review.found or 0
    return len(standing(ids, defects)) + unnamed


def first_reports(reviews: list[Review]) -> list[Review]:
    """The reviews, less the ids that an earlier pass of their loop reported. Phases are in the order listed.

    Bots don't wait for one another, so only a bot's own earlier pass takes an id from it.
    """
    places = _places(reviews)
    first_place: dict[tuple[Loop, str | None, str], tuple[int, int]] = {}
    for review, place in zip(reviews, places, strict=True):
        for name in _steering_ids(review):
            earliest = first_place.get(_report_key(review, name), place)
            first_place[_report_key(review, name)] = min(place, earliest)
    kept = []
    for review, place in zip(reviews, places, strict=True):
        ids = _steering_ids(review)
        new = [name for name in ids if first_place[_report_key(review, name)] == place]
        kept.append(review if new == ids else review.model_copy(update={"found": new}))
    return kept


def _report_key(review: Review, name: str) -> tuple[Loop, str | None, str]:
    if review.loop == BOTS:
        return review.loop, review.lane, name
    return review.loop, None, name


def _places(reviews: list[Review]) -> list[tuple[int, int]]:
    """Each review's place in time: the position of its phase, then its pass."""
    phases: dict[tuple[Loop, str | None], int] = {}
    places = []
    for review in reviews:
        position = phases.setdefault((review.loop, review.phase), len(phases))
        places.append((position, review.number))
    return places


def _steering_ids(review: Review) -> list[str]:
    if isinstance(review.found, list) and not review.shadow:
        return review.found
    return []
