from django import forms

from dialboard.web.fields import RepositoryField
from postmortems.parsing.errors import MAX_BYTES, TooLargeError


class PasteForm(forms.Form):
    text = forms.CharField(
        label="Document",
        strip=False,
        widget=forms.Textarea({"rows": 16, "spellcheck": "false", "class": "code"}),
        help_text="A postmortem or wrap-up in Markdown, or a bare dial block in YAML or JSON.",
    )
    repo = RepositoryField(label="Repository", required=False, help_text="owner/name, if the document names none.")

    def clean_text(self) -> bytes:
        """A browser sends every line break as CRLF. Undone, a paste is the same document as its file."""
        body: bytes = self.cleaned_data["text"].replace("\r\n", "\n").encode()
        if len(body) > MAX_BYTES:
            raise forms.ValidationError(f"Not stored: {TooLargeError()}.")
        return body
