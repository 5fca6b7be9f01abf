"""A report as Markdown, terminal text and JSON. The long form adds its details to its story."""

import json

from dialboard.display import markdown, terminal
from dialboard.display.blocks import Section, Text

from . import details, titles
from .report import Report
from .story import written
from .story.telling import tell


def as_lines(report: Report) -> list[str]:
    """Return the story as the paragraphs of a message."""
    return [_dates(report), *written.lines(tell(report))]


def as_markdown(report: Report, long: bool = False) -> str:
    opening, sections = _blocks(report, long)
    return markdown.page(_title(report), opening, sections)


def as_text(report: Report, width: int, long: bool = False) -> str:
    opening, sections = _blocks(report, long)
    return terminal.page(_title(report), opening, sections, width)


def as_json(report: Report) -> str:
    return json.dumps(report.as_json(), indent=2, ensure_ascii=False) + "\n"


def _title(report: Report) -> str:
    return f"Dial report, {titles.weeks(report)}"


def _dates(report: Report) -> str:
    dates = f"{titles.dates_and_filters(report)}."
    return f"{dates} Synthetic demo data." if report.synthetic else dates


def _blocks(report: Report, long: bool) -> tuple[list[Text], list[Section]]:
    story = tell(report)
    opening: list[Text] = [[line] for line in [_dates(report), *written.opening(story)]]
    sections = written.sections(story)
    if long:
        notices: list[Text] = [[notice.text] for notice in report.advice.notices]
        sections.append(Section("details", "Details", notes=notices + details.sentences(report)))
        sections += details.sections(report)
    return opening, sections
