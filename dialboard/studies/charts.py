"""A study's charts."""

from collections.abc import Sequence
from html import escape
from textwrap import shorten
from typing import Any, NamedTuple

from dialboard.display import words
from dialboard.display.charts import SYMBOLS, Chart, Trace, chart, rate_chart, trace
from dialboard.rules.rates import Rate

from .cells import set_catches, set_cost
from .links import CaseLinks
from .scoring.lane_sets import CostUnit
from .scoring.scores import Scores
from .sections.catches import NO_GROUP, shown_groups, shown_severities

MOST_LANES = 12
MOST_IN_A_GROUP = 6
_LONGEST_LABEL = 18
_GAP_BETWEEN_LANES = 0.12
_CATCHES_TITLE = "Defects caught, with 95% intervals"
_SHARE_AXIS = {"range": [-0.03, 1.03], "tickformat": ".0%", "dtick": 0.25}


class _RateDot(NamedTuple):
    column: int
    label: str
    rate: Rate
    url: str


def charts(scores: Scores, links: CaseLinks) -> dict[str, Chart]:
    """Return the charts by the id of the section that each stands beside."""
    if not scores.defects:
        return {}
    drawn = [_catches(scores, links), _by_group(scores, links), _by_severity(scores, links), _precision(scores, links)]
    if len(scores.lanes) > 1:
        drawn += [_overlap(scores), _sets(scores)]
    return {figure.id: figure for figure in drawn if figure}


def _label(name: str) -> str:
    if len(name) > _LONGEST_LABEL:
        name = f"{name[: _LONGEST_LABEL - 1]}…"
    return escape(name)


def _title(text: str, most_lanes: int, scores: Scores) -> str:
    if len(scores.lanes) > most_lanes:
        return f"{text} (the first {most_lanes} lanes by catch rate)"
    return text


def _marks(place: int, name: str) -> dict[str, Any]:
    """Return the look of a series: its own symbol and colour, so that colour is never alone."""
    marker = {"size": 10, "symbol": SYMBOLS[place % len(SYMBOLS)]}
    return {"mode": "markers", "marker": marker, "name": _label(name), "hoverinfo": "text", "meta": place}


