"""The form of the Settings page."""

import re
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.forms.utils import ErrorList
from django.http import HttpRequest

from dialboard.rules.prices import is_dollars
from dialboard.web.action_forms import LeadForm
from dialboard.web.fields import LabelField, PairsField, ReadField
from dialboard.web.stale_forms import as_text
from postmortems.parsing import values
from postmortems.parsing.address import repository
from postmortems.parsing.aliases import NameAliases
from postmortems.parsing.vocabulary import BOTS, STARTER_LOOPS, STARTER_VERIFIERS, USUAL_LANES

from . import price_fields
from .names import NamesSeen
from .stored import change_settings, current_settings

_PRICE_FIELDS = ("currency", "usd_rate", "flat_prices", "class_prices", "prices")


def _time_zones() -> list[tuple[str, str]]:
    names = sorted(available_timezones() - {"localtime"})
    return [(name, name) for name in names]


def _role_pattern(text: str) -> str:
    return re.sub(r"[ -]+", "_", text.lower())


def _review_name(text: str) -> str:
    return values.key(values.label(text))


def _without_chains(aliases: dict[str, str]) -> dict[str, str]:
    """Return the aliases with each old name led straight to its last name. Raises ValidationError for a circle."""
    resolved = {}
    for old in aliases:
        last = old
        passed = set()
        while last in aliases:
            if last in passed:
                raise forms.ValidationError(f"{old} is renamed in a circle.")
            passed.add(last)
            last = aliases[last]
        resolved[old] = last
    return resolved


