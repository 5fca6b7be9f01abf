"""What two lanes catch together. Here a lane has a distinct defect if any of its repeats caught it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from .catches import RequiredByCase, caught_ids
from .study import OwedReviews


def catch_shares(owed: Iterable[OwedReviews], required: RequiredByCase) -> dict[int, float]:
    """Return the share of a lane's repeats that caught each defect, for those that it ever caught.

    A defect is its place among the required defects of all the cases, which is the same for every lane.
    """
    shares = {}
    place = 0
    for on_case in owed:
        caught_by_repeat = [caught_ids(review.reported) for review in on_case.given]
        for defect_id in required[on_case.case.id]:
            times = sum(defect_id in caught for caught in caught_by_repeat)
            if times:
                shares[place] = times / len(on_case.reviews)
            place += 1
    return shares


def as_bits(places: Iterable[int], size: int) -> int:
    """Return a number with a bit set for each place, since a union of many sets is quickest in that form."""
    bits = bytearray(size // 8 + 1)
    for place in places:
        bits[place // 8] |= 1 << place % 8
    return int.from_bytes(bits, "little")


@dataclass(frozen=True)
class LanePair:
    a: str
    b: str
    both: int
    only_a: int
    only_b: int
    neither: int


def lane_pairs(shares: Mapping[str, Mapping[int, float]], defects: int) -> list[LanePair]:
    """Return the overlap of every two lanes, from the catch shares of each."""
    bits = {lane: as_bits(caught, defects) for lane, caught in shares.items()}
    pairs = []
    for a, b in combinations(shares, 2):
        both = (bits[a] & bits[b]).bit_count()
        only_a = len(shares[a]) - both
        only_b = len(shares[b]) - both
        pairs.append(LanePair(a, b, both, only_a, only_b, neither=defects - both - only_a - only_b))
    return pairs
