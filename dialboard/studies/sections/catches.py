"""What each lane caught: in all, by group and by severity."""

from dialboard.display import words
from dialboard.display.blocks import Section, TextTable, cell
from dialboard.studies.cells import catch_cell, count_cell
from dialboard.studies.links import CaseLinks
from dialboard.studies.scoring.catches import NO_SEVERITY, CatchRate
from dialboard.studies.scoring.scores import Scores
from dialboard.studies.scoring.study import Severity, Split

MOST_GROUPS = 6
NO_GROUP = "No group"


def catch_rates(scores: Scores, links: CaseLinks) -> Section:
    some_incomplete = scores.complete_cases < scores.cases
    columns = ["Lane", "Caught", "Below the gate"]
    if some_incomplete:
        columns.append(f"In the {words.count(scores.complete_cases, 'case')} that all completed")
    if scores.calibration_cases:
        columns.append("Calibration")
    rows = []
    for name in scores.ranked:
        lane = scores.lanes[name]
        row = [cell(name), catch_cell(lane, links.of_lane(name)), count_cell(lane.below_gate)]
        if some_incomplete:
            row.append(catch_cell(lane.complete))
        if scores.calibration_cases:
            row.append(catch_cell(lane.by_split.get(Split.CALIBRATION), links.of_lane(name, Split.CALIBRATION)))
        rows.append(row)
    intro = [
        f"{words.count(scores.cases, 'held-out case')}. A catch matches the defect and gates.",
        " “Likely” is the Wilson 95% interval.",
    ]
    return Section("catches", "Catch rate", intro, [TextTable(columns, rows)])


def _groups(scores: Scores) -> dict[str, CatchRate]:
    """Return one lane's figures by group. Every lane has the same groups, of the same sizes."""
    return scores.lanes[scores.ranked[0]].by_group


def shown_groups(scores: Scores) -> list[str]:
    """Return the largest groups in the order of their names, or none if there is only one."""
    groups = _groups(scores)
    if len(groups) < 2:
        return []
    largest_first = sorted(groups, key=lambda name: -groups[name].distinct_defects)
    return sorted(largest_first[:MOST_GROUPS])


def shown_severities(scores: Scores) -> list[str]:
    """Return the defects' severities, the gravest first, or none if there is only one."""
    present = scores.lanes[scores.ranked[0]].by_severity
    if len(present) < 2:
        return []
    gravest_first = [str(severity) for severity in reversed(Severity)]
    return [name for name in [*gravest_first, NO_SEVERITY] if name in present]


def by_group(scores: Scores, links: CaseLinks) -> Section:
    groups = shown_groups(scores)
    rows = []
    if groups:
        for name in scores.ranked:
            catches = scores.lanes[name].by_group
            cells = [catch_cell(catches[group], links.of_group(name, group)) for group in groups]
            rows.append([cell(name), *cells])
    intro = []
    if len(_groups(scores)) > MOST_GROUPS:
        intro.append(f"The {MOST_GROUPS} largest of {len(_groups(scores))} groups. The JSON has them all.")
    columns = [group or NO_GROUP for group in groups]
    return Section("groups", "By group", intro, [TextTable(["Lane", *columns], rows)])


def by_severity(scores: Scores) -> Section:
    return Section("severities", "By severity", tables=[_catches_by_severity(scores), _severity_calls(scores)])


def _catches_by_severity(scores: Scores) -> TextTable:
    severities = shown_severities(scores)
    rows = []
    if severities:
        for name in scores.ranked:
            cells = [catch_cell(scores.lanes[name].by_severity[severity]) for severity in severities]
            rows.append([cell(name), *cells])
    columns = [words.sentence(severity) for severity in severities]
    return TextTable(["Lane", *columns], rows)


def _severity_calls(scores: Scores) -> TextTable:
    rows = []
    for name in scores.ranked:
        calls = scores.lanes[name].severity_calls
        if calls.same or calls.higher or calls.lower:
            rows.append([cell(name), count_cell(calls.same), count_cell(calls.higher), count_cell(calls.lower)])
    return TextTable(["Lane", "Named the same severity", "A higher one", "A lower one"], rows)
