"""What the postmortems thought of the effort."""

from dataclasses import dataclass
from typing import Self

from dialboard.display import dial_words, words
from dialboard.display.blocks import Section, TextTable, cell
from dialboard.rules.dials import judged_dial
from dialboard.rules.measure_keys import Counted, Measure
from dialboard.rules.reviewed_run import ReviewedRun
from postmortems.parsing.vocabulary import Verdict

from .base import Figure, Period
from .shares import share_rows

NO_VERDICT = "none"
_VERDICTS = [*map(str, Verdict), NO_VERDICT]


@dataclass(frozen=True)
class JudgmentMeasure(Measure):
    """Runs by their postmortem's verdict, or `none`."""

    topic = "judgment"
    title = "Judgment"

    verdict: str


@dataclass(frozen=True)
class NamedDialMeasure(Measure):
    """Runs whose verdict names a dial."""

    topic = "named_dial"
    title = "Judgment"

    dial: str
    verdict: str


@dataclass(frozen=True)
class NamedDial:
    dial: str
    verdict: str
    runs: int


@dataclass(frozen=True)
class JudgmentsFigure(Figure):
    judgments: dict[str, int]
    named_dials: list[NamedDial]

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        judgment = reviewed.run.judgment
        yield JudgmentMeasure(judgment.verdict if judgment else NO_VERDICT), 1
        dial = judged_dial(reviewed.run)
        if judgment and dial:
            yield NamedDialMeasure(dial, judgment.verdict), 1

    @classmethod
    def read(cls, period: Period) -> Self:
        totals = period.totals
        judgments = {verdict: totals[JudgmentMeasure(verdict)].total for verdict in _VERDICTS}
        named = sorted(totals.of(NamedDialMeasure), key=lambda measure: (measure.dial, measure.verdict))
        return cls(judgments, [NamedDial(measure.dial, measure.verdict, totals[measure].total) for measure in named])

    def section(self, period: Period) -> Section:
        verdicts = share_rows(self.judgments, NO_VERDICT, words.sentence, JudgmentMeasure, period.link)
        dials = []
        for row in sorted(self.named_dials, key=lambda row: -row.runs):
            runs = period.link(row.runs, NamedDialMeasure(row.dial, row.verdict))
            dials.append([cell(dial_words.label(row.dial), note=[row.verdict]), cell(runs)])
        return Section(
            "judgments",
            "Judgments",
            ["What the postmortems thought of the effort. These are opinions, not yield."],
            [TextTable(["Verdict", "Runs"], verdicts), TextTable(["Dial named", "Runs"], dials)],
        )
