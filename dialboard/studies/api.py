"""The routes of studies and qualification."""

from datetime import datetime
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from dialboard.accounts.api import PAGE_SIZE, REFUSALS, Problem, ScopedView, require_valid
from dialboard.accounts.models import TokenScope
from postmortems.parsing import UnreadableError

from . import storing
from .forms import RuleForm, ScoringForm
from .models import Registration, StoredStudy
from .scoring.qualification import QualificationVerdict, Rule
from .scoring.reading import MAX_BYTES, StudyTooLargeError
from .scoring.scores import Scores
from .scoring.study import Severity
from .scoring.writing import JSON_LINES

_FILE = {JSON_LINES: OpenApiTypes.STR}
_WRITES = {409: Problem, 413: Problem, 415: Problem, 422: Problem, **REFUSALS}
_LEAST = OpenApiParameter("min_severity", enum=[each.value for each in Severity])
_PAGE = OpenApiParameter("page", int)


# OpenAPI keeps one schema for each name, and a run has a Verdict too.
class RuleVerdict(QualificationVerdict):
    __doc__ = QualificationVerdict.__doc__


class RegistrationAnswer(BaseModel):
    """`hash` covers the cases and the rule. `verdict` and `study` are null until the results are loaded."""

    id: int
    name: str
    scorer: str
    hash: str
    rule: Rule
    registered_at: datetime
    verdict: RuleVerdict | None
    study: int | None
    url: str


class StudyEntry(BaseModel):
    id: int
    name: str
    scorer: str
    min_severity: str
    added_at: datetime
    url: str


class StudyAnswer(StudyEntry):
    scores: Scores
    registrations: list[RegistrationAnswer]


class StudyPage(BaseModel):
    count: int
    next: str | None
    results: list[StudyEntry]


class RegistrationPage(BaseModel):
    count: int
    next: str | None
    results: list[RegistrationAnswer]


class _StudyView(ScopedView):
    scopes = (TokenScope.READ,)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, UnreadableError):
            status = 413 if isinstance(exc, StudyTooLargeError) else 422
            return Response({"detail": f"Not stored: {str(exc).rstrip('.')}."}, status)
        return super().handle_exception(exc)

    def one(self, rows: QuerySet[Any], pk: int) -> Any:
        if not (found := rows.filter(pk=pk).first()):
            raise exceptions.NotFound("There is none with that id.")
        return found

    def entry(self, stored: StoredStudy) -> StudyEntry:
        known = {name: getattr(stored, name) for name in StudyEntry.model_fields if name != "url"}
        return StudyEntry(**known, url=self.request.build_absolute_uri(stored.get_absolute_url()))

    def registration(self, each: Registration) -> RegistrationAnswer:
        return RegistrationAnswer(
            id=each.pk,
            name=each.name,
            scorer=each.scorer,
            hash=each.frozen_hash,
            rule=each.rule,
            registered_at=each.registered_at,
            verdict=RuleVerdict(**vars(each.verdict)) if each.verdict else None,
            study=each.study_id,
            url=self.request.build_absolute_uri(each.get_absolute_url()),
        )

    def answer(self, stored: StoredStudy, is_new: bool = False) -> Response:
        judged = list(map(self.registration, stored.registrations.defer("body")))
        found = StudyAnswer(**dict(self.entry(stored)), scores=stored.scores, registrations=judged)
        return Response(found.model_dump(mode="json"), 201 if is_new else 200)


class Studies(_StudyView):
    write_scopes = (TokenScope.INGEST, TokenScope.LEAD)

    @extend_schema(
        operation_id="studies_list",
        summary="List studies, newest first",
        parameters=[_PAGE],
        responses={200: StudyPage, 404: Problem, **REFUSALS},
    )
    def get(self, request: Request) -> Response:
        pages = Paginator(storing.studies(), PAGE_SIZE)
        return self.paged(pages, lambda rows: [self.entry(each).model_dump(mode="json") for each in rows])

    @extend_schema(
        summary="Score and store a study",
        description="200 if it was stored before. It settles every open registration of its cases and lanes.",
        parameters=[_LEAST],
        request=_FILE,
        responses={200: StudyAnswer, 201: StudyAnswer, **_WRITES},
    )
    def post(self, request: Request) -> Response:
        require_valid(form := ScoringForm(request.query_params))
        return self.answer(*storing.add_study(self.file(MAX_BYTES), form.cleaned_data["min_severity"], self.caller))


class OneStudy(_StudyView):
    @extend_schema(summary="A study's scores", responses={200: StudyAnswer, 404: Problem, **REFUSALS})
    def get(self, request: Request, pk: int) -> Response:
        return self.answer(self.one(storing.studies(), pk))


class Registrations(_StudyView):
    write_scopes = (TokenScope.LEAD,)

    @extend_schema(
        summary="List registrations with their verdicts, newest first",
        parameters=[_PAGE],
        responses={200: RegistrationPage, 404: Problem, **REFUSALS},
    )
    def get(self, request: Request) -> Response:
        pages = Paginator(storing.registrations(), PAGE_SIZE)
        return self.paged(pages, lambda rows: [self.registration(each).model_dump(mode="json") for each in rows])

    @extend_schema(
        summary="Freeze a rule and its cases, before any results",
        parameters=[
            OpenApiParameter("baseline", required=True),
            OpenApiParameter("candidate", required=True),
            OpenApiParameter("new_defects", int, default=Rule.new_defects),
            OpenApiParameter("extra_false", int, default=Rule.extra_false),
            _LEAST,
        ],
        request=_FILE,
        responses={200: RegistrationAnswer, 201: RegistrationAnswer, **_WRITES},
    )
    def post(self, request: Request) -> Response:
        require_valid(form := RuleForm(request.query_params))
        registration, is_new = storing.register(self.file(MAX_BYTES), form.rule(), self.caller)
        return Response(self.registration(registration).model_dump(mode="json"), 201 if is_new else 200)


class Results(_StudyView):
    write_scopes = (TokenScope.INGEST, TokenScope.LEAD)

    @extend_schema(
        summary="Load a registration's results, once",
        description="The whole study, or only its reviews.",
        request=_FILE,
        responses={200: RegistrationAnswer, 201: RegistrationAnswer, 404: Problem, **_WRITES},
    )
    def post(self, request: Request, pk: int) -> Response:
        registration = self.one(storing.registrations(), pk)
        _, is_new = storing.load_results(registration, self.file(MAX_BYTES), self.caller)
        answer = self.registration(self.one(storing.registrations(), pk))
        return Response(answer.model_dump(mode="json"), 201 if is_new else 200)
