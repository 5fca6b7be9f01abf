"""What stands around the cells: rows, surfaces, exceptions, the tolerance and restarts."""

import re
from decimal import Decimal

from django import forms
from django.http import HttpRequest, HttpResponse

from dialboard.display import words
from dialboard.profiles import changes, restarts
from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import Restart, Version
from dialboard.rules.dials import dial
from dialboard.rules.dials.effort import EffortDial
from dialboard.rules.floors import Surface, read_patterns, surface_name
from dialboard.rules.scores import LEAST_TOLERANCE, MOST_TOLERANCE
from dialboard.rules.table import ZONES, RefusedError, type_of
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.fields import LabelField, ReadField, ReasonField
from postmortems.parsing import values

from .forms import ChangeForm, choices_of

LISTED_RESTARTS = 20


class AddRowForm(ChangeForm):
    key = "add_row"
    zone = forms.TypedChoiceField(choices=choices_of(map(str, ZONES)), coerce=int)
    change_type = LabelField(help_text="As plans and postmortems name it, such as docs.")

    def change(self, signature: Signature) -> Version:
        return changes.add_row(signature, self.cleaned_data["zone"], self.cleaned_data["change_type"])


class RemoveRowForm(ChangeForm):
    key = "remove_row"

    def __init__(self, request: HttpRequest, board: Board) -> None:
        super().__init__(request, board)
        self.rows = list(filter(type_of, board.table.rows))
        self.fields = {"row": forms.ChoiceField(choices=choices_of(self.rows)), **self.fields}

    def change(self, signature: Signature) -> Version:
        return changes.remove_row(signature, self.cleaned_data["row"])


class EffortForm(ChangeForm):
    key = "effort"
    role = ReadField(lambda text: dial(f"effort.{text}"), help_text="Such as implementer.")
    effort = forms.ChoiceField(choices=choices_of(EffortDial.ladder), initial=EffortDial.unset)

    def __init__(self, request: HttpRequest, board: Board) -> None:
        super().__init__(request, board)
        self.fields = {"row": forms.ChoiceField(choices=choices_of(board.table.rows)), **self.fields}

    def change(self, signature: Signature) -> Version:
        data = self.cleaned_data
        return changes.set_dial(signature, data["row"], data["role"], data["effort"])


class SurfaceForm(ChangeForm):
    key = "surface"
    name = ReadField(lambda text: values.name(surface_name(text)))
    floor = forms.BooleanField(required=False, label="It is a floor", help_text="A floor can never be removed.")
    patterns = forms.CharField(
        max_length=25_000,
        required=False,
        label="Paths that imply it",
        help_text="One a line, as in .gitignore.",
        widget=forms.Textarea({"rows": 4, "spellcheck": "false", "class": "code"}),
    )
    remove = forms.BooleanField(required=False, label="Remove it")

    def clean_patterns(self) -> list[str]:
        try:
            patterns = read_patterns(self.cleaned_data["patterns"])
        except ValueError as error:
            raise forms.ValidationError(f"Expected {error}.") from None
        # Several on one line would be a single pattern that matches nothing, and a floor would be missed.
        if joined := next((line for line in patterns if re.search(r"(?<!\\)\s|,", line)), None):
            raise forms.ValidationError(
                f"Expected one pattern a line, not “{joined}”. In a name, write ? for a space or a comma."
            )
        return patterns

    def change(self, signature: Signature) -> Version:
        data = self.cleaned_data
        if data["name"] in self.board.table.surfaces and data["name"] != self.initial.get("name"):
            raise RefusedError(f"There is already a surface {data['name']}. Open it from the list to change it.")
        surface = None if data["remove"] else Surface(floor=data["floor"], patterns=data["patterns"])
        return changes.set_surface(signature, data["name"], surface)


class ToleranceForm(ChangeForm):
    key = "tolerance"
    percent = forms.DecimalField(
        min_value=round(LEAST_TOLERANCE * 100), max_value=round(MOST_TOLERANCE * 100), decimal_places=1
    )

    def change(self, signature: Signature) -> Version:
        return changes.set_tolerance(signature, float(self.cleaned_data["percent"] / Decimal(100)))


class EndExceptionForm(ChangeForm):
    key = "end_exception"
    id = forms.IntegerField()

    def change(self, signature: Signature) -> Version:
        return changes.end_exception(signature, self.cleaned_data["id"])


class RestartForm(LeadForm):
    key = "restart"
    reason = ReasonField()

    def __init__(self, request: HttpRequest, board: Board) -> None:
        super().__init__(request)
        rows = [*choices_of(board.table.rows), ("", "Every row")]
        self.fields = {"row": forms.ChoiceField(choices=rows, required=False, initial=rows[0][0]), **self.fields}

    def act(self) -> str:
        restarts.restart(self.cleaned_data["row"], self.by, self.cleaned_data["reason"])
        return f"The evidence of {self.cleaned_data['row'] or 'every row'} starts again."


@for_readers
def rules_page(request: HttpRequest) -> HttpResponse:
    board = Board()
    name = request.GET.get("surface", "")
    opened = board.table.surfaces.get(name)
    initial = {"name": name, "floor": opened.floor, "patterns": "\n".join(opened.patterns)} if opened else {}
    surface = SurfaceForm(request, board, **initial)
    surface.fields["name"].disabled = bool(opened)
    surface.fields["floor"].disabled = bool(opened and opened.floor)
    if not opened or opened.floor:
        surface.fields["remove"].widget = forms.HiddenInput()
    context = {
        "board": board,
        "version": board.version,
        "opened": opened and name,
        "tolerance": (tolerance := f"{board.table.tolerance * 100:g}"),
        "exceptions": [(e.id, words.exception(e, board.day_of(e.until))) for e in board.table.in_force(board.now)],
        "restarts": Restart.objects.reverse()[:LISTED_RESTARTS],
    }
    offered = [form(request, board) for form in (AddRowForm, RemoveRowForm, EffortForm, EndExceptionForm)]
    others = [surface, ToleranceForm(request, board, percent=tolerance), RestartForm(request, board)]
    return page_with_forms(request, "profiles/rules.html", context, *offered, *others)
