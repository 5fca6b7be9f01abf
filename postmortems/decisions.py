"""What the lead can do to a run."""

from collections.abc import Iterator
from typing import Any

from .assembly import LeadDecisions, assemble, deleted_among, erase, live_documents, place
from .models import Decision, Document
from .parsing import Run, fields, values
from .parsing.tree import printable
from .parsing.vocabulary import Stage, count_key
from .signals import Cause
from .transactions import write_transaction

Action = Decision.Action


class NoSuchRunError(Exception):
    """The run was deleted or joined to another in the meantime."""


def correctable(run: Run) -> Iterator[str]:
    """The paths of the facts that the lead may set on this run."""
    yield from ("zone", "effective_zone", "change_type", "surfaces", "finished_at")
    for loop in run.loops:
        yield from (f"lanes.{loop}", f"passes.{loop}.used", f"passes.{loop}.cap")
        yield from (f"findings.{loop}.{stage}.{lane}" for stage in Stage for lane in run.lanes_in(loop))
    for verifier in run.verifiers:
        yield from (f"verifiers.{verifier}", count_key(verifier))
    yield from ("wall_clock", "pr_size.files_changed", "pr_size.additions", "pr_size.deletions", "tokens.total")
    yield from (f"tokens.{spent.source}.by_role.{spent.role}" for spent in run.tokens.by_role)
    yield "judgment.verdict"
    if run.judgment:
        yield f"judgment.dial.{run.judgment.verdict}"
    yield from ("acceptance", "rework_commits")


def read_correction(path: str, text: str) -> Any:
    """The value that a document would give this text. Raises ValueError, saying what was expected."""
    return None if values.is_unknown(text) else fields.reader(path)(printable(text))


def decide(run_id: str, action: Decision.Action, *, by: str, reason: str, path: str = "", value: Any = None) -> None:
    with write_transaction() as ingest_settings:
        if action is Action.ALLOW:
            earlier = list(Decision.objects.filter(run_id=run_id))
            subject: Decision | Document | None = earlier[-1] if LeadDecisions.of(earlier).deleted else None
        else:
            subject = max(live_documents().filter(run_id=run_id), key=lambda d: d.pr is not None, default=None)
        if subject is None:
            raise NoSuchRunError
        decision = Decision(action=action, path=path, value=value, by=by, reason=reason)
        decision.point_at(subject.address.model_copy(update={"repo": subject.written_repo}), ingest_settings)
        decision.run_id = run_id
        decision.save()
        affected = {run_id}
        if action is Action.DELETE:
            erase(Document.objects.filter(run_id=run_id))
        elif action is Action.ALLOW:
            affected |= _remove_markers(run_id)
        assemble(affected, ingest_settings, Cause.DECISION)


def _remove_markers(run_id: str) -> set[str]:
    """With those that have parted from the run since, which nothing else could remove. Returns the runs affected."""
    markers = Document.objects.filter(state=Document.State.DELETED)
    items = set(markers.filter(run_id=run_id).values_list("repo", "item"))
    near = markers.filter(repo__in={repo for repo, _ in items}, item__in={item for _, item in items if item})
    runs = set(near.values_list("run_id", flat=True))
    freed = markers.filter(run_id__in={run_id} | (runs - deleted_among(runs)))
    items |= set(freed.values_list("repo", "item"))
    Document.objects.filter(superseded_by__in=freed).delete()
    freed.delete()
    return place(items)
