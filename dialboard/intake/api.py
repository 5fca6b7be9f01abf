"""The route that jobs post documents to."""

import json
from typing import Any

from django import forms
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, PolymorphicProxySerializer, extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from dialboard.accounts.api import ScopedView
from dialboard.accounts.models import TokenScope
from dialboard.web.api import REFUSALS, Problem, require_valid
from dialboard.web.fields import RepositoryField
from postmortems.ingest import Incoming, IngestStatus, Outcome, ingest
from postmortems.models import Source, StoredRun
from postmortems.parsing import Run
from postmortems.parsing.errors import MAX_BYTES
from postmortems.parsing.schema import json_schema

EXAMPLE = """\
repo: acme/shop
pr: 41
zone: 2
lanes: single-codex
passes: {plan: 1/1, post_pr: 1/1}
findings: {plan: {pass1: {codex: 2}}, post_pr: {pass1: {codex: 0}}}
verifiers: {frontend: skipped, qa_pass: trimmed}
qa_findings: 0
"""
_STATUS_CODES = {
    IngestStatus.NEW: 201,
    IngestStatus.SEEN: 200,
    IngestStatus.DELETED: 410,
    IngestStatus.TOO_LARGE: 413,
    IngestStatus.UNREADABLE: 422,
}


class Receipt(BaseModel):
    run: Run
    warnings: list[str]
    url: str
    summary_url: str


class SpendingReceipt(BaseModel):
    sums: int
    warnings: list[str]
    url: str


class Unreadable(BaseModel):
    detail: str
    line: int | None
    url: str | None


_RECEIPTS = PolymorphicProxySerializer("AnyReceipt", [Receipt, SpendingReceipt], resource_type_field_name=None)  # type: ignore[list-item]


class _PostingQuery(forms.Form):
    repo = RepositoryField(required=False)


class Postmortems(ScopedView):
    scopes = (TokenScope.INGEST,)

    @extend_schema(
        summary="Post a postmortem, a wrap-up or a bare dial block",
        description="The body is the document itself, as Markdown, YAML or JSON, under any content type. "
        "201 is a new document and 200 one seen before. An unreadable one (422) waits in the inbox. "
        "410 means that the lead deleted its run. Sums of spending make no run, and their answer counts them.",
        parameters=[OpenApiParameter("repo", description="owner/name, for a document that names no repository.")],
        request={
            "text/markdown": OpenApiTypes.STR,
            "application/yaml": OpenApiTypes.STR,
            "application/json": OpenApiTypes.OBJECT,
        },
        examples=[OpenApiExample("A bare block", EXAMPLE, request_only=True, media_type="text/markdown")],
        responses={
            200: _RECEIPTS,
            201: _RECEIPTS,
            410: Problem,
            413: Problem,
            415: Problem,
            422: Unreadable,
            **REFUSALS,
        },
    )
    def post(self, request: Request) -> Response:
        query = _PostingQuery(request.query_params)
        require_valid(query)
        body = self.file(MAX_BYTES)
        if not body:
            return Response({"detail": "Unreadable: the body is empty.", "line": None, "url": None}, 422)
        [outcome] = ingest([Incoming(body, Source.API, self.caller, query.cleaned_data["repo"])])
        return Response(_answer(request, outcome), _STATUS_CODES[outcome.status])


def _answer(request: Request, outcome: Outcome) -> dict[str, Any]:
    if outcome.run:
        return _receipt(request, outcome.run)
    if outcome.counted and outcome.document:
        url = request.build_absolute_uri(outcome.document.get_absolute_url())
        return SpendingReceipt(sums=len(outcome.document.record.sums), warnings=[], url=url).model_dump()
    return _refusal(request, outcome)


def _receipt(request: Request, stored: StoredRun) -> dict[str, Any]:
    run = json.loads(stored.data)
    return {
        "run": run,
        "warnings": run["warnings"],
        "url": request.build_absolute_uri(stored.get_absolute_url()),
        "summary_url": request.build_absolute_uri(reverse("run-summary", args=[stored.pk])),
    }


def _refusal(request: Request, outcome: Outcome) -> dict[str, Any]:
    if outcome.status is IngestStatus.UNREADABLE and outcome.document:
        return {
            "detail": f"Unreadable: {outcome.problem}.",
            "line": outcome.document.line,
            "url": request.build_absolute_uri(outcome.document.get_absolute_url()),
        }
    return {"detail": f"Refused: {outcome.problem}."}


def block_schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(json_schema(), json_dumps_params={"indent": 2})
