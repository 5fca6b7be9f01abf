"""The forms on the page of rules."""

import re
from collections.abc import Iterable
from decimal import Decimal

from django import forms
from django.http import HttpRequest

from dialboard.profiles import changes, restarts
from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import Version
from dialboard.profiles.open_dials import open_dials
from dialboard.rules import dials
from dialboard.rules.dials import Dial, Value
from dialboard.rules.dials.effort import EffortDial
from dialboard.rules.floors import BUILT_IN_FLOORS, Surface, read_patterns
from dialboard.rules.scores import LEAST_TOLERANCE, MOST_TOLERANCE
from dialboard.rules.table import RefusedError, type_of
from dialboard.web.action_forms import LeadForm
from dialboard.web.fields import ReadField, ReasonField
from postmortems.parsing import values
from postmortems.parsing.surfaces import surface_name
from postmortems.parsing.vocabulary import BOTS

from .forms import ChangeForm, choices_of, dial_setting_field, row_field, zone_field

OFFERED_SETTINGS = 10
_SPACE_OR_COMMA = re.compile(r"(?<!\\)\s|,")


class AddRowForm(ChangeForm):
    key = "add_row"
    zone = zone_field()
    change_type = ReadField(
        values.change_type, label="Change type", help_text="As plans and postmortems name it, such as docs."
    )

    def change(self, signature: Signature) -> Version:
        return changes.add_row(signature, self.cleaned_data["zone"], self.cleaned_data["change_type"])


class RemoveRowForm(ChangeForm):
    key = "remove_row"

    def __init__(self, request: HttpRequest, board: Board) -> None:
        super().__init__(request, board)
        self.rows = [profile for profile in board.table.rows if type_of(profile)]
        self.put_first(row=row_field(self.rows))

    def change(self, signature: Signature) -> Version:
        return changes.remove_row(signature, self.cleaned_data["row"])


class AddDialForm(ChangeForm):
    """Sets, in one row, the dial of a loop or verifier that the runs show."""

    key = "add_dial"

    def __init__(self, request: HttpRequest, board: Board) -> None:
        super().__init__(request, board)
        self.offered: dict[str, Iterable[Value]] = {}
        for dial in open_dials(board):
            self.offered[dial.name] = dial.ladder[:OFFERED_SETTINGS]
        self.put_first(row=row_field(board.table.rows), setting=dial_setting_field(self.offered, "Dial and setting"))

    def change(self, signature: Signature) -> Version:
        name, to = self.cleaned_data["setting"]
        return self.set_dial(signature, self.cleaned_data["row"], dials.dial(name), to)


def _effort_of(role: str) -> Dial:
    return EffortDial(values.name(role))


class EffortForm(ChangeForm):
    key = "effort"
    role = ReadField(_effort_of, label="Role", help_text="As postmortems name it, such as implementer.")
    effort = forms.ChoiceField(label="Effort", choices=choices_of(EffortDial.ladder), initial=EffortDial.unset)

    def __init__(self, request: HttpRequest, board: Board) -> None:
        super().__init__(request, board)
        self.put_first(row=row_field(board.table.rows))

    def change(self, signature: Signature) -> Version:
        data = self.cleaned_data
        return self.set_dial(signature, data["row"], data["role"], data["effort"])


def _surface_named(text: str) -> str:
    return values.name(surface_name(text))


class SurfaceForm(ChangeForm):
    """Adds a surface, or changes the one that is `opened`."""

    key = "surface"
    name = ReadField(_surface_named, label="Name")
    floor = forms.BooleanField(required=False, label="It is a floor", help_text="A floor can never be removed.")
    patterns = forms.CharField(
        max_length=25_000,
        required=False,
        label="Paths that imply it",
        help_text="One a line, as in .gitignore.",
        widget=forms.Textarea({"rows": 4, "spellcheck": "false", "class": "code"}),
    )
    remove = forms.BooleanField(required=False, label="Remove it")

    def __init__(self, request: HttpRequest, board: Board, opened: str | None) -> None:
        super().__init__(request, board)
        self.opened = opened
        if opened is None:
            self.fields["remove"].widget = forms.HiddenInput()
            return
        surface = board.table.surfaces[opened]
        self.initial = {"name": opened, "floor": surface.floor, "patterns": "\n".join(surface.patterns)}
        self.fields["name"].disabled = True
        if surface.floor:
            self.fields["floor"].disabled = True
            self.fields["remove"].widget = forms.HiddenInput()
        if opened in BUILT_IN_FLOORS:
            self.fields["patterns"].label = "Your own paths that imply it"
            self.fields["patterns"].help_text = "One a line, as in .gitignore. The built-in patterns always apply too."

    def clean_patterns(self) -> list[str]:
        try:
            patterns = read_patterns(self.cleaned_data["patterns"])
        except ValueError as error:
            raise forms.ValidationError(f"Expected {error}.") from None
        for pattern in patterns:
            # Several on one line would be a single pattern that matches nothing, and a floor would be missed.
            if _SPACE_OR_COMMA.search(pattern):
                raise forms.ValidationError(
                    f"Expected one pattern a line, not “{pattern}”. In a name, write ? for a space or a comma."
                )
        return patterns

    def change(self, signature: Signature) -> Version:
        data = self.cleaned_data
        if self.opened is None and data["name"] in self.board.table.surfaces:
            raise RefusedError(f"There is already a surface {data['name']}. Open it from the list to change it.")
        surface = None if data["remove"] else Surface(floor=data["floor"], patterns=data["patterns"])
        return changes.set_surface(signature, data["name"], surface)


class ToleranceForm(ChangeForm):
    key = "tolerance"
    percent = forms.DecimalField(
        label="Tolerance, in percent",
        min_value=round(LEAST_TOLERANCE * 100),
        max_value=round(MOST_TOLERANCE * 100),
        decimal_places=1,
    )

    def change(self, signature: Signature) -> Version:
        return changes.set_tolerance(signature, float(self.cleaned_data["percent"] / Decimal(100)))


class EndExceptionForm(ChangeForm):
    key = "end_exception"
    id = forms.IntegerField(widget=forms.HiddenInput)

    def change(self, signature: Signature) -> Version:
        return changes.end_exception(signature, self.cleaned_data["id"])


class RestartForm(LeadForm):
    key = "restart"
    row = forms.ChoiceField(label="Row", required=False)
    reason = ReasonField()

    def __init__(self, request: HttpRequest, board: Board) -> None:
        profiles = list(board.table.rows)
        super().__init__(request, row=profiles[0])
        choices = [*choices_of(profiles), ("", "Every row")]
        if board.bots.known:
            choices.append((BOTS, "The bots"))
        self.fields["row"].choices = choices  # type: ignore[attr-defined]

    def act(self) -> str:
        restarts.restart(self.cleaned_data["row"], self.by, self.cleaned_data["reason"])
        return f"The evidence of {self.cleaned_data['row'] or 'every row'} starts again."
