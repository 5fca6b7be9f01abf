"""The charts that stand beside the report's sections."""

from dialboard.display import words
from dialboard.display.charts import Chart, rate_chart
from dialboard.figures.base import Period
from dialboard.figures.lanes import LanesFigure
from dialboard.figures.verifiers import VerifiersFigure
from dialboard.rules.rates import Rate

from .report import Report


def section_charts(report: Report) -> dict[str, Chart]:
    """Return the charts by their id, which is that of the section they stand beside."""
    charts = [figure.chart(report.period) for figure in report.parts]
    charts.append(_yield_chart(report.period))
    return {chart.id: chart for chart in charts if chart}


def _yield_chart(period: Period) -> Chart | None:
    """Return the chart of how often each lane and each verifier caught something."""
    rows: list[tuple[str, Rate, str]] = []
    for lane in period.figure(LanesFigure).lanes:
        if lane.rate:
            url = period.link.url_of_any(lane.answered)
            rows.append((words.review(lane.loop, lane.stage, lane.lane), lane.rate, url))
    for verifier in period.figure(VerifiersFigure).verifiers:
        if verifier.rate:
            url = period.link.url(verifier.measure("passes"))
            rows.append((words.verifier(verifier.name), verifier.rate, url))
    if not rows:
        return None
    return rate_chart("lanes", "Runs in which it caught something, with 95% intervals", rows, "run")
