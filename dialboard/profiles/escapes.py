"""Defects that were found after the merge."""

from typing import NamedTuple

from django import forms
from django.db.models import QuerySet

from dialboard.rules.dials import Value
from dialboard.rules.table import RefusedError
from postmortems.assembly import anchor
from postmortems.models import Document, StoredRun
from postmortems.parsing.tree import printable
from postmortems.transactions import write_transaction

from .judging import PlansAndTables
from .models import Escape


class EscapeForm(forms.ModelForm[Escape]):
    link = forms.URLField(max_length=500, required=False, assume_scheme="https", help_text="To the bug or the fix.")

    class Meta:
        model = Escape
        fields = ["title", "severity", "link"]
        labels = {"title": "What escaped"}

    def clean_title(self) -> str:
        return printable_title(self.cleaned_data["title"])


def printable_title(typed: str) -> str:
    title = printable(typed)
    if not title:
        raise forms.ValidationError("This field is required.")
    return title


def escapes() -> QuerySet[Escape]:
    """Return the escapes, newest first. Those of a deleted run go with it."""
    live = Escape.objects.filter(document__state=Document.State.READ)
    return live.select_related("document").defer("document__body", "document__reading")


def with_runs(listed: list[Escape]) -> list[tuple[Escape, StoredRun]]:
    runs = StoredRun.objects.order_by().in_bulk({escape.document.run_id for escape in listed})
    pairs = []
    for escape in listed:
        if escape.document.run_id in runs:
            pairs.append((escape, runs[escape.document.run_id]))
    return pairs


class EscapedRun(NamedTuple):
    """An escape, its run, and the settings that the run's record shows."""

    escape: Escape
    stored: StoredRun
    settings: dict[str, Value]


def with_settings(listed: list[Escape]) -> list[EscapedRun]:
    pairs = with_runs(listed)
    plans_and_tables = PlansAndTables([stored for _, stored in pairs])
    return [EscapedRun(escape, stored, plans_and_tables.with_plan(stored).settings_had()) for escape, stored in pairs]


@write_transaction()
def record_escape(run_id: str, form: EscapeForm, by: str) -> tuple[Escape, bool]:
    """Return the escape, and whether it is new. Raises Document.DoesNotExist if the run has gone."""
    same = escapes().filter(document__run_id=run_id, title=form.cleaned_data["title"]).first()
    if same:
        return same, False
    form.instance.document = anchor(run_id)
    form.instance.by = by
    return form.save(), True


@write_transaction()
def edit_escape(escape: Escape, title: str, severity: str, link: str) -> None:
    """Change what an escape says. Raises RefusedError if it has gone, or if its run has another with that title."""
    others = escapes().filter(document__run_id=escape.document.run_id).exclude(pk=escape.pk)
    if others.filter(title=title).exists():
        raise RefusedError("This run has another escape with that title. Remove one of them instead.")
    if not Escape.objects.filter(pk=escape.pk).update(title=title, severity=severity, link=link):
        raise RefusedError("That escape has been removed.")


@write_transaction()
def remove_escape(escape: Escape) -> None:
    Escape.objects.filter(pk=escape.pk).delete()
