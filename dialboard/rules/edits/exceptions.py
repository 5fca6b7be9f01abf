"""Grant or end exceptions: one at a time, or all of a trial's at once."""

from datetime import timedelta

from dialboard.rules import dials
from dialboard.rules.dials import Settings
from dialboard.rules.table import DialRefusedError, Exemption, RefusedError, Table

from .base import Edit, EditKind

EXCEPTION_DAYS = 30


def grant_exception(table: Table, wanted: Exemption, now_at: Settings, on_floor: bool) -> Edit:
    """Add an exception, in place of any on the same dial and subject that is not a trial's.

    `now_at` is the row's or the item's settings.
    """
    dial = dials.dial(wanted.dial)
    if not timedelta(0) < wanted.until - wanted.granted <= timedelta(EXCEPTION_DAYS):
        raise RefusedError(f"An exception lasts up to {EXCEPTION_DAYS} days.")
    if not dial.is_below(wanted.value, now_at.get(dial.name)):
        refusal = "{setting} is not below what {subject} has now, so it needs no exception."
        raise DialRefusedError(refusal, dial, wanted.value, subject=wanted.subject)
    if on_floor and dial.floor:
        refusal = "{subject} is on a floor, so {dial} stays {setting}."
        raise DialRefusedError(refusal, dial, dial.floor, subject=wanted.subject)
    kept = []
    for exception in table.in_force(wanted.granted):
        if exception.trial or exception.subject != wanted.subject or exception.dial != wanted.dial:
            kept.append(exception)
    return Edit(table.but(exceptions=[*kept, wanted]), EditKind.EXCEPTION, wanted.profile, wanted.dial)


def end_exception(table: Table, exception_id: int) -> Edit:
    for exception in table.exceptions:
        if exception.id == exception_id:
            if exception.trial:
                raise RefusedError("That exception belongs to a trial. End the trial in the ledger.")
            kept = [other for other in table.exceptions if other is not exception]
            return Edit(table.but(exceptions=kept), EditKind.EXCEPTION, exception.profile, exception.dial)
    raise RefusedError("That exception has already ended.")


def grant_trial(table: Table, trial_id: int, wanted: list[Exemption]) -> Edit:
    """Add a trial's exceptions, in place of any that it had. Other exceptions on the same cells stay."""
    others = [exception for exception in table.exceptions if exception.trial != trial_id]
    return Edit(table.but(exceptions=others + wanted), EditKind.TRIAL)


def end_trial(table: Table, trial_id: int) -> Edit:
    return grant_trial(table, trial_id, [])
