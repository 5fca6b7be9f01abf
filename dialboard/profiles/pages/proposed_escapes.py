"""The forms with which a lead answers an escape that a revert proposes."""

from django import forms

from dialboard.profiles.proposed_escapes import accept_proposal, dismiss_proposal
from dialboard.web.action_forms import LeadForm


class AcceptProposalForm(LeadForm):
    key = "accept"
    revert = forms.IntegerField(widget=forms.HiddenInput)

    def act(self) -> str:
        proposal = accept_proposal(self.cleaned_data["revert"], self.by)
        return f"The escape is recorded for {proposal.stored.key}."


class DismissProposalForm(LeadForm):
    key = "dismiss"
    revert = forms.IntegerField(widget=forms.HiddenInput)

    def act(self) -> str:
        proposal = dismiss_proposal(self.cleaned_data["revert"])
        return f"The proposal is dismissed. {proposal.stored.key} stays marked as reverted."
