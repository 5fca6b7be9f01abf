"""Plotly figures. They carry no theme: the browser colours them for light or dark.

They are plain data. Building them with `graph_objects` took a quarter of a report's time, so tests validate them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, TypeAlias

from dialboard.rules.rates import Rate

from . import words

Trace: TypeAlias = dict[str, Any]
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "cross", "triangle-down", "star")


@dataclass(frozen=True)
class Chart:
    id: str
    title: str
    figure: dict[str, Any]


def chart(id_: str, title: str, traces: Sequence[Trace], **layout: Any) -> Chart:
    return Chart(id_, title, {"data": list(traces), "layout": layout})


def trace(kind: str, **properties: Any) -> Trace:
    return {"type": kind, **properties}


def labelled_rows(labels: Sequence[str]) -> dict[str, Any]:
    """Return the layout of a chart with a row for each label. A label is above its mark, where a phone has room."""
    above = {"x": 0, "xref": "paper", "xanchor": "left", "yanchor": "bottom", "yshift": 6, "showarrow": False}
    return {
        "height": 46 * len(labels) + 44,
        "showlegend": False,
        "yaxis": {"visible": False, "range": [len(labels) - 0.6, -0.7]},
        "annotations": [{"text": escape(label), "y": y, **above} for y, label in enumerate(labels)],
    }


def bar_chart(id_: str, title: str, rows: Sequence[tuple[str, float, str]], unit: str) -> Chart:
    """Return a chart of large amounts. Each row is a label, an amount, and the URL that its bar leads to."""
    labels, amounts, urls = zip(*rows, strict=True)
    bars = trace(
        "bar",
        x=list(amounts),
        y=list(range(len(rows))),
        orientation="h",
        width=0.26,
        hovertext=[f"{words.tokens(amount)} {unit}" for amount in amounts],
        hoverinfo="text",
        customdata=list(urls),
        meta=0,
    )
    return chart(id_, title, [bars], xaxis={"tickformat": "~s", "rangemode": "tozero"}, **labelled_rows(labels))


def rate_chart(id_: str, title: str, rows: Sequence[tuple[str, Rate, str]], unit: str) -> Chart:
    """Return a chart of rates with their intervals. Each row is a label, a rate, and the URL that its dot leads to."""
    labels, rates, urls = zip(*rows, strict=True)
    dots = trace(
        "scatter",
        x=[rate.value for rate in rates],
        y=list(range(len(rows))),
        mode="markers",
        marker={"size": 10},
        cliponaxis=False,
        error_x={
            "array": [rate.high - rate.value for rate in rates],
            "arrayminus": [rate.value - rate.low for rate in rates],
            "width": 4,
        },
        hovertext=[_hover(rate, unit) for rate in rates],
        hoverinfo="text",
        customdata=urls,
        meta=0,
    )
    axis = {"range": [-0.01, 1.01], "tickformat": ".0%", "dtick": 0.25}
    return chart(id_, title, [dots], xaxis=axis, **labelled_rows(labels))


def _hover(rate: Rate, unit: str) -> str:
    return escape(f"{rate.hits:,} of {words.count(rate.n, unit)}, likely {words.interval(rate)}")
