"""What is watched once the table is in use: audits, upward deviations, and reviewers' models."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from .dials import Value, dial
from .history import DailyCounts, Overdue, Stretch, daily_counts
from .measure_keys import Measure
from .rates import per
from .scores import DECISIVE, NO_TRIALS, Alarm, TrialCounts, audit_alarm, payoff_score
from .table import ZONES, Audit, Table, profile_name, type_of, zone_of
from .table_counts import audited_row
from .table_measures import AuditMeasure, PayoffMeasure, RaisedMeasure, ReviewerMeasure
from .yields import Result


@dataclass(frozen=True)
class AuditWatch:
    """The audits of one row's dial."""

    profile: str
    dial: str
    counts: TrialCounts
    counted: dict[AuditMeasure, tuple[date, date]]
    """The first and the last run date that counts, for each measure."""
    overdue: int
    """How many audits were planned and have no run."""
    old: Value | None
    """The setting that a restore puts back, where the table itself went down."""
    alarm: Alarm | None
    since: date | None

    @property
    def measures(self) -> list[AuditMeasure]:
        return sorted(self.counted, key=str)


class _DayOfAudits(NamedTuple):
    """One day's audits of a dial that went one way. Those that have no run have no measure."""

    day: date
    profile: str
    dial: str
    counts: TrialCounts
    measure: AuditMeasure | None


def audit_watches(
    table: Table, history: Iterable[Stretch], overdue: Iterable[Overdue], today: date = date.max
) -> list[AuditWatch]:
    """Return a watch for each dial that the table lowered, or that has had audits since its alarm was answered."""
    audits = list(_days_of_audits(table, history, overdue))
    lowered: dict[tuple[str, str], Audit] = {}
    for profile in table.rows:
        # Where a row has taken over another's audits, the highest old setting stands.
        for audit in sorted(table.audits_of(profile), key=lambda audit: dial(audit.dial).rank(audit.value)):
            lowered[profile, audit.dial] = audit

    watches = []
    audited = {(day.profile, day.dial) for day in audits}
    for profile, name in sorted(audited | lowered.keys()):
        lowering = lowered.get((profile, name))
        own = _audits_of_cell(audits, profile, name, lowering)
        counting = list(_still_counting(own, _last_answer(table, profile, name), today))
        if counting or lowering:
            watches.append(_watch(table, profile, name, lowering, counting, today))
    return watches


def _days_of_audits(table: Table, history: Iterable[Stretch], overdue: Iterable[Overdue]) -> Iterator[_DayOfAudits]:
    for daily in daily_counts(history, AuditMeasure):
        measure = daily.measure
        profile = table.row_for(measure.zone, measure.change_type)
        for day, total in daily.totals.items():
            yield _DayOfAudits(day, profile, measure.dial, TrialCounts.of(measure.result, total), measure)
    for day, plan, total in overdue:
        for name in plan.audited:
            row = audited_row(plan, name)
            profile = table.row_for(zone_of(row), type_of(row))
            yield _DayOfAudits(day, profile, name, TrialCounts(no_answer=total), None)


def _audits_of_cell(
    audits: Iterable[_DayOfAudits], profile: str, name: str, lowering: Audit | None
) -> Iterator[_DayOfAudits]:
    """Yield the row's own audits and, for a row that was copied, its zone's up to that day."""
    zone_row = profile_name(zone_of(profile))
    copied_on = lowering.copied_on if lowering and lowering.copied_on else date.min
    for audit in audits:
        if audit.dial != name:
            continue
        if audit.profile == profile or (audit.profile == zone_row and audit.day <= copied_on):
            yield audit


def _last_answer(table: Table, profile: str, name: str) -> date | None:
    days = [answer.day for answer in table.answered if (answer.profile, answer.dial) == (profile, name)]
    return max(days, default=None)


def _still_counting(audits: Iterable[_DayOfAudits], last_answer: date | None, today: date) -> Iterator[_DayOfAudits]:
    for audit in audits:
        if last_answer and audit.day <= last_answer:
            continue
        # Bad news that is dated ahead counts at once, unless the lead may have answered it already.
        if audit.day > today and (audit.counts.clean or last_answer):
            continue
        yield audit


def _watch(
    table: Table, profile: str, name: str, lowering: Audit | None, audits: list[_DayOfAudits], today: date
) -> AuditWatch:
    days: defaultdict[date, TrialCounts] = defaultdict(TrialCounts)
    run_dates: defaultdict[AuditMeasure, list[date]] = defaultdict(list)
    overdue = 0
    for audit in audits:
        days[min(audit.day, today)] += audit.counts
        if audit.measure:
            run_dates[audit.measure].append(audit.day)
        else:
            overdue += audit.counts.no_answer
    since, alarm = audit_alarm(days, table.tolerance) or (None, None)
    return AuditWatch(
        profile=profile,
        dial=name,
        counts=sum(days.values(), NO_TRIALS),
        counted={measure: (min(dates), max(dates)) for measure, dates in run_dates.items()},
        overdue=overdue,
        old=lowering.value if lowering else None,
        alarm=alarm,
        since=since,
    )


