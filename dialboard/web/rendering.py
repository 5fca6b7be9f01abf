"""What every template gets."""

from importlib.metadata import version

from django.conf import settings
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from postmortems.models import Document, IngestSettings

from .access import is_lead

_PLOTLY_VERSION = version("plotly")


class Forms(TemplatesSetting):
    form_template_name = "parts/form.html"


def _waiting() -> int:
    """Each state has an index of its own."""
    return sum(
        Document.objects.filter(state=state).count() for state in (Document.State.UNREADABLE, Document.State.HELD)
    )


def chrome(request: HttpRequest) -> dict[str, object]:
    ingest_settings = IngestSettings.current()
    may_read = settings.PUBLIC_READ or request.user.is_authenticated
    return {
        "demo": settings.DEMO,
        "may_read": may_read,
        "is_lead": is_lead(request),
        "team_zone": ingest_settings.zone,
        "rebuilding": may_read and ingest_settings.rebuild_after is not None,
        "waiting": _waiting() if may_read else 0,
        "origin": request.build_absolute_uri("/").rstrip("/"),
        "plotly_version": _PLOTLY_VERSION,
    }
