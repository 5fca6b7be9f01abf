"""A story as lines and sections, for the forms that are not a page."""

from dialboard.display.blocks import Section, Text, TextTable, cell, plain

from .suggestions import Suggestions
from .telling import RunsStory, Story


def opening(story: Story) -> list[str]:
    """Return what is urgent, the bill, and what it bought."""
    lines = [notice.text for notice in story.urgent]
    if story.of_runs:
        lines += [story.of_runs.cost.line, plain(story.of_runs.jump)]
        lines += [figure.line for figure in story.of_runs.results]
    else:
        lines.append("No runs.")
    lines.append(plain(story.cautions))
    return _without_blanks(lines)


def sections(story: Story) -> list[Section]:
    """Return the rest, for Markdown and the terminal."""
    told = _sections_on_runs(story.of_runs, story) if story.of_runs else []
    if not story.of_runs and story.notices:
        told.append(Section("notices", "Notices", notes=_notices(story)))
    if story.ledger:
        told.append(Section("ledger", "Did the cuts work?", notes=[story.ledger]))
    return told


def lines(story: Story) -> list[str]:
    """Return all of it with no tables, for a message."""
    told = opening(story)
    if story.of_runs:
        told += _suggestion_lines(story.of_runs.suggestions)
    told += [notice.text for notice in story.notices]
    if story.of_runs and story.of_runs.spending:
        told.append(story.of_runs.spending.sentence)
    if story.of_runs:
        told.append(plain(story.of_runs.ranking.verdict))
    told.append(plain(story.ledger))
    return _without_blanks(told)


def _sections_on_runs(of_runs: RunsStory, story: Story) -> list[Section]:
    suggestions = of_runs.suggestions
    rows = []
    for entry in suggestions.entries:
        rows.append([cell(entry.title), cell(entry.saving), cell(entry.risk), cell(entry.support)])
    table = TextTable(["Cut", "Saving", "Risk", "Evidence"], rows)
    told = [Section("actions", "What to do", [suggestions.intro], [table], suggestions.intro, _notices(story))]
    if of_runs.spending:
        told.append(Section("spending", "Spending over time", notes=[[of_runs.spending.sentence]]))
    ranking = of_runs.ranking
    if ranking.table.rows:
        told.append(Section("reviewers", "Reviewers, best value first", ranking.verdict, [ranking.table]))
    return told


def _suggestion_lines(suggestions: Suggestions) -> list[str]:
    told = [f"What to do. {suggestions.intro}"]
    for number, entry in enumerate(suggestions.entries, start=1):
        told.append(f"{number}. {entry.title}. Saving: {entry.saving}. Risk: {entry.risk}. {entry.support}.")
    return told


def _notices(story: Story) -> list[Text]:
    return [[notice.text] for notice in story.notices]


def _without_blanks(lines: list[str]) -> list[str]:
    return [line for line in lines if line]
