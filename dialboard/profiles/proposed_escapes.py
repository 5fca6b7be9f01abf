"""The escapes that reverts propose. A proposal is no escape, and counts nowhere, until a lead accepts it."""

from dataclasses import dataclass

from dialboard.rules.table import RefusedError
from postmortems.assembly import anchor
from postmortems.models import IngestSettings, Revert, StoredRun
from postmortems.transactions import write_transaction

from .escapes import escapes
from .models import Escape


@dataclass(frozen=True)
class ProposedEscape:
    revert: Revert
    stored: StoredRun
    undoes_a_revert: bool
    """Whether the run was itself a revert, so that this one may only bring a change back."""
    has_escape: bool
    """Whether the run has an escape already, which may be this one."""

    @property
    def title(self) -> str:
        if self.revert.title:
            return f"{self.revert.title} (#{self.revert.number})"
        return f"Reverted by #{self.revert.number}"


def proposed_escapes() -> list[ProposedEscape]:
    """Return one proposal for each reverted pull request that has a run and no answer yet, newest first."""
    ingest_settings = IngestSettings.current()
    first_reverts: dict[tuple[str, int | None], Revert] = {}
    answered = set()
    reverting = set()
    for revert in Revert.objects.order_by("merged_at", "number"):
        repo = ingest_settings.current_name(revert.repo)
        if revert.answered:
            answered.add((repo, revert.target))
        if not revert.withdrawn:
            first_reverts.setdefault((repo, revert.target), revert)
            reverting.add((repo, revert.number))
    waiting = {pull: revert for pull, revert in first_reverts.items() if pull not in answered}

    runs = StoredRun.objects.filter(pr__in={revert.target for revert in waiting.values()})
    their_escapes = escapes().filter(document__run_id__in=runs.values("pk"))
    with_escapes = set(their_escapes.values_list("document__run_id", flat=True))
    proposals = []
    for stored in runs.order_by("key"):
        pull = (stored.repo, stored.pr)
        # A lead may have corrected the run to say that it wasn't reverted.
        if pull in waiting and stored.run.reverted:
            proposals.append(ProposedEscape(waiting.pop(pull), stored, pull in reverting, stored.pk in with_escapes))
    return sorted(proposals, key=lambda proposal: proposal.revert.merged_at, reverse=True)


@write_transaction()
def accept_proposal(revert_id: int, by: str) -> ProposedEscape:
    """Return the proposal, which is now an escape. Raises RefusedError if it is no longer proposed."""
    proposal = _answer(revert_id)
    Escape.objects.get_or_create(
        document=anchor(proposal.stored.pk), title=proposal.title, defaults={"link": proposal.revert.url, "by": by}
    )
    return proposal


@write_transaction()
def dismiss_proposal(revert_id: int) -> ProposedEscape:
    """Return the proposal, which won't be made again. Raises RefusedError if it is no longer proposed."""
    return _answer(revert_id)


def _answer(revert_id: int) -> ProposedEscape:
    for proposal in proposed_escapes():
        if proposal.revert.pk == revert_id:
            Revert.objects.filter(pk=revert_id).update(answered=True)
            return proposal
    raise RefusedError("That escape is no longer proposed. It may have been accepted or dismissed already.")
