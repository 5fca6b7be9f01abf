"""How many of each lane's findings each other lane had too, as a chart and as a table."""

from dataclasses import dataclass
from html import escape

from dialboard.display import words
from dialboard.display.blocks import TextCell, TextTable, absent, cell
from dialboard.display.charts import Chart, chart, trace
from dialboard.figures.reviewers import SharedFindingsMeasure
from dialboard.rules.measure_keys import Totals

from .work import LaneWork

MOST_CHARTED = 6
LONGEST_LABEL = 14
TITLE = "How many of the row's findings the column also had, where both answered"


@dataclass(frozen=True)
class Overlap:
    chart: Chart
    table: TextTable


@dataclass(frozen=True)
class _Shared:
    """Of a lane's `findings`, another lane had from `low` to `high`."""

    findings: int
    low: int
    high: int

    def __str__(self) -> str:
        return f"{words.span(self.low, self.high)} of {self.findings:,}"


def overlap_of(lanes: list[LaneWork], totals: Totals) -> Overlap | None:
    """Return the overlap of one loop's lanes, or None if no lane had a finding beside another."""
    shared = {}
    for work in lanes:
        for other in lanes:
            pair = (work.loop, work.lane, other.lane)
            if findings := totals[SharedFindingsMeasure(*pair, "findings")].total:
                low = totals[SharedFindingsMeasure(*pair, "low")].total
                high = totals[SharedFindingsMeasure(*pair, "high")].total
                shared[work.lane, other.lane] = _Shared(findings, low, high)
    if not shared:
        return None
    return Overlap(_chart(lanes, shared), _table(lanes, shared))


def _table(lanes: list[LaneWork], shared: dict[tuple[str, str], _Shared]) -> TextTable:
    rows = []
    for work in lanes:
        row = [cell(words.lane(work.lane))]
        for other in lanes:
            row.append(_cell(work, other, shared))
        rows.append(row)
    return TextTable(["Findings of", *(f"Also {words.lane(work.lane)}" for work in lanes)], rows)


def _cell(work: LaneWork, other: LaneWork, shared: dict[tuple[str, str], _Shared]) -> TextCell:
    if work is other:
        return absent("itself")
    if (work.lane, other.lane) not in shared:
        return absent("none to compare")
    return cell(str(shared[work.lane, other.lane]))


def _chart(lanes: list[LaneWork], shared: dict[tuple[str, str], _Shared]) -> Chart:
    busiest = sorted(lanes, key=lambda work: -work.findings)[:MOST_CHARTED]
    names = sorted(work.lane for work in busiest)
    shares: list[list[float | None]] = []
    texts = []
    hovers = []
    for lane in names:
        row = [shared.get((lane, other)) for other in names]
        shares.append([pair.high / pair.findings if pair else None for pair in row])
        texts.append([_share(pair) for pair in row])
        hovers.append([_hover(lane, other, pair) for other, pair in zip(names, row, strict=True)])
    cells = trace(
        "heatmap",
        z=shares,
        text=texts,
        texttemplate="%{text}",
        textfont={"size": 11},
        hovertext=hovers,
        hoverinfo="text",
        hoverongaps=False,
        showscale=False,
        zmin=0,
        # Past half the scale, the shade is too dark for the text on it.
        zmax=2,
        xgap=2,
        ygap=2,
        meta=0,
    )
    title = TITLE
    if len(lanes) > MOST_CHARTED:
        title += f". These {MOST_CHARTED} found most"
    return chart(
        f"overlap-{lanes[0].loop}",
        title,
        [cells],
        height=70 + 44 * len(names),
        xaxis=_axis(names) | {"tickangle": -30},
        yaxis=_axis(names) | {"autorange": "reversed"},
    )


def _share(pair: _Shared | None) -> str:
    if pair is None:
        return ""
    high = escape(words.percent(pair.high / pair.findings))
    return high if pair.low == pair.high else f"up to<br>{high}"


def _hover(lane: str, other: str, pair: _Shared | None) -> str:
    if pair is None:
        return ""
    return escape(f"{words.lane(other)} also had {pair} of {words.lane(lane)}’s")


def _axis(names: list[str]) -> dict[str, object]:
    labels = []
    for name in names:
        if len(name) > LONGEST_LABEL:
            name = f"{name[: LONGEST_LABEL - 1]}…"
        labels.append(escape(words.lane(name)))
    return {"tickvals": list(range(len(names))), "ticktext": labels, "showgrid": False, "zeroline": False}
