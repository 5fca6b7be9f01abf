"""A share of runs, with its uncertainty."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    hits: int
    n: int
    value: float
    low: float
    high: float


def rate(hits: int, n: int) -> Rate | None:
    """Return the share of hits with its Wilson 95% interval, or None if there were no trials."""
    if not n:
        return None
    centre = (hits + Z**2 / 2) / (n + Z**2)
    margin = Z * sqrt(hits * (n - hits) / n + Z**2 / 4) / (n + Z**2)
    low = centre - margin if hits else 0.0
    high = centre + margin if hits < n else 1.0
    return Rate(hits, n, hits / n, low, high)


def per(amount: float, units: int) -> float | None:
    return amount / units if units else None
