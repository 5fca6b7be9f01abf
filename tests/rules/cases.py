"""Short ways to judge runs and read their evidence, with no database."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta

from dialboard.figures import count_run
from dialboard.rules.attribution import Attribution
from dialboard.rules.compliance import judge
from dialboard.rules.cuts.measures import count_savings
from dialboard.rules.cuts.sheet_writer import sheet_of
from dialboard.rules.dials import RunFacts, dial
from dialboard.rules.evidence import EvidenceIndex
from dialboard.rules.floors import KNOWN_SURFACES, floors_among
from dialboard.rules.history import DailyCounts, Stretch
from dialboard.rules.measure_keys import Sum, Totals
from dialboard.rules.planner import make_plan
from dialboard.rules.plans import PlanRequest, RequestedDeviation
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.run_with_plan import RunWithPlan
from dialboard.rules.scores import TrialCounts, score
from dialboard.rules.table import starter
from dialboard.rules.table_counts import count_against_table
from dialboard.tallies.packing import first_day_of_stretch
from tests.support import block, run_of

NOW = datetime(2026, 7, 21, 12, tzinfo=UTC)
TABLE = starter()
FULL_QA = {"frontend": "skipped", "qa_pass": "ran"}
NO_QA = {"frontend": "skipped", "qa_pass": "skipped"}


def day(number):
    return date(2026, 1, 1) + timedelta(number)


TODAY = day(200)


def table(rows=None, **changes):
    """The starter table, with these cells changed. A new row starts as its zone's."""
    changed = {name: TABLE.rows[name.partition("/")[0]] | cells for name, cells in (rows or {}).items()}
    return TABLE.model_copy(update={"rows": TABLE.rows | changed, **changes})


def planned(zone=2, *wishes, under=TABLE, surfaces=(), change_type="", audit=False, by="agent"):
    """A plan with these (dial, to) deviations. Every lower target is supported."""

    def scores(_, name):
        return dict.fromkeys(dial(name).ladder, score({day(0): TrialCounts(clean=42)}, 0.1))

    asked = [RequestedDeviation(name, to, "it looks that way", by) for name, to in wishes]
    return make_plan(
        under, PlanRequest("acme/shop", "1", zone, frozenset(surfaces), change_type, asked), scores, NOW, audit, None
    )


def case_of(run, plan=None, under=TABLE):
    surfaces = frozenset([*(run.surfaces or ()), *(plan.surfaces if plan else ())])
    return RunWithPlan(RunFacts(run, "codex", Attribution(), surfaces), plan, under, NOW)


def case(plan=None, under=TABLE, **keys):
    """The usual clean zone 2 run, with these keys changed."""
    return case_of(run_of(block(**keys)), plan, under)


def dual(codex=0, claude=0, passes="1/1"):
    """Keys for a run with two lanes in both loops. The counts are the plan loop's."""
    return {
        "lanes": "dual",
        "passes": {"plan": passes, "post_pr": passes},
        "findings": {
            "plan": {"pass1": {"codex": codex, "claude": claude}},
            "post_pr": {"pass1": {"codex": 0, "claude": 0}},
        },
    }


def looped(passes, pass1=1, later=0):
    """Keys for a single-lane run whose plan loop went like this."""
    return {
        "passes": {"plan": passes, "post_pr": f"1/{passes.partition('/')[2] or 1}"},
        "findings": {
            "plan": {"pass1": {"codex": pass1}, "later": {"codex": later}},
            "post_pr": {"pass1": {"codex": 0}},
        },
    }


def trials(found, name):
    """Each target's result, with the low and high end of its findings."""
    return {t.target: (t.result, t.findings.low, t.findings.high) for t in found.trials[name].values()}


def measures(found):
    return count_against_table(found, judge(found), found.table.surfaces if found.table else KNOWN_SURFACES)


def on(number, found, times=1):
    """A run's counts, as the tallies would hold so many like it on that day."""
    run = found.facts.run
    return [
        DailyCounts(run.effective_zone, run.change_type or "", name, {day(number): value * times})
        for name, value in measures(found).items()
    ]


def history(counts):
    """The counts in stretches, as the tallies would give them."""
    grouped = defaultdict(list)
    for daily in counts:
        grouped[first_day_of_stretch(min(daily.totals)), daily.zone].append(daily)
    return [Stretch(zone, alike) for (_, zone), alike in grouped.items()]


def book(counts, under=TABLE, overdue=(), restarts=None, today=TODAY):
    return EvidenceIndex(under, history(counts), overdue, restarts or {}, today)


def sheet(found):
    on_floor = bool(floors_among(found.facts.surfaces, KNOWN_SURFACES))
    return sheet_of(found, ReviewedRun(found.facts.run, Attribution()).expenses, on_floor)


def counts_of(found):
    return count_run(found.facts.run, Attribution()) | measures(found) | count_savings(found, sheet(found))


def totals(*cases):
    sums, runs = Counter(), Counter()
    for found in cases:
        counts = counts_of(found)
        sums.update(counts)
        runs.update(counts.keys())
    return Totals({name: Sum(total, runs[name]) for name, total in sums.items()})
