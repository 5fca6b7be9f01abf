"""How counts are stored. Measures' names repeat so much that compressed JSON takes a fifth of the room."""

import zlib
from base64 import b64encode
from datetime import date, timedelta
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from pydantic_core import from_json, to_json

STRETCH_DAYS = 28


def pack(by_measure: dict[str, Any]) -> bytes:
    return zlib.compress(to_json(by_measure), level=1)


def unpack(packed: bytes | memoryview) -> dict[str, Any]:
    by_measure: dict[str, Any] = from_json(zlib.decompress(packed))
    return by_measure


@lru_cache(maxsize=8192)
def mark(measure_text: str) -> str:
    """Return the nine characters that stand for a measure in a run's marks. Only the first is a space."""
    return " " + b64encode(blake2b(measure_text.encode(), digest_size=6).digest()).decode()


def first_day_of_stretch(day: date) -> date:
    return day - timedelta((day - date.min).days % STRETCH_DAYS)
