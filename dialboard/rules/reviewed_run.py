"""A run with its answers and its spending, each worked out once however many figures ask."""

from functools import cached_property

from postmortems.parsing import Run

from .attribution import Attribution
from .costs import RunAnswers, Spend, all_answers, spends_from
from .outlays import RunAccounts
from .unplaced import Unplaced, unplaced_tokens


class ReviewedRun:
    def __init__(self, run: Run, attribution: Attribution) -> None:
        self.run = run
        self._attribution = attribution

    @cached_property
    def answers(self) -> RunAnswers:
        """What each lane said, by loop and stage."""
        return all_answers(self.run)

    @cached_property
    def spends(self) -> list[Spend]:
        """Each lane's spending in a whole loop and in each of its stages, then each verifier's."""
        return spends_from(self._accounts, self.answers)

    @cached_property
    def unplaced(self) -> list[Unplaced]:
        """The reviewers' tokens that fit no pass."""
        return unplaced_tokens(self._accounts, self.spends)

    @cached_property
    def _accounts(self) -> RunAccounts:
        return RunAccounts(self.run, self._attribution)
