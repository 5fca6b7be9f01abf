"""How many of the reviews behind a dial's evidence failed. A review that fails may hide a finding."""

from dialboard.display import words
from dialboard.display.blocks import Text
from dialboard.figures.lanes import LaneMeasure
from dialboard.figures.verifiers import VerifierMeasure
from dialboard.rules.dials import Dial, LaneDial, LanesDial, Value
from dialboard.rules.dials.effort import EffortDial, reviewer_of
from dialboard.rules.dials.passes import PassesDial
from dialboard.rules.measure_keys import Measure, Totals
from dialboard.tallies.links import Links
from postmortems.parsing.vocabulary import Stage

from .board import Board


def failed_reviews(board: Board, profile: str, dial: Dial, to: Value) -> Text:
    """Say how many such reviews failed in a row's runs, and how many runs gave no answer for any reason."""
    scope = board.scope(profile)
    totals = scope.totals()
    measures = _failures(totals, dial)
    failed = sum(totals[measure].total for measure in measures)
    said: Text = ["No such review failed in this row's runs."]
    if failed:
        reviews = Links(scope).any_of(words.count(failed, "such review"), measures)
        said = [reviews, " failed in this row's runs, and a failed review may hide a finding."]
    evidence = board.evidence.cell(profile, dial.name).get(to)
    if evidence and evidence.score.counts.no_answer:
        counts = evidence.score.counts
        return [*said, f" In all, {counts.no_answer:,} of {words.count(counts.paid, 'run')} gave no answer."]
    return said


def _failures(totals: Totals, dial: Dial) -> list[Measure]:
    measures: list[Measure] = []
    for of_lane in totals.of(LaneMeasure):
        if of_lane.figure == "failed" and _bears_on(of_lane, dial):
            measures.append(of_lane)
    for of_verifier in totals.of(VerifierMeasure):
        if of_verifier.figure == "failed" and of_verifier.verifier == dial.name:
            measures.append(of_verifier)
    return sorted(measures, key=str)


def _bears_on(measure: LaneMeasure, dial: Dial) -> bool:
    match dial:
        case LaneDial():
            return measure.loop == dial.loop and measure.lane == dial.lane
        case LanesDial():
            return measure.loop == dial.loop
        case PassesDial():
            return measure.loop == dial.loop and measure.stage is Stage.LATER
        case EffortDial():
            return reviewer_of(measure.loop) == dial.role
    return False
