"""What the reviews of one run cost. Run totals are mostly the overseer's cache reads, so they are never used."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from postmortems.parsing import Run, values
from postmortems.parsing.record import Agent, Review
from postmortems.parsing.vocabulary import USUAL_LANES, Loop, NoCount, Stage

from .yields import Answer, answers

MIXED = "mixed"
DEFAULT_ROLES = {
    "plan_review*": "plan",
    "code_review*": "post_pr",
    "post_pr_review*": "post_pr",
    "frontend_verifier": "frontend",
    "qa": "qa_pass",
    "qa_*": "qa_pass",
}
DEFAULT_LANES = {"gpt*": "codex", "o[0-9]*": "codex", "*opus*": "claude", "*sonnet*": "claude", "*haiku*": "claude"}


@dataclass(frozen=True)
class Attribution:
    """Which roles belong to which loop or verifier, and which models and token sources to which lane."""

    roles: Mapping[str, str] = field(default_factory=lambda: DEFAULT_ROLES)
    lanes: Mapping[str, str] = field(default_factory=lambda: DEFAULT_LANES)

    def review_of(self, role: str | None) -> str | None:
        return _first_match(self.roles, role or "")

    def lane_of(self, name: str | None, lanes: Collection[str]) -> str | None:
        """Unless a pattern gives it to one of the run's `lanes`, `gemini-3` goes to the lane that it starts with."""
        if not name:
            return None
        matched = _first_match(self.lanes, name)
        if matched in lanes:
            return matched
        return _starts(name, lanes) or matched or _starts(name, USUAL_LANES)


def _starts(name: str, lanes: Iterable[str]) -> str | None:
    named = [lane for lane in lanes if f"{values.key(name)}_".startswith(f"{values.key(lane)}_")]
    return max(named, key=lambda lane: (len(lane), lane), default=None)


def _named_lanes(run: Run) -> set[str]:
    """Shadow lanes too, so that what they spent is not put down to another."""
    return {*(run.lanes or ()), *(review.lane for review in run.reviews if review.lane)}


def _first_match(patterns: Mapping[str, str], name: str) -> str | None:
    return next((value for pattern, value in patterns.items() if fnmatchcase(name, pattern)), None)


@dataclass(frozen=True)
class Amount:
    value: int
    complete: bool


@dataclass(frozen=True)
class Spend:
    """One review's cost beside what it found: a lane in a loop, a lane in one stage, or a verifier.

    `findings` is None unless every pass answered. A verifier has no `lane`, but its tokens may be `paid_by` one.
    """

    review: str
    stage: Stage | None
    lane: str
    paid_by: str
    passes: int
    findings: int | None
    tokens: Amount | None
    seconds: Amount | None
    model: str
    effort: str


def spends(run: Run, attribution: Attribution) -> Iterator[Spend]:
    for loop in run.loops:
        by_stage = {stage: answers(run, loop, stage) for stage in Stage}
        for lane in run.lanes_in(loop):
            mine = {stage: answer for stage, found in by_stage.items() for answer in found if answer.lane == lane}
            if mine:
                yield from _lane_spends(run, loop, lane, mine, attribution)
    for verifier in run.verifiers:
        count, setting = run.verifier_count(verifier), run.verifiers[verifier]
        if count is NoCount.NOT_RUN or not (setting or isinstance(count, int)):
            continue
        agents = [agent for agent in run.agents if attribution.review_of(agent.role) == verifier]
        roles = [spent for spent in run.tokens.by_role if attribution.review_of(spent.role) == verifier]
        payers = [spent.source for spent in roles] + [agent.lane or agent.model for agent in agents]
        yield Spend(
            review=verifier,
            stage=None,
            lane="",
            paid_by=_one(attribution.lane_of(name, _named_lanes(run)) for name in payers),
            passes=1,
            findings=count if isinstance(count, int) else None,
            tokens=_best(_sum([(spent.tokens, spent.lower_bound) for spent in roles if spent.tokens]), _tokens(agents)),
            seconds=_seconds(agents),
            model=_one(agent.model for agent in agents),
            effort=_one(agent.effort for agent in agents),
        )


def _lane_spends(
    run: Run, loop: Loop, lane: str, mine: dict[Stage, Answer], attribution: Attribution
) -> Iterator[Spend]:
    def lane_of(name: str | None) -> str | None:
        return attribution.lane_of(name, _named_lanes(run)) or (lane if len(run.lanes_in(loop)) == 1 else None)

    reviewers = [(a, a.lane or lane_of(a.model)) for a in run.agents if attribution.review_of(a.role) == loop]
    roles = [(r, lane_of(r.source)) for r in run.tokens.by_role if attribution.review_of(r.role) == loop]
    agents = [agent for agent, its_lane in reviewers if its_lane == lane]
    by_role = [(spent.tokens, spent.lower_bound) for spent, its_lane in roles if its_lane == lane]
    # Spending that belongs to no known lane may be this one's.
    all_placed = all(its_lane for _, its_lane in reviewers)
    all_roles_placed = all(its_lane or not spent.tokens for spent, its_lane in roles)
    listed = [review for review in run.reviews if review.loop == loop and review.lane == lane and not review.shadow]

    def spend(stage: Stage | None, reviews: list[Review]) -> Spend:
        stages = [stage] if stage else list(mine)
        all_listed = len(reviews) >= sum(run.passes_run[loop][each] or 1 for each in stages)
        tokens, seconds = _tokens(reviews, all_listed), _seconds(reviews, all_listed)
        # Agents and roles give a whole loop's cost, which can't be split by stage.
        if stage is None:
            tokens = _best(tokens, _sum(by_role, all_roles_placed), _tokens(agents, all_placed))
            seconds = _best(seconds, _seconds(agents, all_placed))
        answered = all(mine[each].complete for each in stages)
        return Spend(
            review=loop,
            stage=stage,
            lane=lane,
            paid_by=lane,
            passes=sum(mine[each].passes for each in stages),
            findings=sum(mine[each].findings for each in stages) if answered else None,
            tokens=tokens,
            seconds=seconds,
            model=_one(review.model for review in reviews) or _one(agent.model for agent in agents),
            effort=_one(review.effort for review in reviews) or _one(agent.effort for agent in agents),
        )

    yield spend(None, listed)
    for stage in mine:
        yield spend(stage, [review for review in listed if (review.number == 1) == (stage is Stage.PASS1)])


def _sum(parts: Sequence[tuple[int | None, bool]], all_parts: bool = True) -> Amount | None:
    """Parts are (value, is a lower bound). A review that ran cost something, so a zero is a placeholder."""
    if not (total := sum(value or 0 for value, _ in parts)):
        return None
    return Amount(total, all_parts and all(value and not lower_bound for value, lower_bound in parts))


def _tokens(rows: Sequence[Agent | Review], all_parts: bool = True) -> Amount | None:
    return _sum([(row.tokens, row.tokens_lower_bound) for row in rows], all_parts)


def _seconds(rows: Sequence[Agent | Review], all_parts: bool = True) -> Amount | None:
    return _sum([(row.wall_clock_s, False) for row in rows], all_parts)


def _best(*accounts: Amount | None) -> Amount | None:
    """These describe the same spending, so one is chosen: the first that is complete, else the largest."""
    known = [amount for amount in accounts if amount]
    return next((amount for amount in known if amount.complete), max(known, key=lambda a: a.value, default=None))


def _one(names: Iterable[str | None]) -> str:
    known = {name for name in names if name}
    return MIXED if len(known) > 1 else next(iter(known), "")
