"""Compare runs with their plans as they are stored, and count what the tallies need of that."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress

from django.db.models import Exists, OuterRef, Q

from dialboard.accounts.models import CostSettings
from dialboard.rules.case_counts import count_case
from dialboard.rules.compliance import NOTABLE, RunWithPlan, judge
from dialboard.rules.costs import Attribution
from dialboard.rules.dials import RunFacts, Value, dials_of
from dialboard.rules.floors import KNOWN_SURFACES, surface_name
from dialboard.rules.measures import Measure
from postmortems.models import IngestSettings, StoredRun
from postmortems.parsing import address
from postmortems.signals import Change

from .models import Judged, StoredPlan, Version


def _item(stored: StoredRun) -> str:
    with suppress(ValueError):
        return address.item(stored.run.item or "")
    return ""


class PlansAndTables:
    """What a batch of runs is judged by, read in a few queries."""

    def __init__(self, runs: Sequence[StoredRun], attribution: Attribution | None = None) -> None:
        self.ingest_settings, self.attribution = (
            IngestSettings.current(),
            attribution or CostSettings.current().attribution,
        )
        self._times = list(Version.objects.values_list("at", flat=True))
        self._by_id: dict[str, StoredPlan] = {}
        self._by_item: defaultdict[tuple[str, str], list[StoredPlan]] = defaultdict(list)
        named = Q(public_id__in={stored.run.plan for stored in runs}) | Q(item__in=set(map(_item, runs)))
        for plan in StoredPlan.objects.filter(named) if self._times else ():
            self._by_id[plan.public_id] = plan
            self._by_item[self.ingest_settings.current_name(plan.repo), plan.item].append(plan)
        wanted = {len(self._times), *map(self._version_of, runs)} - {0}
        self._versions = Version.objects.in_bulk(wanted) if wanted else {}
        self.surfaces = self._versions[len(self._times)].table.surfaces if self._times else KNOWN_SURFACES

    def _version_of(self, stored: StoredRun) -> int:
        """That of its date, but none older than its plan's. 0 is the draft."""
        plan = self.plan_of(stored)
        return max(bisect_right(self._times, stored.dated_at), plan.version if plan else 0)

    def plan_of(self, stored: StoredRun) -> StoredPlan | None:
        """The one that it names, or else the last that its item was given before the run first arrived."""
        named = self._by_id.get(stored.run.plan or "")
        if named and self.ingest_settings.current_name(named.repo) == stored.repo:
            return named
        earlier = [plan for plan in self._by_item[stored.repo, _item(stored)] if plan.at <= stored.received_at]
        return earlier[-1] if earlier else None

    def case(self, stored: StoredRun) -> RunWithPlan:
        found = self.plan_of(stored)
        plan = found.plan if found else None
        # Naming an older plan, or another item's, hides no floor that the item was known to be on.
        ended = min(stored.dated_at, stored.received_at)
        known = [each.plan for each in self._by_item[stored.repo, _item(stored)] if each.at <= ended]
        planned = [name for each in (plan, *known) if each for name in each.surfaces]
        surfaces = frozenset([*map(surface_name, stored.run.touched), *planned])
        version = self._versions.get(self._version_of(stored))
        work = RunFacts(stored.run, self.ingest_settings.primary_lane, self.attribution, surfaces)
        return RunWithPlan(work, plan, version.table if version else None, stored.dated_at)


def settings_had(case: RunWithPlan) -> dict[str, Value]:
    """As its record says, or else as it was planned."""
    planned = case.plan.dials if case.plan else {}
    found = {each.name: each.ran_at(case.work) or planned.get(each.name) for each in dials_of(case.work, planned)}
    return {name: value for name, value in found.items() if value}


def count_runs(changes: Sequence[Change], attribution: Attribution) -> dict[str, dict[Measure, int]]:
    runs = [change.new for change in changes if change.new]
    plans_and_tables, counts, rows = PlansAndTables(runs, attribution), {}, []
    for stored in runs:
        case, plan = plans_and_tables.case(stored), plans_and_tables.plan_of(stored)
        compliance = judge(case)
        counts[stored.pk] = count_case(case, compliance, plans_and_tables.surfaces)
        if plan or compliance.status in NOTABLE:
            rows.append(
                Judged(run_id=stored.pk, plan=plan, status=compliance.status, data=compliance.model_dump_json())
            )
    plans = {row.plan for row in rows if row.plan}
    if known := [change.id for change in changes if change.old]:
        earlier = Judged.objects.filter(pk__in=known)
        plans |= {row.plan for row in earlier.select_related("plan") if row.plan}
        earlier.delete()
    Judged.objects.bulk_create(rows)
    if plans:
        _mark_awaited(plans, plans_and_tables.ingest_settings)
    return counts


def _mark_awaited(touched: Collection[StoredPlan], ingest_settings: IngestSettings) -> None:
    """An item's latest plan is awaited until any of its plans has a run."""
    plans = StoredPlan.objects.filter(item__in={plan.item for plan in touched})
    has_run = Exists(Judged.objects.filter(plan=OuterRef("pk")))
    items, answered = defaultdict(list), set()
    for pk, repo, item, awaited, ran in plans.values_list("pk", "repo", "item", "awaited", has_run):
        key = ingest_settings.current_name(repo), item
        items[key].append((pk, awaited))
        if ran:
            answered.add(key)
    was = {pk for found in items.values() for pk, awaited in found if awaited}
    now = {found[-1][0] for key, found in items.items() if key not in answered}
    StoredPlan.objects.filter(pk__in=was - now).update(awaited=False)
    StoredPlan.objects.filter(pk__in=now - was).update(awaited=True)
