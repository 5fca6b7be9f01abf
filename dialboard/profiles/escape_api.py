"""The routes of escapes."""

from datetime import datetime
from typing import Annotated, Literal

from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from dialboard.accounts.api import ScopedView
from dialboard.accounts.models import TokenScope
from dialboard.rules.dials import Value
from dialboard.web.api import REFUSALS, Problem, require_valid
from postmortems.assembly import live_documents
from postmortems.models import Document, IngestSettings, run_id
from postmortems.parsing import values
from postmortems.parsing.record import Address
from postmortems.transactions import write_transaction

from .escapes import EscapeForm, edit_escape, escapes, record_escape, remove_escape, with_settings
from .models import Escape
from .request_schemas import Body, Item, Repository, reading

SeverityWord = Annotated[Literal["critical", "high", "medium", "low"], reading(values.key)]


class EscapeRequest(Body):
    """Name the run by `pr`, or else by `item`."""

    repo: Repository
    pr: int | None = Field(None, ge=1, lt=2**31)
    item: Item | None = None
    run: Annotated[str, reading(values.label)] | None = Field(None, description="The run's label, if it has one.")
    title: str
    severity: SeverityWord | None = None
    link: str | None = None


class EscapeCorrection(Body):
    """What is left out stays as it is. A null clears the severity or the link."""

    title: str | None = None
    severity: SeverityWord | None = None
    link: str | None = None


class EscapeAnswer(BaseModel):
    """`settings` are the dials that the run is known to have had."""

    id: int
    run: str
    title: str
    severity: str | None
    link: str | None
    recorded_at: datetime
    settings: dict[str, Value]
    url: str


class EscapePage(BaseModel):
    count: int
    next: str | None
    results: list[EscapeAnswer]


def _named_run(body: EscapeRequest) -> str:
    """Return the id of the run that the request names, or nothing if its item has none."""
    repo = IngestSettings.current().current_name(body.repo)
    label = body.run or ""
    if body.pr:
        return run_id(Address(repo=repo, pr=body.pr, label=label))
    if not body.item:
        raise exceptions.ParseError("Give `pr` or `item`.")
    run_ids = set(live_documents().filter(repo=repo, item=body.item, label=label).values_list("run_id", flat=True))
    if len(run_ids) > 1:
        raise exceptions.ParseError(f"Item {body.item} has {len(run_ids)} runs. Give `pr`.")
    return run_ids.pop() if run_ids else ""


def _escape(pk: int) -> Escape:
    escape = escapes().filter(pk=pk).first()
    if escape is None:
        raise exceptions.NotFound("There is no such escape.")
    return escape


def _answers(request: Request, listed: list[Escape]) -> list[object]:
    answers: list[object] = []
    for escape, stored, settings in with_settings(listed):
        answer = EscapeAnswer(
            id=escape.pk,
            run=stored.key,
            title=escape.title,
            severity=escape.severity or None,
            link=escape.link or None,
            recorded_at=escape.at,
            settings=settings,
            url=request.build_absolute_uri(stored.get_absolute_url()),
        )
        answers.append(answer.model_dump(mode="json"))
    return answers


class Escapes(ScopedView):
    scopes = (TokenScope.READ,)
    write_scopes = (TokenScope.INGEST, TokenScope.LEAD)

    @extend_schema(
        summary="List escapes, newest first",
        parameters=[OpenApiParameter("page", int)],
        responses={200: EscapePage, 404: Problem, **REFUSALS},
    )
    def get(self, request: Request) -> Response:
        return self.paged(escapes(), lambda page: _answers(request, page))

    @extend_schema(
        summary="Record a defect that was found after the merge",
        description="The same title on the same run again gives 200, and changes nothing.",
        request=EscapeRequest,
        responses={200: EscapeAnswer, 201: EscapeAnswer, 404: Problem, 413: Problem, **REFUSALS},
    )
    def post(self, request: Request) -> Response:
        body = self.body(EscapeRequest)
        form = EscapeForm(body.model_dump(exclude_none=True))
        require_valid(form)
        try:
            escape, is_new = record_escape(_named_run(body), form, self.caller)
        except Document.DoesNotExist:
            raise exceptions.NotFound("There is no such run. Post its postmortem first.") from None
        return Response(_answers(request, [escape])[0], 201 if is_new else 200)


class OneEscape(ScopedView):
    scopes = (TokenScope.LEAD,)

    @extend_schema(
        summary="Correct an escape",
        request=EscapeCorrection,
        responses={200: EscapeAnswer, 404: Problem, 409: Problem, 413: Problem, **REFUSALS},
    )
    def patch(self, request: Request, pk: int) -> Response:
        given = self.body(EscapeCorrection).model_dump(exclude_unset=True)
        with write_transaction():
            escape = _escape(pk)
            form = EscapeForm({"title": escape.title, "severity": escape.severity, "link": escape.link} | given)
            require_valid(form)
            edit_escape(escape, **form.cleaned_data)
            return Response(_answers(request, [_escape(pk)])[0])

    @extend_schema(summary="Remove an escape", responses={204: None, 404: Problem, **REFUSALS})
    def delete(self, request: Request, pk: int) -> Response:
        remove_escape(_escape(pk))
        return Response(status=204)
