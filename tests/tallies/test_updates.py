import random
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dialboard.accounts.models import CostSettings
from dialboard.figures import count_run
from dialboard.preferences.stored import change_settings
from dialboard.profiles.judging import PlansAndTables
from dialboard.profiles.models import Judged
from dialboard.rules.compliance import judge
from dialboard.rules.cuts.measures import count_savings
from dialboard.rules.cuts.sheet_writer import sheet_of
from dialboard.rules.floors import floors_among
from dialboard.rules.measures import EXCLUDED_RUNS
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.savings.measures import count_for_ledger
from dialboard.rules.table_counts import count_against_table
from dialboard.rules.weeks import Week
from dialboard.tallies.models import ALL_TIME, EVERY_REPO, NO_ZONE, Contribution, DailyTally, Tally, WeekVersion
from dialboard.tallies.scope import Scope
from postmortems import rebuild
from postmortems.decisions import NoSuchRunError, decide
from postmortems.models import Decision, Document, StoredRun
from tests.profiles.acts import adopt, ask
from tests.support import POSTED_AT, block, post
from tests.tallies.stored import stored_tallies

pytestmark = pytest.mark.django_db
Action = Decision.Action
RUN_ACTIONS = [action for action in Action if action not in Decision.ON_MATCHES]
CORRECTIONS = [
    ("zone", 0),
    ("zone", None),
    ("qa_findings", 7),
    ("change_type", "ops"),
    ("finished_at", "2026-08-09"),
    ("findings.plan.pass1.codex", None),
]
SETTINGS = {
    "time_zone": ["UTC", "Asia/Tokyo"],
    "primary_lane": ["codex", "claude"],
    "aliases": [{}, {"acme/old": "acme/shop"}],
    "roles": [{"plan_review*": "plan"}, {"plan_review*": "post_pr"}],
}


def act(run_id, action, **details):
    decide(run_id, action, by="ada", reason="checked the log", **details)


def summed_afresh():
    attribution, totals, runs = CostSettings.current().attribution, Counter(), Counter()
    daily = Counter()
    for stored in StoredRun.objects.all():
        plans_and_tables = PlansAndTables([stored])
        with_plan = plans_and_tables.with_plan(stored)
        counts = count_run(stored.run, attribution) | count_against_table(
            with_plan, judge(with_plan), plans_and_tables.surfaces
        )
        spent = ReviewedRun(stored.run, attribution).expenses
        on_floor = bool(floors_among(with_plan.facts.surfaces, plans_and_tables.surfaces))
        counts |= count_savings(with_plan, sheet_of(with_plan, spent, on_floor)) | count_for_ledger(with_plan, spent)
        counts = {EXCLUDED_RUNS: 1} if stored.excluded else counts
        kind = (NO_ZONE if stored.zone is None else stored.zone, stored.change_type)
        monday = Week.of(stored.day).monday
        for measure, value in counts.items():
            for where in (stored.repo, monday), (EVERY_REPO, monday), (EVERY_REPO, ALL_TIME):
                totals[*where, *kind, str(measure)] += value
                runs[*where, *kind, str(measure)] += 1
            if measure.by_day:
                daily[stored.day, *kind, str(measure)] += value
    return {cell: (totals[cell], runs[cell]) for cell in totals} | daily


def any_document(pick):
    def lanes():
        return {lane: pick([0, 1, 3, "unknown", "failed"]) for lane in ("codex", "claude")}

    return block(
        pick([None, 1, 2, 3, 4]),
        item=pick(["10", "11", "12"]),
        repo=pick(["acme/shop", "acme/old"]),
        finished_at=pick([None, "2026-07-21T14:05:00Z", "2026-07-26T23:00:00Z"]),
        zone=pick([None, 1, 2]),
        change_type=pick([None, "docs"]),
        lanes=pick(["single", "dual"]),
        passes={"plan": pick(["1/1", "3/3"])},
        findings={"plan": {"pass1": lanes(), "later": lanes()}},
        tokens={"codex": {"by_role": {"plan_reviewer": pick([100, 250, "unknown"])}}},
    )


