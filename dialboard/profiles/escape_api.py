from datetime import datetime
from typing import Annotated, Literal

from django.core.paginator import Paginator
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from dialboard.accounts.api import PAGE_SIZE, REFUSALS, Problem, ScopedView, require_valid
from dialboard.accounts.models import TokenScope
from dialboard.rules.dials import Value
from postmortems.assembly import live_documents
from postmortems.models import Document, IngestSettings, run_id
from postmortems.parsing import values
from postmortems.parsing.record import Address

from .escapes import EscapeForm, escapes, record_escape, with_runs
from .judging import PlansAndTables, settings_had
from .models import Escape
from .request_schemas import Body, Item, Repository, reading


class EscapeRequest(Body):
    """Name the run by `pr`, or else by `item`."""

    repo: Repository
    pr: int | None = Field(None, ge=1, lt=2**31)
    item: Item | None = None
    run: Annotated[str, reading(values.label)] | None = Field(None, description="The run's label, if it has one.")
    title: str
    severity: Annotated[Literal["critical", "high", "medium", "low"], reading(values.key)] | None = None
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
    repo, label = IngestSettings.current().current_name(body.repo), body.run or ""
    if body.pr:
        return run_id(Address(repo=repo, pr=body.pr, label=label))
    if not body.item:
        raise exceptions.ParseError("Give `pr` or `item`.")
    found = set(live_documents().filter(repo=repo, item=body.item, label=label).values_list("run_id", flat=True))
    if len(found) > 1:
        raise exceptions.ParseError(f"Item {body.item} has {len(found)} runs. Give `pr`.")
    return found.pop() if found else ""


class Escapes(ScopedView):
    scopes = (TokenScope.READ,)
    write_scopes = (TokenScope.INGEST, TokenScope.LEAD)

    def _answers(self, found: list[Escape]) -> list[object]:
        pairs = with_runs(found)
        plans_and_tables = PlansAndTables([stored for _, stored in pairs])
        return [
            EscapeAnswer(
                id=escape.pk,
                run=stored.key,
                title=escape.title,
                severity=escape.severity or None,
                link=escape.link or None,
                recorded_at=escape.at,
                settings=settings_had(plans_and_tables.case(stored)),
                url=self.request.build_absolute_uri(stored.get_absolute_url()),
            ).model_dump(mode="json")
            for escape, stored in pairs
        ]

    @extend_schema(
        summary="List escapes, newest first",
        parameters=[OpenApiParameter("page", int)],
        responses={200: EscapePage, 404: Problem, **REFUSALS},
    )
    def get(self, request: Request) -> Response:
        return self.paged(Paginator(escapes(), PAGE_SIZE), self._answers)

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
        return Response(self._answers([escape])[0], 201 if is_new else 200)
