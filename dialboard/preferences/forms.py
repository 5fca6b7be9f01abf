"""The form of the Settings page."""

import re
from decimal import Decimal
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.http import HttpRequest

from dialboard.web.action_forms import LeadForm
from dialboard.web.fields import LabelField, PairsField
from postmortems.parsing import values
from postmortems.parsing.address import repository
from postmortems.parsing.tree import printable
from postmortems.parsing.vocabulary import STARTER_LOOPS, STARTER_VERIFIERS, USUAL_LANES

from .names import NamesSeen
from .stored import change_settings, current_settings

_PRICE = re.compile(r"[$€£]? ?(\d{1,6}(?:\.\d{1,6}|,\d\d?)?|\.\d{1,6})")
_WILDCARD = re.compile(r"[*?[]")
_NOT_IN_A_PATTERN = re.compile(r"[^\w.*?!\[\]]+")


def _time_zones() -> list[tuple[str, str]]:
    names = sorted(available_timezones() - {"localtime"})
    return [(name, name) for name in names]


def _role_pattern(text: str) -> str:
    return re.sub(r"[ -]+", "_", text.lower())


def _review_name(text: str) -> str:
    return values.key(values.label(text))


def _priced_name(text: str) -> str:
    """Return a model, a lane or a pattern of them, spelt as runs spell such names."""
    if not _WILDCARD.search(text):
        return values.label(text)
    return _NOT_IN_A_PATTERN.sub("-", printable(text).lower()).strip("-")


def _price(text: str) -> float:
    match = _PRICE.fullmatch(text)
    if not match:
        raise ValueError("a price such as 3.50")
    return float(match[1].replace(",", "."))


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


def _new_name(name: str, name_aliases: dict[str, str]) -> str:
    """Return what a loop, verifier or lane counts as. An old name matches however it is spelt."""
    for old, new in name_aliases.items():
        if values.key(old) == values.key(name):
            return new
    return name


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
        values.label,
        values.label,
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
    prices = PairsField(
        _priced_name,
        _price,
        help_text="For a million tokens: model = price, or lane = price for the lane's other models. "
        "* matches anything, as in gpt* = 10.",
    )
    currency = forms.CharField(max_length=5, help_text="The sign to show before money.")

    lane_in_question = ""
    """The new primary lane, while the lead has yet to confirm it."""

    def __init__(self, request: HttpRequest, seen: NamesSeen) -> None:
        super().__init__(request)
        self.seen = seen

    def is_sent(self, request: HttpRequest) -> bool:
        return request.method == "POST"

    def current_values(self) -> dict[str, Any]:
        shown = current_settings()
        # Python would write a small price as 1e-05, which the field doesn't read.
        shown["prices"] = {name: f"{Decimal(str(price)):f}" for name, price in shown["prices"].items()}
        return shown

    def clean_aliases(self) -> dict[str, str]:
        return _without_chains(self.cleaned_data["aliases"])

    def clean_name_aliases(self) -> dict[str, str]:
        aliases = _without_chains(self.cleaned_data["name_aliases"])
        for old, new in aliases.items():
            # Runs would otherwise stop showing the reviews that the floors demand.
            if values.key(old) in (*STARTER_LOOPS, *STARTER_VERIFIERS):
                raise forms.ValidationError(f"The table needs the name {old}. Write {new} = {old} instead.")
        return aliases

    def clean(self) -> None:
        if "name_aliases" not in self.cleaned_data:
            return
        if "primary_lane" in self.cleaned_data:
            self._check_primary_lane(self.cleaned_data["primary_lane"], self.cleaned_data["name_aliases"])
        self._follow_aliases(self.cleaned_data["name_aliases"])

    def act(self) -> str:
        if change_settings(**self.cleaned_data):
            return "Saved. The runs are being counted again."
        return "Saved."

    def _follow_aliases(self, name_aliases: dict[str, str]) -> None:
        """Make each role and each model lead to its review or lane under the name that the runs will use."""
        roles = self.cleaned_data.get("roles", {})
        for pattern, review in roles.items():
            roles[pattern] = values.key(_new_name(review, name_aliases))
        lanes = self.cleaned_data.get("lanes", {})
        for pattern, lane in lanes.items():
            lanes[pattern] = _new_name(lane, name_aliases)

    def _check_primary_lane(self, lane: str, name_aliases: dict[str, str]) -> None:
        """Refuse a primary lane that is counted under another name, and ask about a new one that no run has."""
        counted_as = _new_name(lane, name_aliases)
        if counted_as != lane:
            self.add_error("primary_lane", f"{lane} is to count as {counted_as}, so make that the primary lane.")
            return
        if lane in (self.stored_values["primary_lane"], self.data.get("confirmed_lane")):
            return
        known = [_new_name(name, name_aliases) for name in self.seen.lanes or USUAL_LANES]
        if lane not in known:
            self.lane_in_question = lane
            self.add_error("primary_lane", f"No run has the lane {lane}. Is that the name you meant?")
