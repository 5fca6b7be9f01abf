"""What the forms that change the table share."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django import forms
from django.http import HttpRequest

from dialboard.display import dial_words
from dialboard.profiles import changes, sentences
from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import Version
from dialboard.rules import dials
from dialboard.rules.dials import ZONE, Dial, Value
from dialboard.rules.edits import EXCEPTION_DAYS
from dialboard.rules.table import ZONES
from dialboard.web.action_forms import LeadForm
from dialboard.web.fields import ReasonField
from postmortems.parsing.tree import printable

_NO_VERSION = "The form did not say which version of the table it was for. Send it again."


class ChangeForm(LeadForm):
    """A form that makes the next version of the table.

    The page gives `version` itself, always the one that it shows, so a form that was stale can be sent again.
    """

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
        self.cautions: list[str] = []
        self.order_fields([name for name in self.fields if name not in ("reason", "prompt")])

    def put_first(self, **fields: forms.Field) -> None:
        """Add fields whose choices depend on the table, above the others."""
        self.fields = fields | self.fields

    def clean(self) -> None:
        field = forms.IntegerField(error_messages={"required": _NO_VERSION, "invalid": _NO_VERSION})
        self.version = field.clean(self.data.get("version"))

    def act(self) -> str:
        data = self.cleaned_data
        version = self.change(Signature(self.version, self.by, data["reason"], printable(data["prompt"])))
        return " ".join([f"Saved as version {version.number}.", *self.cautions])

    def change(self, signature: Signature) -> Version:
        raise NotImplementedError

    def set_dial(self, signature: Signature, profile: str, dial: Dial, to: Value) -> Version:
        """Set a cell, and have the confirmation say what else the lead should know."""
        version = changes.set_dial(signature, profile, dial, to)
        self.cautions = sentences.cautions(Board(), profile, dial, to)
        return version


class DaysField(forms.IntegerField):
    def __init__(self, initial: int = 7) -> None:
        super().__init__(label="For how many days", min_value=1, max_value=EXCEPTION_DAYS, initial=initial)


def choices_of(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


def zone_field(initial: int | None = None) -> forms.Field:
    return forms.TypedChoiceField(label="Zone", choices=choices_of(map(str, ZONES)), coerce=int, initial=initial)


def row_field(profiles: Iterable[str]) -> forms.Field:
    return forms.ChoiceField(label="Row", choices=choices_of(profiles))


def setting_field(dial: Dial, label: str) -> forms.Field:
    choices = [(str(value), dial.word(value)) for value in dial.ladder]
    return forms.TypedChoiceField(label=label, choices=choices, coerce=dial.read)


class DialSetting(NamedTuple):
    """A dial or the zone, with one of its settings."""

    name: str
    value: Value


def dial_setting_field(offered: dict[str, Iterable[Value]], label: str, required: bool = True) -> forms.Field:
    """Return a list from which to pick one setting of one dial. It cleans to a DialSetting."""
    choices: list[Any] = [] if required else [("", "None")]
    for name, values in offered.items():
        group = dial_words.label(name)
        options = [(f"{name}={value}", f"{group}: {dial_words.setting(name, value)}") for value in values]
        choices.append((group, options))
    return forms.TypedChoiceField(label=label, choices=choices, coerce=_read_dial_setting, required=required)


def _read_dial_setting(text: str) -> DialSetting:
    name, _, value = text.partition("=")
    if name == ZONE:
        return DialSetting(name, int(value))
    return DialSetting(name, dials.dial(name).read(value))
