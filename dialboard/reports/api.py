"""The routes that read runs and reports."""

import json

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from dialboard.accounts.api import ScopedView
from dialboard.accounts.models import TokenScope
from dialboard.rules.weeks import Week
from dialboard.tallies.periods import NamedPeriod
from dialboard.web.api import REFUSALS, Problem, require_valid
from dialboard.web.downloads import MARKDOWN
from postmortems.links import find_run
from postmortems.parsing import Run

from .queries import RunSearchForm, requested_report
from .report import json_shape
from .run_summary import summary

_FILTERS = [
    OpenApiParameter("from", description="The first week of a range, such as 2026-W28."),
    OpenApiParameter("period", enum=list(map(str, NamedPeriod)), description="4 weeks, 13 weeks, or all time."),
    OpenApiParameter("repo", description="owner/name"),
    OpenApiParameter("zone", enum=["0", "1", "2", "3", "unknown"], description="The zone that a run ran at."),
    OpenApiParameter("change_type"),
]


class RunPage(BaseModel):
    count: int
    next: str | None
    results: list[Run]


class Runs(ScopedView):
    scopes = (TokenScope.READ,)

    @extend_schema(
        summary="List runs, newest first",
        description="Runs that the lead has excluded are left out, unless `q` finds them.",
        parameters=[
            OpenApiParameter("week", description="Such as 2026-W30."),
            *_FILTERS,
            OpenApiParameter("to", description="The last week of a range."),
            OpenApiParameter("pr", int),
            OpenApiParameter("q", description="Words in the key, item, surfaces, deviations or judgment."),
            OpenApiParameter("page", int),
        ],
        responses={200: RunPage, 404: Problem, **REFUSALS},
    )
    def get(self, request: Request) -> Response:
        form = RunSearchForm(request.query_params)
        require_valid(form)
        return self.paged(form.rows(), lambda runs: [json.loads(stored.data) for stored in runs])


class RunSummary(ScopedView):
    """The job that posted a run may fetch its summary."""

    scopes = (TokenScope.READ, TokenScope.INGEST)

    @extend_schema(
        summary="A run's dial summary, for its pull request",
        responses={(200, "text/markdown"): OpenApiTypes.STR, 404: Problem, **REFUSALS},
    )
    def get(self, request: Request, pk: str) -> HttpResponse:
        stored = find_run(pk)
        if not stored:
            raise exceptions.NotFound("There is no such run.")
        url = request.build_absolute_uri(stored.get_absolute_url())
        return HttpResponse(summary(stored, url), MARKDOWN)


class Reports(ScopedView):
    scopes = (TokenScope.READ,)

    @extend_schema(
        summary="A week's report, up to date",
        description="The week is such as 2026-W30. A `period` ends with it.",
        parameters=_FILTERS,
        responses={200: json_shape(), **REFUSALS},
    )
    def get(self, request: Request, week: str) -> Response:
        try:
            last = Week.parse(week)
        except ValueError as error:
            raise exceptions.ParseError(str(error)) from None
        try:
            report = requested_report(request.query_params, last)
        except BadRequest as error:
            raise exceptions.ParseError(str(error)) from None
        return Response(report.as_json())
