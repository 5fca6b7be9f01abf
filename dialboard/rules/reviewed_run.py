"""A run with its answers and its spending, each worked out once however many figures ask."""

from functools import cached_property

from postmortems.parsing import Run
from postmortems.parsing.vocabulary import BOTS, Loop, Stage

from .attribution import Attribution
from .bot_overlap import BotFindings, bot_findings
from .costs import Amount, RunAnswers, Spend, all_answers, spends_from
from .expenses import Expense, expenses_from
from .loops import agent_loops, is_agent_loop
from .outlays import RunAccounts
from .unplaced import Leftover, leftovers, unplaced_tokens
from .yields import Answer, Span, only, still_finding


class ReviewedRun:
    def __init__(self, run: Run, attribution: Attribution) -> None:
        self.run = run
        self.attribution = attribution

    @cached_property
    def answers(self) -> RunAnswers:
        """What each lane said, by loop and stage."""
        return all_answers(self.run)

    @cached_property
    def bots(self) -> BotFindings:
        """Which of its bots had which finding."""
        answers: list[Answer] = []
        for stage in Stage:
            answers += self.answers.get((BOTS, stage), [])
        return bot_findings(self.run, answers)

    def only(self, loop: Loop, stage: Stage, mine: Answer) -> Span:
        """Return how many of a lane's findings in a stage no other lane had."""
        if is_agent_loop(loop):
            return only(self.run, mine, self.answers[loop, stage])
        return self.bots.alone(self.run, mine)

    @cached_property
    def at_cap(self) -> dict[Loop, Span]:
        """The loops that reached their cap, and whether the last pass had a finding: 1, 0, or either."""
        capped = {}
        for loop in agent_loops(self.run):
            if last_pass := still_finding(self.run, loop):
                capped[loop] = last_pass
        return capped

    @cached_property
    def spends(self) -> list[Spend]:
        """Each lane's spending in a whole loop and in each of its stages, then each verifier's."""
        return spends_from(self._accounts, self.answers)

    @cached_property
    def whole_spends(self) -> list[Spend]:
        """Each lane's spending in a whole loop, then each verifier's."""
        return [spend for spend in self.spends if spend.stage is None]

    @cached_property
    def unplaced(self) -> dict[str, Amount]:
        """The reviewers' tokens that fit no pass, by the review that their role works for, or else by the role."""
        return unplaced_tokens(self._leftovers)

    @cached_property
    def expenses(self) -> list[Expense]:
        """All that it spent on review, in parts that don't overlap."""
        return expenses_from(self._accounts, self.whole_spends, self._leftovers)

    @property
    def models(self) -> set[str]:
        """The models that its reviewers had."""
        return self._accounts.models

    @cached_property
    def _leftovers(self) -> list[Leftover]:
        return leftovers(self._accounts, self.whole_spends)

    @cached_property
    def _accounts(self) -> RunAccounts:
        return RunAccounts(self.run, self.attribution)
