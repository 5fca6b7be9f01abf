"""One role's reasoning effort."""

from collections.abc import Iterator

from dialboard.rules.costs import Amount
from dialboard.rules.yields import Span
from postmortems.parsing.record import Review
from postmortems.parsing.vocabulary import PLAN, POST_PR

from .base import Dial, RunFacts, Trial, Value, added, result_of
from .lanes import beyond

REVIEWERS = {PLAN: "plan_reviewer", POST_PR: "code_reviewer"}
"""The role behind a loop's reviews, where the record names none."""


def effort_roles(work: RunFacts) -> set[str]:
    named = {agent.role for agent in work.run.agents if agent.role and agent.effort}
    return named | {REVIEWERS[review.loop] for review in work.run.reviews if review.effort}


class EffortDial(Dial):
    ladder = ("low", "medium", "high", "xhigh", "max")
    unset = "high"
    needs_shadow = True
    key_to_add = "a shadow review of the same pass at the lower effort, under reviews"

    def __init__(self, role: str) -> None:
        self.role, self.name = role, f"effort.{role}"

    def _reviews(self, work: RunFacts) -> list[Review]:
        loop = work.attribution.review_of(self.role)
        return [review for review in work.run.reviews if loop == review.loop or REVIEWERS[review.loop] == self.role]

    def ran_at(self, work: RunFacts) -> Value | None:
        """The lowest, where its dispatches differ."""
        stated = [review.effort for review in self._reviews(work) if not review.shadow and review.effort in self.ladder]
        stated = stated or [a.effort for a in work.run.agents if a.role == self.role and a.effort in self.ladder]
        return min(stated, key=self.rank, default=None)

    def vouches_for(self, work: RunFacts, expected: Value | None) -> Value:
        return min((effort for _, _, effort in self._pairs(work)), key=self.rank, default=self.ladder[0])

    def skipped(self, work: RunFacts, planned: Value) -> bool:
        return False

    def _pairs(self, work: RunFacts) -> Iterator[tuple[Review, Review, Value]]:
        """Each review with its shadows at a lower effort. Another lane's or model's shadow says nothing of effort."""
        reviews = self._reviews(work)
        shadows = [review for review in reviews if review.shadow and review.effort in self.ladder]
        if not shadows:
            return
        real = {(r.loop, r.phase, r.number, r.lane): r for r in reviews if not r.shadow}
        usual = self.ran_at(work)
        for shadow in shadows:
            if review := real.get((shadow.loop, shadow.phase, shadow.number, shadow.lane)):
                effort = review.effort if review.effort in self.ladder else usual
                same_model = len({review.model, shadow.model} - {None}) < 2
                if effort and same_model and self.rank(shadow.effort) < self.rank(effort):
                    yield review, shadow, effort

    def trials(self, work: RunFacts, expected: Value | None) -> Iterator[Trial]:
        pairs = list(self._pairs(work))
        for target in self.ladder:
            if mine := [(review, shadow) for review, shadow, _ in pairs if shadow.effort == target]:
                findings = sum((_lacked(work, *pair) for pair in mine), Span(0, 0))
                answered = all(_answered(each) for pair in mine for each in pair)
                tokens = added(_more_tokens(*pair) for pair in mine)
                seconds = added(_more(review.wall_clock_s, shadow.wall_clock_s) for review, shadow in mine)
                yield Trial(target, result_of(findings, answered), findings, tokens, seconds)


def _answered(review: Review) -> bool:
    return review.found is not None and not review.failed


def _lacked(work: RunFacts, review: Review, shadow: Review) -> Span:
    span = beyond(work, [review], [shadow])
    return span if _answered(shadow) else Span(0, span.high)


def _more_tokens(review: Review, shadow: Review) -> Amount | None:
    """A lower bound on the shadow's tokens gives none on the difference."""
    return None if shadow.tokens_lower_bound else _more(review.tokens, shadow.tokens, not review.tokens_lower_bound)


def _more(real: int | None, shadow: int | None, complete: bool = True) -> Amount | None:
    return Amount(real - shadow, complete) if real and shadow else None
