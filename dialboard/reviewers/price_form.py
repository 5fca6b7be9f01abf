"""The form in which the lead gives each bot's price. It is stored as a flat price, which Settings shows too."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from django import forms
from django.http import HttpRequest

from dialboard.accounts.models import CostSettings
from dialboard.display import words
from dialboard.preferences import price_fields
from dialboard.preferences.stored import change_settings
from dialboard.rules.prices import FlatPrice, flat_price_on
from dialboard.rules.table import RefusedError
from dialboard.tallies.scope import today
from dialboard.web.action_forms import LeadForm
from dialboard.web.fields import ReadField
from dialboard.web.row_fields import MOST_ROWS
from postmortems.parsing.vocabulary import BOTS


@dataclass(frozen=True)
class PriceInputs:
    """One bot's row of the form. `pace` helps with a bot that is billed by the review."""

    name: str
    pace: str
    monthly: forms.BoundField
    seats: forms.BoundField


class BotPricesForm(LeadForm):
    key = "prices"

    def __init__(self, request: HttpRequest, paces: dict[str, str]) -> None:
        """`paces` has each bot to ask about, with how much it reviews."""
        super().__init__(request)
        self.then = request.get_full_path()
        self.paces = paces
        for lane in paces:
            name = words.lane(lane)
            self.fields[f"monthly-{lane}"] = _field(price_fields.read_monthly_price, f"{name}: a month", "decimal")
            self.fields[f"seats-{lane}"] = _field(price_fields.read_seats, f"{name}: seats", "numeric", "1")

    @property
    def rows(self) -> list[PriceInputs]:
        rows = []
        for lane, pace in self.paces.items():
            rows.append(PriceInputs(words.lane(lane), pace, self[f"monthly-{lane}"], self[f"seats-{lane}"]))
        return rows

    @property
    def lacks_a_price(self) -> bool:
        return any(not self.stored_values[f"monthly-{lane}"] for lane in self.paces)

    def current_values(self) -> dict[str, Any]:
        flat_prices = list(CostSettings.current().price_book.flat_prices)
        values = {}
        for lane in self.paces:
            flat = flat_price_on(flat_prices, BOTS, lane, today())
            values[f"monthly-{lane}"] = price_fields.written(flat.monthly).removesuffix(".0") if flat else ""
            values[f"seats-{lane}"] = str(flat.seats) if flat else ""
        return values

    def clean(self) -> None:
        currency = CostSettings.current().currency
        for lane in self.paces:
            name = f"monthly-{lane}"
            if sign := price_fields.foreign_sign(self[name].data or "", currency):
                self.add_error(name, f"This price is in {sign}, but your currency is {currency}.")
            elif self.cleaned_data.get(name) == "" and self.cleaned_data.get(f"seats-{lane}"):
                self.add_error(name, "Give the price of one seat, or empty the seats too.")

    def act(self) -> str:
        flat_prices = list(CostSettings.current().price_book.flat_prices)
        for lane in self.paces:
            # A bot that appeared after the page was drawn has no inputs on it.
            if f"monthly-{lane}" in self.data:
                self._set_price(flat_prices, lane, today())
        if len(flat_prices) > MOST_ROWS:
            raise RefusedError(f"There can be at most {MOST_ROWS} flat prices. Remove some in Settings.")
        change_settings(flat_prices=[_as_stored(flat) for flat in flat_prices])
        return "Saved the bots' prices."

    def _set_price(self, flat_prices: list[FlatPrice], lane: str, day: date) -> None:
        """Change, remove or add the bot's price that is in force. Those of other days stay."""
        monthly = self.cleaned_data[f"monthly-{lane}"]
        seats = self.cleaned_data[f"seats-{lane}"] or 1
        flat = flat_price_on(flat_prices, BOTS, lane, day)
        if flat and monthly == "":
            flat_prices.remove(flat)
        elif flat:
            flat_prices[flat_prices.index(flat)] = replace(flat, monthly=monthly, seats=seats)
        elif monthly != "":
            flat_prices.append(_between(flat_prices, FlatPrice(BOTS, lane, monthly, seats), day))


def _field(read: Any, label: str, input_mode: str, placeholder: str = "") -> ReadField:
    widget = forms.TextInput({"inputmode": input_mode, "placeholder": placeholder, "aria-label": label})
    return ReadField(read, required=False, label=label, widget=widget)


def _between(flat_prices: list[FlatPrice], new: FlatPrice, day: date) -> FlatPrice:
    """Return a new price with the days around `day` that the bot's other prices leave free."""
    starts = []
    ends = []
    for flat in filter(new.overlaps, flat_prices):
        if flat.end and flat.end < day:
            starts.append(flat.end + timedelta(1))
        elif flat.start:
            ends.append(flat.start - timedelta(1))
    return replace(new, start=max(starts, default=None), end=min(ends, default=None))


def _as_stored(flat: FlatPrice) -> dict[str, Any]:
    stored: dict[str, Any] = {"loop": flat.loop, "lane": flat.lane, "monthly": flat.monthly, "seats": flat.seats}
    if flat.start:
        stored["start"] = flat.start.isoformat()
    if flat.end:
        stored["end"] = flat.end.isoformat()
    return stored
