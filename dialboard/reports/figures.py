"""A report's figures, read from the tallies. Its JSON is these fields."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime, time, timedelta, tzinfo
from math import inf
from typing import Any

from django.conf import settings
from django.urls import reverse

from dialboard.accounts.models import CostSettings
from dialboard.intake.feeds import shortfalls
from dialboard.profiles.advice import Advice, Notice, NoticeKind, advise
from dialboard.profiles.board import Board
from dialboard.rules.compliance import ComplianceStatus
from dialboard.rules.coverage import Gap, Key
from dialboard.rules.measure_keys import Sum, Totals
from dialboard.rules.measures import (
    ALL_RUNS,
    EXCLUDED_RUNS,
    AcceptanceMeasure,
    CapMeasure,
    GapMeasure,
    JudgmentMeasure,
    LaneMeasure,
    LaterPassesMeasure,
    MissingKeyMeasure,
    ModelMeasure,
    NamedDialMeasure,
    OnlyLaneMeasure,
    PartlyCountedMeasure,
    PayerMeasure,
    ReworkMeasure,
    SecondsMeasure,
    SetAsideMeasure,
    SpentMeasure,
    TokensMeasure,
    VerifierMeasure,
)
from dialboard.rules.rates import Rate, per, rate
from dialboard.rules.table_measures import ComplianceMeasure
from dialboard.rules.weeks import Week
from dialboard.rules.yields import Result
from dialboard.studies.selectors import LaneStudy, lane_studies
from dialboard.tallies.scope import Scope
from postmortems.models import Document
from postmortems.parsing.vocabulary import STARTER_LOOPS, STARTER_VERIFIERS, Acceptance, Stage, Verdict

_ORDER: dict[str, int] = {name: position for position, name in enumerate([*STARTER_LOOPS, *STARTER_VERIFIERS, *Stage])}


@dataclass(frozen=True)
class LaneYield:
    loop: str
    stage: Stage
    lane: str
    runs: int
    passes: int
    findings: int
    runs_with_findings: int
    no_answer: int
    only_low: int
    only_high: int
    compared_runs: int
    compared_findings: int
    findings_per_pass: float | None
    rate: Rate | None


@dataclass(frozen=True)
class VerifierYield:
    name: str
    runs: int
    findings: int
    runs_with_findings: int
    no_answer: int
    rate: Rate | None


@dataclass(frozen=True)
class LaterPasses:
    loop: str
    ran: int
    no_answer: int
    rate: Rate | None


@dataclass(frozen=True)
class CappedLoops:
    loop: str
    cap: int
    reached: int
    still_finding_low: int
    still_finding_high: int


@dataclass(frozen=True)
class Ratio:
    """Spending against findings, over the runs that have both."""

    runs: int
    spent: int
    findings: int
    per_finding: float | None


@dataclass(frozen=True)
class Cost:
    review: str
    stage: Stage | None
    lane: str | None
    runs: int
    tokens_spent: int | None
    tokens_spent_lower_bound: bool
    tokens: Ratio | None
    seconds: Ratio | None
    money_per_finding: float | None
    money_lower_bound: bool

    @property
    def subject(self) -> tuple[str, Stage | None, str]:
        return self.review, self.stage, self.lane or ""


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
class NamedDial:
    dial: str
    verdict: str
    runs: int


@dataclass(frozen=True)
class SetAside:
    loop: str
    lesser: int
    refuted: int


@dataclass(frozen=True)
class Coverage:
    """All count runs, but for `unreadable`: the period's documents in the inbox."""

    gaps: dict[str, int]
    partial_loops: dict[str, int]
    missing_keys: dict[str, int]
    best_key: str | None
    excluded: int
    unreadable: int


@dataclass(frozen=True)
class Report:
    week: str
    first_week: str
    filters: dict[str, str]
    so_far: bool
    synthetic: bool
    runs: int
    lanes: list[LaneYield]
    verifiers: list[VerifierYield]
    later_passes: list[LaterPasses]
    capped_loops: list[CappedLoops]
    set_aside: list[SetAside]
    costs: list[Cost]
    currency: str
    models: list[ModelYield]
    judgments: dict[str, int]
    named_dials: list[NamedDial]
    acceptance: dict[str, int]
    rework_commits: int | None
    runs_with_rework_commits: int
    coverage: Coverage
    conduct: dict[str, int]
    advice: Advice
    studies: list[LaneStudy]

    @property
    def scope(self) -> Scope:
        return Scope(Week.parse(self.first_week), Week.parse(self.week), other_than=(), **self.filters)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def figures(self) -> dict[str, Any]:
        """Its JSON without the advice and the studies, which don't move with the week."""
        return {name: value for name, value in self.as_json().items() if name not in ("advice", "studies")}


