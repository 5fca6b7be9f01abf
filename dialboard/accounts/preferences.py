"""The lead's settings page."""

import re
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dialboard.web.access import for_leads
from dialboard.web.fields import LabelField, PairsField
from postmortems.models import IngestSettings
from postmortems.parsing import values
from postmortems.parsing.address import repository
from postmortems.parsing.vocabulary import STARTER_LOOPS, STARTER_VERIFIERS
from postmortems.tasks import start_rebuild
from postmortems.transactions import write_transaction

from .models import CostSettings
from .signals import primary_lane_changed


def _role_pattern(text: str) -> str:
    return re.sub(r"[ -]+", "_", text.lower())


def _review(text: str) -> str:
    if (name := values.key(text)) not in (*STARTER_LOOPS, *STARTER_VERIFIERS):
        raise ValueError("plan, post_pr, qa_pass or frontend")
    return name


def _price(text: str) -> float:
    if not (match := re.fullmatch(r"[$€£]? ?(\d{1,6}(?:\.\d{1,6}|,\d\d?)?|\.\d{1,6})", text)):
        raise ValueError("a price such as 3.50")
    return float(match[1].replace(",", "."))


class SettingsForm(forms.Form):
    time_zone = forms.ChoiceField(
        choices=lambda: [(name, name) for name in sorted(available_timezones() - {"localtime"})],
        help_text="Weeks run from Monday to Sunday in this zone.",
    )
    primary_lane = LabelField(help_text="The lane that stays in a single-lane review.")
    aliases = PairsField(
        repository, repository, label="Renamed repositories", help_text="One a line: old/name = new/name"
    )
    roles = PairsField(
        _role_pattern,
        _review,
        label="Agent roles",
        help_text="Whose tokens pay for which review: role = plan, post_pr, qa_pass or frontend. "
        "* matches anything, and the first match counts.",
    )
    lanes = PairsField(
        str.lower,
        values.label,
        label="Models and token sources",
        help_text="name = lane. A name that starts with a lane's own, such as claude_subagents, needs no line.",
    )
    prices = PairsField(
        values.label,
        _price,
        help_text="For a million tokens: model = price, or lane = price for the lane's other models.",
    )
    currency = forms.CharField(max_length=5, help_text="The sign to show before money.")

    def clean_aliases(self) -> dict[str, str]:
        """A repository that was renamed twice goes straight to its last name."""
        aliases, resolved = self.cleaned_data["aliases"], {}
        for old in aliases:
            last, seen = old, set()
            while last in aliases:
                if last in seen:
                    raise forms.ValidationError(f"{old} is renamed in a circle.")
                seen.add(last)
                last = aliases[last]
            resolved[old] = last
        return resolved


def current_settings() -> dict[str, Any]:
    ingest_settings, cost_settings = IngestSettings.current(), CostSettings.current()
    return {
        "time_zone": ingest_settings.time_zone,
        "primary_lane": ingest_settings.primary_lane,
        "aliases": ingest_settings.aliases,
        "roles": dict(cost_settings.roles),
        "lanes": dict(cost_settings.lanes),
        "prices": cost_settings.prices,
        "currency": cost_settings.currency,
    }


@write_transaction()
def change_settings(**changes: Any) -> bool:
    """Says whether the runs must be rebuilt. Prices apply when read, so they need no rebuild."""
    old = current_settings()
    new = old | changes
    IngestSettings.objects.update(time_zone=new["time_zone"], primary_lane=new["primary_lane"], aliases=new["aliases"])
    CostSettings.objects.update(
        roles=list(new["roles"].items()),
        lanes=list(new["lanes"].items()),
        prices=new["prices"],
        currency=new["currency"],
    )
    # Compared as text, since the order of patterns matters.
    if all(str(old[name]) == str(new[name]) for name in old.keys() - {"prices", "currency"}):
        return False
    if new["primary_lane"] != old["primary_lane"]:
        primary_lane_changed.send(IngestSettings, lane=new["primary_lane"])
    start_rebuild()
    return True


@for_leads
def settings_page(request: HttpRequest) -> HttpResponse:
    form = SettingsForm(request.POST if request.method == "POST" else None, initial=current_settings())
    if form.is_valid():
        rebuilding = change_settings(**form.cleaned_data)
        messages.success(request, "Saved. The runs are being counted again." if rebuilding else "Saved.")
        return redirect("settings")
    return render(request, "accounts/settings.html", {"form": form})
