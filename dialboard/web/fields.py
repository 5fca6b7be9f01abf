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


class ReadField(forms.CharField):
    """Text that is read as a document's would be. `read` raises ValueError with what it expected."""

    def __init__(self, read: Callable[[str], Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.read = read

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        try:
            return self.read(printable(text[:500])) if text else ""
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
        widget = forms.Textarea({"rows": 6, "spellcheck": "false", "class": "code"})
        super().__init__(required=False, max_length=20_000, widget=widget, **kwargs)
        self.left, self.right = left, right

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{name} = {each}" for name, each in value.items()) if isinstance(value, dict) else value

    def clean(self, value: Any) -> dict[str, Any]:
        pairs: dict[str, Any] = {}
        for number, line in enumerate(super().clean(value).splitlines(), 1):
            if not line.strip():
                continue
            # A name may hold a colon, as the label `type: bug` does.
            separator = _EQUALS if re.search(_EQUALS, line) else r": |\t"
            parts = [part.strip() for part in re.split(separator, line, maxsplit=1)]
            try:
                if len(parts) < 2 or not all(parts):
                    raise ValueError("name = value")
                name, each = self.left(parts[0]), self.right(parts[1])
            except ValueError as error:
                raise forms.ValidationError(f"Line {number}: expected {error}.") from None
            if pairs.setdefault(name, each) != each:
                raise forms.ValidationError(f"Line {number}: {name} is given twice.")
        return pairs
