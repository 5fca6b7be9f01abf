"""Read the runs' sheets, for replays. Each week's are remembered until that week changes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple, TypeAlias

from django.db.models import F

from dialboard.rules.cuts.batches import RunBatch
from dialboard.rules.cuts.sheet import RunSheet, read_sheet
from dialboard.rules.weeks import Week
from postmortems.models import StoredRun

from .models import WeekVersion
from .packing import unpack
from .scope import Scope

WEEKS_KEPT = 600

_StoredSheets: TypeAlias = list[tuple[str, bytes]]
"""Runs' ids, each with its packed sheet."""


class _BatchKey(NamedTuple):
    zone: int | None
    change_type: str
    digest: bytes


@dataclass(frozen=True)
class _WeekBatches:
    stamp: str | None = None
    by_content: dict[_BatchKey, RunBatch] = field(default_factory=dict)


class _WeekMemory:
    """One week's batches, as they were last read."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._known = _WeekBatches()

    def batches(self, stamp: str) -> list[RunBatch]:
        known = self._known
        if known.stamp != stamp:
            known = _WeekBatches(stamp, self._read(known.by_content))
            self._known = known
        return list(known.by_content.values())

    def _read(self, earlier: dict[_BatchKey, RunBatch]) -> dict[_BatchKey, RunBatch]:
        """Return the week's batches. A post changes one of them, so the others keep the replays that they remember."""
        by_kind: defaultdict[tuple[int | None, str], _StoredSheets] = defaultdict(list)
        rows = self._scope.runs().values_list("zone", "change_type", "pk", "contribution__sheet")
        for zone, change_type, run_id, packed in rows:
            if packed:
                by_kind[zone, change_type].append((run_id, bytes(packed)))
        batches = {}
        for (zone, change_type), stored in by_kind.items():
            key = _BatchKey(zone, change_type, _digest(stored))
            batches[key] = earlier.get(key) or RunBatch(zone, change_type, _unpacked(stored))
        return batches


@lru_cache(maxsize=WEEKS_KEPT)
def _memory_of(monday: date, repo: str) -> _WeekMemory:
    return _WeekMemory(Scope(Week(monday), Week(monday), repo))


def run_batches(scope: Scope) -> list[RunBatch]:
    """Return the runs of a scope that are not excluded, the newest week first."""
    weeks = WeekVersion.objects.order_by("-monday")
    if scope.first:
        weeks = weeks.filter(monday__gte=scope.first.monday)
    if scope.last:
        weeks = weeks.filter(monday__lte=scope.last.monday)
    batches = []
    for monday, stamp in weeks.values_list("monday", "stamp"):
        for batch in _memory_of(monday, scope.repo).batches(stamp):
            if scope.has_kind(batch.zone, batch.change_type):
                batches.append(batch)
    return batches


def sheets_of(run_ids: Sequence[str]) -> list[tuple[StoredRun, RunSheet]]:
    """Return these runs in the same order, each with its sheet. One that has no sheet any more is left out."""
    by_id = StoredRun.objects.annotate(sheet=F("contribution__sheet")).in_bulk(run_ids)
    runs: list[tuple[StoredRun, RunSheet]] = []
    for run_id in run_ids:
        sheet = _stored_sheet(by_id[run_id].sheet) if run_id in by_id else None
        if sheet:
            runs.append((by_id[run_id], sheet))
    return runs


def _stored_sheet(packed: bytes | memoryview | None) -> RunSheet | None:
    """Return a run's sheet, or None if it is excluded or has yet to be counted by this version."""
    return read_sheet(unpack(packed)) if packed else None


def _unpacked(stored: _StoredSheets) -> list[tuple[str, RunSheet]]:
    sheets = []
    for run_id, packed in stored:
        sheet = _stored_sheet(packed)
        if sheet:
            sheets.append((run_id, sheet))
    return sheets


def _digest(stored: _StoredSheets) -> bytes:
    digest = blake2b(digest_size=16)
    for run_id, packed in stored:
        digest.update(run_id.encode())
        digest.update(packed)
    return digest.digest()
