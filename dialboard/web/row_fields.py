"""A form field that is a table: a row of inputs for each thing, such as each subscription."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.forms.renderers import BaseRenderer
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from postmortems.parsing.tree import printable

MOST_ROWS = 50
"""With seven inputs each, two such tables stay within the thousand fields that Django takes in one request."""
EMPTY_ROWS = 2
_BETWEEN_CELLS = "\t"


@dataclass(frozen=True)
class RowInput:
    """One column. `read` raises ValueError with what it expected. With `choices`, it is a list to choose from."""

    name: str
    label: str
    read: Callable[[str], Any]
    required: bool = False
    choices: Sequence[tuple[str, str]] = ()
    suggestions: Sequence[str] = ()
    input_type: str = "text"
    input_mode: str = "text"
    placeholder: str = ""


class _RowsWidget(forms.Widget):
    """Its value has one text for each row that is not empty, so that a stale form can compare and refill it."""

    use_fieldset = True

    def __init__(self, columns: Sequence[RowInput]) -> None:
        super().__init__()
        self.columns = columns

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        if name in data:
            return list(data.getlist(name))
        rows = []
        for number in range(MOST_ROWS + EMPTY_ROWS):
            cells = [" ".join(data.get(f"{name}-{number}-{column.name}", "").split()) for column in self.columns]
            if any(cells):
                rows.append(_BETWEEN_CELLS.join(cells))
        return rows

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: BaseRenderer | None = None
    ) -> SafeString:
        rows = [_cells(row, self.columns) for row in [*(value or []), *[""] * EMPTY_ROWS]]
        return render_to_string("parts/row_inputs.html", {"name": name, "columns": self.columns, "rows": rows})


def _cells(row: str, columns: Sequence[RowInput]) -> list[tuple[RowInput, str]]:
    texts = row.split(_BETWEEN_CELLS) + [""] * len(columns)
    return list(zip(columns, texts, strict=False))


class RowsField(forms.Field):
    """Gives a dict for each row that is not empty, without its empty cells. It is filled from such dicts too."""

    def __init__(self, columns: Sequence[RowInput], **kwargs: Any) -> None:
        super().__init__(required=False, widget=_RowsWidget(columns), **kwargs)
        self.columns = columns

    def prepare_value(self, value: Any) -> list[str]:
        return [self._as_text(row) if isinstance(row, Mapping) else row for row in value or []]

    def _as_text(self, row: Mapping[str, object]) -> str:
        return _BETWEEN_CELLS.join(str(row.get(column.name) or "") for column in self.columns)

    def in_words(self, rows: list[str]) -> list[str]:
        """Return each row as its boxes show it, with a choice under its label."""
        lines = []
        for row in rows:
            shown = [dict(column.choices).get(text, text) for column, text in _cells(row, self.columns) if text]
            lines.append(", ".join(shown))
        return lines

    def clean(self, value: Any) -> list[dict[str, Any]]:
        if len(value) > MOST_ROWS:
            raise forms.ValidationError(f"There can be at most {MOST_ROWS} rows.")
        return [self._read_row(number, row) for number, row in enumerate(value, 1)]

    def _read_row(self, number: int, row: str) -> dict[str, Any]:
        values = {}
        for column, text in _cells(row, self.columns):
            if not text and column.required:
                raise forms.ValidationError(f"Row {number}: “{column.label}” is empty.")
            if not text:
                continue
            try:
                values[column.name] = _read_cell(column, text)
            except ValueError as error:
                raise forms.ValidationError(f"Row {number}, “{column.label}”: expected {error}.") from None
        return values


def _read_cell(column: RowInput, text: str) -> Any:
    if column.choices and text not in dict(column.choices):
        raise ValueError("one of the names in its list")
    return column.read(printable(text[:500]))
