"""Fill the demo's own database, through the same ingest as everything else."""

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from django.utils import timezone

from dialboard.team.models import Person, Role
from dialboard.team.preferences import change_settings
from postmortems.ingest import ingest

from .team import documents

LEAD = "demo-lead"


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
    ingest(list(documents(now)))
    return Person.objects.create(username=LEAD, role=Role.LEAD, password=make_password(None))
