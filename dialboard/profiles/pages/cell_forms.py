"""The forms on a cell's page."""

from typing import Any

from django import forms
from django.http import HttpRequest

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import Version
from dialboard.rules.dials import Dial, Value

from .forms import ChangeForm, DaysField, setting_field


class CellForm(ChangeForm):
    def __init__(self, request: HttpRequest, board: Board, profile: str, dial: Dial, **initial: Any) -> None:
        super().__init__(request, board, **initial)
        self.profile = profile
        self.dial = dial


class SettingForm(CellForm):
    """Applies the setting that was previewed."""

    key = "set"

    def __init__(self, request: HttpRequest, board: Board, profile: str, dial: Dial, to: Value | None) -> None:
        super().__init__(request, board, profile, dial, to=to)
        self.put_first(to=setting_field(dial, "Setting"))
        self.fields["to"].widget = forms.HiddenInput()

    def change(self, signature: Signature) -> Version:
        return self.set_dial(signature, self.profile, self.dial, self.cleaned_data["to"])


class RowExceptionForm(CellForm):
    key = "exception"
    days = DaysField()

    def __init__(self, request: HttpRequest, board: Board, profile: str, dial: Dial) -> None:
        self.lower_settings = dial.below(board.table.rows[profile].get(dial.name))
        next_lower = self.lower_settings[-1] if self.lower_settings else None
        super().__init__(request, board, profile, dial, to=next_lower)
        self.put_first(to=setting_field(dial, "Run it at"))

    def change(self, signature: Signature) -> Version:
        data = self.cleaned_data
        return changes.grant_exception(signature, self.dial, data["to"], data["days"], self.profile)


class RestoreForm(CellForm):
    """Answers an audit alarm by putting the old setting back."""

    key = "restore"

    def change(self, signature: Signature) -> Version:
        return changes.answer_alarm(signature, self.profile, self.dial, restore=True)


class KeepForm(CellForm):
    """Answers an audit alarm, and keeps the lower setting."""

    key = "keep"

    def change(self, signature: Signature) -> Version:
        return changes.answer_alarm(signature, self.profile, self.dial, restore=False)
