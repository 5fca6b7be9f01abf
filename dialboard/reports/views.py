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

from . import charts, contents, headline
from .figures import Report
from .forms import requested_report
from .models import Snapshot

_EXPORTS = {
    "md": (contents.as_markdown, MARKDOWN),
    "json": (contents.as_json, "application/json"),
    "csv": (contents.as_csv, "text/csv; charset=utf-8"),
}


def _query(report: Report, first: Week, last: Week) -> str:
    query = urlencode(({"from": str(first)} if first != last else {}) | report.filters)
    return f"?{query}" if query else ""


@for_readers
def report_page(request: HttpRequest, week: Week | None = None) -> HttpResponse:
    report = requested_report(request.GET, week)
    if week is None and not report.runs and latest_week() is None:
        return render(request, "reports/welcome.html")
    first, last = Week.parse(report.first_week), Week.parse(report.week)
    step = len(first.through(last))

    def moved(weeks: int) -> str | None:
        try:
            Week.parse(str(first + weeks)), Week.parse(str(last + weeks))
        except ValueError:
            return None
        return reverse("report", args=[last + weeks]) + _query(report, first + weeks, last + weeks)

    beside = {chart.id: chart for chart in (charts.cost_chart(report), charts.yield_chart(report)) if chart}
    trends = charts.trend_charts(report)
    whole_week = first == last and not report.filters
    context = {
        "report": report,
        "title": headline.title(report),
        "period": headline.period(report),
        "sentences": headline.sentences(report),
        "sections": [(section, beside.get(section.id)) for section in contents.sections(report)],
        "trends": trends,
        "has_charts": bool(beside or trends),
        "earlier": moved(-step),
        "later": None if report.so_far else moved(step),
        "query": _query(report, first, last),
        "snapshots": Snapshot.objects.filter(monday=last.monday).defer("markdown") if whole_week else (),
    }
    return render(request, "reports/report.html", context | filter_choices(report.scope))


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
    found = get_object_or_404(Snapshot, monday=week.monday, revision=revision)
    if suffix == "json":
        return JsonResponse(found.figures, json_dumps_params={"indent": 2})
    if suffix == "md":
        return HttpResponse(found.markdown, "text/plain; charset=utf-8")
    raise Http404("A snapshot is kept as md and json.")