class SettingsForm(LeadForm):
    key = "settings"
    time_zone = forms.ChoiceField(choices=_time_zones, help_text="Weeks run from Monday to Sunday in this zone.")
    primary_lane = LabelField(
        help_text="The lane that stays in a single-lane review. Changing it restarts all the table's evidence."
    )
    aliases = PairsField(
        repository, repository, label="Renamed repositories", help_text="One a line: old/name = new/name"
    )
    name_aliases = PairsField(
        values.label_or_login,
        values.label_or_login,
        label="Other names for loops, verifiers and lanes",
        help_text="One a line: other name = the name to count it under, such as sec = security.",
    )
    roles = PairsField(
        _role_pattern,
        _review_name,
        label="Agent roles",
        help_text="Whose tokens pay for which review: role = any loop or verifier, such as critic = plan. "
        "* matches anything, and the first match counts.",
    )
    lanes = PairsField(
        str.lower,
        values.label,
        label="Models and token sources",
        help_text="name = lane. A name that starts with a lane's own, such as claude_subagents, needs no line.",
    )
    prices = price_fields.single_prices_field()
    currency = forms.CharField(max_length=5, help_text="The sign of all your prices. Changing it converts none.")
    usd_rate = ReadField(
        price_fields.read_price,
        required=False,
        label="One US dollar in that currency",
        help_text="Only for another currency. Without it, stated costs and list prices are left out.",
    )

    lane_in_question = ""
    """The new primary lane, while the lead has yet to confirm it."""

    def __init__(self, request: HttpRequest, seen: NamesSeen) -> None:
        super().__init__(request)
        self.seen = seen
        self.fields["flat_prices"] = price_fields.flat_prices_field(seen, self.stored_values["flat_prices"])
        self.fields["class_prices"] = price_fields.class_prices_field(seen)

    def price_inputs(self) -> list[tuple[forms.BoundField, ErrorList]]:
        """Return the fields about money, each with its errors."""
        return [(self[name], self[name].errors) for name in _PRICE_FIELDS]

    def other_inputs(self) -> list[tuple[forms.BoundField, ErrorList]]:
        return [(field, field.errors) for field in self if field.name not in _PRICE_FIELDS]

    def is_sent(self, request: HttpRequest) -> bool:
        return request.method == "POST"

    def current_values(self) -> dict[str, Any]:
        stored = current_settings()
        return stored | {
            "prices": price_fields.shown_single_prices(stored["prices"]),
            "class_prices": price_fields.shown_class_prices(stored["prices"]),
            "flat_prices": price_fields.shown_flat_prices(stored["flat_prices"]),
            "usd_rate": price_fields.written(stored["usd_rate"]),
        }

    def clean_class_prices(self) -> dict[str, dict[str, float]]:
        return price_fields.checked_class_prices(self.cleaned_data["class_prices"])

    def clean_usd_rate(self) -> float | None:
        rate = self.cleaned_data["usd_rate"]
        if rate == 0:
            raise forms.ValidationError("Expected a rate above zero, such as 0.92.")
        if rate not in ("", 1) and is_dollars(self.cleaned_data.get("currency", "")):
            raise forms.ValidationError("Leave this empty, or give a currency other than the US dollar, such as CA$.")
        return float(rate) if rate else None

    def clean_aliases(self) -> dict[str, str]:
        return _without_chains(self.cleaned_data["aliases"])

    def clean_name_aliases(self) -> dict[str, str]:
        aliases = _without_chains(self.cleaned_data["name_aliases"])
        for old, new in aliases.items():
            # Runs would otherwise stop showing the reviews that the floors demand.
            if values.key(old) in (*STARTER_LOOPS, *STARTER_VERIFIERS):
                raise forms.ValidationError(f"The table needs the name {old}. Write {new} = {old} instead.")
            if values.key(old) == BOTS:
                raise forms.ValidationError(f"Review bots need the name {old}. Write {new} = {old} instead.")
        return aliases

    def clean(self) -> None:
        self._check_signs()
        if "name_aliases" not in self.cleaned_data:
            return
        aliases = NameAliases(self.cleaned_data["name_aliases"])
        if "primary_lane" in self.cleaned_data:
            self._check_primary_lane(self.cleaned_data["primary_lane"], aliases)
        self._follow_aliases(aliases)
        if "flat_prices" in self.cleaned_data:
            try:
                self.cleaned_data["flat_prices"] = price_fields.stored_flat_prices(self.cleaned_data["flat_prices"])
            except forms.ValidationError as error:
                self.add_error("flat_prices", error)

    def act(self) -> str:
        settings = dict(self.cleaned_data)
        settings["prices"] = price_fields.stored_token_prices(settings["prices"], settings.pop("class_prices"))
        if change_settings(**settings):
            return "Saved. The runs are being counted again."
        return "Saved."

    def _check_signs(self) -> None:
        """Refuse a price that was typed in another currency, since it would be added as if it were not."""
        currency = self.cleaned_data.get("currency")
        for name in ("flat_prices", "class_prices", "prices"):
            sign = currency and price_fields.foreign_sign(as_text(self[name].data), currency)
            if sign:
                self.add_error(name, f"A price here is in {sign}, but your currency is {currency}.")

    def _follow_aliases(self, aliases: NameAliases) -> None:
        """Make each role, model and flat price lead to its review or lane under the name that the runs will use."""
        roles = self.cleaned_data.get("roles", {})
        for pattern, review in roles.items():
            roles[pattern] = aliases.key(review)
        lanes = self.cleaned_data.get("lanes", {})
        for pattern, lane in lanes.items():
            lanes[pattern] = aliases.lane(lane)
        for flat in self.cleaned_data.get("flat_prices", []):
            flat["loop"] = aliases.key(flat["loop"])
            flat["lane"] = aliases.lane_in(flat["loop"], flat["lane"])

    def _check_primary_lane(self, lane: str, aliases: NameAliases) -> None:
        """Refuse a primary lane that is counted under another name, and ask about a new one that no run has."""
        counted_as = aliases.lane(lane)
        if counted_as != lane:
            self.add_error("primary_lane", f"{lane} is to count as {counted_as}, so make that the primary lane.")
            return
        if lane in (self.stored_values["primary_lane"], self.data.get("confirmed_lane")):
            return
        known = [aliases.lane(name) for name in self.seen.lanes or USUAL_LANES]
        if lane not in known:
            self.lane_in_question = lane
            self.add_error("primary_lane", f"No run has the lane {lane}. Is that the name you meant?")
