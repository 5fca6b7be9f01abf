"""Whether the passes after a loop's first caught anything."""

from dataclasses import dataclass
from typing import Literal, Self

from dialboard.display import words
from dialboard.display.blocks import Section, Text, TextCell, TextTable, cell, listed
from dialboard.display.links import RunLinks
from dialboard.rules.loops import agent_loops
from dialboard.rules.measure_keys import Counted, Measure, Totals
from dialboard.rules.rates import Rate, rate
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.yields import Answer, Result, result
from postmortems.parsing.vocabulary import NoCount, Stage

from .base import Figure, Period, in_order
from .no_answers import NO_ANSWER_COLUMNS, Reason, reasons


@dataclass(frozen=True)
class LaterPassesMeasure(Measure):
    """Runs in which a loop had later passes, by what those found and by why an answer is missing."""

    topic = "later"
    title = "Later passes"

    loop: str
    figure: Result | Literal["answered"] | Reason


@dataclass(frozen=True)
class LaterPasses:
    """`no_answer` are the runs with no result. `failed` and `not_recorded` also take hits that lack an answer."""

    loop: str
    ran: int
    no_answer: int
    failed: int
    not_recorded: int
    rate: Rate | None


@dataclass(frozen=True)
class LaterPassesFigure(Figure):
    later_passes: list[LaterPasses]

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        for loop in agent_loops(reviewed.run):
            answers = reviewed.answers[loop, Stage.LATER]
            if not answers and not reviewed.run.passes_in(loop, Stage.LATER):
                continue
            outcome = result(answers)
            yield LaterPassesMeasure(loop, outcome), 1
            yield LaterPassesMeasure(loop, "answered"), outcome is not Result.NO_ANSWER
            for reason in reasons(_missing(answers)):
                yield LaterPassesMeasure(loop, reason), 1

    @classmethod
    def read(cls, period: Period) -> Self:
        loops = in_order(measure.loop for measure in period.totals.of(LaterPassesMeasure))
        return cls([_read_loop(period.totals, loop) for loop in loops])

    def section(self, period: Period) -> Section:
        rows = [_cells(row, period.link) for row in self.later_passes]
        return Section(
            "later",
            "Did later passes catch anything?",
            ["Runs whose loop went past its first pass, with every lane taken together."],
            [TextTable(["Loop", "Caught something in", *NO_ANSWER_COLUMNS], rows)],
            "No loop is known to have gone past its first pass.",
        )

    def sentence(self, period: Period) -> Text:
        parts = []
        for row in self.later_passes:
            if row.rate:
                hits = LaterPassesMeasure(row.loop, Result.HIT)
                share = period.link.share(row.rate, hits, LaterPassesMeasure(row.loop, "answered"))
                parts.append([*share, f" {words.in_loop(row.loop)}"])
        if not parts:
            return []
        return ["Later passes caught something in ", *listed(parts), "."]


def _missing(answers: list[Answer]) -> list[NoCount]:
    """Passes that ran with no lane known have no recorded count."""
    if not answers:
        return [NoCount.UNKNOWN]
    return [why for answer in answers for why in answer.missing]


def _read_loop(totals: Totals, loop: str) -> LaterPasses:
    hits = totals[LaterPassesMeasure(loop, Result.HIT)].total
    clean = totals[LaterPassesMeasure(loop, Result.CLEAN)].total
    no_answer = totals[LaterPassesMeasure(loop, Result.NO_ANSWER)].total
    return LaterPasses(
        loop=loop,
        ran=hits + clean + no_answer,
        no_answer=no_answer,
        failed=totals[LaterPassesMeasure(loop, "failed")].total,
        not_recorded=totals[LaterPassesMeasure(loop, "not_recorded")].total,
        rate=rate(hits, hits + clean),
    )


def _cells(row: LaterPasses, link: RunLinks) -> list[TextCell]:
    return [
        cell(words.loop(row.loop)),
        link.rate(row.rate, LaterPassesMeasure(row.loop, Result.HIT), LaterPassesMeasure(row.loop, "answered")),
        cell(link(row.failed, LaterPassesMeasure(row.loop, "failed"))),
        cell(link(row.not_recorded, LaterPassesMeasure(row.loop, "not_recorded"))),
    ]
