"""A run's three accounts of what its reviewers spent, as rows of one form."""

from collections import defaultdict
from dataclasses import dataclass, field

from postmortems.parsing import Run
from postmortems.parsing.record import Agent, Review
from postmortems.parsing.run import RoleTokens
from postmortems.parsing.vocabulary import Stage

from .attribution import Attribution, is_reviewer
from .yields import PassId

MIXED = "mixed"
"""Stands for a model, an effort or a lane where there was more than one."""


@dataclass(frozen=True)
class Outlay:
    """One row of `reviews`, `by_role` or `agents`. `lane` is None where nothing tells whose it was."""

    lane: str | None
    tokens: int | None
    lower_bound: bool
    seconds: int | None = None
    model: str | None = None
    effort: str | None = None
    pass_id: PassId | None = None

    @property
    def stage(self) -> Stage | None:
        if self.pass_id is None:
            return None
        _, number = self.pass_id
        return Stage.PASS1 if number == 1 else Stage.LATER


@dataclass
class Accounts:
    """What a record says that one review spent. The three lists describe the same spending, and are never added."""

    listed: list[Outlay] = field(default_factory=list)
    by_role: list[Outlay] = field(default_factory=list)
    agents: list[Outlay] = field(default_factory=list)

    def of_lane(self, lane: str) -> "Accounts":
        return Accounts(_of_lane(self.listed, lane), _of_lane(self.by_role, lane), _of_lane(self.agents, lane))


def _of_lane(outlays: list[Outlay], lane: str) -> list[Outlay]:
    return [outlay for outlay in outlays if outlay.lane == lane]


class RunAccounts:
    """Sorts a run's rows of spending by the loop or verifier that they paid for.

    `of_other_roles` holds the reviewers' roles that name no loop or verifier of the run.
    """

    def __init__(self, run: Run, attribution: Attribution) -> None:
        self.run = run
        self.of_review: defaultdict[str, Accounts] = defaultdict(Accounts)
        self.of_other_roles: defaultdict[str, Accounts] = defaultdict(Accounts)
        self._attribution = attribution
        # Shadow lanes too, so that what they spent is not put down to another.
        self._lanes = {review.lane for review in run.reviews if review.lane}.union(run.lanes or ())
        for review in run.reviews:
            self._add_review(review)
        for role_tokens in run.tokens.by_role:
            self._add_role(role_tokens)
        for agent in run.agents:
            self._add_agent(agent)

    def _add_review(self, review: Review) -> None:
        if not review.shadow:
            outlay = _outlay(review, review.lane, (review.phase, review.number))
            self.of_review[review.loop].listed.append(outlay)

    def _add_role(self, spent: RoleTokens) -> None:
        review = self._attribution.review_of(spent.role, self.run)
        accounts = self._accounts(review, spent.role)
        if accounts:
            lane = self._lane_of(spent.source, review)
            accounts.by_role.append(Outlay(lane, spent.tokens, spent.lower_bound))

    def _add_agent(self, agent: Agent) -> None:
        review = self._attribution.review_of(agent.role, self.run)
        accounts = self._accounts(review, agent.role)
        if accounts:
            accounts.agents.append(_outlay(agent, self._lane_of_agent(agent, review)))

    def _accounts(self, review: str | None, role: str | None) -> Accounts | None:
        """Return where a role's spending goes, or None if it is no reviewer."""
        if review:
            return self.of_review[review]
        if role and is_reviewer(role):
            return self.of_other_roles[role]
        return None

    def _lane_of_agent(self, agent: Agent, review: str | None) -> str | None:
        """An agent that names the models of several lanes belongs to none of them."""
        if agent.lane and review in self.run.verifiers:
            return self._lane_of(agent.lane, review) or agent.lane
        if agent.lane:
            return agent.lane
        lanes = {self._lane_of(model, review) for model in _models(agent)}
        return lanes.pop() if len(lanes) == 1 else None

    def _lane_of(self, name: str | None, review: str | None) -> str | None:
        """Return the lane of a model or a token source. What names no lane goes to a loop's only one."""
        lane = self._attribution.lane_of(name, self._lanes)
        if lane or review not in self.run.findings:
            return lane
        lanes = self.run.lanes_in(review)
        return lanes[0] if len(lanes) == 1 else None


def _models(row: Agent | Review) -> list[str | None]:
    return [row.model]


def _outlay(row: Agent | Review, lane: str | None, pass_id: PassId | None = None) -> Outlay:
    model = MIXED if len(_models(row)) > 1 else row.model
    return Outlay(lane, row.tokens, row.tokens_lower_bound, row.wall_clock_s, model, row.effort, pass_id)
