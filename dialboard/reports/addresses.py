"""The addresses of a report's pages, and of the same report for other weeks."""

from urllib.parse import urlencode

from django.urls import reverse

from dialboard.rules.weeks import Week
from dialboard.tallies.periods import NamedPeriod

from .report import Report


def page_url(report: Report, details: bool = False, period: NamedPeriod | None = None) -> str:
    """Return the address of the report or its details. With a `period`, it is of that one, to the same last week.

    The latest report names no week, so that its address keeps up with new runs and with today's advice.
    """
    period = period or report.named_period
    if report.is_latest and period:
        return reverse("details" if details else "home") + _query(report, {"period": period.value})
    if report.is_latest:
        return reverse("details" if details else "home") + _query(report, {"from": report.first_week})
    start = {"period": period.value} if period else _start(report.first, report.last)
    return reverse("details" if details else "report", args=[report.last]) + _query(report, start)


def moved_url(report: Report, periods: int, details: bool = False) -> str | None:
    """Return the address of the report some periods later, or None if there is no such report."""
    if report.named_period is NamedPeriod.ALL_TIME or (periods > 0 and report.so_far):
        return None
    weeks = periods * len(report.first.through(report.last))
    first = report.first + weeks
    last = report.last + weeks
    if not (first.has_a_name and last.has_a_name):
        return None
    start = {"period": report.named_period.value} if report.named_period else _start(first, last)
    return reverse("details" if details else "report", args=[last]) + _query(report, start)


def export_url(report: Report, suffix: str, long: bool = False) -> str:
    length = {"long": "1"} if long else {}
    return reverse("export", args=[report.last, suffix]) + _query(report, _own_start(report) | length)


def bill_url(report: Report) -> str:
    return reverse("bill") + _query(report, _own_start(report) | {"to": report.week})


def _own_start(report: Report) -> dict[str, str]:
    if report.named_period:
        return {"period": report.named_period.value}
    return _start(report.first, report.last)


def _start(first: Week, last: Week) -> dict[str, str]:
    return {} if first == last else {"from": str(first)}


def _query(report: Report, others: dict[str, str]) -> str:
    query = urlencode(others | report.filters)
    return f"?{query}" if query else ""
