"""The report's charts of week by week."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from dialboard.display import words
from dialboard.display.charts import Chart
from dialboard.display.links import RunLinks
from dialboard.display.weekly_charts import GAP, WeeklyLine, WeeklyPoint, weekly_chart
from dialboard.figures.base import in_order, review_order
from dialboard.figures.cost_measures import Payee, TokensMeasure
from dialboard.figures.costs import tokens_measures
from dialboard.figures.lanes import LaneMeasure
from dialboard.rules.measure_keys import Measure, Totals
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.weeks import Week
from dialboard.tallies.links import Links
from postmortems.parsing.vocabulary import Stage

from .report import Report

TREND_WEEKS = 12
MOST_TREND_WEEKS = 53
_NO_RUNS = Totals({})


@dataclass(frozen=True)
class _WeekSums:
    totals: Totals
    link: RunLinks


def trend_charts(report: Report) -> list[Chart]:
    """Return a chart of each loop's first pass, one of tokens a finding, and one of runs. Each needs a line."""
    first = min(report.first, report.last + (1 - TREND_WEEKS))
    first = max(first, report.last + (1 - MOST_TREND_WEEKS))
    scope = replace(report.scope, first=first)
    weekly = scope.weekly()
    if not weekly:
        return []
    links = Links.by_week(scope, first.through(report.last))
    weeks = [_WeekSums(weekly.get(week, _NO_RUNS), link) for week, link in links.items()]
    measures = _measures_of(weekly)
    labels = [str(week) for week in links]

    charts = []
    for loop, lines in _first_pass_lines(weeks, measures).items():
        title = f"{words.loop(loop)}: findings in a first pass"
        charts.append(weekly_chart(f"trend-loop-{loop}", title, labels, lines, report.so_far))
    if lines := _cost_lines(weeks, measures):
        charts.append(weekly_chart("trend-cost", "Tokens a finding", labels, lines, report.so_far, tickformat="~s"))
    runs = WeeklyLine("Runs", 0, [_runs(sums) for sums in weeks])
    charts.append(weekly_chart("trend-runs", "Runs", labels, [runs], report.so_far, legend=False))
    return charts


def _measures_of(weekly: Mapping[Week, Totals]) -> set[Measure]:
    measures: set[Measure] = set()
    for totals in weekly.values():
        measures.update(totals.sums)
    return measures


def _first_pass_lines(weeks: list[_WeekSums], measures: set[Measure]) -> dict[str, list[WeeklyLine]]:
    """Return a line for each lane, by loop. A lane has the same style in every chart."""
    of_lanes = [measure for measure in measures if isinstance(measure, LaneMeasure)]
    lanes = sorted({measure.lane for measure in of_lanes})
    first_passes = {(measure.loop, measure.lane) for measure in of_lanes if measure.stage is Stage.PASS1}
    lines: dict[str, list[WeeklyLine]] = {loop: [] for loop in in_order(loop for loop, _ in first_passes)}
    for loop, lane in sorted(first_passes):
        points = _first_pass_points(weeks, loop, lane)
        lines[loop].append(WeeklyLine(words.lane(lane), lanes.index(lane), points))
    return lines


def _first_pass_points(weeks: list[_WeekSums], loop: str, lane: str) -> list[WeeklyPoint]:
    of_passes = LaneMeasure(loop, Stage.PASS1, lane, "passes")
    of_findings = LaneMeasure(loop, Stage.PASS1, lane, "findings")
    of_partial_counts = LaneMeasure(loop, Stage.PASS1, lane, "partial")
    points = []
    for sums in weeks:
        passes = sums.totals[of_passes].total
        findings = sums.totals[of_findings].total - sums.totals[of_partial_counts].total
        if passes:
            hover = f"{findings:,} in {words.count(passes, 'pass', 'passes')}"
            points.append(WeeklyPoint(findings / passes, hover, sums.link.url(of_passes)))
        else:
            points.append(GAP)
    return points


def _cost_lines(weeks: list[_WeekSums], measures: set[Measure]) -> list[WeeklyLine]:
    """Return a line for each lane in a whole loop, and for each verifier."""
    of_tokens = [measure for measure in measures if isinstance(measure, TokensMeasure)]
    reviewers = {(measure.review, measure.lane) for measure in of_tokens if measure.stage is None}
    lines = []
    for style, (review, lane) in enumerate(sorted(reviewers, key=lambda pair: (review_order(pair[0]), pair))):
        payee = (review, None, lane)
        lines.append(WeeklyLine(words.reviewer(*payee), style, _cost_points(weeks, payee)))
    return lines


def _cost_points(weeks: list[_WeekSums], payee: Payee) -> list[WeeklyPoint]:
    """A week that spent and found nothing has no ratio, so it is marked apart, at the tokens that it spent."""
    measures = tokens_measures(payee)
    points = []
    for sums in weeks:
        ratio = measures.read(sums.totals)
        if ratio is None:
            points.append(GAP)
            continue
        runs = words.count(ratio.runs, "run")
        url = sums.link.url(measures.spent)
        if ratio.per_finding is None:
            hover = f"no finding for {words.tokens(ratio.spent)} tokens, in {runs}"
            points.append(WeeklyPoint(ratio.spent, hover, url, apart=True))
        else:
            points.append(WeeklyPoint(ratio.per_finding, f"{words.tokens(ratio.per_finding)}, from {runs}", url))
    return points


def _runs(sums: _WeekSums) -> WeeklyPoint:
    runs = sums.totals[ALL_RUNS].total
    return WeeklyPoint(runs, words.count(runs, "run"), sums.link.url(ALL_RUNS))
