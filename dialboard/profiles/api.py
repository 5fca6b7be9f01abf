"""The routes of the table, its evidence and plans."""

from drf_spectacular.utils import OpenApiResponse, extend_schema
from pydantic import BaseModel, RootModel
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from dialboard.accounts.api import ScopedView
from dialboard.accounts.models import TokenScope
from dialboard.rules.dials import Value, dial
from dialboard.rules.plans import Deviation
from dialboard.web.api import REFUSALS, Problem
from postmortems.parsing.tree import printable

from . import changes, sentences
from .board import Board
from .export import ExportedTable, exported
from .planning import request_plan
from .request_schemas import Adoption, PlanRequestBody, TableChange
from .row_evidence import EvidenceEntry

_WRITES = {409: OpenApiResponse(Problem, "A rule forbids it. `detail` says which."), 413: Problem, **REFUSALS}


class EvidenceList(RootModel[list[EvidenceEntry]]):
    pass


class ChangedTable(ExportedTable):
    """`notes` say what else to know of the change, such as an exception that plans still follow."""

    notes: list[str]


class PlanAnswer(BaseModel):
    """`floors` are the item's floor surfaces. `audited` is what an audit's dials would otherwise have been.

    `lanes` are the lanes to run in each loop.
    """

    id: str
    dials: dict[str, Value]
    lanes: dict[str, list[str]]
    profile: str
    zone: int
    version: int
    surfaces: list[str]
    floors: list[str]
    audit: bool
    audited: dict[str, Value]
    deviations: list[Deviation]
    over_budget: bool
    notes: list[str]
    url: str


def _table(status: int) -> Response:
    return Response(exported(Board()).model_dump(mode="json"), status)


def _require_rest_unchanged(body: Adoption) -> None:
    board = Board()
    draft = exported(board).model_dump(mode="json")
    for key, value in (body.model_extra or {}).items():
        # Once a table is adopted, the refusal to give is that one, not that the draft has moved on.
        if key not in draft or (value != draft[key] and not board.latest):
            raise exceptions.ParseError(f"{printable(key)[:60]}: Adoption sets only `profiles` and `reason`.")


class Profiles(ScopedView):
    """An orchestrator may keep a copy, for when Dialboard can't be reached."""

    scopes = (TokenScope.READ,)

    @extend_schema(summary="The table, with its floors", responses={200: ExportedTable, **REFUSALS})
    def get(self, request: Request) -> Response:
        return _table(200)


class TableForPlans(ScopedView):
    """The same as `/api/v1/profiles/`, for a token that may only ask for plans. `dialboard plan` saves it."""

    scopes = (TokenScope.PLAN,)

    @extend_schema(summary="The table, to plan from offline", responses={200: ExportedTable, **REFUSALS})
    def get(self, request: Request) -> Response:
        return _table(200)


class Adopt(ScopedView):
    scopes = (TokenScope.LEAD,)

    @extend_schema(summary="Adopt the table, once", request=Adoption, responses={201: ExportedTable, **_WRITES})
    def post(self, request: Request) -> Response:
        body = self.body(Adoption)
        _require_rest_unchanged(body)
        changes.adopt(body.chosen(), self.caller, body.reason or "")
        return _table(201)


class Changes(ScopedView):
    """Up is always allowed. Down needs a supported target at or below `to`.

    Setting the dial of a loop or verifier that the runs show adds it to the row. A lane's dial, such as
    `post_pr_lane.gemini`, is `on` until it is set.
    """

    scopes = (TokenScope.LEAD,)

    @extend_schema(summary="Change one cell", request=TableChange, responses={201: ChangedTable, **_WRITES})
    def post(self, request: Request) -> Response:
        body = self.body(TableChange)
        signature = changes.Signature(body.version, self.caller, body.reason, body.prompt or "")
        changes.set_dial(signature, body.profile, dial(body.dial), body.to)
        board = Board()
        notes = sentences.cautions(board, body.profile, dial(body.dial), body.to)
        answer = ChangedTable(**dict(exported(board)), notes=notes)
        return Response(answer.model_dump(mode="json"), 201)


class EvidenceRoute(ScopedView):
    scopes = (TokenScope.READ,)

    @extend_schema(summary="The evidence for each lower target of each cell", responses={200: EvidenceList, **REFUSALS})
    def get(self, request: Request) -> Response:
        board = Board()
        everything = board.evidence.everything() + board.bot_evidence.everything()
        return Response([EvidenceEntry.of(evidence).model_dump() for evidence in everything])


class Plans(ScopedView):
    """201 is a new plan. Asking again gives 200 and the same plan, unless something has gone up."""

    scopes = (TokenScope.PLAN,)

    @extend_schema(
        summary="Ask for an item's dials",
        request=PlanRequestBody,
        responses={200: PlanAnswer, 201: PlanAnswer, **_WRITES},
    )
    def post(self, request: Request) -> Response:
        body = self.body(PlanRequestBody)
        try:
            plan_request = body.plan_request(Board().outline.surfaces)
        except ValueError as error:
            raise exceptions.ParseError(str(error)) from None
        stored, is_new = request_plan(plan_request, self.caller)
        answer = PlanAnswer(
            **stored.plan.model_dump(),
            id=stored.public_id,
            zone=stored.plan.zone,
            version=stored.version,
            audit=bool(stored.plan.audited),
            url=request.build_absolute_uri(stored.get_absolute_url()),
        )
        return Response(answer.model_dump(mode="json"), 201 if is_new else 200)
