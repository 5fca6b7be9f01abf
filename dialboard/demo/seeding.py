"""Fill the demo's own database, through the same ingest as everything else."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from django.utils import timezone

from dialboard.accounts.models import Person, Role
from dialboard.preferences.stored import change_settings
from dialboard.profiles import changes
from dialboard.profiles.models import Version
from dialboard.rules.weeks import Week
from postmortems.ingest import ingest

from . import story
from .documents import documents
from .study import run_study

LEAD = "demo-lead"
ADOPTED_DAYS_AGO = 28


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
    change_settings(prices={"codex": 4.0, "claude": 9.0, "gemini": 7.0, "sonnet": 5.0})
    _store_history(now)
    story.tell(now, LEAD)
    run_study(LEAD)
    return Person.objects.create(username=LEAD, role=Role.LEAD, password=make_password(None))


def _store_history(now: datetime) -> None:
    """Stores the team's runs, with the table adopted part of the way through them."""
    adopted_at = now - timedelta(days=ADOPTED_DAYS_AGO)
    history = list(documents(now))
    ingest([document for document in history if document.written_at < adopted_at])
    changes.adopt({}, LEAD, "It is what we have been running.")
    Version.objects.update(at=adopted_at, prompt=str(Week.of(adopted_at.date())))
    ingest([document for document in history if document.written_at >= adopted_at])
