"""Defects that were found after the merge."""

from django import forms
from django.db.models import QuerySet

from postmortems.assembly import anchor
from postmortems.models import Document, StoredRun
from postmortems.parsing.tree import printable
from postmortems.transactions import write_transaction

from .models import Escape


class EscapeForm(forms.ModelForm[Escape]):
    link = forms.URLField(max_length=500, required=False, assume_scheme="https", help_text="To the bug or the fix.")

    class Meta:
        model = Escape
        fields = ["title", "severity", "link"]
        labels = {"title": "What escaped"}

    def clean_title(self) -> str:
        if not (title := printable(self.cleaned_data["title"])):
            raise forms.ValidationError("This field is required.")
        return title


def escapes() -> QuerySet[Escape]:
    """Those of a deleted run go with it."""
    found = Escape.objects.filter(document__state=Document.State.READ)
    return found.select_related("document").defer("document__body", "document__reading")


def with_runs(found: list[Escape]) -> list[tuple[Escape, StoredRun]]:
    runs = StoredRun.objects.order_by().in_bulk({each.document.run_id for each in found})
    return [(each, runs[each.document.run_id]) for each in found if each.document.run_id in runs]


@write_transaction()
def record_escape(run_id: str, form: EscapeForm, by: str) -> tuple[Escape, bool]:
    """The escape, and whether it is new. Raises Document.DoesNotExist if the run has gone."""
    if same := escapes().filter(document__run_id=run_id, title=form.cleaned_data["title"]).first():
        return same, False
    form.instance.document = anchor(run_id)
    form.instance.by = by
    return form.save(), True
