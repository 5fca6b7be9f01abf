"""The forms with which the lead uploads a study, a rule's cases, or a registration's results."""

from django import forms
from django.http import HttpRequest

from dialboard.rules.table import RefusedError
from dialboard.studies import queries, storing
from dialboard.studies.forms import RuleForm, ScoringForm
from dialboard.studies.models import Registration, StoredStudy
from dialboard.studies.scoring.reading import MAX_BYTES
from dialboard.studies.verdicts import how_it_ended
from dialboard.web.action_forms import LeadForm
from postmortems.parsing import UnreadableError

_SETTLE_LABEL = "Settle the registrations that it fits"


class _StudyFileForm(LeadForm):
    file = forms.FileField(
        label="File",
        help_text=f"JSON Lines, of up to {MAX_BYTES >> 20} MB.",
        widget=forms.FileInput({"data-max-bytes": MAX_BYTES}),
    )

    def act(self) -> str:
        upload = self.cleaned_data["file"]
        try:
            return self.store(upload.read(MAX_BYTES + 1))
        except UnreadableError as error:
            raise RefusedError(f"nothing was stored, because of {upload.name}: {error}") from None
        except storing.WouldSettleError as error:
            advice = f"To go ahead, tick “{_SETTLE_LABEL}” and choose the file again. Or withdraw the registration."
            raise RefusedError(f"nothing was stored. {error} {advice}") from None

    def store(self, body: bytes) -> str:
        """Store the file, and return the sentence that confirms it."""
        raise NotImplementedError


class _ResultsFileForm(_StudyFileForm):
    """A form whose file may settle registrations, which it does only if the lead agrees."""

    def ask_before_settling(self, registrations: list[Registration]) -> None:
        self.could_settle = registrations
        if registrations:
            help_text = "A verdict is for good. Without the tick, a file that fits one is refused."
            self.fields["settle"] = forms.BooleanField(label=_SETTLE_LABEL, help_text=help_text, required=False)

    @property
    def may_settle(self) -> bool:
        return bool(self.cleaned_data.get("settle"))

    def confirmation(self, stored: StoredStudy, is_new: bool) -> str:
        if not is_new:
            return "That was already stored."
        sentences = ["Stored."]
        for registration in queries.registrations().filter(study=stored):
            sentences.append(f"It settled {registration}: {how_it_ended(registration)}.")
        return " ".join(sentences)


class AddStudyForm(_ResultsFileForm, ScoringForm):
    key = "add"
    field_order = ["file"]

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        self.ask_before_settling(list(queries.open_registrations()))

    def store(self, body: bytes) -> str:
        stored, is_new = storing.add_study(body, self.cleaned_data["min_severity"], self.by, self.may_settle)
        self.then = stored.get_absolute_url()
        return self.confirmation(stored, is_new)


class ResultsForm(_ResultsFileForm):
    key = "results"

    def __init__(self, request: HttpRequest, registration: Registration) -> None:
        super().__init__(request)
        self.registration = registration
        others = queries.open_registrations().filter(cases_hash=registration.cases_hash).exclude(pk=registration.pk)
        self.ask_before_settling(list(others))

    def store(self, body: bytes) -> str:
        stored, is_new = storing.load_results(self.registration, body, self.by, self.may_settle)
        return self.confirmation(stored, is_new)


class RegisterForm(_StudyFileForm, RuleForm):
    key = "register"
    field_order = ["file", "baseline", "candidate", "new_defects", "extra_false"]

    def store(self, body: bytes) -> str:
        registration, is_new = storing.register(body, self.rule(), self.by)
        self.then = registration.get_absolute_url()
        return "Registered." if is_new else "That was already registered."
