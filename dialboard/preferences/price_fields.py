"""The fields in which the lead enters prices, and the way from them to what is stored and back."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from itertools import combinations
from typing import Any

from django import forms

from dialboard.display import words
from dialboard.rules.meters import CLASSES
from dialboard.rules.prices import FlatPrice
from dialboard.web.fields import PairsField
from dialboard.web.row_fields import RowInput, RowsField
from postmortems.parsing import values
from postmortems.parsing.tree import printable
from postmortems.parsing.vocabulary import STARTER_LOOPS, USUAL_LANES

from .names import NamesSeen

_PRICE = re.compile(r"[$€£]? ?(\d{1,6}(?:\.\d{1,6}|,\d\d?)?|\.\d{1,6}) ?[$€£]?", re.ASCII)
_WITH_THOUSANDS = re.compile(r"[$€£]? ?(\d{1,3},\d{3}\.\d\d?)", re.ASCII)
_SEATS = re.compile(r"[1-9]\d{0,4}", re.ASCII)
_CODES = {"$": "USD", "€": "EUR", "£": "GBP"}
_WILDCARD = re.compile(r"[*?[]")
_NOT_IN_A_PATTERN = re.compile(r"[^\w.*?!\[\]]+")


def _priced_name(text: str) -> str:
    """Return a model, a lane or a pattern of them, spelt as runs spell such names."""
    if not _WILDCARD.search(text):
        return values.label(text)
    return _NOT_IN_A_PATTERN.sub("-", printable(text).lower()).strip("-")


def read_price(text: str) -> float:
    """Return a price. `1,000` is refused, since it is a thousand in some countries and one in others."""
    if match := _WITH_THOUSANDS.fullmatch(text):
        return float(match[1].replace(",", ""))
    if match := _PRICE.fullmatch(text):
        return float(match[1].replace(",", "."))
    raise ValueError("a price such as 3.50 or 1200")


def read_monthly_price(text: str) -> float:
    if re.search(r"\.\d{3}", text):
        raise ValueError("a price such as 24.50 or 1200, with no mark between the thousands")
    return read_price(text)


def read_seats(text: str) -> int:
    if not _SEATS.fullmatch(text):
        raise ValueError("a whole number, from 1 to 99999")
    return int(text)


def _day(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise ValueError("a date such as 2026-07-01") from None
    if not 2000 <= day.year <= 2100:
        raise ValueError("a year from 2000 to 2100")
    return day


def written(price: float | None) -> str:
    """Return a price as its field shows it. Python would write a small one as 1e-05, which the field doesn't read."""
    return "" if price is None else f"{Decimal(str(price)):f}"


def foreign_sign(typed: str, currency: str) -> str | None:
    """Return a currency's sign that was typed with a price, if it is not the lead's currency."""
    for sign, code in _CODES.items():
        if sign in typed and sign not in currency and currency.upper() != code:
            return sign
    return None


def single_prices_field() -> PairsField:
    return PairsField(
        _priced_name,
        read_price,
        label="Single prices",
        help_text="One price for a million tokens, cache reads aside. One a line: model = price, or lane = price for "
        "the lane's other models. * matches anything, as in gpt* = 10.",
    )


def class_prices_field(seen: NamesSeen) -> RowsField:
    columns = [RowInput("name", "Model or lane", _priced_name, required=True, suggestions=seen.payers)]
    for name, label in (("input", "Input"), ("output", "Output")):
        columns.append(RowInput(name, label, read_price, required=True, input_mode="decimal"))
    for name, label in (("cache_read", "Cache read"), ("cache_write", "Cache write")):
        columns.append(RowInput(name, label, read_price, input_mode="decimal"))
    help_text = "For a million tokens of each class, where records give classes. * matches anything in a name."
    return RowsField(columns, label="Prices by class", help_text=help_text)


def flat_prices_field(seen: NamesSeen, stored: list[dict[str, Any]]) -> RowsField:
    """Return the field of subscriptions. Its lists have the names in the runs, and those that a price has already."""
    loops = sorted({*STARTER_LOOPS, *seen.loops, *[flat["loop"] for flat in stored]})
    lanes = sorted({*USUAL_LANES, *seen.payer_lanes, *[flat["lane"] for flat in stored]})
    columns = [
        RowInput("loop", "Loop", str, required=True, choices=[(loop, words.loop(loop)) for loop in loops]),
        RowInput("lane", "Lane", str, required=True, choices=[(lane, words.lane(lane)) for lane in lanes]),
        RowInput("monthly", "A month, for each seat", read_monthly_price, required=True, input_mode="decimal"),
        RowInput("seats", "Seats", read_seats, input_mode="numeric", placeholder="1"),
        RowInput("start", "First day", _day, input_type="date"),
        RowInput("end", "Last day", _day, input_type="date"),
    ]
    help_text = "A subscription, paid in place of the lane's tokens in that loop. To remove a row, empty it."
    return RowsField(columns, label="Flat prices", help_text=help_text)


def shown_single_prices(prices: Mapping[str, Any]) -> dict[str, str]:
    shown = {}
    for name, price in sorted(prices.items()):
        single = price.get("total") if isinstance(price, dict) else price
        if single is not None:
            shown[name] = written(single)
    return shown


def shown_class_prices(prices: Mapping[str, Any]) -> list[dict[str, str]]:
    rows = []
    for name, price in sorted(prices.items()):
        if isinstance(price, dict):
            rows.append({"name": name} | {unit.value: written(price.get(unit.value)) for unit in CLASSES})
    return rows


def shown_flat_prices(stored: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return [flat | {"monthly": written(flat["monthly"])} for flat in stored]


def checked_class_prices(rows: list[dict[str, Any]]) -> dict[str, dict[str, float]]:
    """Return the prices by name. Raises ValidationError for a name given twice, or for columns that look swapped."""
    by_name: dict[str, dict[str, float]] = {}
    for number, row in enumerate(rows, 1):
        if row["name"] in by_name:
            raise forms.ValidationError(f"Row {number}: {row['name']} is given twice.")
        if row.get("cache_read", 0) > row["input"]:
            raise forms.ValidationError(f"Row {number}: a cache read costs more than input. Are two columns swapped?")
        by_name[row["name"]] = {unit.value: row[unit.value] for unit in CLASSES if unit.value in row}
    return by_name


def stored_token_prices(single: Mapping[str, float], by_class: Mapping[str, dict[str, float]]) -> dict[str, Any]:
    """Return both kinds under their names. A name that has both keeps its single price as `total`."""
    prices: dict[str, Any] = dict(single)
    for name, classes in by_class.items():
        prices[name] = classes | {"total": single[name]} if name in single else classes
    return prices


def stored_flat_prices(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the subscriptions as JSON. Raises ValidationError if one ends before it starts, or two overlap."""
    numbered = [(number, FlatPrice(**row)) for number, row in enumerate(rows, 1)]
    for number, flat in numbered:
        if flat.start and flat.end and flat.end < flat.start:
            raise forms.ValidationError(f"Row {number}: the last day is before the first.")
    for (number, flat), (other_number, other) in combinations(numbered, 2):
        if flat.overlaps(other):
            raise forms.ValidationError(
                f"Rows {number} and {other_number} price the same lane on the same days. "
                "Give the earlier one a last day, and the later one a first day."
            )
    return [{name: _as_json(value) for name, value in row.items()} for row in rows]


def _as_json(value: object) -> object:
    return value.isoformat() if isinstance(value, date) else value
