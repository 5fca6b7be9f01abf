"""The routes of studies and qualification."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from dialboard.accounts.api import ScopedView
from dialboard.accounts.models import TokenScope
from dialboard.web.api import REFUSALS, Problem, require_valid
from postmortems.parsing import UnreadableError

from . import queries, storing
from .answers import (
    RegistrationAnswer,
    RegistrationPage,
    StudyAnswer,
    StudyPage,
    registration_answer,
    study_answer,
    study_entry,
)
from .forms import RuleForm, ScoringForm
from .models import Registration, StoredStudy
from .scoring.qualification import Rule
from .scoring.reading import MAX_BYTES, StudyTooLargeError
from .scoring.study import Severity
from .scoring.writing import JSON_LINES
from .verdicts import outcome, outcomes

Row = TypeVar("Row", bound=Model)

_FILE = {JSON_LINES: OpenApiTypes.STR}
_WRITE_REFUSALS = {409: Problem, 413: Problem, 415: Problem, 422: Problem, **REFUSALS}
_MIN_SEVERITY = OpenApiParameter("min_severity", enum=[severity.value for severity in Severity])
_PAGE = OpenApiParameter("page", int)


def _with_id(rows: QuerySet[Row], pk: int) -> Row:
    row = rows.filter(pk=pk).first()
    if not row:
        raise exceptions.NotFound("There is none with that id.")
    return row


def _stored_response(answer: dict[str, Any], is_new: bool) -> Response:
    return Response(answer, 201 if is_new else 200)


class _ReadsStudyFiles(ScopedView):
    scopes = (TokenScope.READ,)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, UnreadableError):
            status = 413 if isinstance(exc, StudyTooLargeError) else 422
            return Response({"detail": f"Not stored: {str(exc).rstrip('.')}."}, status)
        return super().handle_exception(exc)


class StudiesRoute(_ReadsStudyFiles):
    write_scopes = (TokenScope.INGEST, TokenScope.LEAD)

    @extend_schema(
        operation_id="studies_list",
        summary="List studies, newest first",
        parameters=[_PAGE],
        responses={200: StudyPage, 404: Problem, **REFUSALS},
    )
    def get(self, request: Request) -> Response:
        return self.paged(queries.studies(), self._entries)

    @extend_schema(
        summary="Score and store a study",
        description="200 if it was stored before. It settles every open registration of its cases and lanes.",
        parameters=[_MIN_SEVERITY],
        request=_FILE,
        responses={200: StudyAnswer, 201: StudyAnswer, **_WRITE_REFUSALS},
    )
    def post(self, request: Request) -> Response:
        form = ScoringForm(request.query_params)
        require_valid(form)
        stored, is_new = storing.add_study(self.file(MAX_BYTES), form.cleaned_data["min_severity"], self.caller)
        return _stored_response(study_answer(request, stored), is_new)

    def _entries(self, studies: list[StoredStudy]) -> list[dict[str, Any]]:
        return [study_entry(self.request, stored) for stored in studies]


class StudyRoute(_ReadsStudyFiles):
    @extend_schema(summary="A study's scores", responses={200: StudyAnswer, 404: Problem, **REFUSALS})
    def get(self, request: Request, pk: int) -> Response:
        return Response(study_answer(request, _with_id(queries.studies(), pk)))


class RegistrationsRoute(_ReadsStudyFiles):
    write_scopes = (TokenScope.LEAD,)

    @extend_schema(
        summary="List registrations with their verdicts, newest first",
        parameters=[_PAGE],
        responses={200: RegistrationPage, 404: Problem, **REFUSALS},
    )
    def get(self, request: Request) -> Response:
        return self.paged(queries.registrations(), self._answers)

    @extend_schema(
        summary="Freeze a rule and its cases, before any results",
        parameters=[
            OpenApiParameter("baseline", required=True),
            OpenApiParameter("candidate", required=True),
            OpenApiParameter("new_defects", int, default=Rule.new_defects),
            OpenApiParameter("extra_false", int, default=Rule.extra_false),
            _MIN_SEVERITY,
        ],
        request=_FILE,
        responses={200: RegistrationAnswer, 201: RegistrationAnswer, **_WRITE_REFUSALS},
    )
    def post(self, request: Request) -> Response:
        form = RuleForm(request.query_params)
        require_valid(form)
        registration, is_new = storing.register(self.file(MAX_BYTES), form.rule(), self.caller)
        return _stored_response(registration_answer(request, outcome(registration)), is_new)

    def _answers(self, registrations: list[Registration]) -> list[dict[str, Any]]:
        return [registration_answer(self.request, listed) for listed in outcomes(registrations)]


class ResultsRoute(_ReadsStudyFiles):
    write_scopes = (TokenScope.INGEST, TokenScope.LEAD)

    @extend_schema(
        summary="Load a registration's results, once",
        description="The whole study, or only its reviews.",
        request=_FILE,
        responses={200: RegistrationAnswer, 201: RegistrationAnswer, 404: Problem, **_WRITE_REFUSALS},
    )
    def post(self, request: Request, pk: int) -> Response:
        _, is_new = storing.load_results(_with_id(queries.registrations(), pk), self.file(MAX_BYTES), self.caller)
        settled = _with_id(queries.registrations(), pk)
        return _stored_response(registration_answer(request, outcome(settled)), is_new)
