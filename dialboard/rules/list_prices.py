"""Vendors' list prices in US dollars, from the data that `genai-prices` ships with. Nothing here uses the network.

The library takes half a second to import, so it is loaded only when a price is asked for. No post ever asks.
"""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache, lru_cache
from importlib.metadata import version
from typing import TYPE_CHECKING

from .prices import TokenPrice

if TYPE_CHECKING:
    from genai_prices.types import TieredPrices

_CLAUDE_FAMILIES = ("opus-", "sonnet-", "haiku-")


@cache
def list_name() -> str:
    """Return the name and the version of the list."""
    return f"genai-prices {version('genai-prices')}"


@lru_cache(maxsize=8192)
def list_price(model: str, day: date) -> TokenPrice | None:
    """Return a model's price on a day, or None if the list doesn't have the model.

    These are the base rates. A long-context rate applies to one request, and records give only sums.
    """
    from genai_prices import Usage, calc_price

    name = f"claude-{model}" if model.startswith(_CLAUDE_FAMILIES) else model
    noon = datetime.combine(day, time(12), UTC)
    try:
        rates = calc_price(Usage(input_tokens=0, output_tokens=0), name, genai_request_timestamp=noon).model_price
    except LookupError:
        return None
    fresh = _base_rate(rates.input_mtok)
    if fresh is None:
        return None
    # The library counts cached tokens as input, so a cache class with no rate of its own costs the same as input.
    return TokenPrice(
        input=fresh,
        output=_base_rate(rates.output_mtok),
        cache_read=_base_rate(rates.cache_read_mtok, fresh),
        cache_write=_base_rate(rates.cache_write_mtok, fresh),
    )


def _base_rate(rate: "Decimal | TieredPrices | None", otherwise: float | None = None) -> float | None:
    if rate is None:
        return otherwise
    return float(rate if isinstance(rate, Decimal) else rate.base)