def build_report(first: Week, last: Week, **filters: str) -> Report:
    scope, board = Scope(first, last, other_than=(), **filters), Board()
    totals, cost_settings = scope.totals(), CostSettings.current()
    sources = [Notice(NoticeKind.SOURCE_FAILING.value, text, reverse("sources")) for text in shortfalls()]
    rework = totals[ReworkMeasure()]
    return Report(
        week=str(last),
        first_week=str(first),
        filters=filters,
        so_far=last >= Week.of(board.today),
        synthetic=settings.DEMO,
        runs=totals[ALL_RUNS].total,
        lanes=[
            _lane(totals, *subject)
            for subject in _in_order({(m.loop, m.stage, m.lane) for m in totals.of(LaneMeasure)})
        ],
        verifiers=[
            _verifier(totals, *subject) for subject in _in_order({(m.verifier,) for m in totals.of(VerifierMeasure)})
        ],
        later_passes=[_later(totals, loop) for loop in sorted({m.loop for m in totals.of(LaterPassesMeasure)})],
        capped_loops=[
            CappedLoops(loop, cap, *(totals[CapMeasure(loop, cap, name)].total for name in ("reached", "low", "high")))
            for loop, cap in sorted({(m.loop, m.cap) for m in totals.of(CapMeasure)})
        ],
        set_aside=[
            SetAside(loop, *(totals[SetAsideMeasure(loop, name)].total for name in ("lesser", "refuted")))
            for loop in sorted({m.loop for m in totals.of(SetAsideMeasure)})
        ],
        costs=_ranked(totals, cost_settings.prices),
        currency=cost_settings.currency,
        models=[
            _model(totals, *subject)
            for subject in _in_order({(m.review, m.model, m.effort) for m in totals.of(ModelMeasure)})
        ],
        judgments={name: totals[JudgmentMeasure(name)].total for name in (*map(str, Verdict), "none")},
        named_dials=[
            NamedDial(dial, verdict, runs)
            for dial in sorted({m.dial for m in totals.of(NamedDialMeasure)})
            for verdict in map(str, Verdict)
            if (runs := totals[NamedDialMeasure(dial, verdict)].total)
        ],
        acceptance={name: totals[AcceptanceMeasure(name)].total for name in (*map(str, Acceptance), "unknown")},
        rework_commits=rework.total or None,
        runs_with_rework_commits=rework.runs,
        coverage=_coverage(totals, first, last, board.ingest_settings.zone),
        conduct={
            name: totals[ComplianceMeasure(name)].total for name in (*map(str, ComplianceStatus), "floors_not_checked")
        },
        studies=lane_studies({m.lane for m in totals.of(LaneMeasure)}),
        advice=advise(board, scope, totals[ComplianceMeasure(ComplianceStatus.BREACH)].total, sources),
    )


def _in_order(subjects: set[Any]) -> list[Any]:
    by_name = sorted(subjects, key=lambda subject: [part or "" for part in subject])
    return sorted(by_name, key=lambda subject: [_ORDER.get(part, -1) for part in subject[:2]])


def _lane(totals: Totals, loop: str, stage: Stage, lane: str) -> LaneYield:
    passes, findings, no_answer = (
        totals[LaneMeasure(loop, stage, lane, x)] for x in ("passes", "findings", "no_answer")
    )
    low, high, compared, shared = (
        totals[OnlyLaneMeasure(loop, stage, lane, x)].total for x in ("low", "high", "compared", "findings")
    )
    return LaneYield(
        loop=loop,
        stage=stage,
        lane=lane,
        runs=passes.runs,
        passes=passes.total,
        findings=findings.total,
        runs_with_findings=findings.runs,
        no_answer=no_answer.total,
        only_low=low,
        only_high=high,
        compared_runs=compared,
        compared_findings=shared,
        findings_per_pass=per(findings.total, passes.total),
        rate=rate(findings.runs, passes.runs),
    )


