"""A study's scores as tables, for its page and for the terminal."""

from dialboard.display.blocks import Section
from dialboard.studies.links import CaseLinks
from dialboard.studies.scoring.scores import Scores

from . import catches, combinations, costs, findings, reliability


def sections(scores: Scores, links: CaseLinks) -> list[Section]:
    """Return the sections that have something to show."""
    every_section = [
        catches.catch_rates(scores, links),
        costs.by_lane(scores),
        catches.by_group(scores, links),
        catches.by_severity(scores),
        findings.precision_and_recall(scores),
        combinations.overlap(scores),
        combinations.best_sets(scores),
        reliability.controls(scores),
        reliability.repeats(scores),
        reliability.failures(scores, links),
    ]
    return [section for section in every_section if section.filled]
