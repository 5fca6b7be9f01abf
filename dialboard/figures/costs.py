"""What each finding cost, in tokens, time and money."""

from collections import defaultdict
from dataclasses import dataclass
from math import inf
from typing import Self

from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, absent, cell, in_a_row, listed, plain
from dialboard.display.charts import Chart, bar_chart
from dialboard.display.links import RunLinks
from dialboard.rules.bill_measures import BillItemMeasure
from dialboard.rules.measure_keys import Counted
from dialboard.rules.meters import Meter, ReviewKind, read_meter
from dialboard.rules.names import in_sentence
from dialboard.rules.rates import per
from dialboard.rules.reviewed_run import ReviewedRun
from postmortems.parsing.vocabulary import Stage

from .base import Figure, Period, review_order
from .cost_measures import (
    BeyondTokensMeasure,
    ModelSeenMeasure,
    Payee,
    PayerMeasure,
    SecondsMeasure,
    SpentMeasure,
    TokensMeasure,
    count_spend,
)
from .ratios import Ratio, RatioMeasures


@dataclass(frozen=True)
class Cost:
    """A lane in a whole loop or in one `stage`, or with no `lane` a verifier."""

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
    def payee(self) -> Payee:
        return self.review, self.stage, self.lane or ""

    @property
    def paid(self) -> TokensMeasure:
        """The measure of the runs that give both its tokens and its findings."""
        return TokensMeasure(*self.payee, "spent")


@dataclass(frozen=True)
class CostsFigure(Figure):
    costs: list[Cost]
    currency: str

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        for spend in reviewed.spends:
            yield from count_spend(spend)
        for model in reviewed.models:
            yield ModelSeenMeasure(model), 1

    @classmethod
    def read(cls, period: Period) -> Self:
        spending: defaultdict[Payee, dict[Meter, int]] = defaultdict(dict)
        for payer in period.totals.of(PayerMeasure):
            meter = read_meter(payer.meter)
            spending[meter.review, payer.stage, meter.lane][meter] = period.totals[payer].total
        payees = {(spent.review, spent.stage, spent.lane) for spent in period.totals.of(SpentMeasure)}
        costs = [_read_cost(period, payee, spending[payee]) for payee in sorted(payees, key=_by_name)]
        return cls(sorted(_worth_showing(costs), key=_cheapest_first), period.currency)

    def section(self, period: Period) -> Section:
        link = period.link
        per_finding = [tokens_per_finding(cost, link) for cost in self.costs]
        columns = {"Review": [_name(cost) for cost in self.costs], "Tokens a finding": per_finding}
        if any(cost.seconds for cost in self.costs):
            beside = zip(self.costs, per_finding, strict=True)
            columns["Time a finding"] = [_time_per_finding(cost, tokens, link) for cost, tokens in beside]
        if any(cost.money_per_finding is not None for cost in self.costs):
            columns["Money a finding"] = [_money(cost, self.currency, link) for cost in self.costs]
        columns["Tokens spent"] = [tokens_spent(cost, link) for cost in self.costs]
        return Section(
            "cost",
            "What each finding cost",
            ["Cheapest first. Reviewers' own tokens, over the runs that give both the cost and the findings."],
            [TextTable.from_columns(columns)],
            "No review is known to have run.",
        )

    def chart(self, period: Period) -> Chart | None:
        bars = []
        for cost in self.costs:
            if cost.tokens and cost.tokens.per_finding:
                bars.append((words.reviewer(*cost.payee), cost.tokens.per_finding, period.link.url(cost.paid)))
        return bar_chart("cost", "Tokens a finding", bars, "tokens a finding") if bars else None

    def sentence(self, period: Period) -> Text:
        by_reviewer: defaultdict[str, list[Text]] = defaultdict(list)
        for cost, tokens in self.quoted():
            quotes = by_reviewer[_reviewer(cost)]
            quotes.append(_quote(cost, tokens, period.link, first=not quotes))
        if not by_reviewer:
            return ["What a finding cost is unknown: no run gives both a reviewer's tokens and its findings."]
        sentences = [[f"The {name}: ", *listed(quotes, last=", "), "."] for name, quotes in by_reviewer.items()]
        return in_a_row(sentences)

    def quoted(self) -> list[tuple[Cost, Ratio]]:
        """Return the costs of whole loops and verifiers. Stages stand in only where none of those has a cost."""
        known = [(cost, cost.tokens) for cost in self.costs if cost.tokens]
        whole = [(cost, tokens) for cost, tokens in known if not cost.stage]
        return whole or known


def tokens_measures(payee: Payee) -> RatioMeasures:
    return RatioMeasures(TokensMeasure(*payee, "spent"), TokensMeasure(*payee, "findings"))


def _seconds_measures(payee: Payee) -> RatioMeasures:
    return RatioMeasures(SecondsMeasure(*payee, "spent"), SecondsMeasure(*payee, "findings"))


