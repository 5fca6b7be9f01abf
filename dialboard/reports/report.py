"""A report: the figures of some weeks, with the table's advice and the studies of their lanes."""

from dataclasses import dataclass, fields, replace
from datetime import datetime, time, timedelta, tzinfo
from typing import Any, get_type_hints

from django.conf import settings
from django.db.models import Exists, OuterRef
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property
from pydantic import BaseModel, create_model
from pydantic_core import to_jsonable_python

from dialboard.figures import FIGURES
from dialboard.figures.base import Figure, Period
from dialboard.figures.lanes import LanesFigure
from dialboard.intake.feed_status import sources_that_fall_short
from dialboard.profiles.advice import Advice, Notice, NoticeKind, advise, board_at_end_of
from dialboard.profiles.board import Board
from dialboard.profiles.models import Escape
from dialboard.rules.compliance import ComplianceStatus
from dialboard.rules.table_measures import ComplianceMeasure
from dialboard.rules.weeks import Week
from dialboard.studies.selectors import LaneStudy, lane_studies
from dialboard.tallies.bills import bill_of
from dialboard.tallies.links import Links
from dialboard.tallies.periods import NamedPeriod
from dialboard.tallies.scope import Scope, first_week, latest_week
from postmortems.models import Document


@dataclass(frozen=True)
class ReportHeading:
    """What a report is of. `week` is its last week, and `so_far` says that that week has not ended."""

    week: str
    first_week: str
    filters: dict[str, str]
    so_far: bool
    synthetic: bool
    runs: int


@dataclass(frozen=True)
class Report(ReportHeading):
    """The `scope` of all time has no first week, so that it is read from the sums of all time.

    It `is_latest` if no last week was asked for.
    """

    first: Week
    last: Week
    scope: Scope
    named_period: NamedPeriod | None
    is_latest: bool
    period: Period
    board: Board

    @cached_property
    def advice(self) -> Advice:
        breaches = self.period.totals[ComplianceMeasure(ComplianceStatus.BREACH)].total
        failing = []
        for title, reason in sources_that_fall_short():
            failing.append(Notice(NoticeKind.SOURCE_FAILING.value, reason, reverse("sources"), brief=title))
        return advise(self.board, replace(self.scope, first=self.first), breaches, failing)

    @cached_property
    def escapes(self) -> int:
        """How many defects were recorded after its runs had merged."""
        if not Escape.objects.exists():
            return 0
        its_run = self.scope.runs().filter(pk=OuterRef("document__run_id"), excluded=False)
        return Escape.objects.filter(Exists(its_run), document__state=Document.State.READ).count()

    @cached_property
    def studies(self) -> list[LaneStudy]:
        return lane_studies({row.lane for row in self.period.figure(LanesFigure).lanes})

    @property
    def parts(self) -> list[Figure]:
        """Its figures, in order."""
        return [self.period.figure(kind) for kind in FIGURES]

    @property
    def figures(self) -> dict[str, Any]:
        """Its JSON without the advice, the escapes and the studies, which are no sums of its runs."""
        values = {field.name: getattr(self, field.name) for field in fields(ReportHeading)}
        for figure in self.parts:
            values |= to_jsonable_python(figure)
        return values

    def as_json(self) -> dict[str, Any]:
        others = {"escapes": self.escapes, "advice": self.advice, "studies": self.studies}
        return self.figures | dict(to_jsonable_python(others))


def json_shape() -> type[BaseModel]:
    """Return a model of a report's JSON, for the API's schema."""
    keys: dict[str, Any] = {}
    for part in [ReportHeading, *FIGURES]:
        keys |= get_type_hints(part)
    return create_model("WeeklyReport", **keys, escapes=int, advice=Advice, studies=list[LaneStudy])


def build_report(start: Week | NamedPeriod | None, last: Week | None, **filters: str) -> Report:
    """Return the report from a week, or of a named period, that ends with `last`. With no start it is of one week.

    If `last` has ended, the advice is what stood at its end. With no `last`, the report ends with the latest week
    that has runs, and has today's advice.
    """
    return _report(start, last, filters, board_at_end_of(last))


def report_with_todays_advice(week: Week) -> Report:
    """Return a week's report, led by the advice of the table as it stands."""
    return _report(None, week, {}, Board())


def _weeks(start: Week | NamedPeriod | None, last: Week) -> Scope:
    if isinstance(start, NamedPeriod):
        return Scope(start.first_week(last), last)
    first = start or last
    return Scope(min(first, last), max(first, last))


def _report(start: Week | NamedPeriod | None, asked_last: Week | None, filters: dict[str, str], board: Board) -> Report:
    end = asked_last or latest_week(board.today) or Week.of(board.today)
    weeks = _weeks(start, end)
    last = weeks.last or end
    first = weeks.first or min(first_week() or last, last)
    scope = Scope(weeks.first, last, other_than=(), **filters)
    period = Period(
        totals=scope.totals(),
        link=Links(scope),
        bill=bill_of(scope, board.day_of(timezone.now())),
        unreadable_documents=_unreadable_documents(first, last, board.ingest_settings.zone),
        inbox_url=reverse("inbox"),
    )
    return Report(
        week=str(last),
        first_week=str(first),
        filters=filters,
        so_far=not board.is_past and last >= Week.of(board.today),
        synthetic=settings.DEMO,
        runs=period.runs,
        first=first,
        last=last,
        scope=scope,
        named_period=start if isinstance(start, NamedPeriod) else None,
        is_latest=asked_last is None,
        period=period,
        board=board,
    )


def _unreadable_documents(first: Week, last: Week, zone: tzinfo) -> int:
    """Return how many documents of these weeks wait in the inbox."""
    start = datetime.combine(first.monday, time(), zone)
    end = datetime.combine(last.sunday + timedelta(days=1), time(), zone)
    return Document.objects.filter(state=Document.State.UNREADABLE, written_at__gte=start, written_at__lt=end).count()
