"""What each verifier found, against what it cost."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from dialboard.display import words
from dialboard.display.blocks import Section, TextCell, TextTable, absent, cell
from dialboard.display.links import RunLinks
from dialboard.rules.measure_keys import Counted, Measure, Totals
from dialboard.rules.rates import Rate, rate
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.yields import missing_from_verifier

from .base import Figure, Period, in_order
from .costs import Cost, CostsFigure, tokens_per_finding, tokens_spent
from .lanes import FoundMeasure
from .no_answers import NO_ANSWER_COLUMNS, Reason, reasons

VerifierCount: TypeAlias = Literal["passes", "findings", "partial", "no_answer"] | Reason


@dataclass(frozen=True)
class VerifierMeasure(Measure):
    """What a verifier did. `partial` are the findings of counts that are only lower bounds."""

    topic = "verifier"
    title = "Verifier"

    verifier: str
    figure: VerifierCount


@dataclass(frozen=True)
class VerifierYield:
    name: str
    runs: int
    findings: int
    partial_findings: int
    runs_with_findings: int
    no_answer: int
    failed: int
    not_recorded: int
    rate: Rate | None

    def measure(self, figure: VerifierCount) -> VerifierMeasure:
        return VerifierMeasure(self.name, figure)


@dataclass(frozen=True)
class VerifiersFigure(Figure):
    verifiers: list[VerifierYield]

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        for verifier in reviewed.run.verifiers:
            count = reviewed.run.verifier_count(verifier)
            missing = missing_from_verifier(reviewed.run, verifier)
            if isinstance(count, int):
                yield VerifierMeasure(verifier, "passes"), 1
                yield VerifierMeasure(verifier, "findings"), count
                yield FoundMeasure(verifier), count
            if isinstance(count, int) and missing:
                yield VerifierMeasure(verifier, "partial"), count
            for reason in reasons(missing):
                yield VerifierMeasure(verifier, "no_answer"), 1
                yield VerifierMeasure(verifier, reason), 1

    @classmethod
    def read(cls, period: Period) -> Self:
        names = in_order(measure.verifier for measure in period.totals.of(VerifierMeasure))
        return cls([_read_verifier(period.totals, name) for name in names])

    def section(self, period: Period) -> Section:
        costs = {cost.review: cost for cost in period.figure(CostsFigure).costs if not cost.lane}
        rows = [_cells(row, costs.get(row.name), period.link) for row in self.verifiers]
        columns = [
            "Verifier",
            "Findings",
            "Caught something in",
            *NO_ANSWER_COLUMNS,
            "Tokens a finding",
            "Tokens spent",
        ]
        return Section(
            "verifiers",
            "Verifiers",
            ["What the verifiers found, against what they cost."],
            [TextTable(columns, rows)],
            "No verifier ran.",
        )


def _read_verifier(totals: Totals, name: str) -> VerifierYield:
    answered = totals[VerifierMeasure(name, "passes")].runs
    findings = totals[VerifierMeasure(name, "findings")]
    return VerifierYield(
        name=name,
        runs=answered,
        findings=findings.total,
        partial_findings=totals[VerifierMeasure(name, "partial")].total,
        runs_with_findings=findings.runs,
        no_answer=totals[VerifierMeasure(name, "no_answer")].total,
        failed=totals[VerifierMeasure(name, "failed")].total,
        not_recorded=totals[VerifierMeasure(name, "not_recorded")].total,
        rate=rate(findings.runs, answered),
    )


def _cells(row: VerifierYield, cost: Cost | None, link: RunLinks) -> list[TextCell]:
    return [
        cell(words.verifier(row.name)),
        _findings(row, link),
        link.rate(row.rate, row.measure("findings"), row.measure("passes")),
        cell(link(row.failed, row.measure("failed"))),
        cell(link(row.not_recorded, row.measure("not_recorded"))),
        tokens_per_finding(cost, link) if cost else absent("unknown"),
        tokens_spent(cost, link) if cost else absent("unknown"),
    ]


def _findings(row: VerifierYield, link: RunLinks) -> TextCell:
    if not row.runs:
        return absent("unknown")
    return cell(words.at_least(row.partial_findings > 0), link(row.findings, row.measure("findings")))
