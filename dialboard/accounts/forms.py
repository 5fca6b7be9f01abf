"""People and tokens."""

from django import forms
from django.contrib.auth.forms import UserCreationForm, UsernameField

from dialboard.display import words
from dialboard.web.action_forms import LeadForm

from .models import Person, Token, TokenScope


class FirstLeadForm(UserCreationForm[Person]):
    class Meta:
        model = Person
        fields = ["username"]
        field_classes = {"username": UsernameField}
        help_texts = {"username": ""}


class PersonForm(forms.ModelForm[Person]):
    class Meta:
        model = Person
        fields = ["username", "role"]
        field_classes = {"username": UsernameField}
        help_texts = {"username": ""}

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if Person.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError("Someone already has that username.")
        return username


class TokenForm(forms.Form):
    name = forms.CharField(max_length=50, help_text="What will use it, such as postmortem-job.")
    scopes = forms.MultipleChoiceField(choices=TokenScope, widget=forms.CheckboxSelectMultiple, initial=["ingest"])


class RevokeTokensForm(LeadForm):
    """The offer to revoke the tokens of someone who was just removed."""

    key = "revoke_tokens"
    tokens = forms.ModelMultipleChoiceField(
        Token.objects.all(),
        to_field_name="prefix",
        label="Tokens to revoke",
        error_messages={"required": "Tick at least one token."},
    )

    def act(self) -> str:
        revoked = self.cleaned_data["tokens"].update(revoked=True)
        return f"Revoked {words.count(revoked, 'token')}."
