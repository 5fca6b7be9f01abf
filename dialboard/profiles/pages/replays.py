"""What a lower setting would have missed and saved."""

from dataclasses import replace
from html import escape
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from dialboard.accounts.api import problems
from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, absent, cell, listed
from dialboard.display.charts import SYMBOLS, Chart, chart, trace
from dialboard.profiles import sentences
from dialboard.profiles.board import Board
from dialboard.rules.dials import Value, dial, in_order
from dialboard.rules.measure_keys import Measure, Totals
from dialboard.rules.replay import Replay, replay
from dialboard.rules.table import read_profile
from dialboard.rules.table_measures import OnFloorMeasure, SavingMeasure, TrialMeasure
from dialboard.rules.yields import Result
from dialboard.tallies.forms import ScopeForm, filter_choices
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers
from dialboard.web.fields import ReadField

NAMED_RUNS = 20
FIRST_QUESTION = "post_pr_lanes"


def replay_url(profile: str, name: str, target: Value, **more: str) -> str:
    query = {"profile": profile, "dial": name, "target": target, **more}
    return f"{reverse('replay')}?{urlencode({key: value for key, value in query.items() if value})}"


class _Question(ScopeForm):
    profile = ReadField(read_profile, required=False)
    dial = ReadField(dial, required=False)
    target = forms.CharField(required=False)

    def clean_target(self) -> Value:
        each = self.cleaned_data["dial"] = self.cleaned_data.get("dial") or dial(FIRST_QUESTION)
        try:
            return each.read(self.cleaned_data["target"] or each.ladder[0])
        except ValueError as error:
            raise forms.ValidationError(f"Expected {error}.") from None


def _label(found: Replay) -> str:
    return f"{words.dial(found.dial)} at {words.setting(found.target)}"


def _everything(totals: Totals) -> list[Replay]:
    tried = {(m.dial, m.target) for m in totals.sums if isinstance(m, TrialMeasure | OnFloorMeasure)}
    dials = in_order({name: "" for name, *_ in tried})
    return [replay(totals, d.name, target) for d in dials for target in d.ladder if (d.name, target) in tried]


def _answer(found: Replay, link: Links) -> list[Text]:
    subject, said = (found.dial, found.target), list[Text]()
    if found.judged:
        said.append([f"{_label(found)} ", *sentences.would_have(found, link), "."])
        paid = link.any_of(words.count(found.judged, "run"), found.judged_measures)
        time = found.seconds and sentences.amount(found, found.seconds, words.duration(found.seconds.value))
        missing = words.span(found.runs_missing.low, found.runs_missing.high)
        said.append(
            [
                f"Of {words.count(found.runs, 'run')}, ",
                paid,
                f" paid for more than that and answered, and {missing} of those would have shipped a finding. ",
                f"It would have saved {time} of reviewers' time." if time else "The time saved is unknown.",
            ]
        )
    else:
        said.append([f"{_label(found)} can't be judged: no run here paid for more than that and answered."])
    apart: list[Text] = [
        [link(runs, measure), why]
        for runs, measure, why in (
            (found.unjudged, TrialMeasure(*subject, Result.NO_ANSWER), " gave no answer"),
            (found.on_floor, OnFloorMeasure(*subject), " touched a floor, so would have kept the setting"),
        )
        if runs
    ]
    if apart:
        said.append(["Not judged: ", *listed(apart), "."])
    unclear = found.missed.low < found.missed.high and not found.rough
    if found.unjudged or unclear or (not found.judged and dial(found.dial).needs_shadow):
        said.append([f"For an exact answer, records need {dial(found.dial).key_to_add}."])
    return said


def _named(scope: Scope, id_: str, title: str, name: Measure) -> Section:
    total = scope.count(name)
    runs = scope.runs(name)[:NAMED_RUNS] if total else []
    rows = [[cell(Link(stored.key, stored.get_absolute_url())), cell(words.day(stored.day))] for stored in runs]
    more: list[Text] = [[Links(scope).any_of(f"All {total:,}", [name])]] if total > NAMED_RUNS else []
    return Section(id_, title, tables=[TextTable(["Run", "Date"], rows)], empty="None.", notes=more)


