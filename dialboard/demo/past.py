"""The synthetic team's past: it adopts the table, makes one dial-down, and starts a trial."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from dialboard.profiles.board import Board
from dialboard.profiles.models import StoredPlan
from dialboard.profiles.row_evidence import RowEvidence
from dialboard.profiles.trials import TrialTerms, start_trial_on
from dialboard.profiles.versions import Signature, store_version
from dialboard.rules import adoption, edits
from dialboard.rules.cuts import Cut
from dialboard.rules.dials import dial
from dialboard.rules.planner import make_plan
from dialboard.rules.plans import AUDIT_ONE_IN, PlanRequest
from dialboard.rules.weeks import Week
from dialboard.tallies.scope import Scope
from postmortems.ingest import ingest
from postmortems.transactions import write_transaction

from .bots import bots_documents
from .documents import postmortem
from .runs import SyntheticRun, start_of_day, synthetic_runs
from .team import ORCHESTRATOR

ADOPTED_DAYS_AGO = 35
TRIAL_DAYS_AGO = 24
_LANES_IT_NEVER_HAD = {"zone-2": {"post_pr_lane.copilot": "off", "post_pr_lane.gemini": "off"}}


def store_past(now: datetime, lead: str) -> None:
    """Stores the team's runs, with each change made on its day and on the runs that were known by then."""
    runs = synthetic_runs(now)
    _store_runs([run for run in runs if run.days_ago > ADOPTED_DAYS_AGO])
    adopted_at = start_of_day(now, ADOPTED_DAYS_AGO)
    _adopt(adopted_at, lead)
    _dial_down(adopted_at, lead)
    _store_planned(adopted_at, [run for run in runs if ADOPTED_DAYS_AGO >= run.days_ago > TRIAL_DAYS_AGO])
    trial_at = start_of_day(now, TRIAL_DAYS_AGO)
    _start_trial(trial_at, lead)
    _store_planned(trial_at, [run for run in runs if run.days_ago <= TRIAL_DAYS_AGO])


def _store_runs(runs: Sequence[SyntheticRun]) -> None:
    ingest([*map(postmortem, runs), *bots_documents(runs)])


@write_transaction()
def _adopt(at: datetime, lead: str) -> None:
    board = Board(at)
    edit = adoption.adopt(board.table, _LANES_IT_NEVER_HAD, RowEvidence(board))
    store_version(board, edit, Signature(board.version, lead, "It is what we have been running."))


@write_transaction()
def _dial_down(at: datetime, lead: str) -> None:
    board = Board(at)
    edit = edits.set_dial(board.table, "zone-2", dial("post_pr_lanes"), "single", board.scores, board.used)
    store_version(board, edit, Signature(board.version, lead, "The second reviewer only repeats the first here."))


@write_transaction()
def _start_trial(at: datetime, lead: str) -> None:
    terms = TrialTerms(edits.EXCEPTION_DAYS, lead, "Full QA may be more than these changes need.")
    start_trial_on(Board(at), [Cut("qa_pass", "trimmed", "zone-1")], Scope(last=Week.of(at.date())), terms)


def _store_planned(since: datetime, runs: Sequence[SyntheticRun]) -> None:
    """Stores a plan for each run under the table of that moment, and then the run, which follows its plan.

    Every fifth plan of a zone is an audit. The server's secret would pick others in each installation.
    """
    board = Board(since)
    in_zone = Counter[int]()
    plans = []
    planned_runs = []
    for run in runs:
        in_zone[run.practice.zone] += 1
        stored = _plan(board, run, audit=in_zone[run.practice.zone] % AUDIT_ONE_IN == 0)
        plans.append(stored)
        planned_runs.append(replace(run, practice=run.practice.under(stored.plan.dials), plan_id=stored.public_id))
    StoredPlan.objects.bulk_create(plans)
    _store_runs(planned_runs)


def _plan(board: Board, run: SyntheticRun, audit: bool) -> StoredPlan:
    surfaces = frozenset({run.item.surface})
    request = PlanRequest(run.repo, run.item_id, run.practice.zone, surfaces, run.item.change_type)
    at = start_of_day(run.finished_at, days_ago=0)
    plan = make_plan(board.table, request, board.scores, at, audit, earlier=None, known_lanes=board.lanes)
    return StoredPlan(
        repo=run.repo,
        item=run.item_id,
        at=at,
        by=ORCHESTRATOR,
        version=board.version,
        awaited=True,
        deviates=False,
        data=plan.model_dump_json(),
    )
