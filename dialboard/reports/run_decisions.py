"""The forms with which the lead corrects, excludes or deletes a run, and the record of those decisions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import Http404, HttpRequest
from django.urls import reverse

from dialboard.display.value_labels import ValueLabel, label_of
from dialboard.rules.table import RefusedError
from dialboard.web.action_forms import LeadForm
from dialboard.web.fields import ReasonField
from postmortems.corrections import correctable, read_correction
from postmortems.decisions import MoveRefusedError, NoSuchRunError, decide
from postmortems.lead_decisions import LeadDecisions
from postmortems.models import Decision, StoredRun
from postmortems.parsing import Run, fields
from postmortems.parsing.tree import printable

Action = Decision.Action
CONFIRMATIONS = {
    Action.WITHDRAW: "The correction is withdrawn.",
    Action.EXCLUDE: "The run is excluded from every figure.",
    Action.INCLUDE: "The run counts again.",
    Action.DELETE: "The run and its documents are deleted.",
    Action.ALLOW: "The run's documents can be posted again.",
}


class _RunForm(LeadForm):
    """A form on a run's page that has an address of its own. The view says whether it was `sent`."""

    def __init__(self, request: HttpRequest, run_id: str, sent: bool = False, **initial: Any) -> None:
        self.run_id = run_id
        self._sent = sent
        super().__init__(request, **initial)

    def is_sent(self, request: HttpRequest) -> bool:
        return self._sent

    def record(self, action: Decision.Action, path: str = "", value: Any = None) -> None:
        """Carry out the decision, and go on to the run's page, which is another if the run has moved."""
        try:
            run_id = decide(self.run_id, action, by=self.by, reason=self.cleaned_data["reason"], path=path, value=value)
        except NoSuchRunError:
            raise Http404("There is no such run.") from None
        except MoveRefusedError as refusal:
            raise RefusedError(str(refusal)) from None
        if action in (Action.DELETE, Action.ALLOW):
            self.then = reverse("decisions")
        else:
            self.then = reverse("run", args=[run_id])


class CorrectionForm(_RunForm):
    key = "correction"
    path = forms.ChoiceField(label="Field")
    value = forms.CharField(label="Value", max_length=200, help_text="As a dial block would write it, or “unknown”.")
    reason = ReasonField()

    def __init__(self, request: HttpRequest, run_id: str, run: Run, sent: bool = False) -> None:
        """The page's `?correct=` chooses the field beforehand."""
        super().__init__(request, run_id, sent, path=request.GET.get("correct"))
        self.paths = list(correctable(run))
        self.fields["path"] = forms.ChoiceField(
            label="Field",
            choices=_grouped(self.paths),
            error_messages={"invalid_choice": "Select a valid choice. This run has no such field to correct."},
        )

    def clean_value(self) -> Any:
        if "path" not in self.cleaned_data:
            return None
        try:
            return read_correction(self.cleaned_data["path"], self.cleaned_data["value"])
        except ValueError as error:
            raise forms.ValidationError(f"Expected {error}.") from None

    def act(self) -> str:
        path = self.cleaned_data["path"]
        value = self.cleaned_data["value"]
        self.record(Action.CORRECT, path, value)
        return f"Corrected. “{label_of(path)}” is now {fields.show(path, value)}."


def _grouped(paths: list[str]) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return the choices under their headings. Each has its whole label, since a closed list shows no heading."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for path in paths:
        label = label_of(path)
        groups.setdefault(label.group, []).append((path, str(label)))
    return list(groups.items())


class RunDecisionForm(_RunForm):
    """The pressed button's value is the action, and for a withdrawal the path after a space."""

    key = "decision"
    reason = ReasonField()

    @property
    def pressed(self) -> tuple[str, str]:
        """The action and the path."""
        action, _, path = self.data.get("action", "").partition(" ")
        return action, path

    def is_offered(self) -> bool:
        """Return whether the pressed button is one that the run's page offers, or did before a withdrawal."""
        action, path = self.pressed
        if action == Action.WITHDRAW:
            return Decision.objects.filter(run_id=self.run_id, action=Action.CORRECT, path=printable(path)).exists()
        return action in CONFIRMATIONS and not path

    def act(self) -> str:
        action, path = self.pressed
        stored = StoredRun.objects.filter(pk=self.run_id).first()
        standing = LeadDecisions.of(Decision.objects.filter(run_id=self.run_id), stored.run if stored else None)
        if action == Action.WITHDRAW and path not in standing.corrections:
            raise RefusedError("That correction was already withdrawn.")
        self.record(Action(action), path)
        return CONFIRMATIONS[Action(action)]


@dataclass(frozen=True)
class DecisionEntry:
    """A decision as the pages list it. Only a correction has a `value`, and a withdrawal too has a `label`."""

    decision: Decision
    label: ValueLabel | None
    value: str


def history(decisions: Iterable[Decision]) -> list[DecisionEntry]:
    entries = []
    for decision in decisions:
        label = label_of(decision.path) if decision.path else None
        value = fields.show(decision.path, decision.value) if decision.action == Action.CORRECT else ""
        entries.append(DecisionEntry(decision, label, value))
    return entries
