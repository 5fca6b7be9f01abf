"""Compare runs with their plans, and store the outcome."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from dialboard.accounts.models import CostSettings
from dialboard.rules.compliance import NOTABLE, Compliance, judge
from dialboard.rules.dials import RunFacts
from dialboard.rules.floors import KNOWN_SURFACES, Surface
from dialboard.rules.run_with_plan import RunWithPlan
from postmortems.models import IngestSettings, StoredRun
from postmortems.parsing import address
from postmortems.parsing.surfaces import surface_name
from postmortems.plain_sql import select, select_values, slots
from postmortems.signals import Change

from .models import Judged, StoredPlan, Version, leading_number


@dataclass(frozen=True)
class JudgedRun:
    stored: StoredRun
    plan: StoredPlan | None
    with_plan: RunWithPlan
    compliance: Compliance


class PlansAndTables:
    """The plans and the versions of the table that a batch of runs is judged by, read in a few queries."""

    def __init__(self, runs: Sequence[StoredRun], ingest_settings: IngestSettings | None = None) -> None:
        self.ingest_settings = ingest_settings or IngestSettings.current()
        self.attribution = CostSettings.current().attribution
        self._version_times = [at for (at,) in select_values(Version, ("at",), "number > 0 ORDER BY number", [])]
        self._plans_by_id: dict[str, StoredPlan] = {}
        self._plans_by_item: defaultdict[tuple[str, str], list[StoredPlan]] = defaultdict(list)
        self._versions: dict[int, Version] = {}
        self.surfaces: dict[str, Surface] = KNOWN_SURFACES
        """Those of the latest table."""
        if self._version_times:
            self._read_plans(runs)
            latest = len(self._version_times)
            numbers = [*{latest, *map(self._version_of, runs)}]
            versions = select(Version, f"number IN {slots(numbers)}", numbers, deferred=("evidence", "promises"))
            self._versions = {version.number: version for version in versions}
            self.surfaces = self._versions[latest].table.surfaces

    def _read_plans(self, runs: Sequence[StoredRun]) -> None:
        named = {stored.run.plan for stored in runs if stored.run.plan}
        items = {_item(stored) for stored in runs}
        items |= set(map(leading_number, items))
        where = f"public_id IN {slots(named)} OR item IN {slots(items)} ORDER BY id"
        for plan in select(StoredPlan, where, [*named, *items]):
            self._plans_by_id[plan.public_id] = plan
            self._plans_by_item[self.ingest_settings.current_name(plan.repo), plan.item].append(plan)

    def _version_of(self, stored: StoredRun) -> int:
        """Return the version of the run's date, but none older than its plan's. 0 is the draft."""
        plan = self.plan_of(stored)
        by_date = bisect_right(self._version_times, stored.dated_at)
        return max(by_date, plan.version) if plan else by_date

    def _plans_of_item(self, stored: StoredRun) -> list[StoredPlan]:
        """Return the item's plans, oldest first, with those that may be its own but kept only its leading number."""
        item = _item(stored)
        its_own = self._plans_by_item[stored.repo, item]
        if leading_number(item) == item:
            return its_own
        numbered = self._plans_by_item[stored.repo, leading_number(item)]
        return [plan for plan in numbered if plan.item_may_be_cut] + its_own

    def plan_of(self, stored: StoredRun) -> StoredPlan | None:
        """Return the plan that the run names, or else the last that its item was given before the run arrived."""
        named = self._plans_by_id.get(stored.run.plan or "")
        if named and self.ingest_settings.current_name(named.repo) == stored.repo:
            return named
        earlier = [plan for plan in self._plans_of_item(stored) if plan.at <= stored.received_at]
        return earlier[-1] if earlier else None

    def with_plan(self, stored: StoredRun) -> RunWithPlan:
        """Return the run with its plan and the table that it ran under."""
        stored_plan = self.plan_of(stored)
        version = self._versions.get(self._version_of(stored))
        surfaces = self._surfaces_of(stored, stored_plan)
        facts = RunFacts(stored.run, self.ingest_settings.primary_lane, self.attribution, surfaces)
        plan = stored_plan.plan if stored_plan else None
        table = version.table if version else None
        return RunWithPlan(facts, plan, table, stored.dated_at)

    def judge(self, stored: StoredRun) -> JudgedRun:
        with_plan = self.with_plan(stored)
        return JudgedRun(stored, self.plan_of(stored), with_plan, judge(with_plan))

    def _surfaces_of(self, stored: StoredRun, its_plan: StoredPlan | None) -> frozenset[str]:
        surfaces = set(map(surface_name, stored.run.touched))
        if its_plan:
            surfaces.update(its_plan.plan.surfaces)
        # Naming an older plan, or another item's, hides no floor that the item was known to be on.
        ended = min(stored.dated_at, stored.received_at)
        for plan in self._plans_of_item(stored):
            if plan.at <= ended:
                surfaces.update(plan.plan.surfaces)
        return frozenset(surfaces)


def _item(stored: StoredRun) -> str:
    try:
        return address.item(stored.run.item or "")
    except ValueError:
        return ""


def store_judgments(changes: Sequence[Change], runs: Sequence[JudgedRun], ingest_settings: IngestSettings) -> None:
    """Store the comparison of each run that has a plan or did not follow the table, in place of the earlier one."""
    plans = {judged.plan for judged in runs if judged.plan}
    known_before = [change.id for change in changes if change.old]
    if known_before:
        earlier = Judged.objects.filter(pk__in=known_before)
        plans |= {row.plan for row in earlier.select_related("plan") if row.plan}
        earlier.delete()

    rows = []
    for judged in runs:
        status = judged.compliance.status
        if judged.plan or status in NOTABLE:
            data = judged.compliance.model_dump_json()
            rows.append(Judged(run_id=judged.stored.pk, plan=judged.plan, status=status, data=data))
    Judged.objects.bulk_create(rows)
    if plans:
        _mark_awaited(plans, ingest_settings)


def _mark_awaited(touched: Collection[StoredPlan], ingest_settings: IngestSettings) -> None:
    """Mark each item's latest plan as awaited, unless any of the item's plans has a run."""
    plans = StoredPlan.objects.filter(item__in={plan.item for plan in touched})
    has_run = Exists(Judged.objects.filter(plan=OuterRef("pk")))
    latest_by_item = {}
    items_with_run = set()
    awaited_before = set()
    for pk, repo, item, awaited, ran in plans.values_list("pk", "repo", "item", "awaited", has_run):
        key = (ingest_settings.current_name(repo), item)
        latest_by_item[key] = pk
        if ran:
            items_with_run.add(key)
        if awaited:
            awaited_before.add(pk)
    awaited_now = {pk for key, pk in latest_by_item.items() if key not in items_with_run}
    StoredPlan.objects.filter(pk__in=awaited_before - awaited_now).update(awaited=False)
    StoredPlan.objects.filter(pk__in=awaited_now - awaited_before).update(awaited=True)
