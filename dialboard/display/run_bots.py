"""The sections of a run's page that show what each review bot said."""

from collections import defaultdict
from dataclasses import dataclass

from postmortems.parsing import Run
from postmortems.parsing.record import NamedFinding, Review
from postmortems.parsing.review_findings import Defect, total_found
from postmortems.parsing.vocabulary import Match, NoCount

from . import run_cells, words
from .blocks import Link, Section, Text, TextCell, TextTable, absent, cell, listed, plain

_MARKS_ARE_HINTS = "“Addressed” and “dismissed” are the bot's own marks. They hint at its worth, and change no count."
_PROPOSALS_ARE_GUESSES = "A proposed match is a guess from the words and the lines, until the lead confirms it."


@dataclass(frozen=True)
class _Report:
    """A finding, with the review that it came in."""

    finding: NamedFinding
    review: Review

    @property
    def bot(self) -> str:
        return words.lane(self.review.lane or "")


def reviews(run: Run) -> Section:
    rows = []
    for review in sorted(_bot_reviews(run), key=lambda review: (review.lane or "", review.number)):
        name = _linked(f"{words.lane(review.lane or '')}, pass {review.number}", review.url)
        rows.append([cell(name), _must_fixes(review), run_cells.started(review)])
    return Section("bot-reviews", "Review bots", [_summary(run)], [TextTable(["Review", "Must Fixes", "When"], rows)])


def _summary(run: Run) -> str:
    its_reviews = _bot_reviews(run)
    bots = words.count(len({review.lane for review in its_reviews}), "bot")
    sentences = [f"{bots} left {words.count(len(its_reviews), 'review')}."]
    if failed := sum(review.failed for review in its_reviews):
        sentences.append(f"{failed:,} failed.")
    if found := total_found(its_reviews, run.defects):
        at_least = words.at_least(any(review.found_lower_bound for review in its_reviews))
        must_fixes = words.count(found, "Must Fix", "Must Fixes")
        sentences.append(f"Counting matched findings once, that makes {at_least}{must_fixes}.")
    return " ".join(sentences)


def findings(run: Run, matches_url: str = "") -> Section:
    """Return the section that lists the findings, the Must Fixes first, and those of one defect together."""
    by_defect = defaultdict(list)
    for review in _bot_reviews(run):
        for finding in review.findings:
            by_defect[finding.defect or ""].append(_Report(finding, review))
    rows = []
    for name in sorted(by_defect, key=lambda name: run.defects[name].lesser):
        for report in by_defect[name]:
            rows.append(_finding_cells(report, by_defect[name], run.defects[name]))
    table = TextTable(["Finding", "Bot", "Severity", "Same defect as"], rows)
    return Section("bot-findings", "What the bots found", tables=[table], notes=_notes(run, by_defect, matches_url))


def _bot_reviews(run: Run) -> list[Review]:
    return [review for review in run.reviews if review.from_bot]


def _linked(text: str, url: str | None) -> str | Link:
    return Link(text, url) if url else text


def _must_fixes(review: Review) -> TextCell:
    notes = []
    if lesser := sum(not finding.must_fix for finding in review.findings):
        notes.append(f"and {lesser:,} lesser")
    if review.size:
        if review.failed:
            notes.append(f"then failed: {review.reason or 'no reason given'}")
        return run_cells.count(review.size, review.found_lower_bound, ", ".join(notes))
    if review.failed:
        return absent("failed", [review.reason or "no reason given"])
    if review.not_run:
        return run_cells.count(NoCount.NOT_RUN)
    if review.found is None:
        return absent("unknown", ["it has no findings, and none of the bot's known marks"])
    if review.found_lower_bound:
        return absent("unknown", ["none in the part that was read"])
    return run_cells.count(0, note=", ".join(notes))


def _finding_cells(report: _Report, group: list[_Report], defect: Defect) -> list[TextCell]:
    finding = report.finding
    severity = [finding.severity or "none given"]
    if finding.mark:
        severity.append(f"marked {finding.mark}")
    return [
        cell(_linked(finding.title or "Untitled", finding.url), note=[finding.place] if finding.place else ()),
        run_cells.known(report.bot, f"pass {report.review.number}"),
        run_cells.known("Must Fix" if finding.must_fix else "Lesser", " · ".join(severity)),
        _same_as(report, group, defect),
    ]


def _same_as(report: _Report, group: list[_Report], defect: Defect) -> TextCell:
    """Return the bots that had the same defect, and for each whether the lead has confirmed it."""
    bots = defaultdict(list)
    for other in group:
        if other is not report:
            bots[defect.match_of(report.finding.id or "", other.finding.id or "")].append(other.bot)
    if not bots:
        return absent("no other")
    parts = []
    for match in (Match.CONFIRMED, Match.PROPOSED):
        if match in bots:
            names = plain(listed([name] for name in dict.fromkeys(bots[match])))
            parts.append(f"{names} ({match})")
    return cell("; ".join(parts))


def _notes(run: Run, by_defect: dict[str, list[_Report]], matches_url: str) -> list[Text]:
    notes: list[Text] = []
    if any(run.defects[name].match is Match.PROPOSED for name in by_defect):
        notes.append([_PROPOSALS_ARE_GUESSES])
    if matches_url:
        notes.append([Link("Confirm, split or join these findings", matches_url)])
    for review in _bot_reviews(run):
        if any(finding.mark for finding in review.findings):
            return [*notes, [_MARKS_ARE_HINTS]]
    return notes
