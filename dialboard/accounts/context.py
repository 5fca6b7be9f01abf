"""What every template knows of the team's accounts."""

from django.http import HttpRequest

from .models import Person


def accounts(request: HttpRequest) -> dict[str, object]:
    return {"lead_exists": Person.lead_exists}
