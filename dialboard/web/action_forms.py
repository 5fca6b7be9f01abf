"""Pages that everyone reads, and on which the lead can act."""

from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dialboard.rules.table import RefusedError

from .access import is_lead


class LeadForm(forms.Form):
    """One of a page's forms. The pressed button says which: `name="form"`, with the form's `key` as its value."""

    key: ClassVar[str]
    then = ""
    """Where to go afterwards, if not back to the page."""

    def __init__(self, request: HttpRequest, **initial: Any) -> None:
        posted = request.POST.get("form") == self.key
        data, files = (request.POST, request.FILES) if posted else (None, None)
        super().__init__(data, files, auto_id=f"{self.key}_%s", initial=initial)
        self.by = request.user.get_username()

    def act(self) -> str:
        """Says what was done. Raises RefusedError where a rule forbids it."""
        raise NotImplementedError


def page_with_forms(request: HttpRequest, template: str, context: dict[str, Any], *offered: LeadForm) -> HttpResponse:
    """A refusal shows at the top of the page, and the form keeps what was typed."""
    if request.method == "POST":
        if not is_lead(request):
            raise PermissionDenied("Only a lead can do this.")
        if not (form := next((each for each in offered if each.is_bound), None)):
            raise BadRequest("That can't be done on this page. Reload it and try again.")
        try:
            if form.is_valid():
                messages.success(request, form.act())
                return redirect(form.then or request.path)
            faults = " ".join(str(error) for errors in form.errors.values() for error in errors)
            messages.error(request, f"Nothing was changed. {faults}")
        except RefusedError as refusal:
            messages.error(request, f"Refused: {refusal}")
    return render(request, template, context | {"forms": {form.key: form for form in offered}})
