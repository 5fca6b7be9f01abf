"""What a lead, an orchestrator and a team's agents do, in a line each."""

from django.utils import timezone

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.models import Restart
from dialboard.profiles.planning import request_plan
from dialboard.rules.dials import dial
from dialboard.rules.plans import PlanRequest, RequestedDeviation
from dialboard.rules.table import starter
from postmortems.models import StoredRun
from tests.support import block, post

REPO = "acme/shop"
ENOUGH = 42
"""The clean runs that support a dial-down from nothing."""


def adopt(rows=None):
    rows = rows or {}
    chosen = {name: settings | rows.get(name, {}) for name, settings in starter().rows.items()}
    return changes.adopt(rows | chosen, "ada")


def signed(reason="as agreed"):
    return changes.Signature(Board().version, "ada", reason)


def set_dial(profile, name, to):
    return changes.set_dial(signed(), profile, dial(name), to)


def ask(item=1, zone=2, surfaces=(), change_type="", wishes=None):
    """The stored plan."""
    wanted = [RequestedDeviation(name, to, "it is risky") for name, to in (wishes or {}).items()]
    return request_plan(PlanRequest(REPO, str(item), zone, frozenset(surfaces), change_type, wanted), "job")[0]


def run(count=1, **keys):
    """Post new runs that finish now, by default clean ones in zone 2. Returns the last."""
    first, now = StoredRun.objects.count() + 1, timezone.now()
    keys = {"finished_at": now.isoformat()} | keys
    post(*(block(pr, **keys) for pr in range(first, first + count)), at=now)
    return StoredRun.objects.get(pr=first + count - 1)


def evidence(profile="zone-2", name="qa_pass", target="off"):
    return Board().evidence.cell(profile, name)[target].score


def restarted():
    return list(Restart.objects.values_list("profile", flat=True))
