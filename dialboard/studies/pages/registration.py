"""One registration: its rule, its verdict, and what the lead can do while it is open."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from dialboard.studies import queries, storing
from dialboard.studies.models import Registration
from dialboard.studies.scoring.scores import FIRST_RULES
from dialboard.studies.verdicts import outcome
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms

from .upload_forms import ResultsForm


class WithdrawRegistrationForm(LeadForm):
    key = "withdraw"

    def __init__(self, request: HttpRequest, registration: Registration) -> None:
        super().__init__(request)
        self.registration = registration

    def act(self) -> str:
        storing.withdraw(self.registration, self.by)
        return "The registration is withdrawn."


@for_readers
def registration_page(request: HttpRequest, pk: int) -> HttpResponse:
    registration = get_object_or_404(queries.registrations(), pk=pk)
    context = {
        "registration": registration,
        "rule": registration.rule,
        "verdict": registration.verdict,
        "outcome": outcome(registration),
        "is_by_first_rules": queries.studies().filter(pk=registration.study_id or 0, rules=FIRST_RULES).exists(),
    }
    results_form = ResultsForm(request, registration)
    withdraw_form = WithdrawRegistrationForm(request, registration)
    return page_with_forms(request, "studies/registration.html", context, results_form, withdraw_form)
