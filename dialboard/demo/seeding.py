"""Fill the demo's own database, through the same ingest as everything else."""

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from django.utils import timezone

from dialboard.accounts.models import Person, Role
from dialboard.preferences.stored import change_settings
from postmortems.ingest import ingest

from . import bots, story
from .documents import unreadable_postmortem
from .past import store_past
from .study import run_study
from .team import FLAT_PRICES, PRICES

LEAD = "demo-lead"


def prepare() -> Person:
    """Fills the demo's database, and returns its lead.

    It starts afresh each day, so that the weeks end today. Within a day, what a visitor changed stays.
    """
    if not settings.DEMO:
        raise RuntimeError("The demo never writes to a real data folder.")
    now = timezone.now()
    lead = Person.objects.filter(username=LEAD, date_joined__date=now.date()).first()
    if lead:
        return lead
    call_command("flush", interactive=False, verbosity=0)
    change_settings(prices=PRICES, flat_prices=FLAT_PRICES)
    store_past(now, LEAD)
    bots.confirm_older_matches(now, LEAD)
    bots.revert_a_pull_request(now)
    ingest([unreadable_postmortem(now)])
    story.tell(now, LEAD)
    run_study(LEAD)
    return Person.objects.create(username=LEAD, role=Role.LEAD, password=make_password(None))
