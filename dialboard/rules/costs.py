"""What the reviews of one run cost. Run totals are mostly the overseer's cache reads, so they are never used."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from postmortems.parsing import Run
from postmortems.parsing.vocabulary import Loop, NoCount, Stage, Verifier

from .outlays import MIXED, Accounts, Outlay, RunAccounts
from .yields import Answer, answers, missing_from_verifier

RunAnswers: TypeAlias = Mapping[tuple[Loop, Stage], list[Answer]]


@dataclass(frozen=True)
class Amount:
    """Tokens or seconds. One that is not `complete` is a lower bound."""

    value: int
    complete: bool


@dataclass(frozen=True)
class Spend:
    """One review's cost beside what it found: a lane in a loop, a lane in one stage, or a verifier.

    `findings` is None unless every pass answered. A verifier has no `lane`. `accounts` are the rival accounts of it.
    """

    review: str
    stage: Stage | None
    lane: str
    paid_by: str
    passes: int
    findings: int | None
    failed: bool
    tokens: Amount | None
    seconds: Amount | None
    model: str
    effort: str
    accounts: Sequence["Account"]


@dataclass(frozen=True)
class Account:
    """The rows of one account. It is not `whole` if other rows may belong in it."""

    rows: list[Outlay]
    whole: bool = True

    @property
    def tokens(self) -> Amount | None:
        """A review that ran cost something, so a zero is a placeholder."""
        total = 0
        complete = self.whole
        for row in self.rows:
            total += row.tokens or 0
            if row.lower_bound or not row.tokens:
                complete = False
        return Amount(total, complete) if total else None

    @property
    def has_classes(self) -> bool:
        return bool(self.rows) and all(row.usage for row in self.rows)

    @property
    def seconds(self) -> Amount | None:
        known = [row.seconds for row in self.rows if row.seconds]
        return Amount(sum(known), self.whole and len(known) == len(self.rows)) if known else None


def all_answers(run: Run) -> RunAnswers:
    return {(loop, stage): answers(run, loop, stage) for loop in run.loops for stage in Stage}


def spends_from(accounts: RunAccounts, run_answers: RunAnswers) -> list[Spend]:
    """Return each lane's spending in a whole loop and in each of its stages, then each verifier's."""
    run = accounts.run
    found: list[Spend] = []
    for loop in run.loops:
        for lane in run.lanes_in(loop):
            found += _lane_spends(run, loop, lane, _answers_of(run_answers, loop, lane), accounts.of_loop[loop])
    for verifier in run.verifiers:
        if _may_have_run(run, verifier):
            found.append(_verifier_spend(run, verifier, accounts.of_verifier[verifier]))
    return found


def _answers_of(run_answers: RunAnswers, loop: Loop, lane: str) -> dict[Stage, Answer]:
    by_stage = {}
    for stage in Stage:
        for answer in run_answers[loop, stage]:
            if answer.lane == lane:
                by_stage[stage] = answer
    return by_stage


def _may_have_run(run: Run, verifier: Verifier) -> bool:
    count = run.verifier_count(verifier)
    if count is NoCount.NOT_RUN:
        return False
    return isinstance(count, int) or run.setting_of(verifier) is not None


def _verifier_spend(run: Run, verifier: Verifier, accounts: Accounts) -> Spend:
    count = run.verifier_count(verifier)
    by_role = Account([row for row in accounts.by_role if row.tokens])
    agents = Account(accounts.agents)
    model = _one(row.model for row in agents.rows)
    paid_by = _one(row.lane for row in [*accounts.by_role, *accounts.agents])
    return Spend(
        review=verifier,
        stage=None,
        lane="",
        paid_by=paid_by,
        passes=1,
        findings=count if isinstance(count, int) and not missing_from_verifier(run, verifier) else None,
        failed=NoCount.FAILED in missing_from_verifier(run, verifier),
        tokens=best_tokens([by_role, agents]),
        seconds=agents.seconds,
        model=model,
        effort=_one(row.effort for row in agents.rows),
        accounts=[by_role, agents],
    )


def _lane_spends(run: Run, loop: Loop, lane: str, by_stage: dict[Stage, Answer], of_loop: Accounts) -> Iterator[Spend]:
    """Yield a lane's spending in the whole loop, then in each stage. Only `reviews` can be split by stage."""
    if not by_stage:
        return
    own = of_loop.of_lane(lane)
    due = {stage: run.passes_due(loop, stage, lane) or 1 for stage in by_stage}
    if loop in run.partly_seen:
        # A measurement says nothing of the passes that it didn't see, so none is missing from it.
        due = dict.fromkeys(due, 0)
    # Spending that belongs to no known lane may be this one's.
    by_role = Account(own.by_role, whole=all(row.lane or not row.tokens for row in of_loop.by_role))
    agents = Account(own.agents, whole=all(row.lane for row in of_loop.agents))

    listed = _listed(own.listed, sum(due.values()))
    yield _lane_spend(loop, None, list(by_stage.values()), [listed, by_role, agents], own.agents)
    for stage, answer in by_stage.items():
        listed = _listed(_in_stage(own.listed, stage), due[stage])
        yield _lane_spend(loop, stage, [answer], [listed], own.agents)


def _listed(rows: list[Outlay], due: int) -> Account:
    """Every row costs, but two reviewers or two attempts in one pass don't make up for a pass that is missing."""
    return Account(rows, whole=len({row.pass_id for row in rows}) >= due)


def _in_stage(rows: list[Outlay], stage: Stage) -> list[Outlay]:
    return [row for row in rows if row.stage is stage]


def _lane_spend(
    loop: Loop, stage: Stage | None, lane_answers: list[Answer], accounts: list[Account], agents: list[Outlay]
) -> Spend:
    """The first of `accounts` is the listed reviews. Where they name no model or effort, the `agents` may."""
    lane = lane_answers[0].lane
    model, effort = _model_and_effort(accounts[0].rows, agents)
    answered = all(answer.complete for answer in lane_answers)
    return Spend(
        review=loop,
        stage=stage,
        lane=lane,
        paid_by=lane,
        passes=sum(answer.passes for answer in lane_answers),
        findings=sum(answer.findings for answer in lane_answers) if answered else None,
        failed=any(NoCount.FAILED in answer.missing for answer in lane_answers),
        tokens=best_tokens(accounts),
        seconds=_best([account.seconds for account in accounts]),
        model=model,
        effort=effort,
        accounts=accounts,
    )


def _model_and_effort(listed: list[Outlay], agents: list[Outlay]) -> tuple[str, str]:
    model = _one(row.model for row in listed) or _one(row.model for row in agents)
    effort = _one(row.effort for row in listed) or _one(row.effort for row in agents)
    return model, effort


def best_tokens(accounts: Sequence[Account]) -> Amount | None:
    """Return the tokens of the best account. One that gives every row's classes has counted them, so it comes first."""
    exact_first = sorted(accounts, key=lambda account: not account.has_classes)
    return _best([account.tokens for account in exact_first])


def _best(amounts: list[Amount | None]) -> Amount | None:
    """Return the first that is complete, or else the largest. They describe the same spending."""
    known = [amount for amount in amounts if amount]
    for amount in known:
        if amount.complete:
            return amount
    return max(known, key=lambda amount: amount.value, default=None)


def _one(names: Iterable[str | None]) -> str:
    """Return the one name that is given, MIXED for several, or an empty string for none."""
    known = {name for name in names if name}
    if len(known) > 1:
        return MIXED
    return known.pop() if known else ""
