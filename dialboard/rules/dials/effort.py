"""One role's reasoning effort."""

from collections.abc import Iterator
from dataclasses import dataclass

from dialboard.rules.costs import Amount
from dialboard.rules.loops import is_agent_loop
from dialboard.rules.names import titled
from dialboard.rules.yields import Span
from postmortems.parsing import Run
from postmortems.parsing.record import Review
from postmortems.parsing.vocabulary import PLAN, POST_PR, Loop

from .base import NOTHING, Dial, RunFacts, Trial, Value, added, result_of, slot_of
from .lanes import found_beyond

REVIEWERS = {PLAN: "plan_reviewer", POST_PR: "code_reviewer"}


def reviewer_of(loop: Loop) -> str:
    """Return the role behind a loop's reviews, where the record names none."""
    return REVIEWERS.get(loop) or f"{loop.removesuffix('_review')[:50].rstrip('_')}_reviewer"


def roles_with_effort(run: Run) -> set[str]:
    named = {agent.role for agent in run.agents if agent.role and agent.effort}
    reviewers = {reviewer_of(review.loop) for review in run.reviews if review.effort and is_agent_loop(review.loop)}
    return named | reviewers


@dataclass(frozen=True)
class ShadowPair:
    """A review at `effort`, and a shadow that repeated it at a lower one."""

    review: Review
    shadow: Review
    effort: Value

    @property
    def answered(self) -> bool:
        return _answered(self.review) and _answered(self.shadow)

    def lacked(self, facts: RunFacts) -> Span:
        """Count what the review found and the shadow did not."""
        span = found_beyond(facts, [self.review], [self.shadow])
        return span if _answered(self.shadow) else Span(0, span.high)

    @property
    def more_tokens(self) -> Amount | None:
        # A lower bound on the shadow's tokens gives none on the difference.
        if self.shadow.tokens_lower_bound:
            return None
        return _difference(self.review.tokens, self.shadow.tokens, complete=not self.review.tokens_lower_bound)

    @property
    def more_seconds(self) -> Amount | None:
        return _difference(self.review.wall_clock_s, self.shadow.wall_clock_s, complete=True)


def _answered(review: Review) -> bool:
    return review.found is not None and not review.failed


def _difference(real: int | None, shadow: int | None, complete: bool) -> Amount | None:
    if not real or not shadow:
        return None
    return Amount(real - shadow, complete)


def _same_model(review: Review, shadow: Review) -> bool:
    named = {review.model, shadow.model, *review.models, *shadow.models} - {None}
    return len(named) < 2


class EffortDial(Dial):
    ladder = ("low", "medium", "high", "xhigh", "max")
    group = "Effort"
    unset = "high"
    needs_shadow = True
    key_to_add = "a shadow review of the same pass at the lower effort, under reviews"

    def __init__(self, role: str) -> None:
        self.role = role
        self.name = f"effort.{role}"
        self.label = f"{titled(role)} effort"

    @property
    def heading(self) -> str:
        return titled(self.role)

    def ran_at(self, facts: RunFacts) -> Value | None:
        """Return the role's effort: the lowest, where its dispatches differ."""
        of_reviews = [review.effort for review in self._reviews(facts) if review.steered]
        of_agents = [agent.effort for agent in facts.run.agents if agent.role == self.role]
        return self._lowest(of_reviews) or self._lowest(of_agents)

    def vouches_for(self, facts: RunFacts, expected: Value | None) -> Value:
        efforts = [pair.effort for pair in self.pairs(facts)]
        return min(efforts, key=self.rank, default=self.ladder[0])

    def skipped(self, facts: RunFacts, planned: Value) -> bool:
        return False

    def is_seen_in(self, facts: RunFacts) -> bool:
        return bool(self._reviews(facts))

    def trials(self, facts: RunFacts, expected: Value | None) -> Iterator[Trial]:
        pairs = self.pairs(facts)
        for target in self.ladder:
            at_target = [pair for pair in pairs if pair.shadow.effort == target]
            if at_target:
                yield _trial(facts, target, at_target)

    def _lowest(self, stated: list[str | None]) -> Value | None:
        for effort in self.ladder:
            if effort in stated:
                return effort
        return None

    def _reviews(self, facts: RunFacts) -> list[Review]:
        its_loop = facts.attribution.review_of(self.role, facts.run)
        reviews = []
        for review in facts.run.reviews:
            if review.loop == its_loop or reviewer_of(review.loop) == self.role:
                reviews.append(review)
        return reviews

    def pairs(self, facts: RunFacts) -> list[ShadowPair]:
        """Pair each review with its shadows at a lower effort. Another lane's or model's says nothing of effort."""
        reviews = self._reviews(facts)
        real = {(review.loop, slot_of(review), review.lane): review for review in reviews if review.steered}
        pairs = []
        for shadow in reviews:
            if not shadow.shadow or shadow.effort not in self.ladder:
                continue
            review = real.get((shadow.loop, slot_of(shadow), shadow.lane))
            if review is None or not _same_model(review, shadow):
                continue
            effort = self._lowest([review.effort]) or self.ran_at(facts)
            if effort and self.is_below(shadow.effort, effort):
                pairs.append(ShadowPair(review, shadow, effort))
        return pairs


def _trial(facts: RunFacts, target: Value, pairs: list[ShadowPair]) -> Trial:
    findings = NOTHING
    for pair in pairs:
        findings += pair.lacked(facts)
    result = result_of(findings, all(pair.answered for pair in pairs))
    tokens = added(pair.more_tokens for pair in pairs)
    seconds = added(pair.more_seconds for pair in pairs)
    return Trial(target, result, findings, tokens, seconds)
