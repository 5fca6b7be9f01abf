"""The measures of what reviews cost, and what one review adds to them."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator

from dialboard.rules.costs import Spend
from dialboard.rules.measure_keys import Counted, Measure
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
    """The tokens of TokensMeasure, by the model and the lane that price them."""

    topic = "payer"
    title = "Tokens by model"

    review: str
    stage: StageOrAll
    lane: str
    model: str
    paid_by: str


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
        for charge in spend.charges:
            yield PayerMeasure(*payee, charge.model, charge.lane), charge.tokens
    if spend.seconds and spend.seconds.complete:
        yield SecondsMeasure(*payee, "spent"), spend.seconds.value
        yield SecondsMeasure(*payee, "findings"), spend.findings
