"""Compare runs with their plans as they are stored, and count what the tallies need of that."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from django.db.models import Q

from dialboard.rules.case_counts import count_case
from dialboard.rules.conduct import NOTABLE, Case, judge
from dialboard.rules.dials import Value, Work, dials_of
from dialboard.rules.floors import KNOWN_SURFACES, surface_name
from dialboard.rules.measures import Measure
from dialboard.team.models import Costing
from postmortems.models import Conventions, StoredRun
from postmortems.parsing import address
from postmortems.signals import Change

from .models import Judged, StoredPlan, Version
from .planning import plans_for


def _item(stored: StoredRun) -> str:
    with suppress(ValueError):
        return address.item(stored.run.item or "")
    return ""


class Court:
    """What a batch of runs is judged by, read in a few queries."""

    def __init__(self, runs: Sequence[StoredRun]) -> None:
        self.conventions, self.attribution = Conventions.current(), Costing.current().attribution
        self._times = list(Version.objects.values_list("at", flat=True))
        numbers = {len(self._times), *(bisect_right(self._times, stored.dated_at) for stored in runs)} - {0}
        self._versions = Version.objects.in_bulk(numbers)
        self.surfaces = self._versions[len(self._times)].table.surfaces if self._times else KNOWN_SURFACES
        self._by_id: dict[str, StoredPlan] = {}
        self._by_item: defaultdict[tuple[str, str], list[StoredPlan]] = defaultdict(list)
        named = Q(public_id__in={stored.run.plan for stored in runs}) | Q(item__in=set(map(_item, runs)))
        for plan in StoredPlan.objects.filter(named) if self._times else ():
            self._by_id[plan.public_id] = plan
            self._by_item[self.conventions.current_name(plan.repo), plan.item].append(plan)

    def plan_of(self, stored: StoredRun) -> StoredPlan | None:
        """The one that it names, or else the last that its item was given before the run first arrived."""
        named = self._by_id.get(stored.run.plan or "")
        if named and self.conventions.current_name(named.repo) == stored.repo:
            return named
        earlier = [plan for plan in self._by_item[stored.repo, _item(stored)] if plan.at <= stored.received_at]
        return earlier[-1] if earlier else None

    def case(self, stored: StoredRun) -> Case:
        found = self.plan_of(stored)
        plan = found.plan if found else None
        surfaces = frozenset([*map(surface_name, stored.run.surfaces or ()), *(plan.surfaces if plan else ())])
        version = self._versions.get(bisect_right(self._times, stored.dated_at))
        if found and not version:
            version = Version.objects.get(number=found.version)
        work = Work(stored.run, self.conventions.primary_lane, self.attribution, surfaces)
        return Case(work, plan, version.table if version else None, stored.dated_at)


def settings_had(case: Case) -> dict[str, Value]:
    """As its record says, or else as it was planned."""
    planned = case.plan.dials if case.plan else {}
    found = {each.name: each.ran_at(case.work) or planned.get(each.name) for each in dials_of(case.work, planned)}
    return {name: value for name, value in found.items() if value}


def count_runs(changes: Sequence[Change]) -> dict[str, dict[Measure, int]]:
    runs = [change.new for change in changes if change.new]
    court, counts, rows = Court(runs), {}, []
    for stored in runs:
        case, plan = court.case(stored), court.plan_of(stored)
        conduct = judge(case)
        counts[stored.pk] = count_case(case, conduct, court.surfaces)
        if plan or conduct.status in NOTABLE:
            rows.append(Judged(run_id=stored.pk, plan=plan, status=conduct.status, data=conduct.model_dump_json()))
    earlier = Judged.objects.filter(pk__in=[change.id for change in changes if change.old])
    plans = {row.plan for row in [*earlier.select_related("plan"), *rows] if row.plan}
    earlier.delete()
    Judged.objects.bulk_create(rows)
    _mark_awaited(plans, court.conventions)
    return counts


def _mark_awaited(touched: Iterable[StoredPlan], conventions: Conventions) -> None:
    for repo, item in {(plan.repo, plan.item) for plan in touched}:
        plans = plans_for(conventions.current_name(repo), item, conventions)
        if plans.filter(runs__isnull=False).exists():
            plans.filter(awaited=True).update(awaited=False)
        else:
            StoredPlan.objects.filter(pk__in=plans.reverse().values("pk")[:1]).update(awaited=True)
