"""The form that adopts the draft."""

from django import forms
from django.http import HttpRequest

from dialboard.display import dial_words, words
from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.open_dials import lane_dials
from dialboard.rules.dials import ON, Dial, LaneDial, Value, in_order
from dialboard.rules.lane_holds import has_lanes_to_spare
from dialboard.rules.table import Table
from dialboard.web.action_forms import LeadForm
from dialboard.web.fields import ReasonField

from .forms import setting_field

_SHOWN_ABOVE = 4


class AdoptionForm(LeadForm):
    """It has a field for each cell of the draft, and for each lane of a loop that has some to spare."""

    key = "adopt"
    reason = ReasonField(required=False)

    def __init__(self, request: HttpRequest, board: Board) -> None:
        super().__init__(request)
        self.cells: dict[str, tuple[str, Dial]] = {}
        if board.latest:
            return
        for profile, settings in board.table.rows.items():
            lanes = [lane for lane in lane_dials(board) if has_lanes_to_spare(lane, settings, board.lanes_in_use)]
            for dial in [*in_order(settings), *lanes]:
                self.fields[f"{profile}:{dial.name}"] = _field(profile, dial, settings.get(dial.name, ON))
                self.cells[f"{profile}:{dial.name}"] = (profile, dial)

    def field_of(self, profile: str, name: str) -> forms.BoundField | None:
        key = f"{profile}:{name}"
        return self[key] if key in self.cells else None

    def act(self) -> str:
        chosen: dict[str, dict[str, Value]] = {}
        for key, (profile, dial) in self.cells.items():
            setting = self.cleaned_data[key]
            stays_on = isinstance(dial, LaneDial) and setting == ON
            if setting and not stays_on:
                chosen.setdefault(profile, {})[dial.name] = setting
        version = changes.adopt(chosen, self.by, self.cleaned_data["reason"])
        return _confirmation(version.table)


def _field(profile: str, dial: Dial, drafted: Value) -> forms.Field:
    """Return a cell's list. It takes any setting, but shows a long ladder only to a little above the draft's."""
    field = setting_field(dial, f"{dial.label} in {profile}")
    field.initial = drafted
    # The draft may have gained a dial since the page was opened.
    field.required = False
    shown = dial.ladder[: dial.rank(drafted) + 1 + _SHOWN_ABOVE]
    field.widget.choices = [(str(value), dial.word(value)) for value in shown]
    return field


def _confirmation(adopted: Table) -> str:
    said = ["The table is adopted. Plans follow it from now on."]
    for audit in adopted.audits:
        said.append(f"The evidence supports lowering {dial_words.cell(audit.profile, audit.dial)}, and audits begin.")
    if adopted.unsupported:
        said.append(f"It has {words.count(len(adopted.unsupported), 'setting')} below what recent runs used.")
    return " ".join(said)
