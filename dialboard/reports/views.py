"""The report's pages."""

from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from dialboard.rules.weeks import Week
from dialboard.tallies.forms import filter_choices
from dialboard.tallies.scope import latest_week
from dialboard.web.access import for_readers
from dialboard.web.downloads import MARKDOWN, download

from . import contents, headline, spreadsheet
from .charts import section_charts
from .models import Snapshot
from .queries import requested_report
from .report import Report
from .trends import trend_charts

_EXPORTS = {
    "md": (contents.as_markdown, MARKDOWN),
    "json": (contents.as_json, "application/json"),
    "csv": (spreadsheet.as_csv, "text/csv; charset=utf-8"),
}


@for_readers
def report_page(request: HttpRequest, week: Week | None = None) -> HttpResponse:
    report = requested_report(request.GET, week)
    if week is None and not report.runs and latest_week() is None:
        return render(request, "reports/welcome.html")
    charts = section_charts(report)
    trends = trend_charts(report)
    length = len(report.first.through(report.last))
    context = {
        "report": report,
        "title": headline.title(report),
        "period": headline.dates_and_filters(report),
        "sentences": headline.sentences(report),
        "sections": [(section, charts.get(section.id)) for section in contents.sections(report)],
        "trends": trends,
        "has_charts": bool(charts or trends),
        "earlier": _moved(report, -length),
        "later": None if report.so_far else _moved(report, length),
        "query": _query(report, report.first, report.last),
        "snapshots": _snapshots(report),
    }
    return render(request, "reports/report.html", context | filter_choices(report.scope))


def _query(report: Report, first: Week, last: Week) -> str:
    """Return the query that gives the report's filters to the address of the week `last`."""
    start = {} if first == last else {"from": str(first)}
    query = urlencode(start | report.filters)
    return f"?{query}" if query else ""


def _moved(report: Report, weeks: int) -> str | None:
    """Return the address of the same report some weeks later, or None if no address names those weeks."""
    first = report.first + weeks
    last = report.last + weeks
    if not (first.has_a_name and last.has_a_name):
        return None
    return reverse("report", args=[last]) + _query(report, first, last)


def _snapshots(report: Report) -> list[Snapshot]:
    """Return the snapshots of the report's week. There are none of a range, a filtered week or an open one."""
    if report.first != report.last or report.filters or report.so_far:
        return []
    return list(Snapshot.objects.filter(monday=report.last.monday).defer("markdown", "checked_figures"))


@for_readers
def export(request: HttpRequest, week: Week, suffix: str) -> HttpResponse:
    if suffix not in _EXPORTS:
        raise Http404("A report exports as md, json or csv.")
    write, content_type = _EXPORTS[suffix]
    report = requested_report(request.GET, week)
    weeks = "-to-".join(sorted({report.first_week, report.week}))
    return download(write(report), f"dialboard-{weeks}.{suffix}", content_type)


@for_readers
def snapshot(request: HttpRequest, week: Week, revision: int, suffix: str) -> HttpResponse:
    stored = get_object_or_404(Snapshot, monday=week.monday, revision=revision)
    if suffix == "json":
        return JsonResponse(stored.figures, json_dumps_params={"indent": 2})
    if suffix == "md":
        return HttpResponse(stored.markdown, "text/plain; charset=utf-8")
    raise Http404("A snapshot is kept as md and json.")