@dataclass(frozen=True)
class Budget:
    """The upward deviations since the budget last moved, dated from `first` to `last`. A hit paid off."""

    notches: int
    first: date
    last: date
    counts: TrialCounts
    score: float
    tokens_a_finding: float | None
    table_tokens_a_finding: float | None

    @property
    def why_not_wider(self) -> str:
        """The reason why the budget can't be widened. It is empty if the budget can."""
        if self.score < DECISIVE:
            return f"the pay-off score is {self.score:.2g}, and must be {DECISIVE}"
        if self.tokens_a_finding is None or self.table_tokens_a_finding is None:
            return "the records don't say what the deviations' findings, or the table's own, cost in tokens"
        if self.tokens_a_finding > self.table_tokens_a_finding:
            return "the deviations' findings cost more tokens each than the table's own"
        return ""


def budget(table: Table, history: Iterable[Stretch], today: date = date.max) -> Budget:
    """Return how upward deviations have paid off. One dated ahead waits, or it could pay for notch after notch."""
    first = table.budget_since + timedelta(1) if table.budget_since else date.min
    days: defaultdict[date, TrialCounts] = defaultdict(TrialCounts)
    sums = Counter[PayoffMeasure]()
    for daily in daily_counts(history, PayoffMeasure):
        measure = daily.measure
        for day, total in daily.totals.items():
            if measure.whose == "deviations" and not first <= day <= today:
                continue
            sums[measure] += total
            if isinstance(measure.figure, Result):
                days[day] += TrialCounts.of(measure.figure, total)
    return Budget(
        notches=table.budget,
        first=first,
        last=today,
        counts=sum(days.values(), NO_TRIALS),
        score=payoff_score(days, table.tolerance),
        tokens_a_finding=per(
            sums[PayoffMeasure("deviations", "tokens")], sums[PayoffMeasure("deviations", "findings")]
        ),
        table_tokens_a_finding=per(sums[PayoffMeasure("table", "tokens")], sums[PayoffMeasure("table", "findings")]),
    )


@dataclass(frozen=True)
class Proposal:
    """A cell to raise, with the measures of the deviations that argue for it and against it."""

    profile: str
    dial: str
    old: Value
    to: Value
    counts: TrialCounts
    paid_off: list[Measure]
    in_vain: list[Measure]


def proposals(table: Table, history: Iterable[Stretch]) -> list[Proposal]:
    """Return the cells whose upward deviations keep paying off. Only deviations from today's setting count."""
    by_cell = defaultdict(list)
    for daily in daily_counts(history, RaisedMeasure):
        measure = daily.measure
        profile = table.row_for(measure.zone, measure.change_type)
        if measure.old == table.rows[profile].get(measure.dial, dial(measure.dial).unset):
            by_cell[profile, measure.dial].append(daily)

    proposed = []
    for (profile, _), deviations in sorted(by_cell.items()):
        proposal = _proposal(profile, deviations, table.tolerance)
        if proposal:
            proposed.append(proposal)
    return proposed


def _proposal(profile: str, deviations: list[DailyCounts[RaisedMeasure]], tolerance: float) -> Proposal | None:
    days: defaultdict[date, TrialCounts] = defaultdict(TrialCounts)
    hits_by_setting = Counter[Value]()
    measures: defaultdict[Result, set[Measure]] = defaultdict(set)
    for daily in deviations:
        result = daily.measure.result
        measures[result].add(daily.measure)
        for day, total in daily.totals.items():
            days[day] += TrialCounts.of(result, total)
        if result is Result.HIT:
            hits_by_setting[daily.measure.new] += sum(daily.totals.values())
    if payoff_score(days, tolerance) < DECISIVE:
        return None
    cell = deviations[0].measure
    return Proposal(
        profile=profile,
        dial=cell.dial,
        old=cell.old,
        to=max(sorted(hits_by_setting, key=str), key=lambda setting: hits_by_setting[setting]),
        counts=sum(days.values(), NO_TRIALS),
        paid_off=sorted(measures[Result.HIT], key=str),
        in_vain=sorted(measures[Result.CLEAN], key=str),
    )


@dataclass(frozen=True)
class NewModel:
    profile: str
    review: str
    lane: str
    model: str
    since: date


def new_models(table: Table, history: Iterable[Stretch], restarts: Mapping[str, Collection[date]]) -> list[NewModel]:
    """Return the models that a reviewer first used after its first model, and after its row last restarted."""
    first_days: defaultdict[tuple[str, str, str], dict[str, date]] = defaultdict(dict)
    for daily in daily_counts(history, ReviewerMeasure):
        if daily.zone not in ZONES:
            continue
        measure = daily.measure
        by_model = first_days[table.row_for(daily.zone, daily.change_type), measure.review, measure.lane]
        by_model[measure.model] = min(*daily.totals, by_model.get(measure.model, date.max))

    changed = []
    for (profile, review, lane), by_model in sorted(first_days.items()):
        known_until = max([min(by_model.values()), *restarts.get(profile, ())])
        for model, day in sorted(by_model.items()):
            if day > known_until:
                changed.append(NewModel(profile, review, lane, model, day))
    return changed
