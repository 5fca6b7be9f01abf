"""The routes that replay several changes at once, and that find the best of them."""

from dataclasses import replace
from typing import Annotated, Any, Self

from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field, model_validator
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from dialboard.accounts.api import ScopedView
from dialboard.accounts.models import TokenScope
from dialboard.rules.cuts import Cut, CutReplay
from dialboard.rules.cuts.cut import require_fitting_profile
from dialboard.rules.cuts.savings import SavingUnit
from dialboard.rules.dials import Value, dial
from dialboard.rules.pricing import Charges
from dialboard.web.api import REFUSALS, Problem, require_valid

from .cut_questions import MAX_CUTS, GoalQuestion, PeriodQuestion
from .cutting import CutPlanner
from .request_schemas import Body, DialToCut, Profile, Written

_WeekText = Annotated[str, Field(max_length=20, examples=["2026-W28"])]


class ChangeBody(Body):
    """With no `profile`, it applies to every run. A bot's dial takes none."""

    profile: Profile | None = None
    dial: DialToCut
    to: Written

    @model_validator(mode="after")
    def _on_its_ladder(self) -> Self:
        require_fitting_profile(dial(self.dial), self.profile)
        try:
            self.to = dial(self.dial).read(self.to)
        except ValueError as error:
            raise ValueError(f"“to” to be {error} for {self.dial}") from None
        return self


class ReplayBody(Body):
    """With no `from`, `to` or `period`, it takes all time."""

    changes: list[ChangeBody] = Field(max_length=MAX_CUTS)
    first: _WeekText | None = Field(None, alias="from")
    to: _WeekText | None = None
    period: Annotated[str, Field(max_length=20, examples=["quarter"])] | None = None
    repo: Annotated[str, Field(max_length=500, examples=["acme/shop"])] | None = None

    def cuts(self) -> list[Cut]:
        return [Cut(change.dial, change.to, change.profile or "") for change in self.changes]


class ReplayAnswer(BaseModel):
    """`runs` paid for something that a change takes away. Some gave `no_answer`, and a floor `protected` some.

    `share_saved` is a fraction of the period's bill. A saving that the runs can't tell is null.
    """

    runs: int
    no_answer: int
    protected: int
    missed_low: int
    missed_high: int
    tokens_saved: int | None
    money_saved: float | None
    share_saved: float | None


class CutEntry(ReplayAnswer):
    changes: list[dict[str, Value]]


class CutsAnswer(BaseModel):
    """`cuts` are single cuts. `best` reaches the goal with the lowest `missed_high`, and is null if nothing does."""

    unit: SavingUnit
    cuts: list[CutEntry]
    best: CutEntry | None


def replay_answer(replayed: CutReplay) -> ReplayAnswer:
    return ReplayAnswer(
        runs=replayed.runs,
        no_answer=replayed.no_answer,
        protected=replayed.protected,
        missed_low=replayed.missed.low,
        missed_high=replayed.missed.high,
        tokens_saved=replayed.tokens_saved,
        money_saved=replayed.money_saved,
        share_saved=replayed.share_saved,
    )


def _with_known_zeros(replayed: CutReplay, bill: Charges) -> CutReplay:
    """Return the replay with a saving of 0, not an unknown one, if its changes take nothing from any run."""
    if replayed.judged or replayed.no_answer or replayed.money_saved:
        return replayed
    return replace(
        replayed,
        tokens_saved=None if bill.tokens is None else 0,
        money_saved=None if bill.money is None else 0.0,
        share_saved=0.0 if bill.tokens or bill.money else None,
    )


def _entry(replayed: CutReplay) -> CutEntry:
    changes = [cut.as_json() for cut in replayed.changes]
    return CutEntry(changes=changes, **dict(replay_answer(replayed)))


class ReplayRoute(ScopedView):
    """It changes nothing. Each finding and each token counts once, however the changes overlap."""

    scopes = (TokenScope.READ,)

    @extend_schema(
        summary="What several changes would have missed and saved together",
        request=ReplayBody,
        responses={200: ReplayAnswer, 413: Problem, **REFUSALS},
    )
    def post(self, request: Request) -> Response:
        body = self.body(ReplayBody)
        period: dict[str, Any] = body.model_dump(by_alias=True, exclude={"changes"})
        question = PeriodQuestion(period)
        require_valid(question)
        planner = CutPlanner(question.scope())
        no_lane = planner.singles.row_lanes.why_no_lane(body.cuts())
        if no_lane:
            raise exceptions.ParseError(f"changes: {no_lane}")
        replayed = _with_known_zeros(planner.replay(body.cuts()), planner.bill.total)
        return Response(replay_answer(replayed).model_dump(mode="json"))


class CutsRoute(ScopedView):
    """With no `from`, `to` or `period`, it takes all time."""

    scopes = (TokenScope.READ,)

    @extend_schema(
        summary="The single cuts, and the combination that reaches a goal and misses least",
        parameters=[
            OpenApiParameter("goal", str, description="The percentage of the bill to save, such as 30."),
            OpenApiParameter("from", str, description="The first week, such as 2026-W28."),
            OpenApiParameter("to", str, description="The last week."),
            OpenApiParameter("period", str, enum=["4w", "quarter", "all"], description="In place of `from`."),
            OpenApiParameter("repo", str, description="Only this repository's runs."),
        ],
        responses={200: CutsAnswer, **REFUSALS},
    )
    def get(self, request: Request) -> Response:
        question = GoalQuestion(request.query_params)
        require_valid(question)
        planner = CutPlanner(question.scope())
        best = planner.best(question.share) if question.share else None
        answer = CutsAnswer(
            unit=planner.singles.pricer.unit,
            cuts=[_entry(single) for single in planner.singles.ranked],
            best=_entry(best) if best else None,
        )
        return Response(answer.model_dump(mode="json"))
