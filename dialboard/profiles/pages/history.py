"""Every version of the table, and every restart."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from dialboard.accounts.api import PAGE_SIZE
from dialboard.display import words
from dialboard.display.differences import differences
from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import Version
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms

from .forms import ChangeForm


class UndoForm(ChangeForm):
    key = "undo"
    number = forms.IntegerField()

    def change(self, signature: Signature) -> Version:
        return changes.undo(signature, self.cleaned_data["number"])


def _evidence(entry: dict[str, Any]) -> str:
    return (
        f"{words.dial(entry['dial'])} to {words.setting(entry['target'])}: {words.setting(entry['state'])}, with "
        f"{words.count(entry['hits'], 'hit')} in {words.count(entry['trials'], 'trial')} "
        f"and {entry['no_answer']:,} unanswered"
    )


@for_readers
def history_page(request: HttpRequest) -> HttpResponse:
    board = Board()
    page = Paginator(Version.objects.reverse(), PAGE_SIZE).get_page(request.GET.get("page"))
    before = {n: version.table for n, version in Version.objects.in_bulk([v.number - 1 for v in page]).items()}
    context = {
        "version": board.version,
        "page": page,
        "entries": [
            (
                version,
                differences(before.get(version.number - 1), version.table, version.at),
                list(map(_evidence, version.evidence)),
            )
            for version in page
        ],
        "undoable": changes.undoable(board),
    }
    return page_with_forms(request, "profiles/history.html", context, UndoForm(request, board))
