"""How steady each lane was: on controls, from one repeat to the next, and in answering at all."""

from dialboard.display import words
from dialboard.display.blocks import Section, TextCell, TextTable, absent, cell
from dialboard.studies.cells import NOT_AVAILABLE, count_cell, failures_cell
from dialboard.studies.links import CaseLinks
from dialboard.studies.scoring.scores import Scores


def controls(scores: Scores) -> Section:
    rows = []
    for name in scores.ranked:
        counts = scores.lanes[name].controls
        if counts.cases:
            flagged = _of_answers(counts.flagged, counts.reviews)
            gating = _of_answers(counts.gating, counts.reviews)
            rows.append([cell(name), flagged, gating, count_cell(counts.no_answer)])
    table = TextTable(["Lane", "Flagged", "With a gating finding", "No answer"], rows)
    return Section("controls", "Controls", ["Reviews of cases that have no defect."], [table])


def _of_answers(number: int, answers: int) -> TextCell:
    return cell(f"{number:,} of {answers:,}") if answers else absent("unknown")


def repeats(scores: Scores) -> Section:
    rows = []
    for name in scores.ranked:
        counts = scores.lanes[name].repeats
        if counts.cases:
            flips = _out_of(counts.verdict_flips, counts.cases, "case")
            crossings = _out_of(counts.gate_crossings, counts.defects, "defect")
            changes = _out_of(counts.severity_changes, counts.defects_with_severity, "defect")
            rows.append([cell(name), flips, crossings, changes])
    table = TextTable(["Lane", "Verdict flipped", "Crossed the gate", "Severity changed"], rows)
    intro = "The same case, reviewed again. A defect counts here when two or more repeats reported it."
    return Section("repeats", "Repeats", [intro], [table])


def _out_of(number: int, total: int, noun: str) -> TextCell:
    return cell(f"{number:,} of {words.count(total, noun)}") if total else NOT_AVAILABLE


def failures(scores: Scores, links: CaseLinks) -> Section:
    incomplete_rows = []
    retried_rows = []
    for name in scores.ranked:
        lane = scores.lanes[name]
        if lane.failures:
            incomplete_rows.append([cell(name), failures_cell(lane, links)])
        if lane.retried_attempts:
            retried_rows.append([cell(name), count_cell(lane.retried_attempts)])
    intro = "A failed or missing review catches nothing. A partial one keeps what it found."
    if retried_rows:
        intro += " An attempt that was retried counts only for its cost."
    tables = [TextTable(["Lane", "Reviews"], incomplete_rows), TextTable(["Lane", "Attempts retried"], retried_rows)]
    return Section("failures", "Failures", [intro], tables)
