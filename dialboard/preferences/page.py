"""The Settings page."""

from dataclasses import dataclass
from datetime import date

from django.http import HttpRequest, HttpResponse

from dialboard.accounts.models import CostSettings
from dialboard.display import words
from dialboard.display.price_sources import flat_price_text, token_price_text
from dialboard.rules.list_prices import list_price
from dialboard.rules.prices import FlatPrice, PriceBook, entry_for, unmatched
from dialboard.tallies.scope import today
from dialboard.web.access import for_leads
from dialboard.web.action_forms import page_with_forms
from postmortems.parsing.vocabulary import STARTER_LOOPS, STARTER_VERIFIERS

from .forms import SettingsForm
from .names import NamesSeen, names_seen


@dataclass(frozen=True)
class _ModelPrices:
    """`entry` is the lead's entry that prices a model, if one does. `listed` is its list price in words, if any."""

    name: str
    entry: str | None
    listed: str


def _model_prices(model: str, book: PriceBook, day: date) -> _ModelPrices:
    listed = list_price(model, day)
    entry = entry_for(dict(book.token_prices), model)
    return _ModelPrices(model, entry, token_price_text(listed, "$") if listed else "")


def _payee(flat: FlatPrice) -> str:
    return words.review(flat.loop, None, flat.lane)


def _flat_prices_for_nothing(book: PriceBook, seen: NamesSeen) -> list[str]:
    """Return the lanes that have a flat price in a loop in which no run has them."""
    return [_payee(flat) for flat in book.flat_prices if (flat.loop, flat.lane) not in seen.loop_lanes]


def _roles_for_nothing(roles: dict[str, str], seen: NamesSeen) -> dict[str, str]:
    """Return the roles that pay for a loop or a verifier which no run has."""
    known = {*STARTER_LOOPS, *STARTER_VERIFIERS, *seen.reviews}
    return {pattern: review for pattern, review in roles.items() if review not in known}


@for_leads
def settings_page(request: HttpRequest) -> HttpResponse:
    seen = names_seen()
    form = SettingsForm(request, seen)
    book = CostSettings.current().price_book
    day = today()
    context = {
        "form": form,
        "seen": seen,
        "models": [_model_prices(model, book, day) for model in seen.models],
        "flat_prices": [(_payee(flat), flat_price_text(flat, book.currency)) for flat in book.flat_prices],
        "unmatched_flat_prices": _flat_prices_for_nothing(book, seen),
        "unmatched_prices": unmatched(dict(book.token_prices), seen.payers),
        "roles_for_nothing": _roles_for_nothing(form.stored_values["roles"], seen),
    }
    return page_with_forms(request, "preferences/settings.html", context, form)
