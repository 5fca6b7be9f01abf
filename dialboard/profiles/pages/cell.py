"""One cell: its evidence, a preview of a change, its audits and its escapes."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, absent, cell
from dialboard.profiles import advice, changes, sentences
from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import Version
from dialboard.rules import edits
from dialboard.rules.dials import Dial, Value, dial
from dialboard.rules.evidence import Evidence
from dialboard.rules.plans import AUDIT_ONE_IN
from dialboard.rules.scores import DECISIVE, State
from dialboard.rules.table import RefusedError
from dialboard.rules.table_measures import TrialMeasure
from dialboard.rules.yields import Result
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms

from . import watched
from .escapes import by_setting
from .forms import ChangeForm, setting_field
from .replays import replay_url


class _CellForm(ChangeForm):
    def __init__(self, request: HttpRequest, board: Board, profile: str, each: Dial, **initial: Any) -> None:
        super().__init__(request, board, **initial)
        self.profile, self.dial = profile, each
        if "to" in self.fields:
            widget = self.fields["to"].widget
            self.fields["to"] = setting_field(each, each.ladder, "Run it at")
            if widget.is_hidden:
                self.fields["to"].widget = widget


class SettingForm(_CellForm):
    key = "set"
    to = forms.Field(widget=forms.HiddenInput)

    def change(self, signature: Signature) -> Version:
        return changes.set_dial(signature, self.profile, self.dial, self.cleaned_data["to"])


class DaysField(forms.IntegerField):
    def __init__(self) -> None:
        super().__init__(min_value=1, max_value=edits.EXCEPTION_DAYS, initial=7)


class ExceptionForm(_CellForm):
    key = "exception"
    to = forms.Field()
    days = DaysField()

    def change(self, signature: Signature) -> Version:
        data = self.cleaned_data
        return changes.grant_exception(signature, self.dial, data["to"], data["days"], self.profile)


class RestoreForm(_CellForm):
    key = "restore"

    def change(self, signature: Signature) -> Version:
        return changes.answer_alarm(signature, self.profile, self.dial, restore=True)


class KeepForm(_CellForm):
    key = "keep"

    def change(self, signature: Signature) -> Version:
        return changes.answer_alarm(signature, self.profile, self.dial, restore=False)


@dataclass(frozen=True)
class _Preview:
    title: str
    said: list[Text]
    allowed: bool


def _preview(board: Board, profile: str, each: Dial, to: Value) -> _Preview:
    try:
        edit = edits.set_dial(board.table, profile, each, to, board.scores, board.used)
    except RefusedError as refusal:
        return _Preview("Refused", [[str(refusal)]], allowed=False)
    if edit.kind is edits.EditKind.UP:
        said: list[Text] = [[f"Going up needs no evidence, and can be undone for {edits.UNDO_DAYS} days."]]
        return _Preview(f"Raise to {words.setting(to)}", said, allowed=True)
    replayed, link = board.replay(profile, each.name, to), Links(board.scope(profile))
    runs = link.any_of(words.count(replayed.judged, "past run"), replayed.judged_measures)
    said = [
        ["Over ", runs, ", this ", *sentences.would_have(replayed, link), "."],
        [f"One plan in {AUDIT_ONE_IN} will keep the old setting, as an audit. Floors still apply."],
        [f"Dials cover for each other, so the evidence on every dial of {profile} starts again."],
    ]
    return _Preview(f"Lower to {words.setting(to)}", said, allowed=True)


def _restarted(board: Board, profile: str) -> list[Text]:
    if not (days := board.restarts.get(profile)):
        return []
    restarted = Link(f"restarted on {words.day(max(days))}", reverse("rules") + "#restarts")
    return [["This row ", restarted, ". Runs up to that day are in the counts, but lift no score above 1."]]


def _evidence(board: Board, profile: str, each: Dial, targets: list[Evidence]) -> Section:
    def row(found: Evidence) -> list[TextCell]:
        link, counts = Links(board.scope(found.profile)), found.score.counts
        carried = {name: runs for name, runs in found.carried.items() if name.result is Result.HIT}
        elsewhere: Text = [Links(Scope()).any_of(sum(carried.values()), carried), " of them ran in another row"]
        own = [TrialMeasure(each.name, found.target, Result.HIT)]
        return [
            cell(Link(words.setting(found.target), replay_url(found.profile, each.name, found.target))),
            cell(*sentences.state(board, found), note=sentences.left_out(board, found)),
            cell(link.any_of(counts.hits, own) if counts.hits else "0", note=elsewhere if carried else ()),
            cell(link.any_of(counts.clean, found.vouching) if counts.clean else "0"),
            cell(f"{found.score.value:.3g}") if counts.trials else absent("none"),
        ]

    replays = [board.replay(found.profile, each.name, found.target) for found in targets]
    supported = any(found.score.state is State.SUPPORTED for found in targets)
    doubt = any(r.missed.low < r.missed.high and not r.rough for r in replays)
    return Section(
        "evidence",
        "Evidence",
        [
            f"A target is supported when the effort above it is shown to catch something in under "
            f"{board.table.tolerance * 100:g}% of runs: a score of {DECISIVE}. A target leads to its replay."
        ],
        [TextTable(["Target", "State", "Hits", "Clean", "Score"], list(map(row, targets)))],
        empty="It is at its lowest, so there is nothing to measure.",
        notes=[["Any setting above a supported target is allowed too."]] * (len(targets) > 1 and supported)
        + [[f"Some hits are only possible ones, and count as hits. To settle them, add {each.key_to_add}."]] * doubt
        + (_restarted(board, profile) if targets else []),
    )


@for_readers
def cell_page(request: HttpRequest, profile: str, name: str) -> HttpResponse:
    board = Board()
    try:
        each = dial(name)
        setting = edits.row(board.table, profile).get(each.name)
    except (ValueError, RefusedError):
        raise Http404("The table has no such cell.") from None
    try:
        to = each.read(request.GET["to"]) if request.GET.get("to") else None
    except ValueError as error:
        raise BadRequest(f"to: expected {error}.") from None
    watch = next((w for w in board.audits if (w.profile, w.dial) == (profile, each.name)), None)
    context = {
        "board": board,
        "version": board.version,
        "profile": profile,
        "label": words.dial(each.name),
        "setting": words.setting(setting),
        "ladder": [(value, words.setting(value), value == (to or setting)) for value in each.ladder],
        "preview": to and _preview(board, profile, each, to),
        "notices": [n for n in advice.unsupported(board) if (n.profile, n.dial) == (profile, each.name)]
        + [advice.alarm(watch) for watch in [watch] if watch and watch.alarm],
        "evidence": _evidence(board, profile, each, list(board.evidence.cell(profile, each.name).values())),
        "can_go_lower": bool(each.below(setting)),
        "proposals": [watched.proposed(p) for p in board.proposals if (p.profile, p.dial) == (profile, each.name)],
        "escapes": by_setting(board.scope(profile), each),
        **(watched.audits(request, watch) if watch else {}),
    }
    here = (request, board, profile, each)
    lower = [None, *each.below(setting)][-1]
    offered = [SettingForm(*here, to=to), ExceptionForm(*here, to=lower), RestoreForm(*here), KeepForm(*here)]
    return page_with_forms(request, "profiles/cell.html", context, *offered)
