"""The forms that record a bot as cancelled, and as on again."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from dialboard.display import bot_ledger, words
from dialboard.profiles import cancelling
from dialboard.profiles.board import Board
from dialboard.profiles.cut_questions import CutsField
from dialboard.profiles.cutting import cuts_url
from dialboard.rules.cuts import Cut, bots_in
from dialboard.tallies.forms import WeekField
from dialboard.tallies.scope import Scope
from dialboard.web.access import posted_from
from dialboard.web.action_forms import LeadForm, act_on
from dialboard.web.fields import ReasonField

NO_REASON = "The evidence supports it."


class CancelBotForm(LeadForm):
    key = "cancel_bot"
    cut = CutsField(error_messages={"required": "Choose a bot."})
    to = WeekField(required=False, widget=forms.HiddenInput)
    reason = ReasonField(required=False)

    def __init__(self, request: HttpRequest, lane: str = "", **initial: Any) -> None:
        super().__init__(request, **initial)
        self.bot = words.lane(lane)
        self.steps = bot_ledger.steps([lane])
        self.fields["from"] = WeekField(required=False, widget=forms.HiddenInput)

    def is_sent(self, request: HttpRequest) -> bool:
        return request.method == "POST" and request.path == reverse("cancel-bot")

    def clean_cut(self) -> list[Cut]:
        cuts: list[Cut] = self.cleaned_data["cut"]
        if len(cuts) > 1 or not bots_in(cuts):
            raise forms.ValidationError("Expected one bot to cancel.")
        return cuts

    def act(self) -> str:
        data = self.cleaned_data
        [lane] = bots_in(data["cut"])
        made = cancelling.cancel_bot(lane, Scope(data["from"], data["to"]), self.by, data["reason"] or NO_REASON)
        self.then = f"{reverse('savings')}#cancellation-{made.pk}"
        return f"{words.lane(lane)} is recorded as cancelled. Dialboard can't switch it off, so follow the steps below."


class TurnOnForm(LeadForm):
    key = "turn_on"
    cancellation = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=2**31 - 1)

    def act(self) -> str:
        ended = cancelling.turn_back_on(self.cleaned_data["cancellation"], self.by)
        self.then = f"{reverse('savings')}#cancellation-{ended.pk}"
        return f"{words.lane(ended.lane)} is recorded as on. Install its app again, and give its price in the settings."


def cancel_form(request: HttpRequest, board: Board, cuts: Sequence[Cut], scope: Scope) -> CancelBotForm | None:
    """Return the form that cancels a bot, if these cuts are just that and the evidence supports it."""
    if len(cuts) != 1 or not bots_in(cuts):
        return None
    [lane] = bots_in(cuts)
    if cancelling.why_not_cancellable(board, lane):
        return None
    initial = {"cut": [str(cuts[0])], "from": scope.first, "to": scope.last}
    return CancelBotForm(request, lane, **initial)


@posted_from("savings")
def cancel(request: HttpRequest) -> HttpResponse:
    form = CancelBotForm(request)
    if act_on(request, form):
        return redirect(form.then)
    data = form.cleaned_data
    return redirect(cuts_url(Scope(data.get("from"), data.get("to")), data.get("cut", [])))
