"""The report's sections in order, and the whole of it in each format."""

import io
import json
from collections.abc import Iterator
from typing import Any

from defusedcsv import csv

from dialboard.display import markdown, terminal
from dialboard.display.blocks import Section, Text, plain
from dialboard.tallies.links import Links

from . import cost_sections, headline, outcome_sections, yield_sections
from .figures import Report

_SECTIONS = (
    cost_sections.ranking,
    yield_sections.lanes,
    yield_sections.in_studies,
    yield_sections.later_passes,
    yield_sections.capped_loops,
    yield_sections.only_one_lane,
    yield_sections.verifiers,
    cost_sections.by_model,
    outcome_sections.judgments,
    outcome_sections.acceptance,
    outcome_sections.coverage,
)
_SUBJECT = ("review", "stage", "lane", "model", "effort", "dial", "verdict", "cap")
_REVIEW = ("loop", "name")


def sections(report: Report) -> list[Section]:
    link = Links(report.scope)
    if not report.runs:
        left_out = report.coverage.unreadable or report.coverage.excluded
        return [outcome_sections.coverage(report, link)] if left_out else []
    return [found for section in _SECTIONS if (found := section(report, link))]


def opening_lines(report: Report) -> list[str]:
    period = f"{headline.period(report)}{'. Synthetic demo data' if report.synthetic else ''}."
    return [period, *(notice.text for notice in report.advice.notices), *map(plain, headline.sentences(report))]


def _page(report: Report) -> tuple[str, list[Text], list[Section]]:
    return f"Dial report, {headline.title(report)}", [[line] for line in opening_lines(report)], sections(report)


def as_markdown(report: Report) -> str:
    return markdown.page(*_page(report))


def as_text(report: Report, width: int) -> str:
    return terminal.page(*_page(report), width)


def as_json(report: Report) -> str:
    return json.dumps(report.as_json(), indent=2, ensure_ascii=False) + "\n"


def as_csv(report: Report) -> str:
    """One figure a row, ready to pivot. An unknown value is an empty cell. Excel needs the mark to read UTF-8."""
    out = io.StringIO("\ufeff")
    out.seek(1)
    writer = csv.DictWriter(out, ["week", "section", *_SUBJECT, "figure", "value"])
    writer.writeheader()
    for section, content in report.figures.items():
        for row in content if isinstance(content, list) else [content]:
            figures = (
                {"review" if key in _REVIEW else key: v for key, v in row.items()}
                if isinstance(row, dict)
                else {section: row}
            )
            subject = {key: figures.pop(key) for key in _SUBJECT if key in figures}
            where = {"week": report.week, "section": section if isinstance(row, dict) else "report", **subject}
            writer.writerows(where | {"figure": figure, "value": value} for figure, value in _flat(figures))
    return out.getvalue()


def _flat(figures: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in figures.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
