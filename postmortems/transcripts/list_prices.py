"""What requests come to at their vendors' list prices, by the data that genai-prices bundles."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cache

from genai_prices import Usage, calc_price
from genai_prices.types import ModelPrice, TieredPrices

from .sessions import Lane, Request

_PROVIDERS = {Lane.CLAUDE: "anthropic", Lane.CODEX: "openai"}


@dataclass(frozen=True)
class ListCost:
    """`usd` is None if no request has a list price, and a lower bound if only some have."""

    usd: float | None
    complete: bool


@dataclass(frozen=True)
class _TokenRates:
    """Dollars for one token of each class."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float


@dataclass(frozen=True)
class _Tiers:
    """A request that sends more than `starts[n]` tokens pays `rates[n + 1]` for all of its tokens."""

    starts: list[int]
    rates: list[_TokenRates]

    def price(self, request: Request) -> float:
        rates = self.rates[bisect_left(self.starts, request.sent)]
        return (
            request.input * rates.input
            + request.output * rates.output
            + request.cache_read * rates.cache_read
            + (request.cache_write - request.cache_write_1h) * rates.cache_write
            + request.cache_write_1h * rates.cache_write_1h
        )


def list_cost(lane: Lane, requests: Iterable[Request]) -> ListCost:
    """Price each request by itself, since a long one pays higher rates and a sum of short ones does not."""
    usd = None
    complete = True
    for request in requests:
        tiers = None if request.is_sum else _tiers_of(lane, request.model, request.at.date())
        if tiers:
            usd = (usd or 0) + tiers.price(request)
        else:
            complete = False
    return ListCost(usd, complete)


@cache
def _tiers_of(lane: Lane, model: str, day: date) -> _Tiers | None:
    try:
        found = calc_price(
            Usage(), model, provider_id=_PROVIDERS[lane], genai_request_timestamp=datetime.combine(day, time(12), UTC)
        )
    except LookupError:
        return None
    name = repr(found.model_price)
    if name not in _KNOWN_TIERS:
        _KNOWN_TIERS[name] = _measure_tiers(found.model_price)
    return _KNOWN_TIERS[name]


_KNOWN_TIERS: dict[str, _Tiers] = {}


def _measure_tiers(prices: ModelPrice) -> _Tiers:
    starts: set[int] = set()
    for price in vars(prices).values():
        if isinstance(price, TieredPrices):
            starts.update(tier.start for tier in price.tiers)
    return _Tiers(sorted(starts), [_measure_rates(prices, sent=start + 1) for start in [0, *sorted(starts)]])


def _measure_rates(prices: ModelPrice, sent: int) -> _TokenRates:
    """Ask the library what one more token of each class costs. Asking it about every request would take far longer.

    Its `input_tokens` include both cache classes, and its `cache_write_tokens` include those for an hour.
    """

    def more_for(input_tokens: int, **classes: int) -> float:
        with_it = prices.calc_price(Usage(input_tokens=input_tokens, **classes))
        without = prices.calc_price(Usage(input_tokens=sent))
        return float(with_it["total_price"] - without["total_price"])

    return _TokenRates(
        input=more_for(sent + 1),
        output=more_for(sent, output_tokens=1),
        cache_read=more_for(sent + 1, cache_read_tokens=1),
        cache_write=more_for(sent + 1, cache_write_tokens=1),
        cache_write_1h=more_for(sent + 1, cache_write_tokens=1, cache_write_1h_tokens=1),
    )
