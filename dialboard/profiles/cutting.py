"""What cuts would have done to the runs of a scope, for the planner, its routes, the ledger and the report."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.functional import cached_property

from dialboard.rules.bills import Bill
from dialboard.rules.cuts import Cut, CutReplay, bots_in
from dialboard.rules.cuts.cut import NO_ZONE_ROW, Lowered
from dialboard.rules.cuts.past_runs import PastRuns
from dialboard.rules.cuts.search import BestCombinations, best_combinations
from dialboard.rules.cuts.singles import BotCuts, SingleCuts
from dialboard.rules.measure_keys import Totals
from dialboard.tallies.bills import bill_of
from dialboard.tallies.scope import UNKNOWN, Scope
from dialboard.tallies.sheets import run_batches

from .board import Board


class CutPlanner:
    """The cuts of one scope. Each part is read when it is first needed.

    `singles` come from the tallies, and take no longer as runs grow. The rest reads each run's sheet.
    """

    def __init__(self, scope: Scope, board: Board | None = None, bill: Bill | None = None) -> None:
        self.scope = scope
        self.board = board or Board()
        self.bill = bill or bill_of(scope)
        self._bots_may_go: dict[frozenset[str], bool] = {frozenset(): True}

    @cached_property
    def singles(self) -> SingleCuts:
        board = self.board
        of_all_runs = not (self.scope.filters or self.scope.other_than)
        primary = board.ingest_settings.primary_lane
        bots = BotCuts(board.bots, lambda cut: self.replay([cut]))
        return SingleCuts(self._totals_by_row(), board.outline, self.bill, board.lanes, primary, of_all_runs, bots)

    @cached_property
    def past(self) -> PastRuns:
        return PastRuns(run_batches(self.scope), self.board.outline, self.singles.pricer, self.board.bots.off)

    @cached_property
    def combinations(self) -> BestCombinations:
        return best_combinations(self.past, self.singles.ranked, self.allows)

    def allows(self, row: str, lowered: Lowered) -> bool:
        """Say whether these settings leave each of a row's loops a lane, and no two bots that go need each other."""
        going = bots_in(lowered)
        if going not in self._bots_may_go:
            self._bots_may_go[going] = not self.board.bot_evidence.why_not_off(going)
        return self._bots_may_go[going] and self.singles.row_lanes.keeps_a_lane(row, lowered)

    def replay(self, cuts: Sequence[Cut]) -> CutReplay:
        """Return what these cuts would have done together, with each finding and each token counted once."""
        return self.past.replay(cuts)

    def best(self, share: float) -> CutReplay | None:
        """Return the combination that misses least of those that save this share of the bill, if any does."""
        point = self.combinations.reaching(share)
        return self.replay(self.in_rank_order(point.cuts)) if point else None

    def in_rank_order(self, cuts: Iterable[Cut]) -> list[Cut]:
        chosen = set(cuts)
        return [single.changes[0] for single in self.singles.ranked if single.changes[0] in chosen]

    def scope_of(self, profile: str) -> Scope | None:
        """Return the scope's runs that a cut in this row applies to, or None if its filters leave out that row."""
        if not profile:
            return self.scope
        row = Scope(zone=UNKNOWN) if profile == NO_ZONE_ROW else self.board.scope(profile)
        scope = self.scope
        if scope.zone not in ("", row.zone) or scope.change_type in row.other_than:
            return None
        if row.change_type and (scope.change_type not in ("", row.change_type) or row.change_type in scope.other_than):
            return None
        other_than = tuple(dict.fromkeys(scope.other_than + row.other_than))
        return replace(scope, zone=row.zone, change_type=row.change_type or scope.change_type, other_than=other_than)

    def _totals_by_row(self) -> dict[str, Totals]:
        by_row = {}
        for row in [*self.board.outline.rows, NO_ZONE_ROW]:
            scope = self.scope_of(row)
            totals = scope.totals() if scope else None
            if totals and totals.sums:
                by_row[row] = totals
        return by_row


def cuts_url(scope: Scope, cuts: Iterable[Cut] = (), goal: float | None = None) -> str:
    """Return the planner's address, with these cuts ticked or with a goal in percent."""
    query = list(period_query(scope).items())
    query += [("cut", str(cut)) for cut in cuts]
    if goal is not None:
        query.append(("goal", f"{goal:g}"))
    return f"{reverse('cuts')}?{urlencode(query, safe=':/')}"


def period_query(scope: Scope) -> dict[str, str]:
    """Return a scope as the planner's address says it. An address that gives no period means the last quarter."""
    if scope.first is None:
        return {"period": "all"} | scope.query
    return scope.query
