"""Which of the lead's prices applies to a review. A price is for a million tokens."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase


def price_of(prices: Mapping[str, float], model: str, lane: str) -> float | None:
    """Return the model's price, or else the lane's, or None. An unknown model or lane is an empty string."""
    for name in (model, lane):
        entry = entry_for(prices, name)
        if entry is not None:
            return prices[entry]
    return None


def entry_for(prices: Mapping[str, float], name: str) -> str | None:
    """Return the entry that prices a model or a lane: its exact name, or else the most specific pattern that fits.

    The order of the entries plays no part, since PostgreSQL doesn't keep the order of a JSON object.
    """
    if not name:
        return None
    if name in prices:
        return name
    fitting = [pattern for pattern in sorted(prices) if fnmatchcase(name, pattern)]
    return max(fitting, key=_specificity, default=None)


def unmatched(prices: Mapping[str, float], names: Iterable[str]) -> list[str]:
    """Return the entries that fit none of these models and lanes."""
    known = [name for name in names if name]
    return [entry for entry in prices if not _fits_any(entry, known)]


def _fits_any(entry: str, names: list[str]) -> bool:
    return entry in names or any(fnmatchcase(name, entry) for name in names)


def _specificity(pattern: str) -> int:
    return len(pattern.replace("*", "").replace("?", ""))