def _row(found: Replay, url: str, link: Links) -> list[TextCell]:
    subject = (found.dial, found.target)
    runs = link(words.count(found.runs_missing.high, "run"), SavingMeasure(*subject, "high"))
    missed = cell(words.span(found.missed.low, found.missed.high), note=["in ", runs] if found.missed.high else ())
    tokens = found.tokens and sentences.amount(found, found.tokens, words.tokens(found.tokens.value))
    time = found.seconds and sentences.amount(found, found.seconds, words.duration(found.seconds.value))
    return [
        cell(Link(_label(found), url)),
        missed if found.judged else absent("unknown"),
        cell(tokens) if tokens else absent("unknown"),
        cell(time) if time else absent("unknown"),
        cell(link.any_of(found.judged, found.judged_measures) if found.judged else "0"),
        cell(link(found.unjudged, TrialMeasure(*subject, Result.NO_ANSWER))),
    ]


def _chart(replays: list[tuple[Replay, str]]) -> Chart | None:
    """The mark is at the most that could have been missed, and its bar reaches down to the least."""
    traces = [
        trace(
            "scatter",
            x=[found.tokens.value],
            y=[found.missed.high],
            error_y={"symmetric": False, "array": [0], "arrayminus": [found.missed.high - found.missed.low]},
            mode="markers",
            marker={"size": 11, "symbol": SYMBOLS[place % len(SYMBOLS)]},
            name=escape(_label(found)),
            hovertext=escape(f"{_label(found)}: {words.findings(found.missed.low, found.missed.high)} missed"),
            hoverinfo="text",
            customdata=[url],
            cliponaxis=False,
            meta=place,
        )
        for place, (found, url) in enumerate(replays)
        if found.tokens
    ]
    layout: dict[str, Any] = {
        "height": 320 + 20 * len(traces),
        "showlegend": True,
        "xaxis": {"title": {"text": "Tokens saved"}, "tickformat": "~s", "rangemode": "tozero"},
        "yaxis": {"title": {"text": "Findings missed"}, "rangemode": "tozero"},
    }
    return (
        chart("replay", "Missed against saved: lower and further right is better", traces, **layout) if traces else None
    )


@for_readers
def replay_page(request: HttpRequest) -> HttpResponse:
    form, board = _Question(request.GET), Board()
    if not form.is_valid():
        raise BadRequest(problems(form))
    profile, each, target = (form.cleaned_data[name] for name in ("profile", "dial", "target"))
    asked = form.scope()
    scope = replace(board.scope(profile) if profile else Scope(), first=asked.first, last=asked.last, repo=asked.repo)
    totals, link = scope.totals(), Links(scope)
    period = Scope(asked.first, asked.last, asked.repo).query
    replays = [(found, replay_url(profile, found.dial, found.target, **period)) for found in _everything(totals)]
    tried = in_order({found.dial: "" for found, _ in replays}, {each.name: ""})
    context = {
        "profile": profile,
        "profiles": sorted({*board.outline.rows, profile} - {""}),
        "dials": [(other.name, words.dial(other.name), other.name == each.name) for other in tried],
        "targets": [(words.setting(r.target), url, r.target == target) for r, url in replays if r.dial == each.name],
        "answer": _answer(replay(totals, each.name, target), link),
        "named": [
            _named(
                scope,
                "missed",
                "Runs that might have shipped a finding",
                SavingMeasure(each.name, target, "high"),
            ),
            _named(scope, "unjudged", "Runs that gave no answer", TrialMeasure(each.name, target, Result.NO_ANSWER)),
        ],
        "every": Section(
            "every",
            "Every lower setting",
            ["Each on its own: dials overlap, so their savings don't add up. Only lower settings can be replayed."],
            [
                TextTable(
                    ["Setting", "Findings missed", "Tokens saved", "Time saved", "Runs judged", "No answer"],
                    [_row(found, url, link) for found, url in replays],
                )
            ],
            empty="No run here paid for more than the lowest settings.",
        ),
        "plot": _chart(replays),
    }
    return render(request, "profiles/replay.html", context | filter_choices(scope))