def _verifier(totals: Totals, name: str) -> VerifierYield:
    passes, findings, no_answer = (totals[VerifierMeasure(name, x)] for x in ("passes", "findings", "no_answer"))
    return VerifierYield(
        name, passes.runs, findings.total, findings.runs, no_answer.total, rate(findings.runs, passes.runs)
    )


def _later(totals: Totals, loop: str) -> LaterPasses:
    hit, no_answer, clean = (totals[LaterPassesMeasure(loop, result)].total for result in Result)
    return LaterPasses(loop, hit + no_answer + clean, no_answer, rate(hit, hit + clean))


def ratio(spent: Sum, findings: Sum) -> Ratio | None:
    return Ratio(spent.runs, spent.total, findings.total, per(spent.total, findings.total)) if spent.runs else None


def _cost(totals: Totals, prices: Mapping[str, float], review: str, stage: Stage | None, lane: str) -> Cost:
    subject = (review, stage, lane)
    ran, spent, known = (totals[SpentMeasure(*subject, figure)].total for figure in ("ran", "tokens", "known"))
    tokens = ratio(totals[TokensMeasure(*subject, "spent")], totals[TokensMeasure(*subject, "findings")])
    payers = [m for m in totals.of(PayerMeasure) if (m.review, m.stage, m.lane) == subject]
    bills = [(prices.get(m.model, prices.get(m.paid_by)), totals[m].total) for m in payers]
    priced = [price * amount / 1e6 for price, amount in bills if price is not None]
    return Cost(
        review=review,
        stage=stage or None,
        lane=lane or None,
        runs=ran,
        tokens_spent=spent or None,
        tokens_spent_lower_bound=known < ran,
        tokens=tokens,
        seconds=ratio(totals[SecondsMeasure(*subject, "spent")], totals[SecondsMeasure(*subject, "findings")]),
        money_per_finding=per(sum(priced), tokens.findings) if priced and tokens else None,
        money_lower_bound=0 < len(priced) < len(bills),
    )


def _ranked(totals: Totals, prices: Mapping[str, float]) -> list[Cost]:
    """Cheapest finding first, then reviews that found nothing, then those whose cost is unknown."""
    costs = [
        _cost(totals, prices, *subject)
        for subject in _in_order({(m.review, m.stage, m.lane) for m in totals.of(SpentMeasure)})
    ]
    whole = {(cost.review, cost.lane) for cost in costs if not cost.stage and cost.tokens}
    # Later passes are a dial of their own. A first pass is shown only where its whole loop can't be.
    shown = [
        cost
        for cost in costs
        if not cost.stage or (cost.tokens and (cost.stage == Stage.LATER or (cost.review, cost.lane) not in whole))
    ]
    return sorted(shown, key=lambda c: (c.tokens.per_finding or inf, c.tokens.spent) if c.tokens else (inf, inf))


def _model(totals: Totals, review: str, model: str, effort: str) -> ModelYield:
    subject = (review, model, effort)
    passes, findings = (totals[ModelMeasure(*subject, figure)] for figure in ("passes", "findings"))
    return ModelYield(
        review=review,
        model=model or None,
        effort=effort or None,
        runs=passes.runs,
        passes=passes.total,
        findings=findings.total,
        rate=rate(findings.runs, passes.runs),
        tokens=ratio(totals[ModelMeasure(*subject, "tokens")], totals[ModelMeasure(*subject, "paid_findings")]),
    )


def _coverage(totals: Totals, first: Week, last: Week, zone: tzinfo) -> Coverage:
    missing = {key: runs for key in Key if (runs := totals[MissingKeyMeasure(key)].total)}
    start = datetime.combine(first.monday, time(), zone)
    end = start + timedelta(weeks=len(first.through(last)))
    inbox = Document.objects.filter(state=Document.State.UNREADABLE, written_at__gte=start, written_at__lt=end)
    ranked = sorted(missing, key=lambda key: (not key.sharpens_figures, -missing[key]))
    return Coverage(
        gaps={str(gap): totals[GapMeasure(gap)].total for gap in Gap},
        partial_loops={str(loop): totals[PartlyCountedMeasure(loop)].total for loop in STARTER_LOOPS},
        missing_keys={str(key): missing[key] for key in ranked},
        best_key=str(ranked[0]) if ranked else None,
        excluded=totals[EXCLUDED_RUNS].total,
        unreadable=inbox.count(),
    )
