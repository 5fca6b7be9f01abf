"""The report as CSV: one number a row, ready to pivot."""

import io
from collections.abc import Iterator
from typing import Any

from defusedcsv import csv

from .report import Report

_SUBJECT_COLUMNS = ("review", "stage", "lane", "model", "effort", "dial", "verdict", "cap")
_KEYS_THAT_NAME_A_REVIEW = ("loop", "name")
_BYTE_ORDER_MARK = "\ufeff"


def as_csv(report: Report) -> str:
    """Return the report's figures as CSV. An unknown value is an empty cell. Excel needs the mark to read UTF-8."""
    out = io.StringIO()
    out.write(_BYTE_ORDER_MARK)
    writer = csv.DictWriter(out, ["week", "section", *_SUBJECT_COLUMNS, "figure", "value"])
    writer.writeheader()
    figures = report.figures | {"escapes": report.escapes}
    for key, content in figures.items():
        for line in _lines(key, content):
            writer.writerow({"week": report.week} | line)
    return out.getvalue()


def _lines(key: str, content: Any) -> Iterator[dict[str, Any]]:
    """Yield the lines for one key of the JSON. A single value belongs to the section `report`."""
    if isinstance(content, list):
        for row in content:
            yield from _lines(key, row)
    elif isinstance(content, dict):
        yield from _lines_of_row(key, content)
    else:
        yield {"section": "report", "figure": key, "value": content}


def _lines_of_row(section: str, row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A list within the row is a section of its own, such as `bill.items`."""
    subject = {"section": section}
    figures = {}
    for key, value in row.items():
        if key in _KEYS_THAT_NAME_A_REVIEW:
            subject["review"] = value
        elif key in _SUBJECT_COLUMNS:
            subject[key] = value
        else:
            figures[key] = value
    for figure, value in _flat(figures):
        if isinstance(value, list):
            yield from _lines(f"{section}.{figure}", value)
        else:
            yield subject | {"figure": figure, "value": value}


def _flat(figures: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in figures.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
