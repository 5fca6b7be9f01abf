"""Ask for an item's dials, and keep the answer."""

from dataclasses import replace

from django.db.models import Q, QuerySet
from django.utils.crypto import salted_hmac

from dialboard.rules.planner import Earlier, make_plan
from dialboard.rules.plans import AUDIT_ONE_IN, Plan, PlanRequest
from dialboard.rules.table import RefusedError, profile_name
from postmortems.models import IngestSettings
from postmortems.transactions import write_transaction

from .board import Board
from .models import StoredPlan, leading_number


def plans_for(repo: str, item: str, ingest_settings: IngestSettings) -> QuerySet[StoredPlan]:
    """Return an item's plans, oldest first, with those that may be its own but kept only its leading number."""
    its_own = Q(item=item) | Q(item=leading_number(item), item_may_be_cut=True)
    return StoredPlan.objects.filter(its_own, repo__in=ingest_settings.names_of(repo))


def latest_plan(repo: str, item: str, ingest_settings: IngestSettings) -> StoredPlan | None:
    return plans_for(repo, item, ingest_settings).last()


def picked_for_audit(repo: str, item: str) -> bool:
    """Say whether an item is audited. The server's secret decides, so that nobody can name an item to miss it."""
    digest = salted_hmac("dialboard.audit", f"{repo}\n{item}", algorithm="sha256").digest()
    return int.from_bytes(digest) % AUDIT_ONE_IN == 0


def request_plan(request: PlanRequest, by: str) -> tuple[StoredPlan, bool]:
    """Return the item's plan, and whether it is a new one. Raises RefusedError where a rule forbids the request."""
    if request.deviations:
        # A deviation down needs evidence, which is slow to read. Planning once before the lock fills the board's
        # caches. They are keyed by what they were made from, so the plan under the lock still sees every change.
        _plan_afresh(Board(), request)

    with write_transaction():
        board = Board()
        plan, earlier = _plan_afresh(board, request)
        if earlier and earlier.item == request.item and _same_answer(earlier.plan, plan):
            earlier.plan = plan
            return earlier, False
        return _store(board, request, plan, earlier, by), True


def _plan_afresh(board: Board, request: PlanRequest) -> tuple[Plan, StoredPlan | None]:
    """Return the plan that the request gets under this board, and the item's latest stored one."""
    if not board.latest:
        raise RefusedError("The table is still a draft. Plans are refused until the lead adopts it.")
    request = replace(request, repo=board.ingest_settings.current_name(request.repo))
    stored = latest_plan(request.repo, request.item, board.ingest_settings)
    earlier = Earlier(stored.plan, stored.at) if stored else None
    return _plan(board, request, earlier), stored


def _plan(board: Board, request: PlanRequest, earlier: Earlier | None) -> Plan:
    audit = picked_for_audit(request.repo, request.item)
    return make_plan(board.table, request, board.scores_for_item, board.now, audit, earlier, board.lanes_in_use)


def _same_answer(earlier: Plan, plan: Plan) -> bool:
    """Say whether only the notes differ. A plan from before plans named their lanes is not replaced just for that."""
    ignored = {"notes"} if earlier.lanes else {"notes", "lanes"}
    return earlier.model_dump(exclude=ignored) == plan.model_dump(exclude=ignored)


@write_transaction()
def rezone(stored: StoredPlan, zone: int, by: str, reason: str) -> StoredPlan:
    """Give an item a plan in another zone, on the lead's word. Its surfaces stay, and so do its floors."""
    board = Board()
    repo = board.ingest_settings.current_name(stored.repo)
    latest = latest_plan(repo, stored.item, board.ingest_settings) or stored
    before = latest.plan
    request = PlanRequest(repo, stored.item, zone, frozenset(before.surfaces), before.change_type)
    earlier = None
    if zone < before.zone:
        # Moving toward zone 0 lowers no dial, so the earlier plan holds.
        earlier = Earlier(before.model_copy(update={"origin": profile_name(zone)}), latest.at)
    plan = _plan(board, request, earlier)
    if plan.zone != zone:
        raise RefusedError(f"An item on {', '.join(plan.floors)} runs in zone 0 or 1. That is a floor.")
    if zone == before.zone:
        raise RefusedError(f"The item is already in zone {zone}.")
    return _store(board, request, plan, latest, by, rezoned_for=reason)


def _store(
    board: Board, request: PlanRequest, plan: Plan, earlier: StoredPlan | None, by: str, rezoned_for: str = ""
) -> StoredPlan:
    awaited = True
    if earlier:
        StoredPlan.objects.filter(pk=earlier.pk).update(awaited=False)
        awaited = earlier.awaited or earlier.item != request.item
    return StoredPlan.objects.create(
        repo=board.ingest_settings.current_name(request.repo),
        item=request.item,
        at=board.now,
        by=by,
        rezoned_for=rezoned_for,
        version=board.version,
        awaited=awaited,
        deviates=bool(plan.deviations),
        data=plan.model_dump_json(),
    )
