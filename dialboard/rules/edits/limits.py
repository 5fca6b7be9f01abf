"""Move the tolerance or the budget."""

from datetime import date

from dialboard.rules.scores import LEAST_TOLERANCE, MOST_TOLERANCE
from dialboard.rules.table import RefusedError, Table

from .base import Edit, EditKind


def set_tolerance(table: Table, tolerance: float) -> Edit:
    if not LEAST_TOLERANCE <= tolerance <= MOST_TOLERANCE:
        raise RefusedError(f"The tolerance goes from {LEAST_TOLERANCE:.0%} to {MOST_TOLERANCE:.0%}.")
    if tolerance == table.tolerance:
        raise RefusedError("That changes nothing.")
    restarts = tuple(table.rows) if tolerance > table.tolerance else ()
    return Edit(table.but(tolerance=tolerance), EditKind.TOLERANCE, restarts=restarts)


def set_budget(table: Table, notches: int, today: date, why_not_wider: str) -> Edit:
    if abs(notches - table.budget) != 1 or notches < 1:
        raise RefusedError("The budget moves a notch at a time, and is at least one.")
    if notches > table.budget and why_not_wider:
        raise RefusedError(f"The budget can't be widened: {why_not_wider}.")
    return Edit(table.but(budget=notches, budget_since=today), EditKind.BUDGET)
