"""How many of each lane's findings were true."""

from dialboard.display.blocks import Section, TextCell, TextTable, cell
from dialboard.studies.cells import NOT_AVAILABLE, count_cell, precision_cell, recall_cell, share
from dialboard.studies.scoring.precision import LevelPrecision
from dialboard.studies.scoring.scores import Scores
from dialboard.studies.scoring.study import Level


def precision_and_recall(scores: Scores) -> Section:
    intro = "Gating plays no part. One to one, each finding and each defect pair only once. “False” means unmatched."
    tables = [_many_to_many(scores), _one_to_one(scores), _by_level(scores)]
    return Section("precision", "Precision and recall", [intro], tables)


def _many_to_many(scores: Scores) -> TextTable:
    some_not_judged = any(lane.not_judged for lane in scores.lanes.values())
    columns = ["Lane", "Precision", "Recall", "F1", "Neutral"]
    if some_not_judged:
        columns.append("Not judged")
    rows = []
    for name in scores.ranked:
        lane = scores.lanes[name]
        row = [cell(name), precision_cell(lane), recall_cell(lane), share(lane.f1), count_cell(lane.neutral_findings)]
        if some_not_judged:
            row.append(count_cell(lane.not_judged or 0))
        rows.append(row)
    return TextTable(columns, rows)


def _one_to_one(scores: Scores) -> TextTable:
    rows = []
    for name in scores.ranked:
        view = scores.lanes[name].one_to_one
        rows.append([cell(name), precision_cell(view), recall_cell(view), share(view.f1)])
    return TextTable(["Lane", "Precision, one to one", "Recall, one to one", "F1, one to one"], rows)


def _by_level(scores: Scores) -> TextTable:
    used: set[str] = set()
    for lane in scores.lanes.values():
        used.update(lane.by_level)
    levels = [level for level in Level if level in used]
    rows = []
    if levels:
        for name in scores.ranked:
            cells = [_level_cell(scores.lanes[name].by_level.get(level)) for level in levels]
            rows.append([cell(name), *cells])
    columns = [f"Precision when {level}" for level in levels]
    return TextTable(["Lane", *columns], rows)


def _level_cell(at_level: LevelPrecision | None) -> TextCell:
    if not at_level:
        return NOT_AVAILABLE
    findings = at_level.true_findings + at_level.false_findings
    return TextCell(share(at_level.precision).text, [f"{at_level.true_findings:,} of {findings:,}"])
