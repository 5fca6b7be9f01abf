"""A mean that was measured on some runs, with how far chance may have moved it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """`error` is the standard error of `value`."""

    value: float = 0
    error: float = 0

    @classmethod
    def of_mean(cls, mean: float, mean_square: float, runs: float) -> "Estimate":
        """Return a mean over so many runs, given the mean of the squares. One run could be off by all of itself."""
        if runs < 2:
            return cls(mean, abs(mean))
        return cls(mean, math.sqrt(max(0, mean_square - mean**2) / (runs - 1)))

    @classmethod
    def of_share(cls, hits: int, runs: int) -> "Estimate":
        """Return a share of runs. Its error is never zero, even where all or none of them are hits."""
        smoothed = (hits + 1) / (runs + 2)
        return cls(hits / runs, math.sqrt(smoothed * (1 - smoothed) / runs))

    def __add__(self, other: "Estimate") -> "Estimate":
        """Add one that was measured on other runs."""
        return Estimate(self.value + other.value, math.hypot(self.error, other.error))

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self + other * -1

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.error * abs(factor))

    def low(self, errors: float) -> float:
        return self.value - errors * self.error

    def high(self, errors: float) -> float:
        return self.value + errors * self.error


def on_same_runs(parts: Iterable[Estimate]) -> Estimate:
    """Add up what was measured on the same runs. The parts may rise and fall together, so their errors add in full."""
    value = 0.0
    error = 0.0
    for part in parts:
        value += part.value
        error += part.error
    return Estimate(value, error)
