"""Fill the demo's own database, through the same ingest as everything else."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from django.utils import timezone

from dialboard.accounts.models import Person, Role
from dialboard.accounts.preferences import change_settings
from dialboard.profiles import changes
from dialboard.profiles.models import Version
from dialboard.rules.weeks import Week
from postmortems.ingest import ingest

from . import story
from .study import run_study
from .team import documents

LEAD = "demo-lead"
ADOPTED_DAYS_AGO = 28


def prepare() -> Person:
    """Start afresh each day, so that the weeks end today. Within a day, what a visitor changed stays."""
    if not settings.DEMO:
        raise RuntimeError("The demo never writes to a real data folder.")
    now = timezone.now()
    lead = Person.objects.filter(username=LEAD, date_joined__date=now.date()).first()
    if lead:
        return lead
    call_command("flush", interactive=False, verbosity=0)
    change_settings(prices={"codex": 4.0, "claude": 9.0})
    adopted, everything = now - timedelta(ADOPTED_DAYS_AGO), list(documents(now))
    ingest([each for each in everything if each.written_at < adopted])
    changes.adopt({}, LEAD, "It is what we have been running.")
    Version.objects.update(at=adopted, prompt=str(Week.of(adopted.date())))
    ingest([each for each in everything if each.written_at >= adopted])
    story.tell(now, LEAD)
    run_study(LEAD)
    return Person.objects.create(username=LEAD, role=Role.LEAD, password=make_password(None))
