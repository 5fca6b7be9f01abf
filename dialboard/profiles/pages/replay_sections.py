"""Replays as sentences, tables and a chart."""

from html import escape
from typing import Any, NamedTuple

from dialboard.display import dial_words, words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, absent, cell, listed
from dialboard.display.charts import SYMBOLS, Chart, chart, trace
from dialboard.profiles import sentences
from dialboard.rules import dials
from dialboard.rules.cuts.measures import SavingMeasure
from dialboard.rules.dials import Value
from dialboard.rules.measure_keys import Measure
from dialboard.rules.replay import Replay
from dialboard.rules.table_measures import OnFloorMeasure
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope

NAMED_RUNS = 20


class LinkedReplay(NamedTuple):
    replayed: Replay
    url: str


def _label(replayed: Replay) -> str:
    return f"{dial_words.label(replayed.dial)} at {dial_words.setting(replayed.dial, replayed.target)}"


def _unanswered(replayed: Replay) -> SavingMeasure:
    return SavingMeasure(replayed.dial, replayed.target, "no_answer")


def answer(replayed: Replay, link: Links) -> list[Text]:
    """Say what one lower setting would have done, and which runs that can't speak for."""
    dial = dials.dial(replayed.dial)
    said: list[Text] = []
    if replayed.judged:
        said.append([f"{_label(replayed)} ", *sentences.would_have(replayed, link), "."])
        said.append(_runs_judged(replayed, link))
    else:
        said.append([f"{_label(replayed)} can't be judged: no run here paid for more than that and answered."])
    if replayed.unjudged or replayed.on_floor:
        said.append(_runs_not_judged(replayed, link))
    is_a_range = replayed.missed.low < replayed.missed.high and not replayed.rough
    lacks_shadows = dial.needs_shadow and not replayed.judged
    if replayed.unjudged or is_a_range or lacks_shadows:
        said.append([f"For an exact answer, records need {dial.key_to_add}."])
    return said


def _runs_judged(replayed: Replay, link: Links) -> Text:
    paid = link.any_of(words.count(replayed.judged, "run"), replayed.judged_measures)
    missing = words.span(replayed.runs_missing.low, replayed.runs_missing.high)
    time = sentences.time_saved(replayed)
    return [
        f"Of {words.count(replayed.runs, 'run')}, ",
        paid,
        f" paid for more than that and answered, and {missing} of those would have shipped a finding. ",
        f"It would have saved {time} of reviewers' time." if time else "The time saved is unknown.",
    ]


def _runs_not_judged(replayed: Replay, link: Links) -> Text:
    parts: list[Text] = []
    if replayed.unjudged:
        parts.append([link(replayed.unjudged, _unanswered(replayed)), " gave no answer"])
    if replayed.on_floor:
        on_floor = link(replayed.on_floor, OnFloorMeasure(replayed.dial, replayed.target))
        parts.append([on_floor, " touched a floor, so would have kept the setting"])
    return ["Not judged: ", *listed(parts), "."]


def named_runs(scope: Scope, name: str, target: Value) -> list[Section]:
    return [
        _runs_behind(scope, SavingMeasure(name, target, "high"), "missed", "Runs that might have shipped a finding"),
        _runs_behind(scope, SavingMeasure(name, target, "no_answer"), "unjudged", "Runs that gave no answer"),
    ]


def _runs_behind(scope: Scope, measure: Measure, section_id: str, title: str) -> Section:
    total = scope.count(measure)
    runs = scope.runs(measure)[:NAMED_RUNS] if total else []
    rows = [[cell(Link(stored.key, stored.get_absolute_url())), cell(words.day(stored.day))] for stored in runs]
    notes: list[Text] = []
    if total > NAMED_RUNS:
        notes.append([Links(scope)(f"All {total:,}", measure)])
    return Section(section_id, title, tables=[TextTable(["Run", "Date"], rows)], empty="None.", notes=notes)


def every_setting(replays: list[LinkedReplay], link: Links) -> Section:
    columns = ["Setting", "Findings missed", "Tokens saved", "Time saved", "Runs judged", "No answer"]
    return Section(
        "every",
        "Every lower setting",
        ["Each on its own: dials overlap, so their savings don't add up. Only lower settings can be replayed."],
        [TextTable(columns, [_row(replayed, url, link) for replayed, url in replays])],
        empty="No run here paid for more than the lowest settings.",
    )


def _row(replayed: Replay, url: str, link: Links) -> list[TextCell]:
    return [
        cell(Link(_label(replayed), url)),
        _missed(replayed, link),
        _known_or_not(sentences.tokens_saved(replayed)),
        _known_or_not(sentences.time_saved(replayed)),
        cell(link.any_of(replayed.judged, replayed.judged_measures) if replayed.judged else "0"),
        cell(link(replayed.unjudged, _unanswered(replayed))),
    ]


def _known_or_not(text: str | None) -> TextCell:
    return cell(text) if text else absent("unknown")


def _missed(replayed: Replay, link: Links) -> TextCell:
    if not replayed.judged:
        return absent("unknown")
    findings = words.span(replayed.missed.low, replayed.missed.high)
    if not replayed.missed.high:
        return cell(findings)
    runs = link(words.count(replayed.runs_missing.high, "run"), SavingMeasure(replayed.dial, replayed.target, "high"))
    return cell(findings, note=["in ", runs])


def missed_against_saved(replays: list[LinkedReplay]) -> Chart | None:
    """Plot each replay whose saving is known, or return None if none is."""
    marks = []
    for place, (replayed, url) in enumerate(replays):
        if replayed.tokens:
            marks.append(_mark(replayed, replayed.tokens.value, url, place))
    if not marks:
        return None
    layout: dict[str, Any] = {
        "height": 320 + 20 * len(marks),
        "showlegend": True,
        "xaxis": {"title": {"text": "Tokens saved"}, "tickformat": "~s", "rangemode": "tozero"},
        "yaxis": {"title": {"text": "Findings missed"}, "rangemode": "tozero"},
    }
    return chart("replay", "Missed against saved: lower and further right is better", marks, **layout)


def _mark(replayed: Replay, tokens: int, url: str, place: int) -> dict[str, Any]:
    """Return a mark at the most that could have been missed, with a bar that reaches down to the least."""
    missed = replayed.missed
    return trace(
        "scatter",
        x=[tokens],
        y=[missed.high],
        error_y={"symmetric": False, "array": [0], "arrayminus": [missed.high - missed.low]},
        mode="markers",
        marker={"size": 11, "symbol": SYMBOLS[place % len(SYMBOLS)]},
        name=escape(_label(replayed)),
        hovertext=escape(f"{_label(replayed)}: {words.findings(missed.low, missed.high)} missed"),
        hoverinfo="text",
        customdata=[url],
        cliponaxis=False,
        meta=place,
    )
