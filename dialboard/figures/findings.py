"""How many different findings there were, and which of them only one reviewer had."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

from dialboard.rules.loops import agent_loops
from dialboard.rules.measure_keys import Counted, Measure, Totals
from dialboard.rules.meters import GAPS, ReviewKind
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.yields import Answer, Span, ids
from postmortems.parsing import Run
from postmortems.parsing.vocabulary import BOTS, Stage

from .base import Figure, Period, review_order
from .coverage import CoverageFigure
from .verifiers import VerifiersFigure

_NONE = Span(0, 0)


@dataclass(frozen=True)
class FindingsMeasure(Measure):
    """Findings, each once however many lanes had it. The `uncosted` ones are of reviews whose cost is unknown."""

    topic = "findings"
    title = "Findings"

    figure: Literal["low", "high", "uncosted_low", "uncosted_high"]


@dataclass(frozen=True)
class OwnFindingsMeasure(Measure):
    """A reviewer's runs with a count, and its findings that no other had. A verifier's lane is an empty string."""

    topic = "own"
    title = "Only this reviewer"

    review: str
    lane: str
    figure: Literal["answered", "low", "high", "uncosted_low", "uncosted_high"]


@dataclass(frozen=True)
class FindingsTotal:
    """Counts with no ids give a range. It is a `lower_bound` where some review has no count."""

    low: int
    high: int
    lower_bound: bool


@dataclass(frozen=True)
class ReviewerYield:
    """A lane in a loop or, with no `lane`, a verifier. `runs` are those in which it gave a count."""

    review: str
    lane: str | None
    runs: int
    only_low: int
    only_high: int

    @property
    def found_alone(self) -> OwnFindingsMeasure:
        """The measure of the runs in which it may have had a finding to itself."""
        return OwnFindingsMeasure(self.review, self.lane or "", "high")

    def with_known_cost(self, totals: Totals) -> Span:
        """Return its own findings in the runs that say what it cost."""
        low = totals[OwnFindingsMeasure(self.review, self.lane or "", "uncosted_low")].total
        high = totals[OwnFindingsMeasure(self.review, self.lane or "", "uncosted_high")].total
        return Span(self.only_low - low, self.only_high - high)


@dataclass(frozen=True)
class FindingsFigure(Figure):
    findings: FindingsTotal | None
    reviewers: list[ReviewerYield]

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        costed = _costed_reviewers(reviewed)
        costed_reviews = {review for review, _ in costed}
        for review, found in _found_by_review(reviewed):
            yield FindingsMeasure("low"), found.low
            yield FindingsMeasure("high"), found.high
            if review not in costed_reviews:
                yield FindingsMeasure("uncosted_low"), found.low
                yield FindingsMeasure("uncosted_high"), found.high
        for reviewer, alone in _found_alone(reviewed).items():
            yield OwnFindingsMeasure(*reviewer, "answered"), 1
            yield OwnFindingsMeasure(*reviewer, "low"), alone.low
            yield OwnFindingsMeasure(*reviewer, "high"), alone.high
            if reviewer not in costed:
                yield OwnFindingsMeasure(*reviewer, "uncosted_low"), alone.low
                yield OwnFindingsMeasure(*reviewer, "uncosted_high"), alone.high

    @classmethod
    def read(cls, period: Period) -> Self:
        totals = period.totals
        answered = [measure for measure in totals.of(OwnFindingsMeasure) if measure.figure == "answered"]
        answered.sort(key=lambda measure: (review_order(measure.review), measure.lane))
        if not answered:
            return cls(None, [])
        low = totals[FindingsMeasure("low")].total
        high = totals[FindingsMeasure("high")].total
        reviewers = [_read_reviewer(totals, measure) for measure in answered]
        return cls(FindingsTotal(low, high, _lacks_a_count(period)), reviewers)


def findings_with_known_cost(totals: Totals) -> Span:
    """Return the findings of the loops and verifiers whose records say what they cost."""
    low = totals[FindingsMeasure("low")].total - totals[FindingsMeasure("uncosted_low")].total
    high = totals[FindingsMeasure("high")].total - totals[FindingsMeasure("uncosted_high")].total
    return Span(low, high)


def _costed_reviewers(reviewed: ReviewedRun) -> set[tuple[str, str]]:
    """Return the review and the lane of each reviewer for which the run gives some cost."""
    costed = set()
    for expense in reviewed.expenses:
        if expense.kind is not ReviewKind.SHADOW and any(meter.unit not in GAPS for meter in expense.spending):
            costed.add((expense.review, expense.lane))
    return costed


def _verifiers_findings(run: Run) -> Iterator[tuple[str, Span]]:
    for verifier in run.verifiers:
        count = run.verifier_count(verifier)
        if isinstance(count, int):
            yield verifier, Span(count, count)


def _found_by_review(reviewed: ReviewedRun) -> Iterator[tuple[str, Span]]:
    for loop in agent_loops(reviewed.run):
        for stage in Stage:
            yield loop, _different_findings(reviewed.run, reviewed.answers[loop, stage])
    if BOTS in reviewed.run.loops:
        bots = reviewed.bots.overlap
        yield BOTS, bots.missed(going=bots.lanes).span
    yield from _verifiers_findings(reviewed.run)


def _different_findings(run: Run, answers: list[Answer]) -> Span:
    """Count a stage's findings, each once. One with no id may be new, or the same as another lane's."""
    named: set[str] = set()
    without_id = 0
    most = 0
    for answer in answers:
        if answer.findings:
            its_ids = ids(run, answer.reviews)
            named |= its_ids
            without_id += answer.findings - len(its_ids)
            most = max(most, answer.findings)
    return Span(max(len(named), most), len(named) + without_id)


def _found_alone(reviewed: ReviewedRun) -> dict[tuple[str, str], Span]:
    """Return what only each reviewer found, by its review and lane. One that gave no count is left out."""
    alone = {(verifier, ""): found for verifier, found in _verifiers_findings(reviewed.run)}
    for (loop, stage), answers in reviewed.answers.items():
        for answer in answers:
            if isinstance(answer.count, int):
                in_stage = reviewed.only(loop, stage, answer) if answer.count else _NONE
                alone[loop, answer.lane] = alone.get((loop, answer.lane), _NONE) + in_stage
    return alone


def _read_reviewer(totals: Totals, answered: OwnFindingsMeasure) -> ReviewerYield:
    low = totals[OwnFindingsMeasure(answered.review, answered.lane, "low")].total
    high = totals[OwnFindingsMeasure(answered.review, answered.lane, "high")].total
    return ReviewerYield(answered.review, answered.lane or None, totals[answered].total, low, high)


def _lacks_a_count(period: Period) -> bool:
    if any(period.figure(CoverageFigure).coverage.partial_loops.values()):
        return True
    return any(verifier.no_answer for verifier in period.figure(VerifiersFigure).verifiers)
