"""Charts with a point for each week."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from .charts import SYMBOLS, Chart, Trace, chart, trace

TICKS = 5


class WeeklyPoint(NamedTuple):
    """One week's value, and where a click on it leads. One that is `apart` is a hollow mark beside the line."""

    value: float | None
    hover: str
    url: str
    apart: bool = False


GAP = WeeklyPoint(None, "", "")
"""A week with no answer."""


@dataclass(frozen=True)
class WeeklyLine:
    """`style` chooses its colour and its marker."""

    name: str
    style: int
    points: Sequence[WeeklyPoint]


def weekly_chart(
    id_: str,
    title: str,
    weeks: Sequence[str],
    lines: Sequence[WeeklyLine],
    unfinished: bool,
    legend: bool = True,
    shaded: int = 0,
    height: int = 230,
    **y_axis: Any,
) -> Chart:
    """Return a chart of lines over weeks such as `2026-W30`. The stretch to an `unfinished` last week is dashed.

    The last `shaded` weeks have a band behind them, unless that is all of them.
    """
    traces: list[Trace] = []
    for line in lines:
        traces += _stretches(line, weeks, unfinished)
    for line in lines:
        traces += _marks_apart(line, weeks)
    step = len(weeks) // TICKS + 1
    ticks = list(weeks[::-step])
    x_axis = {"type": "category", "tickvals": ticks, "ticktext": [week.partition("-")[2] for week in ticks]}
    return chart(
        id_,
        title,
        traces,
        showlegend=legend,
        height=height + 12 * len(lines),
        xaxis=x_axis,
        yaxis={"rangemode": "tozero", **y_axis},
        shapes=[_band(len(weeks) - shaded, len(weeks))] if 0 < shaded < len(weeks) else [],
    )


def _band(start: int, end: int) -> dict[str, Any]:
    """Return a band behind the weeks from the place `start` up to `end`."""
    edges = {"x0": start - 0.5, "x1": end - 0.5, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "rect", "layer": "below", "line": {"width": 0}, **edges}


def _stretches(line: WeeklyLine, weeks: Sequence[str], unfinished: bool) -> list[Trace]:
    points = [GAP if point.apart else point for point in line.points]
    marker = {"symbol": SYMBOLS[line.style % len(SYMBOLS)], "size": 7}
    if not unfinished:
        return [_trace(line, weeks, points, mode="lines+markers", marker=marker)]
    finished = _trace(line, weeks[:-1], points[:-1], mode="lines+markers", marker=marker)
    last = _trace(line, weeks[-2:], points[-2:], mode="lines+markers", marker=marker, showlegend=False)
    last["line"] = {"dash": "dash"}
    return [finished, last]


def _marks_apart(line: WeeklyLine, weeks: Sequence[str]) -> list[Trace]:
    apart = {week: point for week, point in zip(weeks, line.points, strict=True) if point.apart}
    if not apart:
        return []
    marker = {"symbol": f"{SYMBOLS[line.style % len(SYMBOLS)]}-open", "size": 12, "line": {"width": 2}}
    return [_trace(line, list(apart), list(apart.values()), mode="markers", marker=marker, showlegend=False)]


def _trace(line: WeeklyLine, weeks: Sequence[str], points: Sequence[WeeklyPoint], **look: Any) -> Trace:
    name = escape(line.name)
    hover = []
    for week, point in zip(weeks, points, strict=True):
        hover.append(f"{name}, {week}: {escape(point.hover)}" if point.hover else "")
    return trace(
        "scatter",
        x=list(weeks),
        y=[point.value for point in points],
        hovertext=hover,
        customdata=[point.url for point in points],
        hoverinfo="text",
        name=name,
        legendgroup=line.name,
        cliponaxis=False,
        meta=line.style,
        **look,
    )
