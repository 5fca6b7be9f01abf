"""Links to the runs of a scope."""

from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urlencode

from django.urls import reverse

from dialboard.display.links import RunLinks
from dialboard.rules.weeks import Week

from .scope import Scope


class Links(RunLinks):
    """Makes links to the run list, within one scope."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(f"{reverse('runs')}?{urlencode(scope.query)}")

    @staticmethod
    def by_week(scope: Scope, weeks: Iterable[Week]) -> dict[Week, RunLinks]:
        """Return the links of each of these weeks, with the scope's filters."""
        address = reverse("runs")
        filters = replace(scope, first=None, last=None).query
        rest = f"&{urlencode(filters)}" if filters else ""
        return {week: RunLinks(f"{address}?week={week}{rest}") for week in weeks}
