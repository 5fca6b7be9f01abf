"""What every template gets."""

from django.conf import settings
from django.db import connection
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from postmortems.models import IngestSettings

from .access import is_lead
from .addresses import origin
from .assets import PLOTLY_VERSION
from .navigation import menu

# Every page asks this, and the ORM takes longer to build a count than the database to answer it.
_COUNT_WAITING = (
    "SELECT (SELECT COUNT(*) FROM postmortems_document WHERE state = 'unreadable')"
    " + (SELECT COUNT(*) FROM postmortems_document WHERE state = 'held')"
)


class Forms(TemplatesSetting):
    form_template_name = "parts/form.html"


def _waiting_documents() -> int:
    """Return how many documents are in the inbox. Each state is counted apart, since it has an index of its own."""
    with connection.cursor() as cursor:
        cursor.execute(_COUNT_WAITING)
        return int(cursor.fetchone()[0])


def chrome(request: HttpRequest) -> dict[str, object]:
    """Return what the frame around every page shows."""
    ingest_settings = IngestSettings.current()
    may_read = settings.PUBLIC_READ or request.user.is_authenticated
    return {
        "demo": settings.DEMO,
        "may_read": may_read,
        "is_lead": is_lead(request),
        "menu": menu(request),
        "team_zone": ingest_settings.zone,
        "rebuilding": may_read and ingest_settings.is_rebuilding,
        "waiting": _waiting_documents() if may_read else 0,
        "origin": origin(request),
        "plotly_version": PLOTLY_VERSION,
    }
