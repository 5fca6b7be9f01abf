"""The steps that follow every change to runs, inside the transaction that made it."""

from collections.abc import Sequence

from dialboard.figures import count_reviewed
from dialboard.rules.cuts.measures import count_savings
from dialboard.rules.cuts.sheet_writer import sheet_of
from dialboard.rules.floors import Surface, floors_among
from dialboard.rules.measures import EXCLUDED_RUNS
from dialboard.rules.savings.measures import count_for_ledger
from dialboard.rules.table_counts import count_against_table
from dialboard.tallies.caching import renew_stamp
from dialboard.tallies.updates import CountedRun, earlier_counts, update_tallies
from postmortems.models import IngestSettings
from postmortems.signals import Cause, Change

from .judging import JudgedRun, PlansAndTables, store_judgments
from .restarts import restart_rows_that_lost_hits


def recount(
    changes: Sequence[Change], cause: Cause, ingest_settings: IngestSettings, **signal_arguments: object
) -> None:
    """Bring everything that is derived from runs up to date with these changes."""
    runs = [change.new for change in changes if change.new]

    # 1. Compare each run with its plan, or with the table of its day.
    plans_and_tables = PlansAndTables(runs, ingest_settings)
    judged_runs = [plans_and_tables.judge(stored) for stored in runs]
    store_judgments(changes, judged_runs, ingest_settings)

    # 2. Turn each run into counts, and a sheet for replays.
    before = earlier_counts(changes)
    after = {judged.stored.pk: _counted(judged, plans_and_tables.surfaces) for judged in judged_runs}

    # 3. Replace what the runs added to the tallies before with those counts.
    update_tallies(changes, before, after)

    # 4. Restart the evidence of each row that has lost a hit.
    counts_after = {run_id: counted.counts for run_id, counted in after.items()}
    restart_rows_that_lost_hits(changes, before, counts_after, cause)


def _counted(judged: JudgedRun, surfaces: dict[str, Surface]) -> CountedRun:
    if judged.stored.excluded:
        return CountedRun({EXCLUDED_RUNS: 1}, sheet=None)
    with_plan = judged.with_plan
    reviewed = with_plan.facts.reviewed
    on_floor = bool(floors_among(with_plan.facts.surfaces, surfaces))
    sheet = sheet_of(with_plan, reviewed.expenses, on_floor)
    counts = count_reviewed(reviewed)
    counts |= count_against_table(with_plan, judged.compliance, surfaces)
    counts |= count_savings(with_plan, sheet)
    counts |= count_for_ledger(with_plan, reviewed.expenses)
    return CountedRun(counts, sheet)


def note_new_spending(**signal_arguments: object) -> None:
    """Have the bills read again, since the spending that is in no run has changed."""
    renew_stamp()
