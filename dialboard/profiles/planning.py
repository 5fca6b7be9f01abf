"""Ask for an item's dials, and keep the answer."""

from dataclasses import replace

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from dialboard.rules.plans import AUDIT_ONE_IN, Earlier, Plan, PlanRequest, make_plan
from dialboard.rules.table import RefusedError, profile_name
from postmortems.models import IngestSettings
from postmortems.transactions import write_transaction

from .board import Board
from .models import StoredPlan


def plans_for(repo: str, item: str, ingest_settings: IngestSettings) -> QuerySet[StoredPlan]:
    return StoredPlan.objects.filter(item=item, repo__in=ingest_settings.names_of(repo))


def latest_plan(repo: str, item: str, ingest_settings: IngestSettings) -> StoredPlan | None:
    return plans_for(repo, item, ingest_settings).last()


def picked_for_audit(repo: str, item: str) -> bool:
    """Keyed with the server's secret, so that nobody can name an item to miss its audit."""
    digest = salted_hmac("dialboard.audit", f"{repo}\n{item}", algorithm="sha256").digest()
    return int.from_bytes(digest) % AUDIT_ONE_IN == 0


def _plan(board: Board, ask: PlanRequest, earlier: Earlier | None) -> Plan:
    return make_plan(board.table, ask, board.scores, board.now, picked_for_audit(ask.repo, ask.item), earlier)


@write_transaction()
def request_plan(ask: PlanRequest, by: str) -> tuple[StoredPlan, bool]:
    """The plan, and whether it is a new one."""
    board = Board()
    if not board.latest:
        raise RefusedError("The table is still a draft. Plans are refused until the lead adopts it.")
    ask = replace(ask, repo=board.ingest_settings.current_name(ask.repo))
    earlier = latest_plan(ask.repo, ask.item, board.ingest_settings)
    plan = _plan(board, ask, Earlier(earlier.plan, earlier.at) if earlier else None)
    if earlier and earlier.plan.model_dump(exclude={"notes"}) == plan.model_dump(exclude={"notes"}):
        earlier.plan = plan
        return earlier, False
    return _store(board, ask, plan, earlier, by=by), True


@write_transaction()
def rezone(stored: StoredPlan, zone: int, by: str, reason: str) -> StoredPlan:
    """The lead's word that an item is in another zone. Its surfaces stay, and so do its floors."""
    board = Board()
    repo = board.ingest_settings.current_name(stored.repo)
    earlier = latest_plan(repo, stored.item, board.ingest_settings) or stored
    ask = PlanRequest(repo, stored.item, zone, frozenset(earlier.plan.surfaces), earlier.plan.change_type)
    # Moving toward zone 0 lowers no dial, so the earlier plan holds then.
    kept = Earlier(earlier.plan.model_copy(update={"origin": profile_name(zone)}), earlier.at)
    plan = _plan(board, ask, kept if zone < earlier.plan.zone else None)
    if plan.zone != zone:
        raise RefusedError(f"An item on {', '.join(plan.floors)} runs in zone 0 or 1. That is a floor.")
    if zone == earlier.plan.zone:
        raise RefusedError(f"The item is already in zone {zone}.")
    return _store(board, ask, plan, earlier, by=by, rezoned_for=reason)


def _store(board: Board, ask: PlanRequest, plan: Plan, earlier: StoredPlan | None, **who: str) -> StoredPlan:
    if earlier:
        StoredPlan.objects.filter(pk=earlier.pk).update(awaited=False)
    return StoredPlan.objects.create(
        repo=ask.repo,
        item=ask.item,
        at=board.now,
        version=board.version,
        awaited=earlier.awaited if earlier else True,
        deviates=bool(plan.deviations),
        data=plan.model_dump_json(),
        **who,
    )
