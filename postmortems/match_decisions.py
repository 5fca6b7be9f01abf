"""The lead's word on which of the bots' findings are the same defect."""

from collections.abc import Collection, Iterable, Mapping
from typing import TypeAlias

from . import queries
from .assembly import assemble, in_writing_order
from .bots.matching import pair_of
from .lead_decisions import LeadDecisions, PairDecision
from .models import Decision, Document, IngestSettings
from .parsing.aliases import NameAliases
from .parsing.bot_loop import latest_account
from .parsing.bot_reviews import BotFinding
from .signals import Cause
from .transactions import write_transaction

__all__ = ["PairChange", "PairDecision", "bot_findings", "decide_matches", "match_decisions"]

PairChange: TypeAlias = tuple[str, str, bool | None]
"""Two findings' ids, and whether they are the same defect. None undoes the decision on them."""

_RUNS_AT_ONCE = 200
_ACTIONS = {True: Decision.Action.JOIN, False: Decision.Action.SPLIT, None: Decision.Action.UNDO_MATCH}


def decide_matches(changes: Mapping[str, Iterable[PairChange]], *, by: str) -> int:
    """Return how many pairs these changes, by run id, altered. They are stored, and their runs counted again.

    A change is skipped if it stands already, or if its run or one of its findings has gone.
    """
    changed = 0
    with write_transaction() as ingest_settings:
        for run_ids in _in_steps(changes):
            standing = match_decisions(run_ids)
            rows = []
            for run_id, document in _bots_documents(run_ids).items():
                for row in _new_rows(document, changes[run_id], standing[run_id]):
                    row.by = by
                    row.point_at(document.stated_address, ingest_settings)
                    row.run_id = run_id
                    rows.append(row)
            Decision.objects.bulk_create(rows)
            assemble({row.run_id for row in rows}, ingest_settings, Cause.MATCH)
            changed += len(rows)
    return changed


def match_decisions(run_ids: Collection[str]) -> dict[str, list[PairDecision]]:
    """Return the decisions that stand in each of these runs, the earliest first."""
    rows: dict[str, list[Decision]] = {run_id: [] for run_id in run_ids}
    for step in _in_steps(run_ids):
        for row in queries.decisions_of_runs(step):
            rows[row.run_id].append(row)
    return {run_id: LeadDecisions.of(its_rows).matches for run_id, its_rows in rows.items()}


def bot_findings(run_ids: Collection[str]) -> dict[str, dict[str, list[BotFinding]]]:
    """Return each bot's findings in each of these runs, with their whole text, which a run doesn't hold."""
    aliases = NameAliases(IngestSettings.current().name_aliases)
    findings: dict[str, dict[str, list[BotFinding]]] = {run_id: {} for run_id in run_ids}
    for step in _in_steps(run_ids):
        for run_id, document in _bots_documents(step).items():
            if account := latest_account([document.record], aliases):
                findings[run_id] = account.findings_by_lane
    return findings


def _in_steps(run_ids: Collection[str]) -> list[list[str]]:
    """Return the ids in lists that are short enough for one query."""
    ids = list(run_ids)
    return [ids[start : start + _RUNS_AT_ONCE] for start in range(0, len(ids), _RUNS_AT_ONCE)]


def _bots_documents(run_ids: Collection[str]) -> dict[str, Document]:
    """Return, by run id, the document whose account of the bots counts."""
    documents = in_writing_order(queries.documents_of_runs(run_ids))
    return {document.run_id: document for document in documents if document.record.bots}


def _new_rows(document: Document, changes: Iterable[PairChange], standing: list[PairDecision]) -> list[Decision]:
    """Return an unsaved row for each change that alters something. Of two on one pair, the later counts."""
    bots = document.record.bots
    known_ids = {finding.id for finding in bots.findings} if bots else set()
    before = {(decision.first, decision.second): decision.same for decision in standing}
    wanted = {pair_of(first, second): same for first, second, same in changes if first != second}
    rows = []
    for pair, same in wanted.items():
        if same != before.get(pair) and (same is None or known_ids.issuperset(pair)):
            rows.append(Decision(action=_ACTIONS[same], value=list(pair)))
    return rows
