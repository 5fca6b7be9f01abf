"""The report's sections in order, and the whole of it as Markdown, terminal text and JSON."""

import json

from dialboard.display import markdown, terminal
from dialboard.display.blocks import Section, Text, plain
from dialboard.figures.coverage import CoverageFigure
from dialboard.figures.lanes import LanesFigure

from . import headline
from .report import Report
from .study_section import in_studies


def sections(report: Report) -> list[Section]:
    """Return the sections. A report with no runs has only its coverage, and only if something was left out."""
    period = report.period
    if not report.runs:
        coverage = period.figure(CoverageFigure)
        left_out = coverage.coverage.unreadable or coverage.coverage.excluded
        return [coverage.section(period)] if left_out else []
    found = []
    for figure in report.parts:
        if section := figure.section(period):
            found.append(section)
        if isinstance(figure, LanesFigure) and report.studies:
            found.append(in_studies(report.studies))
    return found


def opening_lines(report: Report) -> list[str]:
    """Return what comes before the sections, which is also the digest's text."""
    dates = f"{headline.dates_and_filters(report)}."
    lines = [f"{dates} Synthetic demo data." if report.synthetic else dates]
    lines += [notice.text for notice in report.advice.notices]
    lines += [plain(sentence) for sentence in headline.sentences(report)]
    return lines


def as_markdown(report: Report) -> str:
    return markdown.page(_title(report), _opening(report), sections(report))


def as_text(report: Report, width: int) -> str:
    return terminal.page(_title(report), _opening(report), sections(report), width)


def as_json(report: Report) -> str:
    return json.dumps(report.as_json(), indent=2, ensure_ascii=False) + "\n"


def _title(report: Report) -> str:
    return f"Dial report, {headline.title(report)}"


def _opening(report: Report) -> list[Text]:
    return [[line] for line in opening_lines(report)]
