"""What only one lane caught, in runs that had several."""

from dataclasses import dataclass
from typing import Literal, Self

from dialboard.display import words
from dialboard.display.blocks import Section, TextCell, TextTable, cell
from dialboard.rules.commits import compares_by_commit, counterparts
from dialboard.rules.loops import is_agent_loop
from dialboard.rules.measure_keys import Counted, Measure
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.yields import Answer
from postmortems.parsing import Run
from postmortems.parsing.review_findings import total_found
from postmortems.parsing.vocabulary import Stage

from .base import Figure, Period, review_order


@dataclass(frozen=True)
class OnlyLaneMeasure(Measure):
    """A lane beside others: all its findings there, and the least and the most that no other lane had."""

    topic = "only"
    title = "Only one lane"

    loop: str
    stage: Stage
    lane: str
    figure: Literal["compared", "findings", "low", "high"]


@dataclass(frozen=True)
class OnlyOneLaneFigure(Figure):
    """It has no keys of its own in the JSON, where its numbers are in the rows of `lanes`."""

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        for (loop, stage), answers in reviewed.answers.items():
            for answer in answers:
                findings = _compared_findings(reviewed.run, loop, answer, answers)
                if findings is not None:
                    alone = reviewed.only(loop, stage, answer)
                    yield OnlyLaneMeasure(loop, stage, answer.lane, "compared"), 1
                    yield OnlyLaneMeasure(loop, stage, answer.lane, "findings"), findings
                    yield OnlyLaneMeasure(loop, stage, answer.lane, "low"), alone.low
                    yield OnlyLaneMeasure(loop, stage, answer.lane, "high"), min(alone.high, findings)

    @classmethod
    def read(cls, period: Period) -> Self:
        return cls()

    def section(self, period: Period) -> Section:
        compared = [measure for measure in period.totals.of(OnlyLaneMeasure) if measure.figure == "compared"]
        compared.sort(key=lambda measure: (review_order(measure.loop), measure.stage is Stage.LATER, measure.lane))
        rows = [_cells(measure, period) for measure in compared]
        return Section(
            "only",
            "What only one lane caught",
            ["Runs with two lanes or more. Exact where findings have ids; counts alone give a range."],
            [TextTable(["Review", "Only this lane", "Of its findings"], rows)],
            "No run has known counts from two lanes on the same commit, so there is nothing to compare.",
        )


def _compared_findings(run: Run, loop: str, answer: Answer, answers: list[Answer]) -> int | None:
    """Return a lane's findings where another lane reviewed beside it, or None if none did or its count is unknown."""
    if not isinstance(answer.count, int):
        return None
    if not is_agent_loop(loop):
        return answer.count if len(run.lanes_in(loop)) > 1 else None
    if not compares_by_commit(run, loop):
        return answer.count if len(answers) > 1 else None
    other_lanes = set(run.lanes_in(loop)) - {answer.lane}
    compared = [review for review in answer.reviews if counterparts(run, review, other_lanes)]
    return total_found(compared, run.defects) if compared else None


def _cells(compared: OnlyLaneMeasure, period: Period) -> list[TextCell]:
    totals = period.totals
    link = period.link
    subject = (compared.loop, compared.stage, compared.lane)
    low = OnlyLaneMeasure(*subject, "low")
    high = OnlyLaneMeasure(*subject, "high")
    findings = OnlyLaneMeasure(*subject, "findings")
    return [
        cell(words.review(compared.loop, None, compared.lane), note=[words.STAGES[compared.stage]]),
        cell(link(words.span(totals[low].total, totals[high].total), high)),
        cell(link(totals[findings].total, findings), note=["in ", link.runs(totals[compared].total, compared)]),
    ]
