"""Sums of money as people and tools write them. Only US dollars are read, so that two currencies are never added."""

import re
from typing import Any

from . import values

MAX_DOLLARS = 1_000_000

_DOLLARS = re.compile(r"(?<![a-z])(?:us ?)?\$|(?<![a-z])usd\b|\bdollars?\b|¢|\bcents?\b")
_OTHER_CURRENCY = re.compile(
    r"[€£¥₹₩₽]|\b(?!us\$)[a-z]{1,2}\$"
    r"|(?<![a-z])(?:eur|euros?|gbp|pounds?|jpy|yen|cny|rmb|inr|chf|cad|aud|nzd|sgd|hkd|brl|mxn|sek|nok|dkk|pln|credits?)\b"
)
_SUM = re.compile(
    rf"{values.ROUGHLY}(?:(?:us ?)?\$|usd)? ?{values.ROUGHLY}"
    r"(?:(?P<grouped>[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?)|(?P<plain>(?:\d*[.,])?\d+(?:e[+-]?\d\d?)?))"
    r"(?P<thousands>k\b)? ?(?:(?P<cents>¢|cents?\b)|\$|usd\b|dollars?\b)*\+?"
)
# What may follow a sum: a remark, but no more arithmetic and no rate.
_REMARK = re.compile(r"$|[.,;]? ?\(|[,;] (?!\$?\d)| ?(?:in )?(?:total|est\w*|approx\w*|lower bound)\b|[-–—] [a-z]|\.$")


def dollars(text: str) -> list[Any]:
    """Dollars, and whether they are a lower bound. The two travel as one fact through a merge."""
    plain = values.plain(text)
    match = _SUM.match(plain)
    if _OTHER_CURRENCY.search(plain.partition("(")[0]) or (_OTHER_CURRENCY.search(plain) and not names_dollars(plain)):
        raise ValueError("US dollars, not another currency")
    if match is None or not _REMARK.match(plain, match.end()):
        raise ValueError("one sum in dollars, such as 1.20")
    number = _number(match)
    if number > MAX_DOLLARS:
        raise ValueError(f"a sum up to {MAX_DOLLARS:,} dollars")
    if number == 0 and plain[match.end() :]:
        raise ValueError("a zero with no remark, or unknown")
    return [number, values.says_lower_bound(plain)]


def _number(match: re.Match[str]) -> float:
    digits = match["grouped"].replace(",", "") if match["grouped"] else match["plain"].replace(",", ".")
    number = float(digits)
    if match["thousands"]:
        return rounded(number * 1000)
    return rounded(number / 100 if match["cents"] else number)


def rounded(number: float) -> float:
    """The sum without the dust that binary fractions leave."""
    return round(number, 9)


def names_dollars(text: str) -> bool:
    return bool(_DOLLARS.search(values.plain(text)))


def named_dollars(text: str) -> list[Any]:
    """Dollars under a key such as `cost`, which leaves it to the value to name the currency."""
    found = dollars(text)
    if not names_dollars(text):
        raise ValueError("a sum with its currency, such as $1.20, or the key cost_usd")
    return found


def show(fact: list[Any]) -> str:
    """A sum as text that reads back as the same."""
    number, lower_bound = fact
    whole, _, fraction = f"{number:,.9f}".partition(".")
    text = f"${whole}.{fraction.rstrip('0'):0<2}"
    return f"at least {text}" if lower_bound else text
