"""How often is a dial wrongly turned down, and how soon does an audit notice? Simulates years of weekly decisions.

    python benchmarks/decisions.py [--years 4000] [--seed 1]

Each run is a real record, counted by the product. The lead's request goes to the function that edits the table.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from random import Random
from statistics import quantiles

from dialboard.rules.attribution import Attribution
from dialboard.rules.compliance import judge
from dialboard.rules.dials import RunFacts, dial
from dialboard.rules.edits import set_dial
from dialboard.rules.evidence import EvidenceIndex
from dialboard.rules.history import DailyCounts, Stretch
from dialboard.rules.measure_keys import Measure
from dialboard.rules.planner import make_plan
from dialboard.rules.plans import AUDIT_ONE_IN, PlanRequest
from dialboard.rules.rates import rate
from dialboard.rules.run_with_plan import RunWithPlan
from dialboard.rules.scores import Alarm
from dialboard.rules.table import Audit, RefusedError, starter
from dialboard.rules.table_counts import count_against_table
from dialboard.rules.table_measures import AuditMeasure, TrialMeasure
from dialboard.rules.watches import audit_watches
from dialboard.rules.yields import Result
from postmortems.parsing import merge, read_document

WEEKS, DAYS_A_WEEK, RUNS_A_DAY = 52, 5, 2
RUNS_A_WEEK = DAYS_A_WEEK * RUNS_A_DAY
RUNS_A_YEAR = WEEKS * RUNS_A_WEEK
START = datetime(2026, 1, 5, tzinfo=UTC)
ROW, DIAL, TARGET = "zone-2", "qa_pass", "off"
TABLE = starter()
LOWERED = TABLE.model_copy(
    update={
        "rows": TABLE.rows | {ROW: TABLE.rows[ROW] | {DIAL: TARGET}},
        "audits": [Audit(profile=ROW, dial=DIAL, value=TABLE.rows[ROW][DIAL])],
    }
)
QA_FINDINGS = {Result.HIT: 1, Result.CLEAN: 0, Result.NO_ANSWER: "failed"}

Rule = Callable[[Sequence[Result]], int | None]
"""Gives the number of runs after which the dial went down, if it did."""


@cache
def measure_of(result: Result, kind: type[Measure]) -> Measure:
    """What the product counts for one run whose QA went so."""
    text = (
        f"repo: acme/shop\npr: 1\nzone: 2\nverifiers: {{frontend: skipped, qa_pass: trimmed}}\n"
        f"qa_findings: {QA_FINDINGS[result]}\n"
    )
    record = read_document(text.encode())
    facts = RunFacts(merge(record.address, [record], "codex").run, "codex", Attribution())
    plan = make_plan(LOWERED, PlanRequest("acme/shop", "1", 2, frozenset()), lambda *_: {}, START, True, None)
    judged = RunWithPlan(facts, None, TABLE, START)
    if kind is AuditMeasure:
        judged = RunWithPlan(facts, plan, LOWERED, START)
    counts = count_against_table(judged, judge(judged), TABLE.surfaces)
    (measure,) = [measure for measure in counts if isinstance(measure, kind) and measure.dial == DIAL]
    return measure


@cache
def day_of(run: int) -> date:
    week, rest = divmod(run, RUNS_A_WEEK)
    return START.date() + timedelta(weeks=week, days=rest // RUNS_A_DAY)


def draw(random: Random, runs: int, hits: float, no_answers: float = 0) -> list[Result]:
    return random.choices(
        [Result.HIT, Result.NO_ANSWER, Result.CLEAN], [hits, no_answers, 1 - hits - no_answers], k=runs
    )


def tallied(runs: Sequence[tuple[int, Result]], kind: type[Measure]) -> list[Stretch]:
    sums = Counter((day_of(number), result) for number, result in runs)
    counts = [DailyCounts(2, "", measure_of(result, kind), {day: total}) for (day, result), total in sums.items()]
    return [Stretch(2, counts)]


def by_dialboard(runs: Sequence[Result], every_week: bool = False) -> int | None:
    """For speed, the lead doesn't ask again before the clean runs that were needed could have come."""
    history = []
    seen = needed = 0
    for week_end in range(RUNS_A_WEEK, len(runs) + 1, RUNS_A_WEEK):
        if every_week or runs[seen:week_end].count(Result.CLEAN) >= needed:
            history += tallied(list(enumerate(runs[seen:week_end], seen)), TrialMeasure)
            evidence = EvidenceIndex(TABLE, history, (), {}, day_of(week_end - 1))
            with suppress(RefusedError):
                set_dial(TABLE, ROW, dial(DIAL), TARGET, evidence.scores, lambda _: {})
                return week_end
            seen = week_end
            needed = evidence.scores(ROW, DIAL)[TARGET].clean_runs_needed
    return None


def by_rate(end: str) -> Rule:
    """Down in the first week in which this figure of all trials so far is under the tolerance."""

    def rule(runs: Sequence[Result]) -> int | None:
        hits = trials = 0
        for start in range(0, len(runs), RUNS_A_WEEK):
            week = runs[start : start + RUNS_A_WEEK]
            hits += week.count(Result.HIT)
            trials += len(week) - week.count(Result.NO_ANSWER)
            if (found := rate(hits, trials)) and getattr(found, end) < TABLE.tolerance:
                return start + len(week)
        return None

    return rule


RULES = {"Dialboard": by_dialboard, "Wilson upper bound": by_rate("high"), "Plain rate": by_rate("value")}


