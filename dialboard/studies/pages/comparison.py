"""Two arms side by side. An arm is one lane of one study."""

from dataclasses import dataclass, replace

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dialboard.display import words
from dialboard.display.blocks import Section, TextCell, TextTable, absent, cell
from dialboard.rules.table import RefusedError
from dialboard.studies import cells, queries
from dialboard.studies.links import CaseLinks
from dialboard.studies.models import StoredStudy
from dialboard.studies.rescoring import differing_rescoring
from dialboard.studies.scoring.arms import FIRST_ARM, SECOND_ARM, Arm, compare
from dialboard.studies.scoring.lane_sets import CostUnit
from dialboard.studies.scoring.scores import Scores
from dialboard.studies.scoring.study import Severity
from dialboard.web.access import for_readers
from dialboard.web.paging import PAGE_SIZE

_LONGEST_ID = 9


@dataclass(frozen=True)
class StoredArm:
    stored: StoredStudy
    lane: str

    def __str__(self) -> str:
        """Return the arm as an address names it."""
        return f"{self.stored.pk}:{self.lane}"

    @property
    def full_name(self) -> str:
        return f"{self.lane} in {self.stored} ({self.stored.pk})"


@dataclass(frozen=True)
class ArmPicker:
    """The arms on offer, by study, and the one that each of the two fields has."""

    offered: list[tuple[StoredStudy, list[StoredArm]]]
    chosen: dict[str, StoredArm]

    @property
    def has_a_choice(self) -> bool:
        return sum(len(arms) for _, arms in self.offered) > 1


def arm_picker(first: StoredArm, second: StoredArm) -> ArmPicker:
    """Offer the lanes of the first arm's study, and of the other studies by the same scorer."""
    others = queries.studies().filter(scorer=first.stored.scorer).exclude(pk=first.stored.pk)[:PAGE_SIZE]
    offered = []
    for stored in [first.stored, *others]:
        offered.append((stored, [StoredArm(stored, lane) for lane in stored.lanes]))
    return ArmPicker(offered, {FIRST_ARM: first, SECOND_ARM: second})


def _read_arm(text: str) -> StoredArm:
    study_id, _, lane = text.partition(":")
    if study_id.isdecimal() and len(study_id) <= _LONGEST_ID:
        stored = queries.studies().filter(pk=int(study_id)).first()
        if stored and lane in stored.lanes:
            return StoredArm(stored, lane)
    raise BadRequest("An arm is a study's id and one of its lanes, such as 3:codex.")


def _cost_cell(amount: float | None, unit: CostUnit, lower_bound: bool) -> TextCell:
    if amount is None:
        return absent("unknown")
    return cell(cells.cost_text(amount, unit, lower_bound))


def _figures(scores: Scores, arm: str, other_arm: str) -> dict[str, TextCell]:
    """Return an arm's column, by the name of each row."""
    lane = scores.lanes[arm]
    spent = lane.spent_per_round or lane.spent
    return {
        "Caught": cells.catch_cell(lane),
        "Below the gate": cells.count_cell(lane.below_gate),
        "Distinct defects that only it caught": cells.count_cell(scores.only(arm, other_arm)),
        "Precision": cells.precision_cell(lane),
        "Recall": cells.recall_cell(lane),
        "F1": cells.share(lane.f1),
        "F1, one to one": cells.share(lane.one_to_one.f1),
        "Findings not judged": cells.count_cell(lane.not_judged or 0),
        "Tokens, for one review of each case": _cost_cell(spent.tokens, CostUnit.TOKENS, spent.lower_bound),
        "Money, for one review of each case": _cost_cell(spent.cost_usd, CostUnit.USD, spent.lower_bound),
        "Failures": cells.failures_cell(lane, CaseLinks()) if lane.failures else absent("none"),
    }


def _side_by_side(section_id: str, title: str, scores: Scores, names: list[str]) -> Section:
    rows = []
    if scores.cases:
        first = _figures(scores, FIRST_ARM, SECOND_ARM)
        second = _figures(scores, SECOND_ARM, FIRST_ARM)
        rows = [[cell(figure), first[figure], second[figure]] for figure in first]
    intro = f"{words.count(scores.cases, 'held-out case')}."
    return Section(section_id, title, [intro], [TextTable(["", *names], rows)], "None.")


def _sections(first: StoredArm, second: StoredArm, min_severity: Severity) -> list[Section]:
    comparison = compare(Arm(first.stored.study, first.lane), Arm(second.stored.study, second.lane), min_severity)
    names = [first.full_name, second.full_name]
    if first.stored == second.stored:
        names = [first.lane, second.lane]
    return [
        _side_by_side("selected", "On all selected cases", comparison.selected, names),
        _side_by_side("completed", "On the cases that both completed", comparison.both_completed, names),
    ]


@for_readers
def compare_page(request: HttpRequest) -> HttpResponse:
    first = _read_arm(request.GET.get(FIRST_ARM, ""))
    second = _read_arm(request.GET.get(SECOND_ARM, ""))
    studies = [first.stored, second.stored]
    if first.stored == second.stored:
        # One object for both, so that the file is read once.
        second = replace(second, stored=first.stored)
        studies = [first.stored]
    thresholds = [Severity(stored.min_severity) for stored in studies]
    min_severity = max(thresholds, key=lambda severity: severity.rank)
    context = {
        "stored": first.stored,
        "basis": cells.basis(first.stored.scorer, min_severity),
        "picker": arm_picker(first, second),
        "rescored_studies": [stored for stored in studies if differing_rescoring(stored)],
    }
    try:
        context["sections"] = _sections(first, second, min_severity)
    except RefusedError as refusal:
        context["refusal"] = str(refusal)
    return render(request, "studies/compare.html", context)