def _named_axis(names: Sequence[str]) -> dict[str, Any]:
    labels = [_label(name) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": labels, "showgrid": False, "zeroline": False}


def _catches(scores: Scores, links: CaseLinks) -> Chart:
    rows = []
    for lane in scores.ranked[:MOST_LANES]:
        rate = scores.lanes[lane].rate
        if rate:
            rows.append((lane, rate, links.of_lane(lane)))
    return rate_chart("catches", _title(_CATCHES_TITLE, MOST_LANES, scores), rows, "defect")


def _by_group(scores: Scores, links: CaseLinks) -> Chart | None:
    groups = shown_groups(scores)
    dots: dict[str, list[_RateDot]] = {}
    for lane in scores.ranked[:MOST_IN_A_GROUP]:
        dots[lane] = []
        for column, group in enumerate(groups):
            rate = scores.lanes[lane].by_group[group].rate
            if rate:
                dots[lane].append(_RateDot(column, group or NO_GROUP, rate, links.of_group(lane, group)))
    return _rates_in_columns("groups", scores, [group or NO_GROUP for group in groups], dots)


def _by_severity(scores: Scores, links: CaseLinks) -> Chart | None:
    severities = shown_severities(scores)
    dots: dict[str, list[_RateDot]] = {}
    for lane in scores.ranked[:MOST_IN_A_GROUP]:
        dots[lane] = []
        for column, severity in enumerate(severities):
            rate = scores.lanes[lane].by_severity[severity].rate
            if rate:
                dots[lane].append(_RateDot(column, severity, rate, links.of_lane(lane)))
    return _rates_in_columns("severities", scores, severities, dots)


def _rates_in_columns(
    chart_id: str, scores: Scores, columns: Sequence[str], dots_by_lane: dict[str, list[_RateDot]]
) -> Chart | None:
    if not columns:
        return None
    middle = (len(dots_by_lane) - 1) / 2
    traces = []
    for place, (lane, dots) in enumerate(dots_by_lane.items()):
        traces.append(_dots_with_intervals(place, lane, dots, shift=(place - middle) * _GAP_BETWEEN_LANES))
    xaxis = _named_axis(columns) | {"range": [-0.5, len(columns) - 0.5], "tickangle": -25}
    title = _title(_CATCHES_TITLE, MOST_IN_A_GROUP, scores)
    return chart(chart_id, title, traces, height=340, showlegend=True, xaxis=xaxis, yaxis=_SHARE_AXIS)


def _dots_with_intervals(place: int, lane: str, dots: Sequence[_RateDot], shift: float) -> Trace:
    above = [dot.rate.high - dot.rate.value for dot in dots]
    below = [dot.rate.value - dot.rate.low for dot in dots]
    return trace(
        "scatter",
        x=[dot.column + shift for dot in dots],
        y=[dot.rate.value for dot in dots],
        error_y={"array": above, "arrayminus": below, "width": 0},
        hovertext=[escape(f"{lane}, {dot.label}: {dot.rate.hits:,} of {dot.rate.n:,}") for dot in dots],
        customdata=[dot.url for dot in dots],
        **_marks(place, lane),
    )


def _precision(scores: Scores, links: CaseLinks) -> Chart | None:
    traces = []
    for place, name in enumerate(scores.ranked[:MOST_LANES]):
        lane = scores.lanes[name]
        if lane.precision is None or lane.recall is None:
            continue
        dot = trace(
            "scatter",
            x=[lane.recall],
            y=[lane.precision],
            hovertext=escape(f"{name}: precision {lane.precision:.0%}, recall {lane.recall:.0%}"),
            customdata=[links.of_lane(name)],
            **_marks(place, name),
        )
        traces.append(dot)
    if not traces:
        return None
    return chart(
        "precision",
        _title("Precision against recall", MOST_LANES, scores),
        traces,
        height=400 + 6 * len(traces),
        showlegend=True,
        xaxis={**_SHARE_AXIS, "title": {"text": "Recall"}},
        yaxis={**_SHARE_AXIS, "title": {"text": "Precision"}},
    )


def _overlap(scores: Scores) -> Chart:
    lanes = scores.ranked[:MOST_LANES]
    counts = []
    texts = []
    hover_texts = []
    for row in lanes:
        row_counts = [None if row == column else scores.only(row, column) for column in lanes]
        counts.append(row_counts)
        texts.append(["" if count is None else str(count) for count in row_counts])
        hover_texts.append([escape(f"{row} caught, {column} missed") for column in lanes])
    cells = trace(
        "heatmap",
        z=counts,
        text=texts,
        texttemplate="%{text}",
        hovertext=hover_texts,
        hoverinfo="text",
        hoverongaps=False,
        showscale=False,
        zmin=0,
        xgap=2,
        ygap=2,
        meta=0,
    )
    return chart(
        "overlap",
        _title("What the row's lane caught that the column's missed", MOST_LANES, scores),
        [cells],
        height=150 + 26 * len(lanes),
        xaxis=_named_axis(lanes) | {"tickangle": -60},
        yaxis=_named_axis(lanes) | {"autorange": "reversed"},
    )


def _sets(scores: Scores) -> Chart:
    unbeaten = _set_dots(scores, best=True) | _marks(0, "Unbeaten")
    unbeaten |= {"mode": "lines+markers", "line": {"shape": "hv"}}
    beaten = _set_dots(scores, best=False) | _marks(1, "Beaten")
    xaxis = {"title": {"text": words.sentence(scores.sets.unit)}, "tickformat": "~s", "rangemode": "tozero"}
    if scores.sets.unit is CostUnit.USD:
        xaxis |= {"title": {"text": "US dollars"}, "tickformat": "$,.2f"}
    yaxis = {"title": {"text": "Defects caught"}, "rangemode": "tozero"}
    traces = [unbeaten, beaten]
    return chart("sets", "Catches against cost", traces, height=380, showlegend=True, xaxis=xaxis, yaxis=yaxis)


def _set_dots(scores: Scores, best: bool) -> Trace:
    lane_sets = [lane_set for lane_set in scores.sets.listed if lane_set.best is best]
    hover_texts = []
    for lane_set in lane_sets:
        names = shorten(", ".join(lane_set.lanes), 80)
        hover_texts.append(escape(f"{names}: {set_catches(lane_set)} for {set_cost(lane_set, scores.sets.unit)}"))
    costs = [lane_set.cost for lane_set in lane_sets]
    catches = [lane_set.caught for lane_set in lane_sets]
    return trace("scatter", x=costs, y=catches, hovertext=hover_texts)
