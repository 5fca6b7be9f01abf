"""What the forms that change the table share."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.http import HttpRequest

from dialboard.display import words
from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import Version
from dialboard.rules.dials import Dial, Value
from dialboard.web.action_forms import LeadForm
from dialboard.web.fields import ReasonField
from postmortems.parsing.tree import printable


class ChangeForm(LeadForm):
    """The page gives `version` itself, always the one that it shows, so a form that was stale can be sent again."""

    reason = ReasonField()
    prompt = forms.CharField(
        label="Prompted by",
        max_length=200,
        required=False,
        help_text="A postmortem or a week. If empty, this week.",
    )

    def __init__(self, request: HttpRequest, board: Board, **initial: Any) -> None:
        super().__init__(request, **initial)
        self.board = board
        self.order_fields([name for name in self.fields if name not in ("reason", "prompt")])

    def clean(self) -> None:
        self.version = forms.IntegerField().clean(self.data.get("version"))

    def act(self) -> str:
        data = self.cleaned_data
        signature = Signature(self.version, self.by, data["reason"], printable(data["prompt"]))
        return f"Saved as version {self.change(signature).number}."

    def change(self, signature: Signature) -> Version:
        raise NotImplementedError


def setting_field(each: Dial, values: Iterable[Value], label: str, unset: bool = False) -> forms.Field:
    choices = [("", "unset")] * unset + [(str(value), words.setting(value)) for value in values]
    return forms.TypedChoiceField(choices=choices, coerce=each.read, label=label, required=not unset)


def choices_of(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]
