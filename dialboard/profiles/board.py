"""The table as it stands, with everything that is read under it. Each part is read once, when first needed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import TypeAlias

from django.db.models import Count, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.functional import cached_property

from dialboard.accounts.models import CostSettings
from dialboard.rules import watches
from dialboard.rules.dials import RunFacts, Settings, Value, dial
from dialboard.rules.edits import EditKind
from dialboard.rules.evidence import PLAN_DAYS, DayCount, EvidenceIndex, Overdue
from dialboard.rules.floors import surface_name
from dialboard.rules.measures import Topic, Totals
from dialboard.rules.plans import Plan
from dialboard.rules.replay import TOPICS, Replay, replay
from dialboard.rules.scores import Score
from dialboard.rules.table import DRAFT_RUNS, RefusedError, Table, starter, type_of, used_by, zone_of
from dialboard.tallies.caching import remembered
from dialboard.tallies.days import by_day, first_days
from dialboard.tallies.scope import Scope
from postmortems.models import IngestSettings

from .models import Restart, StoredPlan, Version

_StoredOverdue: TypeAlias = tuple[tuple[date, str, int], ...]


def overdue_plans(now: datetime) -> QuerySet[StoredPlan]:
    return StoredPlan.objects.filter(awaited=True, at__lte=now - timedelta(PLAN_DAYS))


def _plans(overdue: _StoredOverdue) -> list[Overdue]:
    return [Overdue(day, Plan.model_validate_json(data), total) for day, data, total in overdue]


def _types(table: Table) -> frozenset[str]:
    return frozenset(map(type_of, table.rows))


@remembered
def _book(
    table_json: str, overdue: _StoredOverdue, restarts: frozenset[tuple[str, frozenset[date]]], today: date
) -> EvidenceIndex:
    table = Table.model_validate_json(table_json)
    return EvidenceIndex(
        table, by_day((Topic.TRIAL, Topic.CARRIED), _types(table)), _plans(overdue), dict(restarts), today
    )


class Board:
    def __init__(self, ingest_settings: IngestSettings | None = None) -> None:
        self.ingest_settings = ingest_settings or IngestSettings.current()
        self.now = timezone.now()
        self.today = self.day_of(self.now)
        self.latest = Version.objects.last()
        self.version = self.latest.number if self.latest else 0
        self._used: dict[str, Settings] = {}
        self._totals: dict[str, Totals] = {}

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.ingest_settings.zone).date()

    @cached_property
    def table(self) -> Table:
        """Until adoption it is a draft: what the latest runs used, and starter values where they don't say."""
        if self.latest:
            return self.latest.table
        return Table(rows={name: {**settings, **self.used(name)} for name, settings in starter().rows.items()})

    @property
    def outline(self) -> Table:
        """The draft has the starter's rows and surfaces, which is all that is needed to make it."""
        return self.latest.table if self.latest else starter()

    def scope(self, profile: str) -> Scope:
        zone, change_type = zone_of(profile), type_of(profile)
        others = () if change_type else tuple(self.outline.types_in(zone))
        return Scope(zone=str(zone), change_type=change_type, other_than=others)

    def used(self, profile: str) -> Settings:
        if profile not in self._used:
            attribution, primary = CostSettings.current().attribution, self.ingest_settings.primary_lane
            latest = [stored.run for stored in self.scope(profile).runs().filter(excluded=False)[:DRAFT_RUNS]]
            works = [RunFacts(run, primary, attribution, frozenset(map(surface_name, run.touched))) for run in latest]
            # What an exception allowed must not pass for a habit, which an unset dial could then be set to.
            excepted = Version.objects.filter(kind=EditKind.EXCEPTION, profile__in=(profile, "")).values_list("dial")
            unset = {name: usual for (name,) in excepted if (usual := dial(name).unset)}
            self._used[profile] = {
                name: dial(name).higher(value, unset.get(name, value))
                for name, value in used_by(works, self.outline).items()
            }
        return self._used[profile]

    @cached_property
    def restarts(self) -> dict[str, set[date]]:
        days = defaultdict(set)
        for profile, at in Restart.objects.values_list("profile", "at"):
            days[profile].add(self.day_of(at))
        return dict(days)

    @cached_property
    def _overdue(self) -> _StoredOverdue:
        day = TruncDate("at", tzinfo=self.ingest_settings.zone)
        return tuple(overdue_plans(self.now).order_by().values_list(day, "data").annotate(Count("id")))

    @cached_property
    def book(self) -> EvidenceIndex:
        restarts = frozenset((profile, frozenset(days)) for profile, days in self.restarts.items())
        return _book(self.table.model_dump_json(), self._overdue, restarts, self.today).using(self.used)

    def scores(self, profile: str, dial: str) -> dict[Value, Score]:
        """What a dial-down is decided on."""
        if self.ingest_settings.rebuild_after is not None:
            raise RefusedError("The runs are being counted again. Nothing can go down until that ends.")
        return self.book.scores(profile, dial)

    def replay(self, profile: str, dial: str, target: Value) -> Replay:
        """Over all of the row's runs."""
        if profile not in self._totals:
            self._totals[profile] = self.scope(profile).totals(TOPICS)
        return replay(self._totals[profile], dial, target)

    @cached_property
    def _watched(self) -> Sequence[DayCount]:
        return by_day((Topic.AUDIT, Topic.RAISED), _types(self.table)) if self.latest else []

    @cached_property
    def audits(self) -> list[watches.AuditWatch]:
        return watches.audit_watches(self.table, self._watched, _plans(self._overdue), self.today)

    @cached_property
    def budget(self) -> watches.Budget:
        return watches.budget(self.table, by_day((Topic.PAYOFF,)), self.today)

    @cached_property
    def proposals(self) -> list[watches.Proposal]:
        return watches.proposals(self.table, self._watched)

    @cached_property
    def new_models(self) -> list[watches.NewModel]:
        return watches.new_models(self.table, first_days(Topic.REVIEWER), self.restarts)
