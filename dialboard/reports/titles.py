"""What a report is called."""

from dialboard.display import words
from dialboard.rules.names import spelled
from dialboard.rules.weeks import Week
from dialboard.tallies.periods import NamedPeriod

from .report import Report

_RECENT = {NamedPeriod.FOUR_WEEKS: "The last four weeks", NamedPeriod.QUARTER: "The last quarter"}


def title(report: Report) -> str:
    """Return the page's title. A period is "the last" one only if it ends with this week or the week before."""
    period = report.named_period
    if period is None:
        return weeks(report)
    is_recent = report.last + 1 >= Week.of(report.board.today) and not report.board.is_past
    if is_recent:
        return _RECENT.get(period, period.label)
    return f"{period.label} to {words.day(report.last.sunday)}"


def weeks(report: Report) -> str:
    named = report.week if report.first == report.last else f"{report.first_week} to {report.week}"
    return f"{named} so far" if report.so_far else named


def dates_and_filters(report: Report) -> str:
    monday = report.first.monday
    sunday = report.last.sunday
    start = f"{monday.day} {monday:%B}" if monday.year == sunday.year else words.day(monday)
    parts = [f"{start} to {words.day(sunday)}"]
    for name, value in report.filters.items():
        parts.append(value if name == "repo" else f"{spelled(name)} {value}")
    return ", ".join(parts)
