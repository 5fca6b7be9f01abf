"""Restarts of a row's evidence that come from outside the table's own changes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from dialboard.rules.dials import OFF, Value, dial
from dialboard.rules.lane_holds import HitMeasure, holds_a_dial_up
from dialboard.rules.measure_keys import Measure, read_measure
from dialboard.rules.table_measures import CarriedMeasure, CoverMeasure, TrialMeasure
from dialboard.rules.yields import Result
from dialboard.tallies.updates import CountsByText
from postmortems.models import StoredRun
from postmortems.parsing.vocabulary import BOTS
from postmortems.signals import Cause, Change
from postmortems.transactions import write_transaction

from .board import Board
from .models import Restart

_CAUSES = {Cause.DECISION: "A correction, exclusion or deletion", Cause.EDIT: "An edited comment or file"}


def _restart(profiles: Iterable[str], reason: str, by: str = "") -> None:
    Restart.objects.bulk_create(Restart(profile=profile, by=by, reason=reason) for profile in sorted(profiles))


@write_transaction()
def restart(profile: str, by: str, reason: str) -> None:
    """Restart a row on the lead's word. An empty profile is every row, and BOTS is the bots."""
    table = Board().outline
    if not profile:
        _restart(table.rows, reason, by)
        return
    if profile != BOTS:
        table.row(profile)
    _restart([profile], reason, by)


def after_new_primary(lane: str) -> None:
    _restart(Board().outline.rows, f"The primary lane became {lane}")


class _Hit(NamedTuple):
    profile: str
    dial: str
    target: Value
    day: date | None


def restart_rows_that_lost_hits(
    changes: Sequence[Change],
    before: Mapping[str, CountsByText],
    after: Mapping[str, Mapping[Measure, int]],
    cause: Cause,
) -> None:
    """Restart each row that the lead's hand, an edit or a change of settings has taken a hit out of."""
    # A postmortem often settles a wrap-up's possible hit, and a row that restarted each time would never clear.
    if cause is Cause.DOCUMENTS:
        return
    board = Board()
    # Moving a hit far into the past removes it too. A new time zone moves none by more than a day.
    dated = cause is Cause.DECISION
    hits_before = Counter[_Hit]()
    hits_after = Counter[_Hit]()
    for change in changes:
        if change.old:
            hits_before.update(_hits(board, change.old, map(read_measure, before.get(change.id, {})), dated))
        if change.new:
            hits_after.update(_hits(board, change.new, after[change.id], dated))
    profiles = {hit.profile for hit in hits_before - hits_after}
    if cause is Cause.DECISION and any(_takes_a_bots_hit(change, before, after) for change in changes):
        profiles.add(BOTS)
    _restart(profiles, f"{_CAUSES.get(cause, 'Counting the runs again')} removed a hit")


def _takes_a_bots_hit(
    change: Change, before: Mapping[str, CountsByText], after: Mapping[str, Mapping[Measure, int]]
) -> bool:
    """Say whether a run was a hit for some bot, and is none now or has moved to another day."""
    had_hits = set(_bots_with_a_hit(map(read_measure, before.get(change.id, {}))))
    if change.old and change.new and change.old.day == change.new.day:
        had_hits -= set(_bots_with_a_hit(after[change.id]))
    return bool(had_hits)


def _bots_with_a_hit(measures: Iterable[Measure | None]) -> Iterator[str]:
    for measure in measures:
        if isinstance(measure, TrialMeasure) and measure.result is Result.HIT and not dial(measure.dial).in_table:
            yield measure.dial


def _hits(board: Board, run: StoredRun, measures: Iterable[Measure | None], dated: bool) -> set[_Hit]:
    """Return the run's hits in its own row, and in the row that it was planned for."""
    hits = set()
    for measure in measures:
        if not isinstance(measure, HitMeasure):
            continue
        place = measure if isinstance(measure, CarriedMeasure) else run
        if place.zone is None:
            continue
        profile = board.outline.row_for(place.zone, place.change_type)
        if holds_a_dial_up(measure, board.outline.rows[profile], board.lanes):
            target = OFF if isinstance(measure, CoverMeasure) else measure.target
            hits.add(_Hit(profile, measure.dial, target, run.day if dated else None))
    return hits
