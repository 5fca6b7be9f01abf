"""Form fields that several parts share."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms

from postmortems.parsing import values
from postmortems.parsing.address import repository
from postmortems.parsing.tree import printable

_EQUALS = r"=>?|->|→"
_COLON_OR_TAB = r": |\t"


class ReadField(forms.CharField):
    """Text that is read as a document's would be. `read` raises ValueError with what it expected."""

    def __init__(self, read: Callable[[str], Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.read = read

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        if not text:
            return ""
        try:
            return self.read(printable(text[:500]))
        except ValueError as error:
            raise forms.ValidationError(f"Expected {error}.") from None


RepositoryField = partial(ReadField, repository)
LabelField = partial(ReadField, values.label)


class ReasonField(forms.CharField):
    def __init__(self, required: bool = True) -> None:
        super().__init__(max_length=500, required=required, help_text="It stays on record with your name.")

    def to_python(self, value: Any) -> str:
        return printable(super().to_python(value) or "")


class PairsField(forms.CharField):
    """Lines of `name = value`. Each reader raises ValueError with what it expected."""

    def __init__(self, left: Callable[[str], str], right: Callable[[str], Any], **kwargs: Any) -> None:
        widget = forms.Textarea({"rows": 5, "spellcheck": "false", "class": "code"})
        super().__init__(required=False, max_length=20_000, widget=widget, **kwargs)
        self.read_name = left
        self.read_value = right

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return "\n".join(f"{name} = {paired}" for name, paired in value.items())

    def clean(self, value: Any) -> dict[str, Any]:
        pairs: dict[str, Any] = {}
        for number, line in enumerate(super().clean(value).splitlines(), 1):
            if not line.strip():
                continue
            try:
                name, paired = self._read_line(line)
            except ValueError as error:
                raise forms.ValidationError(f"Line {number}: expected {error}.") from None
            if name in pairs and pairs[name] != paired:
                raise forms.ValidationError(f"Line {number}: {name} is given twice.")
            pairs[name] = paired
        return pairs

    def _read_line(self, line: str) -> tuple[str, Any]:
        # A name may hold a colon, as the label `type: bug` does.
        separator = _EQUALS if re.search(_EQUALS, line) else _COLON_OR_TAB
        parts = [part.strip() for part in re.split(separator, line, maxsplit=1)]
        if len(parts) < 2 or not all(parts):
            raise ValueError("name = value")
        return self.read_name(parts[0]), self.read_value(parts[1])
