"""Every version of the table, and every restart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from dialboard.display import dial_words, words
from dialboard.display.differences import differences
from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import Version
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms
from dialboard.web.paging import page_of

from .forms import ChangeForm


class UndoForm(ChangeForm):
    key = "undo"
    number = forms.IntegerField(widget=forms.HiddenInput)

    def change(self, signature: Signature) -> Version:
        return changes.undo(signature, self.cleaned_data["number"])

    def typed_reason(self, version: Version) -> str:
        """Returns the reason that was sent for undoing this version. The page has a box for each version."""
        if self.data.get("number") != str(version.number):
            return ""
        return str(self.data.get("reason", ""))


@dataclass(frozen=True)
class _HistoryEntry:
    version: Version
    differences: list[str]
    evidence: list[str]
    typed_reason: str


@for_readers
def history_page(request: HttpRequest) -> HttpResponse:
    board = Board()
    page = page_of(request, Version.objects.reverse())
    undo = UndoForm(request, board)
    context = {
        "version": board.version,
        "page": page,
        "entries": _entries(page, undo),
        "undoable": changes.undoable(board),
    }
    return page_with_forms(request, "profiles/history.html", context, undo)


def _entries(versions: Sequence[Version], undo: UndoForm) -> list[_HistoryEntry]:
    """Returns each version with what it changed from the one before it."""
    earlier_versions = Version.objects.in_bulk([version.number - 1 for version in versions])
    entries = []
    for version in versions:
        earlier = earlier_versions.get(version.number - 1)
        before, after = version.tables_to_compare(earlier)
        entry = _HistoryEntry(
            version=version,
            differences=differences(before, after, version.at),
            evidence=[_evidence_sentence(stored) for stored in version.evidence],
            typed_reason=undo.typed_reason(version),
        )
        entries.append(entry)
    return entries


def _evidence_sentence(stored: dict[str, Any]) -> str:
    """Returns in words one piece of the evidence that a version keeps."""
    name = stored["dial"]
    change = f"{dial_words.label(name)} to {dial_words.setting(name, stored['target'])}"
    hits = words.count(stored["hits"], "hit")
    runs = words.count(stored["trials"], "run")
    return f"{change}: {words.setting(stored['state'])}, with {hits} in {runs} and {stored['no_answer']:,} unanswered"
