"""The steps that follow every change to runs, inside the transaction that made it."""

from collections.abc import Sequence

from dialboard.accounts.models import CostSettings
from dialboard.figures import count_run
from dialboard.rules.floors import Surface
from dialboard.rules.measure_keys import Measure
from dialboard.rules.measures import EXCLUDED_RUNS
from dialboard.rules.table_counts import count_against_table
from dialboard.tallies.updates import earlier_counts, update_tallies
from postmortems.signals import Cause, Change

from .judging import JudgedRun, PlansAndTables, store_judgments
from .restarts import restart_rows_that_lost_hits


def recount(changes: Sequence[Change], cause: Cause, **signal_arguments: object) -> None:
    """Bring everything that is derived from runs up to date with these changes."""
    runs = [change.new for change in changes if change.new]

    # 1. Compare each run with its plan, or with the table of its day.
    plans_and_tables = PlansAndTables(runs, CostSettings.current().attribution)
    judged_runs = [plans_and_tables.judge(stored) for stored in runs]
    store_judgments(changes, judged_runs, plans_and_tables.ingest_settings)

    # 2. Turn each run into counts.
    before = earlier_counts(changes)
    after = {judged.stored.pk: _counts(judged, plans_and_tables.surfaces) for judged in judged_runs}

    # 3. Replace what the runs added to the tallies before with those counts.
    update_tallies(changes, before, after)

    # 4. Restart the evidence of each row that has lost a hit.
    restart_rows_that_lost_hits(changes, before, after, cause)


def _counts(judged: JudgedRun, surfaces: dict[str, Surface]) -> dict[Measure, int]:
    if judged.stored.excluded:
        return {EXCLUDED_RUNS: 1}
    found_and_spent = count_run(judged.stored.run, judged.with_plan.facts.attribution)
    return found_and_spent | count_against_table(judged.with_plan, judged.compliance, surfaces)
