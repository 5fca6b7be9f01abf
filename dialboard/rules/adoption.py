"""From the draft to the first version of the table."""

from collections.abc import Mapping
from typing import Protocol

from .dials import ON, LaneDial, Settings, Value, in_order
from .edits import MAX_ROWS, Edit, EditKind, restarts_for_new_row
from .scores import Score
from .support import is_supported
from .table import Audit, Cell, RefusedError, Table, zone_row


class DraftEvidence(Protocol):
    """What the runs so far say of a row."""

    def used(self, profile: str) -> Settings: ...

    def scores(self, profile: str, name: str) -> Mapping[Value, Score]: ...

    def saving(self, profile: str, name: str, target: Value) -> tuple[int, int]:
        """Return a key by which dial-downs sort from the smallest saving to the largest."""

    def has_had(self, profile: str, lane: LaneDial) -> bool:
        """Say whether the lane was due in any of the row's runs."""

    def takes_hits(self, profile: str) -> bool:
        """Say whether a new change-type row would take any hit out of its zone's row."""


def adopt(draft: Table, chosen: Mapping[str, Settings], evidence: DraftEvidence) -> Edit:
    """Return the first version. What is not chosen stays as drafted.

    A cut that the evidence supports is a dial-down like any other. Any other cell below what runs used is marked.
    """
    rows = _rows(draft, chosen)
    restarts: set[str] = set()
    audits = []
    unsupported = []
    for profile, settings in rows.items():
        if profile not in draft.rows:
            restarts.update(restarts_for_new_row(profile, evidence.takes_hits(profile)))
        cut = _supported_cut(draft, rows, profile, evidence)
        if cut:
            audits.append(cut)
            restarts.add(profile)
        recent = {**_lanes_had(profile, settings, evidence), **evidence.used(profile)}
        for cell in _below_recent(profile, settings, recent):
            if cut is None or cell.dial != cut.dial:
                unsupported.append(cell)
    table = draft.but(rows=rows, audits=audits, unsupported=unsupported)
    return Edit(table, EditKind.ADOPT, restarts=tuple(sorted(restarts)))


def _lanes_had(profile: str, settings: Settings, evidence: DraftEvidence) -> Settings:
    """Return, as on, the lanes among these settings that the row has had. To turn another off is no cut."""
    had = {}
    for dial in in_order(settings):
        if isinstance(dial, LaneDial) and evidence.has_had(profile, dial):
            had[dial.name] = ON
    return had


def _rows(draft: Table, chosen: Mapping[str, Settings]) -> dict[str, dict[str, Value]]:
    rows = {}
    for profile, settings in draft.rows.items():
        rows[profile] = {**settings, **chosen.get(profile, {})}
    for profile, own_settings in chosen.items():
        if profile not in draft.rows:
            rows[profile] = {**rows[zone_row(profile)], **own_settings}
    if len(rows) > MAX_ROWS:
        raise RefusedError(f"A table has at most {MAX_ROWS} rows.")
    return dict(sorted(rows.items()))


def _supported_cut(draft: Table, rows: Mapping[str, Settings], profile: str, evidence: DraftEvidence) -> Audit | None:
    """Return the audit for a row's supported cut, if it has one.

    Dials cover for each other, so the evidence carries one cut in a row: the one that saves most. A new change-type
    row has no evidence of its own, and shares the cut of its zone's row, as a row that is added later does.
    """
    zone = zone_row(profile)
    before = {**_lanes_had(zone, rows[zone], evidence), **evidence.used(zone), **draft.rows[zone]}
    supported = []
    for dial in in_order(rows[zone]):
        to = rows[zone][dial.name]
        is_a_cut = dial.is_below(to, before.get(dial.name, to))
        if is_a_cut and is_supported(evidence.scores, zone, dial, to):
            supported.append(dial.name)
    if not supported:
        return None
    name = max(supported, key=lambda candidate: evidence.saving(zone, candidate, rows[zone][candidate]))
    if rows[profile][name] != rows[zone][name]:
        return None
    return Audit(profile=profile, dial=name, value=before[name])


def _below_recent(profile: str, settings: Settings, recent: Settings) -> list[Cell]:
    cells = []
    for dial in in_order(settings):
        if dial.name in recent and dial.is_below(settings[dial.name], recent[dial.name]):
            cells.append(Cell(profile=profile, dial=dial.name, value=recent[dial.name]))
    return cells
