"""The page's two forms: one decides on cards, and one undoes."""

import re
from typing import NamedTuple
from uuid import uuid4

from django import forms
from django.contrib.sessions.backends.base import SessionBase
from django.http import HttpRequest

from dialboard.display.words import count
from dialboard.rules.table import RefusedError
from dialboard.web.action_forms import LeadForm

from .deciding import Change, Verb, decide, undo
from .listing import CARDS_ON_A_PAGE

UNDO_STEPS = 10
TOKEN = re.compile(r"[0-9a-f]{16} [0-9a-f]{12}( [A-Za-z0-9_.:-]{1,64}){2,1000}")
DONE = {Verb.SAME: "Confirmed", Verb.DIFFERENT: "Split", Verb.REOPEN: "Reopened"}


class Step(NamedTuple):
    """One action of this session's that can be undone. `place` is where its card was on the page."""

    id: str
    words: str
    place: int
    changes: list[Change]


def steps_to_undo(session: SessionBase) -> list[Step]:
    """Return the steps, the latest last."""
    steps = []
    for step_id, words, place, changes in session.get("match_steps", []):
        steps.append(Step(step_id, words, place, [Change(*change) for change in changes]))
    return steps


class DecideForm(LeadForm):
    """The pressed button's value is a verb, then `ticked`, `shown` or a card's place, then any one finding's id."""

    key = "decide"
    button = forms.RegexField(r"^(same|different|reopen) (ticked|shown|[0-9]{1,3})( \S+)?$", widget=forms.HiddenInput)
    place = 0
    """Where the focus goes afterwards: the place of the first card that was decided."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        self.session = request.session
        self.shown = request.POST.getlist("shown")
        self.ticked = set(request.POST.getlist("ticked"))

    def is_sent(self, request: HttpRequest) -> bool:
        return request.method == "POST"

    def act(self) -> str:
        word, which, *only = self.cleaned_data["button"].split()
        verb = Verb(word)
        tokens = self._chosen(which)
        self.place = self.shown.index(tokens[0])
        outcome = decide(verb, tokens, by=self.by, only="".join(only))
        if not outcome.changes:
            raise RefusedError("This changed after you opened the page, so nothing was saved. Here it is as it stands.")
        words = f"{DONE[verb]} {count(outcome.cards, 'match', 'matches')}."
        step = Step(uuid4().hex, words, self.place, outcome.changes)
        self.session["match_steps"] = [*steps_to_undo(self.session), step][-UNDO_STEPS:]
        if left := len(tokens) - outcome.cards:
            words += f" Left {left} that had changed since you opened the page."
        return words

    def _chosen(self, which: str) -> list[str]:
        if which == "shown":
            tokens = self.shown
        elif which == "ticked":
            tokens = [token for token in self.shown if token in self.ticked]
        else:
            tokens = self.shown[int(which) : int(which) + 1]
        if not tokens:
            raise RefusedError("Tick at least one match first.")
        if len(tokens) > CARDS_ON_A_PAGE or not all(TOKEN.fullmatch(token) for token in tokens):
            raise RefusedError("That can't be done on this page. Reload it and try again.")
        return tokens


class UndoForm(LeadForm):
    key = "undo"
    step = forms.CharField(widget=forms.HiddenInput)
    place = 0

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        self.session = request.session

    def act(self) -> str:
        steps = steps_to_undo(self.session)
        if not steps or steps[-1].id != self.cleaned_data["step"]:
            raise RefusedError("That is no longer your last decision, so nothing was undone.")
        step = steps.pop()
        undone = undo(step.changes, by=self.by)
        self.session["match_steps"] = steps
        self.place = step.place
        if not undone:
            raise RefusedError("Those findings have been decided again since, so nothing was undone.")
        if undone < len(step.changes):
            return f"Undone, except what has been decided again since: {step.words}"
        return f"Undone: {step.words}"
