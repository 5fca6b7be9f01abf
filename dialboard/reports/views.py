"""The report's pages."""

from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render

from dialboard.rules.weeks import Week
from dialboard.tallies.caching import stamp_read_once
from dialboard.tallies.forms import run_filter_choices
from dialboard.tallies.periods import NamedPeriod
from dialboard.tallies.scope import first_week
from dialboard.web.access import for_readers
from dialboard.web.downloads import MARKDOWN, download

from . import contents, details, spreadsheet, titles
from .addresses import bill_url, export_url, moved_url, page_url
from .charts import section_charts
from .models import Snapshot
from .queries import requested_report, wants_long_form
from .report import Report
from .story.telling import tell
from .trends import trend_charts


@dataclass(frozen=True)
class PeriodLink:
    label: str
    url: str
    is_current: bool


@for_readers
@stamp_read_once()
def report_page(request: HttpRequest, week: Week | None = None) -> HttpResponse:
    report = requested_report(request.GET, week, unless_asked=NamedPeriod.FOUR_WEEKS)
    if week is None and not report.runs and first_week() is None:
        return render(request, "reports/welcome.html")
    story = tell(report)
    spending = story.of_runs and story.of_runs.spending
    context = {
        "story": story,
        "chart": spending.chart(report.scope) if spending else None,
        "bill_url": bill_url(report),
        "details_url": page_url(report, details=True),
    }
    return render(request, "reports/report.html", context | _frame(report, of_details=False))


@for_readers
@stamp_read_once()
def details_page(request: HttpRequest, week: Week | None = None) -> HttpResponse:
    report = requested_report(request.GET, week, unless_asked=NamedPeriod.FOUR_WEEKS)
    charts = section_charts(report)
    trends = trend_charts(report)
    context = {
        "sentences": details.sentences(report),
        "sections": [(section, charts.get(section.id)) for section in details.sections(report)],
        "trends": trends,
        "has_charts": bool(charts or trends),
        "report_url": page_url(report),
        "snapshots": _snapshots(report),
    }
    return render(request, "reports/details.html", context | _frame(report, of_details=True))


def _frame(report: Report, of_details: bool) -> dict[str, object]:
    """Return what both pages have around their content: the title, other periods, the filters and the exports."""
    periods = []
    for period in NamedPeriod:
        periods.append(PeriodLink(period.label, page_url(report, of_details, period), period is report.named_period))
    return {
        "report": report,
        "title": titles.title(report),
        "dates": titles.dates_and_filters(report),
        "periods": periods,
        "earlier": moved_url(report, -1, of_details),
        "later": moved_url(report, +1, of_details),
        "exports": {
            "Markdown": export_url(report, "md", long=of_details),
            "JSON": export_url(report, "json"),
            "CSV": export_url(report, "csv"),
        },
        **run_filter_choices(report.scope),
    }


def _snapshots(report: Report) -> list[Snapshot]:
    """Return the snapshots of the report's week. There are none of a range, a filtered week or an open one."""
    if report.first != report.last or report.filters or report.so_far:
        return []
    return list(Snapshot.objects.filter(monday=report.last.monday).defer("markdown", "checked_figures"))


@for_readers
def export(request: HttpRequest, week: Week, suffix: str) -> HttpResponse:
    if suffix not in ("md", "json", "csv"):
        raise Http404("A report exports as md, json or csv.")
    report = requested_report(request.GET, week)
    weeks = "-to-".join(sorted({report.first_week, report.week}))
    name = f"dialboard-{weeks}.{suffix}"
    if suffix == "md":
        return download(contents.as_markdown(report, long=wants_long_form(request.GET)), name, MARKDOWN)
    if suffix == "json":
        return download(contents.as_json(report), name, "application/json")
    return download(spreadsheet.as_csv(report), name, "text/csv; charset=utf-8")


@for_readers
def snapshot(request: HttpRequest, week: Week, revision: int, suffix: str) -> HttpResponse:
    stored = get_object_or_404(Snapshot, monday=week.monday, revision=revision)
    if suffix == "json":
        return JsonResponse(stored.figures, json_dumps_params={"indent": 2})
    if suffix == "md":
        return HttpResponse(stored.markdown, "text/plain; charset=utf-8")
    raise Http404("A snapshot is kept as md and json.")
