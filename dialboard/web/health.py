from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, JsonResponse

from postmortems.models import IngestSettings


def healthz(request: HttpRequest) -> JsonResponse:
    """Answer 200 while the database does, and 503 otherwise."""
    try:
        IngestSettings.objects.exists()
    except (DatabaseError, InterfaceError):
        return JsonResponse({"detail": "The database does not answer."}, status=503)
    return JsonResponse({"status": "ok"})