def dial_downs(years: int, seed: int, hits: float, no_answers: float = 0) -> dict[str, list[int]]:
    """For each rule, the runs that it took in the years in which the dial went down. All see the same years."""
    random = Random(seed)
    found: dict[str, list[int]] = {name: [] for name in RULES}
    for _ in range(years):
        runs = draw(random, RUNS_A_YEAR, hits, no_answers)
        for name, rule in RULES.items():
            if taken := rule(runs):
                found[name].append(taken)
    return found


def first_alarm(random: Random, runs: Sequence[Result]) -> tuple[Alarm | None, int, list[int]]:
    """The alarm, the runs up to the end of its day, and which runs were audits."""
    audits = [(number, result) for number, result in enumerate(runs) if random.random() < 1 / AUDIT_ONE_IN]
    (watch,) = audit_watches(LOWERED, tallied(audits, AuditMeasure), ())
    until = sum(day_of(number) <= watch.since for number in range(len(runs))) if watch.since else len(runs)
    return watch.alarm, until, [number for number, _ in audits]


def alarms_after_jump(years: int, seed: int, hits: float, no_answers: float) -> tuple[int, list[int], list[int]]:
    """Simulate half a year with 3% of hits, then a year at these rates.

    Return how many series were quiet until the jump, and the runs and the audits from the jump to each alarm.
    """
    random = Random(seed)
    jump = RUNS_A_YEAR // 2
    quiet = 0
    runs = []
    audits = []
    for _ in range(years):
        series = draw(random, jump, 0.03) + draw(random, RUNS_A_YEAR, hits, no_answers)
        alarm, until, audited = first_alarm(random, series)
        if until <= jump:
            continue
        quiet += 1
        if alarm:
            runs.append(until - jump)
            audits.append(sum(jump <= number < until for number in audited))
    return quiet, runs, audits


def alarms(years: int, seed: int, hits: float, no_answers: float = 0) -> Counter[Alarm | None]:
    """The first alarm of each year at a steady rate."""
    random = Random(seed)
    return Counter(first_alarm(random, draw(random, RUNS_A_YEAR, hits, no_answers))[0] for _ in range(years))


def share(count: int, of: int) -> str:
    found = rate(count, of)
    return f"{found.value:.1%} ({found.low:.1%} to {found.high:.1%})" if found else "no data"


def spread(found: Sequence[int]) -> str:
    if len(found) < 2:
        return "too few"
    deciles = quantiles(found, n=10, method="inclusive")
    return f"{deciles[4]:.0f} ({deciles[0]:.0f} to {deciles[8]:.0f})"


def show(title: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"{title}\n")
    print(f"| {' | '.join(heading)} |")
    print("|---" * len(heading) + "|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print()


def show_wrong_dial_downs(years: int, seed: int) -> None:
    scenarios = [
        ("10%", years, 0.10, 0),
        ("15%", max(1, years // 8), 0.15, 0),
        ("10%, but 3 in 10 hits are lost to outages", years, 0.07, 0.03),
    ]
    rows = []
    for name, its_years, hits, no_answers in scenarios:
        shares = [share(len(downs), its_years) for downs in dial_downs(its_years, seed, hits, no_answers).values()]
        rows.append([name, f"{its_years:,}", *shares])
    show("Years with a wrong dial-down (95% interval)", ["True rate", "Years", *RULES], rows)


def show_waits(years: int, seed: int) -> None:
    rates = [(0, 0), (0.01, 0), (0.03, 0), (0.05, 0), (0.08, 0), (0, 0.02), (0.01, 0.02), (0.03, 0.02), (0.01, 0.05)]
    rows = []
    for hits, no_answers in rates:
        by_rule = dial_downs(years, seed, hits, no_answers)
        waits = [f"{len(downs) / years:.1%} after {spread(downs)}" for downs in by_rule.values()]
        rows.append([f"{hits:.0%}", f"{no_answers:.0%}", *waits])
    title = f"Cleared within a year, and the median runs where it was (10th to 90th percentile), of {years:,} years"
    show(title, ["True rate", "No answers", *RULES], rows)


def show_alarms_after_jumps(years: int, seed: int) -> None:
    jumps = [("Hits go to 30%", 0.30, 0), ("15% give no answer", 0.03, 0.15), ("None answers", 0, 1)]
    rows = []
    for name, hits, no_answers in jumps:
        quiet, runs, audits = alarms_after_jump(years, seed, hits, no_answers)
        most = str(max(audits, default="none"))
        rows.append([name, f"{quiet:,}", share(len(runs), quiet), spread(runs), spread(audits), most])
    heading = ["Jump", "Series", "Alarm within a year", "Runs", "Audits among them", "Most audits"]
    show("From a jump to the audit alarm (median, 10th to 90th percentile)", heading, rows)


def show_false_alarms(years: int, seed: int) -> None:
    rows = []
    for hits, no_answers in (0.03, 0), (0.05, 0), (0.10, 0), (0.03, 0.02), (0.03, 0.05):
        sounded = alarms(years, seed, hits, no_answers)
        shares = [share(sounded[alarm], years) for alarm in Alarm]
        rows.append([f"{hits:.0%}", f"{no_answers:.0%}", *shares])
    heading = ["True rate", "No answers", "Catching", "Unanswered"]
    show(f"Years with an alarm though nothing changed, of {years:,}", heading, rows)


def report(years: int, seed: int) -> None:
    fewer = max(1, years // 8)
    show_wrong_dial_downs(years, seed)
    show_waits(fewer, seed)
    show_alarms_after_jumps(fewer, seed)
    show_false_alarms(years, seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=4000, help="for the rates of error; the others get an eighth")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.years < 1:
        parser.error("--years is at least 1")
    report(args.years, args.seed)


if __name__ == "__main__":
    main()
