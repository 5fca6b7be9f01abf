"""The forms that start, renew and end a trial, and the page on which a refused start is shown."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from dialboard.display import cut_words, trial_words
from dialboard.profiles import trials
from dialboard.profiles.board import Board
from dialboard.profiles.cut_questions import CutsField
from dialboard.profiles.cutting import cuts_url
from dialboard.profiles.trials import TrialTerms
from dialboard.rules.cut_trials import CutTrial
from dialboard.rules.cuts import Cut, bots_in
from dialboard.rules.edits import EXCEPTION_DAYS
from dialboard.tallies.forms import WeekField
from dialboard.tallies.scope import Scope
from dialboard.web.access import posted_from
from dialboard.web.action_forms import LeadForm, act_on
from dialboard.web.fields import ReasonField

from .forms import DaysField

NO_REASON = "None was given."


class TermsForm(LeadForm):
    """Asks how long a trial is to run, and why."""

    days = DaysField(initial=EXCEPTION_DAYS)
    reason = ReasonField(required=False)

    @property
    def terms(self) -> TrialTerms:
        return TrialTerms(self.cleaned_data["days"], self.by, self.cleaned_data["reason"] or NO_REASON)

    def confirm(self, trial: CutTrial) -> str:
        """Return the confirmation, and lead on to the trial's entry in the ledger."""
        board = Board()
        self.then = f"{reverse('savings')}#trial-{trial.id}"
        verb = "started" if len(trial.stints) == 1 else "been renewed"
        sentences = [f"The trial has {verb}.", trial_words.status(trial, board.now, board.day_of)]
        if not trials.plans_carry(board, trial):
            sentences.append("Its entry says what to change by hand.")
        return " ".join(sentences)


class StartTrialForm(TermsForm):
    key = "start_trial"
    obstacle = ""
    """Why it would be refused, where that is known before it is sent."""
    has_bots = False
    only_bots = False
    cut = CutsField(error_messages={"required": "Tick at least one cut."})
    to = WeekField(required=False, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, board: Board, **initial: Any) -> None:
        super().__init__(request, **initial)
        self.has_table = board.latest is not None
        self.fields["from"] = WeekField(required=False, widget=forms.HiddenInput)

    def is_sent(self, request: HttpRequest) -> bool:
        return request.method == "POST" and request.path == reverse("start-trial")

    def act(self) -> str:
        data = self.cleaned_data
        return self.confirm(trials.start_trial(data["cut"], Scope(data["from"], data["to"]), self.terms))


class RenewTrialForm(TermsForm):
    key = "renew_trial"
    trial = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, number: int) -> None:
        self.number = number
        super().__init__(request, trial=number)
        self.auto_id = f"{self.key}_{number}_%s"

    def is_sent(self, request: HttpRequest) -> bool:
        return super().is_sent(request) and request.POST.get("trial") == str(self.number)

    def act(self) -> str:
        return self.confirm(trials.renew_trial(self.number, self.terms))


class EndTrialForm(LeadForm):
    key = "end_trial"
    trial = forms.IntegerField(widget=forms.HiddenInput)

    def act(self) -> str:
        trial = trials.end_trial(self.cleaned_data["trial"], self.by)
        self.then = f"{reverse('savings')}#trial-{trial.id}"
        return "The trial has ended. Put back any setting that you changed by hand."


def trial_form(request: HttpRequest, board: Board, cuts: Sequence[Cut], scope: Scope) -> StartTrialForm:
    """Return the form that starts these cuts, for `profiles/trial_form.html`. The promise is from the scope's weeks."""
    initial = {"cut": [str(cut) for cut in cuts], "from": scope.first, "to": scope.last}
    form = StartTrialForm(request, board, **initial)
    form.has_bots = bool(bots_in(cuts))
    form.only_bots = len(bots_in(cuts)) == len(cuts)
    form.obstacle = trials.why_not_startable(board, cuts)
    return form


@posted_from("savings")
def start(request: HttpRequest) -> HttpResponse:
    form = StartTrialForm(request, Board())
    if act_on(request, form):
        return redirect(form.then)
    cuts = form.cleaned_data.get("cut", [])
    replayed = Scope(form.cleaned_data.get("from"), form.cleaned_data.get("to"))
    context = {"trial": form, "labels": [cut_words.label(cut) for cut in cuts], "back": cuts_url(replayed, cuts)}
    return render(request, "profiles/start_trial.html", context)
