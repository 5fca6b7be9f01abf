"""What a run has spent, and whether its limits leave room for another review."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dialboard.display import words
from dialboard.studies.cells import cost_text
from dialboard.studies.scoring.lane_sets import CostUnit

from .answers import Answer
from .state import RunState

_OPTIONS = {CostUnit.USD: "--max-usd", CostUnit.TOKENS: "--max-tokens"}
_NOUNS = {CostUnit.USD: "cost", CostUnit.TOKENS: "tokens"}
# Ten reviews at $0.10 come to $1, and not to a hair more or less.
_DIGITS = 9


@dataclass(frozen=True)
class Limits:
    usd: float | None = None
    tokens: int | None = None


class _Meter:
    """Spending in one unit. An attempt that doesn't state its own counts as the dearest one of its lane."""

    def __init__(self, unit: CostUnit, limit: float | None) -> None:
        self.unit = unit
        self.limit = limit
        self.stated = 0.0
        self.dearest: dict[str, float] = {}
        self.unstated: Counter[str] = Counter()

    def add(self, lane: str, amount: float | None) -> None:
        if amount is None:
            self.unstated[lane] += 1
        else:
            self.stated += amount
            self.dearest[lane] = max(amount, self.dearest.get(lane, 0))

    def has_room_for(self, lane: str, running: Sequence[str]) -> bool:
        if self.limit is None:
            return True
        expected = self.stated
        for other, attempts in (self.unstated + Counter(running)).items():
            expected += self.dearest.get(other, 0) * attempts
        if lane in self.dearest:
            return round(expected + self.dearest[lane], _DIGITS) <= self.limit
        return round(expected, _DIGITS) < self.limit

    @property
    def silent_lanes(self) -> list[str]:
        return sorted(self.unstated.keys() - self.dearest.keys())

    @property
    def in_words(self) -> str:
        if not self.dearest:
            return ""
        return cost_text(self.stated, self.unit, lower_bound=bool(self.unstated))


class Budget:
    """It counts every attempt in the journal, whichever command made it, and whether or not it failed."""

    def __init__(self, limits: Limits, run: RunState) -> None:
        self._money = _Meter(CostUnit.USD, limits.usd)
        self._tokens = _Meter(CostUnit.TOKENS, limits.tokens)
        self._limited = [meter for meter in (self._money, self._tokens) if meter.limit is not None]
        self.has_list_prices = False
        self._tried_lanes: set[str] = set()
        self._spending_lanes: set[str] = set()
        for review, answers in run.attempts.items():
            for answer in answers:
                self.add(review.lane, answer)

    def add(self, lane: str, answer: Answer) -> None:
        self._money.add(lane, answer.cost_usd)
        self._tokens.add(lane, answer.tokens)
        self._tried_lanes.add(lane)
        if answer.list_date:
            self.has_list_prices = True
        if answer.cost_usd or answer.tokens:
            self._spending_lanes.add(lane)

    def allows(self, lane: str, running: Sequence[str]) -> bool:
        """Say whether a review by this lane may start, beside those of the lanes that are `running`."""
        if self._limited and lane in running and lane not in self._tried_lanes:
            return False
        return self.reason_to_stop(lane, running) is None

    def reason_to_stop(self, lane: str, running: Sequence[str] = ()) -> str | None:
        """Return why the limits forbid a review by this lane, or None if they don't."""
        for meter in self._limited:
            if not meter.has_room_for(lane, running):
                limit = cost_text(meter.limit or 0, meter.unit)
                option = _OPTIONS[meter.unit]
                return f"The next review could pass the limit of {limit}. Raise {option}, or drop it, to go on."
        if lane in self._spending_lanes and lane in self._uncounted_lanes():
            unit = self._limited[0].unit
            other = CostUnit.TOKENS if unit is CostUnit.USD else CostUnit.USD
            return (
                f"{lane} reports its {_NOUNS[other]} but no {_NOUNS[unit]}, so {_OPTIONS[unit]} can't hold it. "
                f"Add {_OPTIONS[other]} to go on."
            )
        return None

    def _uncounted_lanes(self) -> set[str]:
        """Return the lanes that have answered, and that none of the limits can count."""
        if not self._limited:
            return set()
        return set.intersection(*(set(meter.silent_lanes) for meter in self._limited))

    @property
    def spent(self) -> str:
        """Return the spending in words, such as "at least $1.20 and 40k tokens", or "" if none is known."""
        amounts = [self._money.in_words, self._tokens.in_words]
        return " and ".join(filter(None, amounts))

    @property
    def warnings(self) -> list[str]:
        """Return a sentence for each limit that can't see some of the lanes."""
        sentences = []
        for meter in self._limited:
            if meter.silent_lanes:
                lanes = f"{words.count(len(meter.silent_lanes), 'lane')} that reported no {_NOUNS[meter.unit]}"
                sentences.append(f"{_OPTIONS[meter.unit]} could not count {lanes}: {', '.join(meter.silent_lanes)}.")
        return sentences
