"""The report's charts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from dialboard.display import words
from dialboard.display.charts import SYMBOLS, Chart, Trace, chart, labelled_rows, rate_chart, trace
from dialboard.rules.measure_keys import Totals
from dialboard.rules.measures import ALL_RUNS, LaneMeasure, TokensMeasure, VerifierMeasure
from dialboard.rules.rates import Rate, per
from dialboard.rules.weeks import Week
from dialboard.tallies.links import Links
from postmortems.parsing.vocabulary import STARTER_LOOPS, Stage

from .figures import Report, ratio

TREND_WEEKS = 12
MOST_TREND_WEEKS = 53


@dataclass(frozen=True)
class _Point:
    value: float | None
    hover: str
    url: str


def cost_chart(report: Report) -> Chart | None:
    link = Links(report.scope)
    costs = [(cost, cost.tokens.per_finding) for cost in report.costs if cost.tokens and cost.tokens.per_finding]
    if not costs:
        return None
    bars = trace(
        "bar",
        x=[value for _, value in costs],
        y=list(range(len(costs))),
        orientation="h",
        width=0.26,
        hovertext=[f"{words.tokens(value)} tokens a finding" for _, value in costs],
        hoverinfo="text",
        customdata=[link.url(TokensMeasure(*cost.subject, "spent")) for cost, _ in costs],
        meta=0,
    )
    rows = labelled_rows([words.review(*cost.subject) for cost, _ in costs])
    return chart("cost", "Tokens a finding", [bars], xaxis={"tickformat": "~s", "rangemode": "tozero"}, **rows)


def yield_chart(report: Report) -> Chart | None:
    link = Links(report.scope)
    rows: list[tuple[str, Rate, str]] = [
        (words.review(r.loop, r.stage, r.lane), r.rate, link.url(LaneMeasure(r.loop, r.stage, r.lane, "passes")))
        for r in report.lanes
        if r.rate
    ]
    rows += [
        (words.REVIEWS[r.name], r.rate, link.url(VerifierMeasure(r.name, "passes"))) for r in report.verifiers if r.rate
    ]
    return rate_chart("lanes", "Runs in which it caught something, with 95% intervals", rows, "run") if rows else None


def trend_charts(report: Report) -> list[Chart]:
    first, last = Week.parse(report.first_week), Week.parse(report.week)
    first = max(min(first, last + (1 - TREND_WEEKS)), last + (1 - MOST_TREND_WEEKS))
    found = replace(report.scope, first=first).weekly()
    if not found:
        return []
    weeks = {week: found.get(week, Totals({})) for week in first.through(last)}
    links = {week: Links(replace(report.scope, first=week, last=week)) for week in weeks}
    everything = Totals({name: total for totals in found.values() for name, total in totals.sums.items()})
    lanes = sorted({m.lane for m in everything.of(LaneMeasure)})

    def lines(
        id_: str, title: str, series: Mapping[str, tuple[Any, ...]], point: Callable[..., _Point], **axis: Any
    ) -> list[Chart]:
        traces = []
        for position, (name, subject) in enumerate(series.items()):
            points = [point(totals, links[week], *subject) for week, totals in weeks.items()]
            style = lanes.index(subject[-1]) if id_ in tuple(STARTER_LOOPS) else position
            traces += _line(name, style, [str(week) for week in weeks], points, report.so_far)
        ticks = list(weeks)[:: -(len(weeks) // 5 + 1)]
        xaxis = {"type": "category", "tickvals": [str(w) for w in ticks], "ticktext": [str(w)[5:] for w in ticks]}
        layout = {"height": 230 + 12 * len(series), "xaxis": xaxis, "yaxis": {"rangemode": "tozero", **axis}}
        return [chart(f"trend-{id_}", title, traces, showlegend=id_ != "runs", **layout)] if traces else []

    charts = []
    for loop in STARTER_LOOPS:
        first_lanes = {m.lane for m in everything.of(LaneMeasure) if (m.loop, m.stage) == (loop, Stage.PASS1)}
        series = {words.lane(lane): (loop, lane) for lane in sorted(first_lanes)}
        charts += lines(loop, f"{words.REVIEWS[loop]}: findings in a first pass", series, _first_pass)
    whole = sorted({(m.review, m.lane) for m in everything.of(TokensMeasure) if not m.stage})
    costs = {words.review(review, None, lane): (review, lane) for review, lane in whole}
    charts += lines("cost", "Tokens a finding", costs, _tokens, tickformat="~s")
    return charts + lines("runs", "Runs", {"Runs": ()}, _runs)


def _first_pass(totals: Totals, link: Links, loop: str, lane: str) -> _Point:
    findings, passes = (totals[LaneMeasure(loop, Stage.PASS1, lane, x)].total for x in ("findings", "passes"))
    hover = f"{findings:,} in {words.count(passes, 'pass', 'passes')}"
    return _Point(per(findings, passes), hover, link.url(LaneMeasure(loop, Stage.PASS1, lane, "passes")))


def _tokens(totals: Totals, link: Links, review: str, lane: str) -> _Point:
    subject = (review, None, lane)
    found = ratio(totals[TokensMeasure(*subject, "spent")], totals[TokensMeasure(*subject, "findings")])
    if not (found and found.per_finding):
        return _Point(None, "", "")
    hover = f"{words.tokens(found.per_finding)}, from {words.count(found.runs, 'run')}"
    return _Point(found.per_finding, hover, link.url(TokensMeasure(*subject, "spent")))


def _runs(totals: Totals, link: Links) -> _Point:
    runs = totals[ALL_RUNS].total
    return _Point(runs, words.count(runs, "run"), link.url(ALL_RUNS))


def _line(name: str, style: int, weeks: list[str], points: list[_Point], unfinished: bool) -> list[Trace]:
    """A week with no answer is a gap, and the stretch to an unfinished week is dashed."""

    def stretch(part: slice, **more: Any) -> Trace:
        return trace(
            "scatter",
            x=weeks[part],
            y=[point.value for point in points[part]],
            hovertext=[escape(f"{name}, {week}: {p.hover}") for week, p in zip(weeks[part], points[part], strict=True)],
            customdata=[point.url for point in points[part]],
            hoverinfo="text",
            name=escape(name),
            legendgroup=name,
            mode="lines+markers",
            marker={"symbol": SYMBOLS[style % len(SYMBOLS)], "size": 7},
            cliponaxis=False,
            meta=style,
            **more,
        )

    if not unfinished:
        return [stretch(slice(None))]
    return [stretch(slice(-1)), stretch(slice(-2, None), line={"dash": "dash"}, showlegend=False)]
