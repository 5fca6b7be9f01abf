"""The measures of what reviews cost, and what one review adds to them."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator

from dialboard.rules.bill_measures import MeterText
from dialboard.rules.charges import charges_of, metered
from dialboard.rules.costs import Spend
from dialboard.rules.measure_keys import Counted, Measure
from dialboard.rules.meters import ReviewKind
from postmortems.parsing.vocabulary import Stage

StageOrAll: TypeAlias = Annotated[Stage | None, BeforeValidator(lambda text: text or None)]
"""None stands for a whole loop, or a verifier."""

Payee: TypeAlias = tuple[str, Stage | None, str]
"""What was paid for: a loop or a verifier, a stage, and a lane. A verifier's lane is an empty string."""


@dataclass(frozen=True)
class SpentMeasure(Measure):
    """Runs in which a review ran, its tokens, and the runs in which those are known in full."""

    topic = "spent"
    title = "Spending"

    review: str
    stage: StageOrAll
    lane: str
    figure: Literal["ran", "tokens", "known"]


@dataclass(frozen=True)
class TokensMeasure(Measure):
    """A review's tokens and findings, in the runs that give both."""

    topic = "tokens"
    title = "Tokens"

    review: str
    stage: StageOrAll
    lane: str
    figure: Literal["spent", "findings"]


@dataclass(frozen=True)
class SecondsMeasure(Measure):
    """A review's time and findings, in the runs that give both."""

    topic = "seconds"
    title = "Time"

    review: str
    stage: StageOrAll
    lane: str
    figure: Literal["spent", "findings"]


@dataclass(frozen=True)
class PayerMeasure(Measure):
    """What a review added to a meter, in the runs that give both its cost and its findings."""

    topic = "payer"
    title = "Cost by model"

    stage: StageOrAll
    meter: MeterText


@dataclass(frozen=True)
class BeyondTokensMeasure(Measure):
    """A review's runs and findings that TokensMeasure lacks, since money can be known where tokens are not.

    A run is `paid` if it gives all its dollars, and `unpaid` if only a flat price can tell what it cost.
    """

    topic = "beyond_tokens"
    title = "Findings without tokens"

    review: str
    stage: StageOrAll
    lane: str
    figure: Literal["paid", "paid_findings", "unpaid", "unpaid_findings"]


@dataclass(frozen=True)
class ModelSeenMeasure(Measure):
    """Runs in which a reviewer had a model, whatever else is known of it."""

    topic = "model_seen"
    title = "With the model"

    model: str


def count_spend(spend: Spend) -> Counted:
    """Yield what a review adds to the measures of cost. A ratio takes only the runs that have both its parts."""
    payee = (spend.review, spend.stage, spend.lane)
    yield SpentMeasure(*payee, "ran"), 1
    if spend.tokens:
        yield SpentMeasure(*payee, "tokens"), spend.tokens.value
        yield SpentMeasure(*payee, "known"), spend.tokens.complete
    if spend.findings is None:
        return
    if spend.tokens and spend.tokens.complete:
        yield TokensMeasure(*payee, "spent"), spend.tokens.value
        yield TokensMeasure(*payee, "findings"), spend.findings
    yield from _count_money(spend, spend.findings)
    if spend.seconds and spend.seconds.complete:
        yield SecondsMeasure(*payee, "spent"), spend.seconds.value
        yield SecondsMeasure(*payee, "findings"), spend.findings


def _count_money(spend: Spend, findings: int) -> Counted:
    payee = (spend.review, spend.stage, spend.lane)
    charges = charges_of(spend)
    if not all(charge.is_known for charge in charges):
        # A flat price is for a lane's whole loop.
        if spend.lane and not spend.stage:
            yield BeyondTokensMeasure(*payee, "unpaid"), 1
            yield BeyondTokensMeasure(*payee, "unpaid_findings"), findings
        return
    kind = ReviewKind.LOOP if spend.lane else ReviewKind.VERIFIER
    for meter, quantity in metered(charges, kind, spend.review, spend.lane).items():
        yield PayerMeasure(spend.stage, str(meter)), quantity
    if not (spend.tokens and spend.tokens.complete):
        yield BeyondTokensMeasure(*payee, "paid"), 1
        yield BeyondTokensMeasure(*payee, "paid_findings"), findings
