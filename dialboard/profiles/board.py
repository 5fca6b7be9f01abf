"""The table with everything that is read under it: evidence, audits, the budget. Each is read when first needed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import lru_cache

from django.utils import timezone
from django.utils.functional import cached_property

from dialboard.accounts.models import CostSettings
from dialboard.rules import watches
from dialboard.rules.attribution import Attribution
from dialboard.rules.bot_evidence import BotEvidence, BotSwitches
from dialboard.rules.cut_trials import CutTrial, as_before_trials
from dialboard.rules.dials import Settings, Value
from dialboard.rules.edits import EditKind
from dialboard.rules.evidence import EvidenceIndex
from dialboard.rules.history import Stretch
from dialboard.rules.lane_holds import LaneHolds, LoweredForNow
from dialboard.rules.lane_sets import KnownLanes
from dialboard.rules.measure_keys import Totals
from dialboard.rules.recent_settings import DRAFT_RUNS
from dialboard.rules.replay import Replay, replay
from dialboard.rules.scores import Score
from dialboard.rules.table import RefusedError, Table, starter, type_of, zone_of
from dialboard.rules.weeks import Week
from dialboard.tallies.days import history
from dialboard.tallies.scope import Scope
from postmortems.models import IngestSettings
from postmortems.parsing.aliases import NameAliases
from postmortems.parsing.vocabulary import BOTS

from .awaited_plans import OverdueRows, count_overdue, lanes_under_deviation, read_overdue
from .known_lanes import known_bots, known_lanes, lanes_in_use
from .latest_runs import LatestRuns, row_drafted_from, settings_used
from .models import Cancellation, Restart, Version
from .stored_trials import trials_at


class Board:
    """The table as it stands or, with `at`, as it stood at a past moment, with the runs that were dated up to then."""

    def __init__(self, at: datetime | None = None) -> None:
        self.ingest_settings = IngestSettings.current()
        self.is_past = at is not None
        self.now = at or timezone.now()
        self.today = self.day_of(self.now)
        self._versions = Version.objects.filter(at__lte=at) if at else Version.objects.all()
        self.latest = self._versions.last()
        self.version = self.latest.number if self.latest else 0
        self._used: dict[str, Settings] = {}
        self._totals: dict[str, Totals] = {}

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.ingest_settings.zone).date()

    @cached_property
    def table(self) -> Table:
        """The adopted table. Until then it is a draft: what the latest runs used, or else the starter's values."""
        if self.latest:
            return self.latest.table
        rows = {}
        for profile in self.outline.rows:
            drafted = row_drafted_from(self._latest_runs(profile), profile)
            rows[profile] = as_before_trials(drafted, profile, self.trials)
        return Table(rows=rows)

    @cached_property
    def trials(self) -> list[CutTrial]:
        """The trials that have started, oldest first, whether or not they still run."""
        return trials_at(self.now)

    @cached_property
    def outline(self) -> Table:
        """The table for those who need only its rows and surfaces, which a draft takes from the starter."""
        return self.latest.table if self.latest else starter()

    def scope(self, profile: str) -> Scope:
        """Return the row's runs."""
        zone = zone_of(profile)
        scope = Scope(zone=str(zone), change_type=type_of(profile))
        if not type_of(profile):
            scope = replace(scope, other_than=tuple(self.outline.types_in(zone)))
        if self.is_past:
            scope = replace(scope, last=Week.of(self.today))
        return scope

    def used(self, profile: str) -> Settings:
        """Return the settings that the row's latest runs mostly had."""
        if profile not in self._used:
            table_json = self.outline.model_dump_json()
            used = settings_used(self._latest_runs(profile), table_json, self._excepted_dials(profile))
            self._used[profile] = as_before_trials(used, profile, self.trials)
        return self._used[profile]

    def _latest_runs(self, profile: str) -> LatestRuns:
        # A measurement shows no settings, and must not crowd out the runs that do.
        reported = self.scope(profile).runs().filter(excluded=False, measured_only=False)
        runs = reported.values_list("data", flat=True)[:DRAFT_RUNS]
        roles = tuple(self._attribution.roles.items())
        lanes = tuple(self._attribution.lanes.items())
        return LatestRuns(tuple(runs), self.ingest_settings.primary_lane, roles, lanes)

    @cached_property
    def _attribution(self) -> Attribution:
        return CostSettings.current().attribution

    def _excepted_dials(self, profile: str) -> frozenset[str]:
        """Return the dials on which the row, or any item, has ever had an exception."""
        if not self.latest:
            return frozenset()
        exceptions = self._versions.filter(kind=EditKind.EXCEPTION, profile__in=(profile, ""))
        return frozenset(exceptions.values_list("dial", flat=True))

    @cached_property
    def restarts(self) -> dict[str, set[date]]:
        """The days on which each row's evidence started again. The bots' are under their loop's name."""
        days = defaultdict(set)
        for profile, at in Restart.objects.values_list("profile", "at"):
            if not self.is_past or at <= self.now:
                days[profile].add(self.day_of(at))
        return dict(days)

    @cached_property
    def _overdue_rows(self) -> OverdueRows:
        if not self.latest:
            return ()
        return count_overdue(self.now, self.ingest_settings.zone)

    @cached_property
    def _history(self) -> Sequence[Stretch]:
        if self.is_past:
            return [stretch.until(self.today) for stretch in history()]
        return history()

    @cached_property
    def lanes(self) -> KnownLanes:
        """The lanes that the runs show, by loop."""
        return known_lanes(self.ingest_settings.primary_lane)

    @cached_property
    def lanes_in_use(self) -> KnownLanes:
        """The lanes that plans ask for, by loop. A draft has those that it would have if it were adopted now."""
        adopted_at = self._versions.values_list("at", flat=True).first() or self.now
        return lanes_in_use(self.ingest_settings.primary_lane, Week.of(self.day_of(adopted_at)))

    @cached_property
    def lanes_for_holds(self) -> KnownLanes:
        """The lanes in use. A loop of two has none to spare either way, so most reports need not read who retired."""
        if all(len(lanes.all) <= 2 for lanes in self.lanes.values()):
            return self.lanes
        return self.lanes_in_use

    @cached_property
    def cancellations(self) -> list[Cancellation]:
        """Those that have been made, oldest first, whether or not the bot is on again."""
        return list(Cancellation.objects.filter(at__lte=self.now))

    def bot_now_called(self, lane: str) -> str:
        """Return the name that runs give a bot, which an alias may have changed since the bot was turned off."""
        return NameAliases(self.ingest_settings.name_aliases).lane_in(BOTS, lane)

    @cached_property
    def bots(self) -> BotSwitches:
        if not known_bots():
            return BotSwitches()
        cancelled = {}
        for cancellation in self.cancellations:
            if cancellation.ended_at is None or cancellation.ended_at > self.now:
                cancelled[self.bot_now_called(cancellation.lane)] = self.day_of(cancellation.at)
        on_trial: set[str] = set()
        for trial in self.trials:
            if trial.runs_at(self.now):
                on_trial.update(map(self.bot_now_called, trial.bots))
        return BotSwitches(known_bots(), cancelled, frozenset(on_trial))

    @cached_property
    def bot_evidence(self) -> BotEvidence:
        restarts = self.restarts.get(BOTS, ())
        return BotEvidence(self._history, self.bots, self.outline.tolerance, restarts, self.today)

    @cached_property
    def _lowered_by_lead(self) -> list[LoweredForNow]:
        """The dials that a trial or an exception has lowered. With no table, a trial has no exceptions to show it."""
        lowered = []
        for exception in self.outline.in_force(self.now):
            by = "a trial" if exception.trial else "an exception"
            lowered.append(LoweredForNow(exception.profile, exception.dial, by))
        if not self.latest:
            for trial in self.trials:
                if trial.runs_at(self.now):
                    lowered += [LoweredForNow(cut.profile, cut.dial, "a trial") for cut in trial.cuts]
        return lowered

    @cached_property
    def evidence(self) -> EvidenceIndex:
        lowered = list(self._lowered_by_lead)
        if self.latest and not self.is_past:
            lowered += lanes_under_deviation(self.table, self.now)
        return self._bare_evidence.holding(LaneHolds(self.lanes_for_holds, lowered))

    @cached_property
    def _bare_evidence(self) -> EvidenceIndex:
        restarts = frozenset((profile, frozenset(days)) for profile, days in self.restarts.items())
        stretches = tuple(stretch for stretch in self._history if stretch.counts)
        index = _evidence_index(self.table.model_dump_json(), stretches, self._overdue_rows, restarts, self.today)
        return index.using(self.used)

    def scores(self, profile: str, name: str) -> dict[Value, Score]:
        """Return what a dial-down is decided on. Raises RefusedError while the runs are being counted again."""
        self._require_runs_counted()
        return self.evidence.scores(profile, name)

    def scores_for_item(self, profile: str, name: str) -> dict[Value, Score]:
        """Return what a deviation is decided on. Another item's deviation takes no lane from this one."""
        self._require_runs_counted()
        holds = LaneHolds(self.lanes_for_holds, self._lowered_by_lead)
        return self._bare_evidence.holding(holds).scores(profile, name)

    def _require_runs_counted(self) -> None:
        if self.ingest_settings.is_rebuilding:
            raise RefusedError("The runs are being counted again. Nothing can go down until that ends.")

    def replay(self, profile: str, name: str, target: Value) -> Replay:
        """Return the replay of a target over all of the row's runs."""
        if profile not in self._totals:
            self._totals[profile] = self.scope(profile).totals()
        return replay(self._totals[profile], name, target)

    @cached_property
    def audits(self) -> list[watches.AuditWatch]:
        if not self.latest:
            return []
        return watches.audit_watches(self.table, self._history, read_overdue(self._overdue_rows), self.today)

    @cached_property
    def budget(self) -> watches.Budget:
        return watches.budget(self.table, self._history, self.today)

    @cached_property
    def proposals(self) -> list[watches.Proposal]:
        if not self.latest:
            return []
        return watches.proposals(self.table, self._history)

    @cached_property
    def new_models(self) -> list[watches.NewModel]:
        return watches.new_models(self.table, self._history, self.restarts)


@lru_cache(maxsize=4)
def _evidence_index(
    table_json: str,
    stretches: tuple[Stretch, ...],
    overdue_rows: OverdueRows,
    restarts: frozenset[tuple[str, frozenset[date]]],
    today: date,
) -> EvidenceIndex:
    """Return the index. Its cache is keyed by everything that it depends on, so it can't be stale."""
    table = Table.model_validate_json(table_json)
    return EvidenceIndex(table, stretches, read_overdue(overdue_rows), dict(restarts), today)