def do_anything(pick):
    known = sorted(set(Document.objects.values_list("run_id", flat=True)))
    what = pick(["post"] * 3 + ["decide"] * 3 + ["settings", "step"]) if known else "post"
    if what == "post":
        post(*(any_document(pick) for _ in range(pick([1, 3]))), at=POSTED_AT + timedelta(pick([0, 9])))
    elif what == "decide":
        path, value = pick(CORRECTIONS)
        try:
            act(pick(known), pick([*RUN_ACTIONS, Action.CORRECT]), path=path, value=value)
        except NoSuchRunError:
            do_anything(pick)
    elif what == "settings":
        name = pick(list(SETTINGS))
        change_settings(**{name: pick(SETTINGS[name])})
    else:
        rebuild.rebuild_step()


@pytest.mark.parametrize("seed", range(6))
def test_the_tallies_equal_a_rebuild_after_anything(seed, monkeypatch):
    monkeypatch.setattr(rebuild, "STEP", 5)
    pick = random.Random(seed).choice
    for _ in range(30):
        do_anything(pick)
    rebuild.finish_rebuild()
    kept, runs = stored_tallies(), list(StoredRun.objects.values())
    assert kept == summed_afresh()

    for model in Tally, DailyTally, Contribution, Judged, StoredRun:
        model.objects.all().delete()
    rebuild.request_rebuild()
    rebuild.finish_rebuild()
    assert list(StoredRun.objects.values()) == runs
    assert stored_tallies() == kept


def test_the_runs_behind_each_measure_are_as_many_as_its_tally_says():
    pick = random.Random(0).choice
    outcomes = post(*(any_document(pick) for _ in range(20)))
    act(outcomes[0].run.pk, Action.EXCLUDE)
    week = Week.parse("2026-W30")
    for scope in Scope(), Scope(week, week, repo="acme/shop", change_type="docs"):
        sums = scope.totals().sums
        assert len(sums) > 30
        for name, found in sums.items():
            assert scope.runs(name).count() == scope.count(name) == found.runs, name


def test_an_excluded_run_counts_only_as_excluded_and_a_deleted_one_leaves_nothing():
    run_id = post(block()).run.pk
    act(run_id, Action.EXCLUDE)
    assert list(Scope().totals().sums) == [EXCLUDED_RUNS]
    act(run_id, Action.DELETE)
    assert (stored_tallies(), Contribution.objects.count()) == ({}, 0)


def test_a_weeks_version_goes_up_only_when_its_counts_change():
    def versions():
        return {str(Week(monday)): version for monday, version in WeekVersion.objects.values_list("monday", "version")}

    run_id = post(block()).run.pk
    post(block(spend_ratio=12.5))
    rebuild.request_rebuild()
    rebuild.finish_rebuild()
    assert versions() == {"2026-W30": 1}
    act(run_id, Action.CORRECT, path="finished_at", value="2026-07-28")
    assert versions() == {"2026-W30": 2, "2026-W31": 1}


def queries(*texts):
    with CaptureQueriesContext(connection) as captured:
        post(*texts)
    return [query["sql"] for query in captured]


@pytest.fixture(params=["draft", "planned"])
def table(request):
    if request.param == "planned":
        adopt()
        for item in range(1, 50):
            ask(item)


def test_queries_grow_with_neither_the_corpus_nor_the_batch(table):
    post(block(1))
    few = len(queries(block(2, item="2")))
    assert len(queries(*(block(pr, item=str(pr)) for pr in range(10, 50)))) == few
    assert len(queries(block(3, item="3"))) == few


def scans(sql):
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            return [row[-1] for row in cursor.execute(f"EXPLAIN QUERY PLAN {sql}") if row[-1].startswith("SCAN")]
        # It would rather scan so small a table, even where it has an index.
        cursor.execute("SET LOCAL enable_seqscan = off")
        return [step for (step,) in cursor.execute(f"EXPLAIN {sql}") if "Seq Scan" in step]


def test_a_post_scans_nothing_that_grows_with_the_corpus(table):
    small = ("profiles_version",)
    post(block(1), block(None, item="2"))
    for sql in queries(block(2, item="2"), block(1, zone=0), block(3, repo=None), block(4, item="4", plan="p1")):
        if sql.startswith(("SELECT", "UPDATE", "DELETE")):
            assert not [scan for scan in scans(sql) if not any(name in scan for name in small)], sql
