"""What became of each pull request: merged, reworked, rejected or reverted."""

from dataclasses import dataclass
from typing import Self

from dialboard.display import words
from dialboard.display.blocks import Section, Text, TextTable, cell
from dialboard.rules.measure_keys import Counted, Measure
from dialboard.rules.reviewed_run import ReviewedRun
from postmortems.parsing.vocabulary import Acceptance

from .base import Figure, Period
from .shares import share_rows

NO_OUTCOME = "unknown"
_OUTCOMES = [*map(str, Acceptance), NO_OUTCOME]


@dataclass(frozen=True)
class AcceptanceMeasure(Measure):
    """Runs by what became of their pull request, or `unknown`."""

    topic = "acceptance"
    title = "Acceptance"

    outcome: str


@dataclass(frozen=True)
class ReworkMeasure(Measure):
    """The commits that rework took."""

    topic = "rework_commits"
    title = "With rework commits"


@dataclass(frozen=True)
class RevertedMeasure(Measure):
    """Runs that were undone after they merged."""

    topic = "reverted"
    title = "Reverted"


@dataclass(frozen=True)
class AcceptanceFigure(Figure):
    acceptance: dict[str, int]
    rework_commits: int | None
    runs_with_rework_commits: int
    reverted: int

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        run = reviewed.run
        yield AcceptanceMeasure(run.acceptance or NO_OUTCOME), 1
        yield ReworkMeasure(), run.rework_commits or 0
        yield RevertedMeasure(), bool(run.reverted)

    @classmethod
    def read(cls, period: Period) -> Self:
        totals = period.totals
        rework = totals[ReworkMeasure()]
        return cls(
            acceptance={outcome: totals[AcceptanceMeasure(outcome)].total for outcome in _OUTCOMES},
            rework_commits=rework.total or None,
            runs_with_rework_commits=rework.runs,
            reverted=totals[RevertedMeasure()].total,
        )

    def section(self, period: Period) -> Section:
        link = period.link
        rows = share_rows(self.acceptance, NO_OUTCOME, words.acceptance, AcceptanceMeasure, link)
        if self.reverted:
            name = cell("Reverted", note=["also counted in a row above"])
            rows.append([name, cell(link(self.reverted, RevertedMeasure()))])
        notes: list[Text] = []
        if self.rework_commits:
            partial = self.runs_with_rework_commits < self.acceptance[Acceptance.MERGED_AFTER_REWORK]
            commits = link(words.count(self.rework_commits, "commit"), ReworkMeasure())
            notes.append(["Rework took ", words.at_least(partial), commits, "."])
        intro = ["What became of each pull request, as last recorded."]
        table = TextTable(["Outcome", "Runs"], rows)
        return Section("acceptance", "Acceptance and rework", intro, [table], notes=notes)

    def sentence(self, period: Period) -> Text:
        if not self.reverted:
            return []
        verb = "was" if self.reverted == 1 else "were"
        return [period.link.runs(self.reverted, RevertedMeasure()), f" {verb} reverted after merging."]
