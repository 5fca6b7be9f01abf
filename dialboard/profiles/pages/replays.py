"""The page on which a lead asks what a lower setting would have missed and saved."""

from dataclasses import replace
from urllib.parse import urlencode

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from dialboard.display.blocks import Link, Text, listed
from dialboard.profiles.board import Board
from dialboard.profiles.cutting import cuts_url
from dialboard.profiles.open_dials import dial_to_cut
from dialboard.rules import dials
from dialboard.rules.cuts import Cut
from dialboard.rules.dials import DIALS, Dial, Value, in_order
from dialboard.rules.measure_keys import Totals
from dialboard.rules.replay import Replay, replay
from dialboard.rules.table import ZONES, Table, profile_name, read_profile, type_of, zone_of
from dialboard.rules.table_measures import OnFloorMeasure, TrialMeasure
from dialboard.tallies.forms import ScopeForm, filter_choices
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers
from dialboard.web.api import problems
from dialboard.web.fields import ReadField

from . import replay_sections
from .replay_sections import LinkedReplay

FIRST_QUESTION = "post_pr_lanes"
WHOLE_ZONE = "/*"
"""After a zone's name, this asks for the runs of all of its rows."""


def replay_url(profile: str, name: str, target: Value, **period: str) -> str:
    query = {"profile": profile, "dial": name, "target": target, **period}
    given = {key: value for key, value in query.items() if value}
    return f"{reverse('replay')}?{urlencode(given)}"


def _read_rows(text: str) -> str:
    if text.endswith(WHOLE_ZONE):
        return _whole_zone(zone_of(read_profile(text.removesuffix(WHOLE_ZONE))))
    return read_profile(text)


def _whole_zone(zone: int) -> str:
    return profile_name(zone) + WHOLE_ZONE


class _ReplayQuestion(ScopeForm):
    profile = ReadField(_read_rows, required=False)
    dial = ReadField(dial_to_cut, required=False)
    target = forms.CharField(required=False)

    @property
    def asked_dial(self) -> Dial:
        asked: Dial = self.cleaned_data.get("dial") or dials.dial(FIRST_QUESTION)
        return asked

    @property
    def asked_rows(self) -> str:
        """A profile, a whole zone, or nothing for every run. `zone=2` is another way to ask for a whole zone."""
        profile: str = self.cleaned_data["profile"]
        zone = self.cleaned_data["zone"]
        if not profile and zone.isdecimal():
            return _whole_zone(int(zone))
        return profile

    def clean_target(self) -> Value:
        try:
            return self.asked_dial.read(self.cleaned_data["target"] or self.asked_dial.ladder[0])
        except ValueError as error:
            raise forms.ValidationError(f"Expected {error}.") from None


def _runs_of(board: Board, rows: str) -> Scope:
    if not rows:
        return Scope()
    if rows.endswith(WHOLE_ZONE):
        return Scope(zone=str(zone_of(rows)))
    return board.scope(rows)


def _row_choices(table: Table, chosen: str) -> list[tuple[str, str]]:
    """Return each row, and each zone that has several, as a value and its label."""
    names = set(table.rows)
    names.update(_whole_zone(zone) for zone in ZONES if table.types_in(zone))
    if chosen:
        names.add(chosen)
    return [(name, name.replace(WHOLE_ZONE, ", all its rows")) for name in sorted(names)]


def _rows_left_out(table: Table, rows: str, name: str, target: Value, period: dict[str, str]) -> Text:
    """Say which runs a zone's own row leaves out, and link to the whole zone. Empty if it leaves out none."""
    if not rows or type_of(rows):
        return []
    zone = zone_of(rows)
    others = [[profile_name(zone, change_type)] for change_type in table.types_in(zone)]
    if not others:
        return []
    whole = Link("Replay the whole zone", replay_url(_whole_zone(zone), name, target, **period))
    return ["This leaves out the runs of ", *listed(others), ". ", whole]


def _every_replay(totals: Totals) -> list[Replay]:
    """Return the replay of each target that any run paid to be above."""
    tried = {(measure.dial, measure.target) for measure in totals.of(TrialMeasure)}
    tried |= {(measure.dial, measure.target) for measure in totals.of(OnFloorMeasure)}
    replays = []
    for dial in in_order({name for name, _ in tried}):
        for target in dial.ladder:
            if dial.in_table and (dial.name, target) in tried:
                replays.append(replay(totals, dial.name, target))
    return replays


@for_readers
def replay_page(request: HttpRequest) -> HttpResponse:
    question = _ReplayQuestion(request.GET)
    if not question.is_valid():
        raise BadRequest(problems(question))
    board = Board()
    rows = question.asked_rows
    dial = question.asked_dial
    target = question.cleaned_data["target"]
    asked = question.scope()
    if not dial.in_table:
        # A bot takes none of the reviewers' time or tokens, which are all that this page adds.
        return redirect(cuts_url(asked, [Cut(dial.name, target)]))
    scope = replace(_runs_of(board, rows), first=asked.first, last=asked.last, repo=asked.repo)
    period = Scope(asked.first, asked.last, asked.repo).query

    totals = scope.totals()
    replays = []
    targets = []
    for replayed in _every_replay(totals):
        url = replay_url(rows, replayed.dial, replayed.target, **period)
        replays.append(LinkedReplay(replayed, url))
        if replayed.dial == dial.name:
            targets.append((dial.word(replayed.target), url, replayed.target == target))
    offered = in_order(DIALS, [dial.name], [linked.replayed.dial for linked in replays])
    context = {
        "profile": rows,
        "profiles": _row_choices(board.outline, rows),
        "left_out": _rows_left_out(board.outline, rows, dial.name, target, period),
        "dials": [(other.name, other.label, other.name == dial.name) for other in offered],
        "targets": targets,
        "answer": replay_sections.answer(replay(totals, dial.name, target), Links(scope)),
        "named": replay_sections.named_runs(scope, dial.name, target),
        "every": replay_sections.every_setting(replays, Links(scope)),
        "plot": replay_sections.missed_against_saved(replays),
    }
    return render(request, "profiles/replay.html", context | filter_choices(scope))
