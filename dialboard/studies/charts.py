"""A study's charts."""

from collections.abc import Callable, Mapping
from html import escape
from textwrap import shorten

from dialboard.display import words
from dialboard.display.charts import SYMBOLS, Chart, chart, rate_chart, trace

from . import sections
from .scoring.catches import Catch
from .scoring.scores import LaneScore, Scores
from .scoring.study import Split
from .sections import CaseLinks

MOST_LANES = 12
MOST_IN_A_GROUP = 6
_SHARE = {"range": [-0.03, 1.03], "tickformat": ".0%", "dtick": 0.25}


def _short(name: str) -> str:
    return escape(name if len(name) <= 18 else f"{name[:17]}…")


def _title(text: str, shown: int, scores: Scores) -> str:
    return f"{text} (the {shown} lanes that caught most)" if len(scores.lanes) > shown else text


def _mark(place: int, lane: str) -> dict[str, object]:
    marker = {"size": 10, "symbol": SYMBOLS[place % len(SYMBOLS)]}
    return {"mode": "markers", "marker": marker, "name": _short(lane), "hoverinfo": "text", "meta": place}


def charts(scores: Scores, link: CaseLinks) -> dict[str, Chart]:
    """By the section that each stands beside."""
    if not scores.defects:
        return {}
    lanes = {lane: scores.lanes[lane] for lane in scores.ranked[:MOST_LANES]}
    rates = [
        (name, rate, link.url(lane=name, split=Split.HELD_OUT)) for name, lane in lanes.items() if (rate := lane.rate)
    ]
    found = [
        rate_chart("catches", _title("Defects caught, with 95% intervals", MOST_LANES, scores), rates, "defect"),
        _sliced("groups", scores, sections.largest_groups(scores), lambda lane: lane.by_group, link),
        _sliced("severities", scores, sections.severities(scores), lambda lane: lane.by_severity, link),
        _precision(scores, lanes, link),
        *([_overlap(scores, list(lanes)), _sets(scores)] if len(lanes) > 1 else []),
    ]
    return {each.id: each for each in found if each}


def _sliced(
    id_: str, scores: Scores, names: list[str], of: Callable[[LaneScore], Mapping[str, Catch]], link: CaseLinks
) -> Chart | None:
    traces, lanes = [], scores.ranked[:MOST_IN_A_GROUP]
    for place, lane in enumerate(lanes):
        rates = [(x, name, rate) for x, name in enumerate(names) if (rate := of(scores.lanes[lane])[name].rate)]
        traces.append(
            trace(
                "scatter",
                x=[x + (place - (len(lanes) - 1) / 2) * 0.12 for x, _, _ in rates],
                y=[rate.value for _, _, rate in rates],
                error_y={
                    "array": [rate.high - rate.value for _, _, rate in rates],
                    "arrayminus": [rate.value - rate.low for _, _, rate in rates],
                    "width": 0,
                },
                hovertext=[escape(f"{lane}, {name}: {rate.hits:,} of {rate.n:,}") for _, name, rate in rates],
                customdata=[
                    link.url(lane=lane, split=Split.HELD_OUT, **({"group": name} if id_ == "groups" else {}))
                    for _, name, _ in rates
                ],
                **_mark(place, lane),
            )
        )
    ticks = {"tickvals": list(range(len(names))), "ticktext": [_short(name or "No group") for name in names]}
    xaxis = {**ticks, "range": [-0.5, len(names) - 0.5], "showgrid": False, "zeroline": False, "tickangle": -25}
    title = _title("Defects caught, with 95% intervals", MOST_IN_A_GROUP, scores)
    return chart(id_, title, traces, height=340, showlegend=True, xaxis=xaxis, yaxis=_SHARE) if names else None


def _precision(scores: Scores, lanes: Mapping[str, LaneScore], link: CaseLinks) -> Chart | None:
    traces = [
        trace(
            "scatter",
            x=[lane.recall],
            y=[lane.precision],
            hovertext=escape(f"{name}: precision {lane.precision:.0%}, recall {lane.recall:.0%}"),
            customdata=[link.url(lane=name, split=Split.HELD_OUT)],
            **_mark(place, name),
        )
        for place, (name, lane) in enumerate(lanes.items())
        if lane.precision is not None and lane.recall is not None
    ]
    axes = {name: {**_SHARE, "title": {"text": text}} for name, text in (("xaxis", "Recall"), ("yaxis", "Precision"))}
    title = _title("Precision against recall", MOST_LANES, scores)
    return chart("precision", title, traces, height=400 + 6 * len(traces), showlegend=True, **axes) if traces else None


def _overlap(scores: Scores, lanes: list[str]) -> Chart:
    adds = [[None if row == column else scores.only(row, column) for column in lanes] for row in lanes]
    cells = trace(
        "heatmap",
        z=adds,
        text=[["" if count is None else str(count) for count in row] for row in adds],
        texttemplate="%{text}",
        hovertext=[[escape(f"{row} caught, {column} missed") for column in lanes] for row in lanes],
        hoverinfo="text",
        hoverongaps=False,
        showscale=False,
        zmin=0,
        xgap=2,
        ygap=2,
        meta=0,
    )
    ticks = {
        "tickvals": list(range(len(lanes))),
        "ticktext": list(map(_short, lanes)),
        "showgrid": False,
        "zeroline": False,
    }
    title = _title("What the row's lane caught that the column's missed", MOST_LANES, scores)
    layout = {"xaxis": {**ticks, "tickangle": -60}, "yaxis": {**ticks, "autorange": "reversed"}}
    return chart("overlap", title, [cells], height=150 + 26 * len(lanes), **layout)


def _sets(scores: Scores) -> Chart:
    traces = []
    for place, (name, best) in enumerate((("Unbeaten", True), ("Beaten", False))):
        sets = [each for each in scores.sets.listed if each.best is best]
        said = [f"{shorten(', '.join(s.lanes), 80)}: {s.caught:,} for {sections.cost(scores, s)}" for s in sets]
        line = {"mode": "lines+markers", "line": {"shape": "hv"}} if best else {}
        points = {"x": [each.cost for each in sets], "y": [each.caught for each in sets]}
        traces.append(trace("scatter", **points, hovertext=list(map(escape, said)), **_mark(place, name) | line))
    xaxis = {"title": {"text": words.sentence(scores.sets.unit)}, "tickformat": "~s", "rangemode": "tozero"}
    yaxis = {"title": {"text": "Defects caught"}, "rangemode": "tozero"}
    return chart("sets", "Catches against cost", traces, height=380, showlegend=True, xaxis=xaxis, yaxis=yaxis)
