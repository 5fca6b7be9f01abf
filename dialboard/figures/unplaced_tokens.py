"""Reviewers' tokens that fit no pass, and so are in no cost."""

from dataclasses import dataclass
from typing import Literal, Self

from dialboard.display import words
from dialboard.display.blocks import Section, TextCell, TextTable, cell
from dialboard.display.links import RunLinks
from dialboard.rules.measure_keys import Counted, Measure
from dialboard.rules.reviewed_run import ReviewedRun

from .base import Figure, Period, in_order


@dataclass(frozen=True)
class UnplacedMeasure(Measure):
    """Tokens that fit no pass, and the runs in which that number is a lower bound."""

    topic = "unplaced"
    title = "Tokens that fit no pass"

    review: str
    figure: Literal["tokens", "lower_bound"]


@dataclass(frozen=True)
class UnplacedTokens:
    """`review` is the loop or verifier that the reviewer's role works for, or else the role itself."""

    review: str
    runs: int
    tokens: int
    lower_bound: bool


@dataclass(frozen=True)
class UnplacedTokensFigure(Figure):
    unplaced_tokens: list[UnplacedTokens]

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        for review, tokens in reviewed.unplaced.items():
            yield UnplacedMeasure(review, "tokens"), tokens.value
            yield UnplacedMeasure(review, "lower_bound"), not tokens.complete

    @classmethod
    def read(cls, period: Period) -> Self:
        rows = []
        for review in in_order(measure.review for measure in period.totals.of(UnplacedMeasure)):
            tokens = period.totals[UnplacedMeasure(review, "tokens")]
            lower_bounds = period.totals[UnplacedMeasure(review, "lower_bound")]
            rows.append(UnplacedTokens(review, tokens.runs, tokens.total, lower_bounds.runs > 0))
        return cls(rows)

    def section(self, period: Period) -> Section | None:
        if not self.unplaced_tokens:
            return None
        intro = (
            "Reviewers spent these, but the record gives their review no pass, or doesn't tell which lane they were. "
            "They are in none of the costs above."
        )
        rows = [_cells(row, period.link) for row in self.unplaced_tokens]
        return Section("unplaced", "Tokens that fit no pass", [intro], [TextTable(["Review", "Tokens", "In"], rows)])


def _cells(row: UnplacedTokens, link: RunLinks) -> list[TextCell]:
    measure = UnplacedMeasure(row.review, "tokens")
    return [
        cell(words.review(row.review)),
        cell(words.at_least(row.lower_bound), link(words.tokens(row.tokens), measure)),
        cell(link.runs(row.runs, measure)),
    ]
