"""Yield and cost by model and effort."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from dialboard.display import words
from dialboard.display.blocks import Section, Text, TextCell, TextTable, cell
from dialboard.display.links import RunLinks
from dialboard.rules.measure_keys import Counted, Measure, Totals
from dialboard.rules.rates import Rate, rate
from dialboard.rules.reviewed_run import ReviewedRun

from .base import Figure, Period, review_order
from .lanes import LanesFigure
from .ratios import Ratio, RatioMeasures

Setup: TypeAlias = tuple[str, str, str]
"""A loop or a verifier, a model and an effort. One that is unknown is an empty string."""


@dataclass(frozen=True)
class ModelMeasure(Measure):
    """What a model at an effort did in a loop or a verifier. `paid_findings` are those of runs that give tokens."""

    topic = "model"
    title = "Model and effort"

    review: str
    model: str
    effort: str
    figure: Literal["passes", "findings", "tokens", "paid_findings"]


@dataclass(frozen=True)
class ModelYield:
    review: str
    model: str | None
    effort: str | None
    runs: int
    passes: int
    findings: int
    rate: Rate | None
    tokens: Ratio | None


@dataclass(frozen=True)
class ModelsFigure(Figure):
    models: list[ModelYield]

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        for spend in reviewed.whole_spends:
            if spend.findings is None or not (spend.model or spend.effort):
                continue
            setup = (spend.review, spend.model, spend.effort)
            yield ModelMeasure(*setup, "passes"), spend.passes
            yield ModelMeasure(*setup, "findings"), spend.findings
            if spend.tokens and spend.tokens.complete:
                yield ModelMeasure(*setup, "tokens"), spend.tokens.value
                yield ModelMeasure(*setup, "paid_findings"), spend.findings

    @classmethod
    def read(cls, period: Period) -> Self:
        setups = {(measure.review, measure.model, measure.effort) for measure in period.totals.of(ModelMeasure)}
        ordered = sorted(setups, key=lambda setup: (review_order(setup[0]), setup))
        return cls([_read_model(period.totals, setup) for setup in ordered])

    def section(self, period: Period) -> Section:
        loops = {row.loop for row in period.figure(LanesFigure).lanes}
        rows = []
        for row in self.models:
            name = words.loop(row.review) if row.review in loops else words.verifier(row.review)
            rows.append(_cells(name, row, period.link))
        intro = (
            "Observational: these ran on different changes, and riskier ones get more effort. "
            "Filter by zone to compare."
        )
        return Section(
            "models",
            "By model and effort",
            [intro],
            [TextTable(["Review", "Findings a pass", "Caught something in", "Tokens a finding"], rows)],
            "No run names its reviewers' models. List them under agents or reviews.",
        )


def _tokens_measures(setup: Setup) -> RatioMeasures:
    return RatioMeasures(ModelMeasure(*setup, "tokens"), ModelMeasure(*setup, "paid_findings"))


def _read_model(totals: Totals, setup: Setup) -> ModelYield:
    review, model, effort = setup
    passes = totals[ModelMeasure(*setup, "passes")]
    findings = totals[ModelMeasure(*setup, "findings")]
    return ModelYield(
        review=review,
        model=model or None,
        effort=effort or None,
        runs=passes.runs,
        passes=passes.total,
        findings=findings.total,
        rate=rate(findings.runs, passes.runs),
        tokens=_tokens_measures(setup).read(totals),
    )


def _cells(name: str, row: ModelYield, link: RunLinks) -> list[TextCell]:
    setup = (row.review, row.model or "", row.effort or "")
    passes = ModelMeasure(*setup, "passes")
    findings = ModelMeasure(*setup, "findings")
    basis: Text = [link(row.findings, findings), " in ", link(words.count(row.passes, "pass", "passes"), passes)]
    return [
        cell(name, note=[f"{row.model or 'model unknown'}, {row.effort or 'unknown'} effort"]),
        cell(link(words.decimal(row.findings / row.passes), passes), note=basis),
        link.rate(row.rate, findings, passes),
        _tokens_measures(setup).cell(row.tokens, words.tokens, link),
    ]
