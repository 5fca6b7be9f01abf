"""People and tokens."""

from django import forms
from django.contrib.auth.forms import UserCreationForm, UsernameField

from .models import Person, TokenScope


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
