"""What is watched once the table is in use: audits, upward deviations, and reviewers' models."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from .case_counts import audited_row
from .dials import Value, dial
from .evidence import DayCount, Overdue, as_counts
from .measures import Measure, Topic
from .rates import per
from .scores import DECISIVE, Alarm, TrialCounts, audit_alarm, payoff_score
from .table import ZONES, Table, profile_name, type_of, zone_of
from .yields import Result


@dataclass(frozen=True)
class AuditWatch:
    """`old` is the setting that a restore puts back, where the table itself went down.

    `counted` has the first and last run date that counts for each measure. `overdue` audits have no run.
    """

    profile: str
    dial: str
    counts: TrialCounts
    counted: dict[Measure, tuple[date, date]]
    overdue: int
    old: Value | None
    alarm: Alarm | None
    since: date | None

    @property
    def measures(self) -> list[Measure]:
        return sorted(self.counted)


def _parts(counts: Iterable[DayCount], topic: Topic) -> list[tuple[DayCount, list[str]]]:
    return [(count, count.measure.split("/")[1:]) for count in counts if count.measure.startswith(f"{topic}/")]


def audit_watches(
    table: Table, counts: Iterable[DayCount], overdue: Iterable[Overdue], today: date = date.max
) -> list[AuditWatch]:
    """One for each dial that was lowered in the table, or has had audits since its alarm was last answered."""
    seen = [
        (count.day, table.row_for(int(zone), change_type), name, as_counts(result, count.total), count.measure)
        for count, (zone, change_type, name, result) in _parts(counts, Topic.AUDIT)
    ] + [
        (day, table.row_for(zone_of(row), type_of(row)), name, TrialCounts(no_answer=total), "")
        for day, plan, total in overdue
        for name in plan.audited
        for row in [audited_row(plan, name)]
    ]
    lowered = {
        (profile, audit.dial): audit
        for profile in table.rows
        for audit in sorted(table.audits_of(profile), key=lambda audit: dial(audit.dial).rank(audit.value))
    }
    answered = {(each.profile, each.dial): each.day for each in table.answered}
    watches = []
    for profile, name in sorted({*lowered, *((row, name) for _, row, name, _, _ in seen)}):
        audit = lowered.get((profile, name))
        copied_on = audit.copied_on if audit and audit.copied_on else date.min
        days: defaultdict[date, TrialCounts] = defaultdict(TrialCounts)
        dates: defaultdict[Measure, list[date]] = defaultdict(list)
        last_answer, lapsed = answered.get((profile, name)), 0
        for day, row, its_dial, found, measure in seen:
            shared = row == profile_name(zone_of(profile)) and day <= copied_on
            if its_dial != name or not (row == profile or shared) or day <= (last_answer or date.min):
                continue
            # Bad news that is dated ahead counts at once, unless the lead may have answered it already.
            if day > today and (found.clean or last_answer):
                continue
            days[min(day, today)] += found
            if measure:
                dates[measure].append(day)
            else:
                lapsed += found.no_answer
        if days or audit:
            since, alarm = audit_alarm(days, table.tolerance) or (None, None)
            total = sum(days.values(), TrialCounts())
            counted = {measure: (min(each), max(each)) for measure, each in dates.items()}
            old = audit.value if audit else None
            watches.append(AuditWatch(profile, name, total, counted, lapsed, old, alarm, since))
    return watches


@dataclass(frozen=True)
class Budget:
    """Of the upward deviations since the budget last moved, dated from `first` to `last`. A hit paid off."""

    notches: int
    first: date
    last: date
    counts: TrialCounts
    score: float
    tokens_a_finding: float | None
    table_tokens_a_finding: float | None

    @property
    def why_not_wider(self) -> str:
        if self.score < DECISIVE:
            return f"the pay-off score is {self.score:.2g}, and must be {DECISIVE}"
        if self.tokens_a_finding is None or self.table_tokens_a_finding is None:
            return "the records don't say what the deviations' findings, or the table's own, cost in tokens"
        if self.tokens_a_finding > self.table_tokens_a_finding:
            return "the deviations' findings cost more tokens each than the table's own"
        return ""


def budget(table: Table, counts: Iterable[DayCount], today: date = date.max) -> Budget:
    """A deviation that is dated ahead waits for its day, or it could pay for one notch after another."""
    first = table.budget_since + timedelta(1) if table.budget_since else date.min
    days: defaultdict[date, TrialCounts] = defaultdict(TrialCounts)
    sums = Counter[tuple[str, str]]()
    for count, (whose, figure) in _parts(counts, Topic.PAYOFF):
        if whose == "table" or first <= count.day <= today:
            sums[whose, figure] += count.total
            days[count.day] += as_counts(figure, count.total)
    costs = [per(sums[whose, "tokens"], sums[whose, "findings"]) for whose in ("deviations", "table")]
    return Budget(
        table.budget, first, today, sum(days.values(), TrialCounts()), payoff_score(days, table.tolerance), *costs
    )


@dataclass(frozen=True)
class Proposal:
    profile: str
    dial: str
    old: Value
    to: Value
    counts: TrialCounts
    paid_off: list[Measure]
    in_vain: list[Measure]


def proposals(table: Table, counts: Iterable[DayCount]) -> list[Proposal]:
    """Cells whose upward deviations keep paying off. One that is raised has none left, as they start from it."""
    cells: defaultdict[tuple[str, str, str], list[tuple[DayCount, str, str]]] = defaultdict(list)
    for count, (zone, change_type, name, old, new, result) in _parts(counts, Topic.RAISED):
        profile = table.row_for(int(zone), change_type)
        if old == str(table.rows[profile].get(name, dial(name).unset)):
            cells[profile, name, old].append((count, new, result))
    found = []
    for (profile, name, old), seen in sorted(cells.items()):
        days: defaultdict[date, TrialCounts] = defaultdict(TrialCounts)
        paying = Counter[str]()
        for count, new, result in seen:
            days[count.day] += as_counts(result, count.total)
            paying[new] += count.total * (result == Result.HIT)
        if payoff_score(days, table.tolerance) >= DECISIVE:
            each = dial(name)
            measures = [
                sorted({count.measure for count, _, result in seen if result == wanted})
                for wanted in (Result.HIT, Result.CLEAN)
            ]
            to = each.read(max(sorted(paying), key=paying.__getitem__))
            found.append(Proposal(profile, name, each.read(old), to, sum(days.values(), TrialCounts()), *measures))
    return found


@dataclass(frozen=True)
class NewModel:
    profile: str
    review: str
    lane: str
    model: str
    since: date


def new_models(table: Table, firsts: Sequence[DayCount], restarts: Mapping[str, Collection[date]]) -> list[NewModel]:
    """Reviewers whose model changed since their row last restarted. `firsts` has the first day of each measure."""
    first: defaultdict[tuple[str, str, str], dict[str, date]] = defaultdict(dict)
    for count, (review, lane, model) in _parts(firsts, Topic.REVIEWER):
        if count.zone in ZONES:
            models = first[table.row_for(count.zone, count.change_type), review, lane]
            models[model] = min(count.day, models.get(model, count.day))
    return [
        NewModel(*reviewer, model, day)
        for reviewer, models in sorted(first.items())
        for model, day in models.items()
        if day > max([min(models.values()), *restarts.get(reviewer[0], ())])
    ]
