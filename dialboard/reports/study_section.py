"""The report's section on how its lanes did in studies."""

from collections.abc import Sequence

from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Link, Section, TextCell, TextTable, cell
from dialboard.studies import cells
from dialboard.studies.selectors import LaneStudy


def in_studies(studies: Sequence[LaneStudy]) -> Section:
    intro = "Known defects that each lane caught, in its latest study by each scorer. These never lower a dial."
    table = TextTable(["Lane", "Study", "Caught", "Precision"], [_row(study) for study in studies])
    return Section("studies", "The same lanes in studies", [intro], [table])


def _row(study: LaneStudy) -> list[TextCell]:
    name = Link(study.name, reverse("study", args=[study.study]))
    return [
        cell(words.lane(study.lane)),
        cell(name, note=[cells.basis(study.scorer, study.min_severity)]),
        cells.rate_cell(study.rate, study.distinct_defects),
        cells.share(study.precision),
    ]
