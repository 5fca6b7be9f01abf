"""The forms with which a lead acts, and the pages that offer them.

Every POST form has `{% form_guard %}`, so that it acts once (see `submissions`). A form that acts is confirmed on
the next page. A form that is refused is drawn again with the cause and with what was typed.
"""

from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.core.exceptions import NON_FIELD_ERRORS, BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.functional import cached_property
from django.utils.text import Truncator, get_text_list

from dialboard.rules.table import RefusedError
from postmortems.transactions import write_transaction

from .access import is_lead
from .row_fields import RowsField
from .stale_forms import DRAWN_FROM_FIELD, as_text, fingerprint, read_fingerprints, write_fingerprints


class LeadForm(forms.Form):
    """One of a page's forms. The pressed button says which: `name="form"`, with the form's `key` as its value."""

    key: ClassVar[str]
    then = ""
    """Where to go afterwards, if not back to the page."""
    was_refused = False

    def __init__(self, request: HttpRequest, **initial: Any) -> None:
        if self.is_sent(request):
            super().__init__(request.POST, request.FILES, auto_id=f"{self.key}_%s", initial=initial)
        else:
            super().__init__(auto_id=f"{self.key}_%s", initial=initial)
        self.by = request.user.get_username()

    def is_sent(self, request: HttpRequest) -> bool:
        """Return whether the request posts this form. A form with an address of its own needs no button's name."""
        return request.POST.get("form") == self.key

    def act(self) -> str:
        """Do the form's work, and return the sentence that confirms it. Raises RefusedError if a rule forbids it."""
        raise NotImplementedError

    def current_values(self) -> dict[str, Any]:
        """Return the stored values that `act` would overwrite, by field name, read afresh from the database.

        They fill the form. If one changes before the form is sent, the form is refused.
        """
        return {}

    @cached_property
    def stored_values(self) -> dict[str, Any]:
        return self.current_values()

    @property
    def drawn_from(self) -> str:
        """The fingerprints of the stored values, for a hidden field."""
        if not self.stored_values:
            return ""
        return write_fingerprints({name: self._stored(name) for name in self.stored_values})

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name in self.stored_values:
            return self.stored_values[field_name]
        return super().get_initial_for_field(field, field_name)

    def submit(self) -> str | None:
        """Act and return the confirmation, or return None if the form is invalid. Raises RefusedError.

        A form with stored values is checked and acts inside one write transaction, so nothing comes between.
        """
        if not self.stored_values:
            return self.act() if self.is_valid() else None
        with write_transaction():
            self.stored_values = self.current_values()
            self._refuse_if_stale()
            return self.act() if self.is_valid() else None

    def _stored(self, name: str) -> Any:
        """Return a stored value as its field shows it."""
        if name in self.fields:
            return self.fields[name].prepare_value(self.stored_values[name])
        return self.stored_values[name]

    def _typed(self, name: str) -> Any:
        if name in self.fields:
            return self[name].data
        return self.data.get(name)

    def _refuse_if_stale(self) -> None:
        """Raise RefusedError if the form would overwrite a newer value, and make the form fit to be sent again."""
        drawn = read_fingerprints(self.data.get(DRAWN_FROM_FIELD, ""))
        untouched = []
        contested = []
        for name in self.stored_values:
            stored = fingerprint(self._stored(name))
            typed = fingerprint(self._typed(name))
            if name not in drawn or stored in (drawn[name], typed):
                continue
            if typed == drawn[name]:
                untouched.append(name)
            else:
                contested.append(name)
        if not untouched and not contested:
            return
        self._fill_with_stored(untouched)
        self._show_stored_beside(contested)
        labels = [f"“{self[name].label}”" for name in untouched + contested if name in self.fields]
        changed = get_text_list(list(labels), "and") or "This"
        raise RefusedError(
            f"{changed} changed after you opened the page, so nothing was saved. "
            "The form now has the newer values and your own edits. Check it, then save again."
        )

    def _fill_with_stored(self, names: list[str]) -> None:
        data = QueryDict(mutable=True)
        data.update(self.data)
        for name in names:
            value = self._stored(name)
            if isinstance(value, list | tuple):
                data.setlist(name, [as_text(item) for item in value])
            else:
                data[name] = as_text(value)
        self.data = data

    def _show_stored_beside(self, names: list[str]) -> None:
        for name in names:
            if name in self.fields:
                saved = Truncator("; ".join(self._stored_lines(name))).chars(1000) or "nothing"
                self.add_error(name, f"Saving would replace what was saved meanwhile: {saved}")

    def _stored_lines(self, name: str) -> list[str]:
        field = self.fields[name]
        if isinstance(field, RowsField):
            return field.in_words(self._stored(name))
        return as_text(self._stored(name)).splitlines()


def labelled_errors(form: forms.BaseForm) -> str:
    """Return a form's errors as sentences, each with the label under which the page shows its field."""
    sentences: list[str] = []
    for name, errors in form.errors.items():
        sentences.extend(str(error) for error in errors)
        if name != NON_FIELD_ERRORS and not form[name].is_hidden:
            sentences.append(f"See “{form[name].label}”.")
    return " ".join(sentences)


def show_refusal(request: HttpRequest, form: forms.BaseForm) -> None:
    """Say on the page that is drawn next why an invalid form did nothing."""
    messages.error(request, f"Nothing was changed. {labelled_errors(form)}")


def act_on(request: HttpRequest, form: LeadForm) -> bool:
    """Submit a form, and return whether it acted. Either way, the page that is drawn next says what happened."""
    try:
        confirmation = form.submit()
    except RefusedError as refusal:
        form.was_refused = True
        messages.error(request, f"Refused: {refusal.in_words}")
        return False
    if confirmation is None:
        show_refusal(request, form)
        return False
    messages.success(request, confirmation)
    return True


def _sent_form(request: HttpRequest, offered: tuple[LeadForm, ...]) -> LeadForm:
    if not is_lead(request):
        raise PermissionDenied("Only a lead can do this.")
    for form in offered:
        if form.is_bound:
            return form
    raise BadRequest("That can't be done on this page. Reload it and try again.")


def page_with_forms(request: HttpRequest, template: str, context: dict[str, Any], *offered: LeadForm) -> HttpResponse:
    """Draw a page, which gets each form as `forms.KEY`, or act on the form that was sent and go on."""
    if request.method == "POST":
        sent = _sent_form(request, offered)
        if act_on(request, sent):
            return redirect(sent.then or request.path)
    forms_by_key = {form.key: form for form in offered}
    return render(request, template, context | {"forms": forms_by_key})
