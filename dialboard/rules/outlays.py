"""A run's three accounts of what its reviewers spent, as rows of one form."""

from collections import defaultdict
from dataclasses import dataclass, field

from postmortems.parsing import Run
from postmortems.parsing.record import Agent, Review, Usage
from postmortems.parsing.run import RoleTokens, billed_reviews
from postmortems.parsing.vocabulary import Stage

from .attribution import Attribution, is_reviewer, is_verifier
from .loops import is_agent_loop

MIXED = "mixed"
"""Stands for a model, an effort or a lane where there was more than one."""


@dataclass(frozen=True)
class Outlay:
    """One row of `reviews`, `by_role` or `agents`. `lane` is None where nothing tells whose it was.

    Only a row of `reviews` has a `stage`, and a `pass_id` of its phase and number.
    """

    lane: str | None
    tokens: int | None
    lower_bound: bool
    seconds: int | None = None
    model: str | None = None
    effort: str | None = None
    stage: Stage | None = None
    pass_id: tuple[str | None, int] | None = None
    usage: Usage | None = None
    cost_usd: float | None = None
    cost_lower_bound: bool = False
    list_usd: float | None = None
    list_lower_bound: bool = False

    @property
    def has_dollars(self) -> bool:
        return self.cost_usd is not None or self.list_usd is not None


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


@dataclass(frozen=True)
class _Payroll:
    """Where a role's spending goes. `only_lane` takes what names no lane, in a loop that has just one."""

    accounts: Accounts
    only_lane: str | None = None
    is_verifier: bool = False


class RunAccounts:
    """Sorts a run's rows of spending by the loop or verifier that they paid for.

    `of_others` holds the reviewers that work for no loop or verifier of this run, and `shadows` each loop's shadow
    reviews.
    """

    def __init__(self, run: Run, attribution: Attribution) -> None:
        self.run = run
        self.of_loop: defaultdict[str, Accounts] = defaultdict(Accounts)
        self.of_verifier: defaultdict[str, Accounts] = defaultdict(Accounts)
        self.of_others: defaultdict[str, Accounts] = defaultdict(Accounts)
        self.shadows: defaultdict[str, list[Outlay]] = defaultdict(list)
        self.models: set[str] = set()
        self._attribution = attribution
        # Shadow lanes too, so that what they spent is not put down to another.
        listed = {review.lane for review in run.reviews if review.lane and is_agent_loop(review.loop)}
        self._lanes = listed.union(run.lanes or ())
        for review in billed_reviews(run):
            if not review.not_run:
                self._add_review(review)
        for role_tokens in run.tokens.by_role:
            self._add_role(role_tokens)
        for agent in run.agents:
            self._add_agent(agent)

    def _add_review(self, review: Review) -> None:
        rows = self.shadows[review.loop] if review.shadow else self.of_loop[review.loop].listed
        rows += listed_outlays(review)
        for part in review.parts or [review]:
            self.models.update(_models(part))

    def _add_role(self, spent: RoleTokens) -> None:
        if payroll := self._payroll(spent.role):
            lane = self._lane_of(spent.source) or payroll.only_lane
            payroll.accounts.by_role.append(Outlay(lane, spent.tokens, spent.lower_bound))

    def _add_agent(self, agent: Agent) -> None:
        if payroll := self._payroll(agent.role):
            lane = self._lane_of_agent(agent, payroll)
            payroll.accounts.agents.append(_outlay(agent, lane))
            self.models.update(_models(agent))

    def _payroll(self, role: str | None) -> _Payroll | None:
        """Return where a role's spending goes, or None if it is no reviewer."""
        if not role:
            return None
        review = self._attribution.review_of(role, self.run)
        if review is None:
            return _Payroll(self.of_others[role]) if is_reviewer(role) else None
        has_loop = review in self.run.findings
        # A loop and a verifier may share a name. Then the role says which of them it works for.
        if review in self.run.verifiers and (not has_loop or is_verifier(role)):
            return _Payroll(self.of_verifier[review], is_verifier=True)
        if not has_loop:
            return _Payroll(self.of_others[review])
        lanes = self.run.lanes_in(review)
        return _Payroll(self.of_loop[review], lanes[0] if len(lanes) == 1 else None)

    def _lane_of_agent(self, agent: Agent, payroll: _Payroll) -> str | None:
        """An agent that names the models of several lanes belongs to none of them."""
        if agent.lane and payroll.is_verifier:
            return self._lane_of(agent.lane) or agent.lane
        if agent.lane:
            return agent.lane
        lanes = {self._lane_of(model) or payroll.only_lane for model in _models(agent)}
        if not lanes:
            return payroll.only_lane
        return lanes.pop() if len(lanes) == 1 else None

    def _lane_of(self, model_or_source: str) -> str | None:
        return self._attribution.lane_of(model_or_source, self._lanes)


def listed_outlays(review: Review) -> list[Outlay]:
    """Return a row for each attempt, and for each of a lane's reviewers in the pass, since each has its own model."""
    return [_outlay(part, review.lane, review) for part in review.parts or [review]]


def _outlay(row: Agent | Review, lane: str | None, review: Review | None = None) -> Outlay:
    """Return the outlay of an agent, or of a part of `review`."""
    return Outlay(
        lane=lane,
        tokens=row.tokens,
        lower_bound=row.tokens_lower_bound,
        seconds=row.wall_clock_s,
        model=MIXED if len(_models(row)) > 1 else row.model,
        effort=row.effort,
        stage=review.stage if review else None,
        pass_id=(review.phase, review.number) if review else None,
        usage=row.usage,
        cost_usd=row.cost_usd,
        cost_lower_bound=row.cost_lower_bound,
        list_usd=row.list_usd,
        list_lower_bound=row.list_lower_bound,
    )


def _models(row: Agent | Review) -> list[str]:
    return [row.model] if row.model else row.models