def _read_cost(period: Period, payee: Payee, spending: dict[Meter, int]) -> Cost:
    totals = period.totals
    review, stage, lane = payee
    ran = totals[SpentMeasure(*payee, "ran")].total
    tokens = tokens_measures(payee).read(totals)
    money, money_lower_bound = _money_per_finding(period, payee, spending)
    return Cost(
        review=review,
        stage=stage,
        lane=lane or None,
        runs=ran,
        tokens_spent=totals[SpentMeasure(*payee, "tokens")].total or None,
        tokens_spent_lower_bound=totals[SpentMeasure(*payee, "known")].total < ran,
        tokens=tokens,
        seconds=_seconds_measures(payee).read(totals),
        money_per_finding=money,
        money_lower_bound=money_lower_bound,
    )


def _money_per_finding(period: Period, payee: Payee, spending: dict[Meter, int]) -> tuple[float | None, bool]:
    """Return the money a finding at the bill's prices, and whether that is a lower bound.

    `spending` is that of the runs which give both cost and findings. A flat price is shared among all the lane's runs,
    and those that give findings bear their part. It can't be shared among stages.
    """
    totals = period.totals
    review, stage, lane = payee
    findings = totals[TokensMeasure(*payee, "findings")].total
    findings += totals[BeyondTokensMeasure(*payee, "paid_findings")].total
    used = period.bill.price(spending)
    money = per(used.money, findings) if used.money is not None else None
    flat = period.bill.flat_money(review, lane)
    if not flat:
        return money, used.money_lower_bound
    if stage:
        return None, False

    answered = totals[TokensMeasure(*payee, "spent")].runs
    answered += totals[BeyondTokensMeasure(*payee, "paid")].runs + totals[BeyondTokensMeasure(*payee, "unpaid")].runs
    findings += totals[BeyondTokensMeasure(*payee, "unpaid_findings")].total
    if not findings:
        return None, False
    billed = totals[BillItemMeasure(ReviewKind.LOOP, review, lane)].runs
    return (money or 0) + flat * answered / billed / findings, used.money_lower_bound


def _worth_showing(costs: list[Cost]) -> list[Cost]:
    """Later passes are a dial of their own. A first pass is shown only where its whole loop can't be."""
    whole = {(cost.review, cost.lane) for cost in costs if not cost.stage and cost.tokens}
    shown = []
    for cost in costs:
        repeats_its_loop = cost.stage is Stage.PASS1 and (cost.review, cost.lane) in whole
        if not cost.stage or ((cost.tokens or cost.money_per_finding) and not repeats_its_loop):
            shown.append(cost)
    return shown


def _by_name(payee: Payee) -> tuple[object, ...]:
    review, stage, lane = payee
    return review_order(review), stage is not None, stage is Stage.LATER, lane


def _cheapest_first(cost: Cost) -> tuple[float, float]:
    """Reviews that found nothing come after the others, and those whose cost is unknown come last."""
    if not cost.tokens:
        return inf, inf
    return cost.tokens.per_finding or inf, cost.tokens.spent


def _name(cost: Cost) -> TextCell:
    name = words.reviewer(cost.review, None, cost.lane or "")
    return cell(name, note=[words.STAGES[cost.stage]] if cost.stage else ())


def tokens_per_finding(cost: Cost, link: RunLinks) -> TextCell:
    return tokens_measures(cost.payee).cell(cost.tokens, words.tokens, link)


def _time_per_finding(cost: Cost, tokens: TextCell, link: RunLinks) -> TextCell:
    """What it is based on is left out where the tokens beside it have just said the same."""
    time = _seconds_measures(cost.payee).cell(cost.seconds, words.duration, link)
    if cost.seconds and plain(time.note) == plain(tokens.note):
        return cell(*time.text)
    return time


def tokens_spent(cost: Cost, link: RunLinks) -> TextCell:
    note: Text = ["over ", link.runs(cost.runs, SpentMeasure(*cost.payee, "ran"))]
    if cost.tokens_spent is None:
        return absent("unknown", note)
    amount = link(words.tokens(cost.tokens_spent), SpentMeasure(*cost.payee, "tokens"))
    return cell(words.at_least(cost.tokens_spent_lower_bound), amount, note=note)


def _money(cost: Cost, currency: str, link: RunLinks) -> TextCell:
    if cost.money_per_finding is not None:
        runs = cost.paid if cost.tokens else SpentMeasure(*cost.payee, "ran")
        amount = link(words.money(cost.money_per_finding, currency), runs)
        return cell(words.at_least(cost.money_lower_bound), amount)
    if not cost.tokens:
        return absent("unknown")
    return absent("no price" if cost.tokens.findings else "no finding")


def _reviewer(cost: Cost) -> str:
    if cost.lane:
        return f"{words.lane(cost.lane)} lane"
    return in_sentence(words.verifier(cost.review))


def _quote(cost: Cost, tokens: Ratio, link: RunLinks, first: bool) -> list[str | Link]:
    """Return one cost in words. Only a reviewer's first cost says what the numbers are."""
    where = f" {words.in_loop(cost.review)}" if cost.lane else ""
    if cost.stage:
        where += f" ({words.STAGES[cost.stage]})"
    if tokens.per_finding is None:
        return [link(f"{words.tokens(tokens.spent)} tokens", cost.paid), f" for no finding{where}"]
    amount = words.tokens(tokens.per_finding)
    if first:
        return [link(f"{amount} tokens", cost.paid), f" a finding{where}"]
    return [link(amount, cost.paid), where]
