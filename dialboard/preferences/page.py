"""The Settings page."""

from django.http import HttpRequest, HttpResponse

from dialboard.rules.prices import entry_for, unmatched
from dialboard.web.access import for_leads
from dialboard.web.action_forms import page_with_forms
from postmortems.parsing.vocabulary import STARTER_LOOPS, STARTER_VERIFIERS

from .forms import SettingsForm
from .names import NamesSeen, names_seen


def _roles_for_nothing(roles: dict[str, str], seen: NamesSeen) -> dict[str, str]:
    """Return the roles that pay for a loop or a verifier which no run has."""
    known = {*STARTER_LOOPS, *STARTER_VERIFIERS, *seen.reviews}
    return {pattern: review for pattern, review in roles.items() if review not in known}


@for_leads
def settings_page(request: HttpRequest) -> HttpResponse:
    seen = names_seen()
    form = SettingsForm(request, seen)
    prices = form.stored_values["prices"]
    context = {
        "form": form,
        "seen": seen,
        "models": [(model, entry_for(prices, model)) for model in seen.models],
        "unmatched_prices": unmatched(prices, seen.payers),
        "roles_for_nothing": _roles_for_nothing(form.stored_values["roles"], seen),
    }
    return page_with_forms(request, "preferences/settings.html", context, form)
