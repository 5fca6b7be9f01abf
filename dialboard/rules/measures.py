"""The measures of what a run's reviews found and cost."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator

from postmortems.parsing.vocabulary import Stage

from .measure_keys import Measure
from .yields import Result

StageOrAll: TypeAlias = Annotated[Stage | None, BeforeValidator(lambda text: text or None)]
"""None stands for a whole loop, or a verifier."""


@dataclass(frozen=True)
class RunsMeasure(Measure):
    """How many runs there are. An excluded run has no other measure."""

    topic = "runs"
    title = "Runs"

    figure: Literal["all", "excluded"]


@dataclass(frozen=True)
class FoundMeasure(Measure):
    """The findings of a loop or a verifier."""

    topic = "found"
    title = "With findings"

    review: str


@dataclass(frozen=True)
class PartlyCountedMeasure(Measure):
    """Runs in which some count of a loop is missing."""

    topic = "partly_counted"
    title = "With a count missing"

    loop: str


@dataclass(frozen=True)
class LaneMeasure(Measure):
    """What one lane did in one stage of a loop."""

    topic = "lane"
    title = "Lane"

    loop: str
    stage: Stage
    lane: str
    figure: Literal["passes", "findings", "no_answer"]


@dataclass(frozen=True)
class OnlyLaneMeasure(Measure):
    """A lane beside others: all its findings there, and the least and the most that no other lane had."""

    topic = "only"
    title = "Only one lane"

    loop: str
    stage: Stage
    lane: str
    figure: Literal["compared", "findings", "low", "high"]


@dataclass(frozen=True)
class LaterPassesMeasure(Measure):
    """Runs in which a loop had later passes, by what those found."""

    topic = "later"
    title = "Later passes"

    loop: str
    figure: Result | Literal["answered"]


@dataclass(frozen=True)
class CapMeasure(Measure):
    """Runs that reached a loop's cap, and those that certainly or possibly had a finding in the last pass."""

    topic = "cap"
    title = "At the cap"

    loop: str
    cap: int
    figure: Literal["reached", "low", "high"]


@dataclass(frozen=True)
class VerifierMeasure(Measure):
    """What a verifier did."""

    topic = "verifier"
    title = "Verifier"

    verifier: str
    figure: Literal["passes", "findings", "no_answer"]


@dataclass(frozen=True)
class SetAsideMeasure(Measure):
    """Findings of a loop that are no yield."""

    topic = "aside"
    title = "Not yield"

    loop: str
    reason: Literal["lesser", "refuted"]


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
    """A review's tokens, by the model and the lane that price them."""

    topic = "payer"
    title = "Tokens by model"

    review: str
    stage: StageOrAll
    lane: str
    model: str
    paid_by: str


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
class GapMeasure(Measure):
    """Runs whose records leave something unknown."""

    topic = "gap"
    title = "Coverage"

    gap: str


@dataclass(frozen=True)
class MissingKeyMeasure(Measure):
    """Runs whose records lack a key."""

    topic = "key"
    title = "Missing key"

    key: str


@dataclass(frozen=True)
class ShadowMeasure(Measure):
    """What a lane did as a shadow."""

    topic = "shadow"
    title = "In shadow"

    lane: str
    figure: Literal["reviews", "no_answer", "findings"]


ALL_RUNS = RunsMeasure("all")
EXCLUDED_RUNS = RunsMeasure("excluded")
