"""The single cuts that are worth weighing, from the tallies alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf

from dialboard.rules.bills import Bill
from dialboard.rules.bot_evidence import BotSwitches
from dialboard.rules.dials import LaneDial, dial
from dialboard.rules.lane_sets import KnownLanes
from dialboard.rules.measure_keys import Totals
from dialboard.rules.table import Table
from postmortems.parsing.vocabulary import SINGLE

from .cut import NO_ZONE_ROW, Cut, CutReplay, DialTarget, bots_in
from .lanes_left import RowLanes
from .measures import tallied_savings
from .savings import SavingPricer
from .sums import ReplaySums


@dataclass(frozen=True)
class BotCuts:
    """The tallies take every bot for a cover. So once one is off, a cut of another needs the runs' sheets."""

    switches: BotSwitches
    replay_from_sheets: Callable[[Cut], CutReplay]


class SingleCuts:
    """Each lower setting that some run was judged on, in each row and in all runs."""

    def __init__(
        self,
        by_row: Mapping[str, Totals],
        table: Table,
        bill: Bill,
        lanes: KnownLanes,
        primary: str,
        of_all_runs: bool,
        bots: BotCuts,
    ) -> None:
        """`by_row` has the sums of each row of the table, and of NO_ZONE_ROW."""
        self.table = table
        self._bots = bots
        self._by_row = {row: tallied_savings(totals) for row, totals in by_row.items()}
        staying: set[str] = set()
        seen_bots: set[str] = set()
        for tallied in self._by_row.values():
            staying |= tallied.staying
            seen_bots |= tallied.bots
        self.pricer = SavingPricer(bill, lanes, staying, of_all_runs)
        lanes_by_row = {row: tallied.lanes for row, tallied in self._by_row.items()}
        self.row_lanes = RowLanes(lanes_by_row, primary, frozenset(seen_bots - bots.switches.off))

    @cached_property
    def ranked(self) -> list[CutReplay]:
        """The cuts that the search may combine, those that miss least for their saving first."""
        return [replayed for replayed in self._offered if not replayed.at_most]

    @cached_property
    def lighter_checks(self) -> list[CutReplay]:
        """The cuts that only make a check lighter. All that is known of their saving is its upper end."""
        return [replayed for replayed in self._offered if replayed.at_most]

    @cached_property
    def already_made(self) -> list[Cut]:
        """The cuts that these runs could be judged on, and that the table has since gone down by."""
        made = []
        for target, rows in self._rows_judged.items():
            made += [Cut(*target, row) for row in rows if self._went_down_to(row, target)]
        return sorted(made, key=str)

    @property
    def floors_protect(self) -> bool:
        """Whether a floor keeps any run from any lower setting."""
        protected = 0
        for tallied in self._by_row.values():
            protected += sum(sums.protected for sums in tallied.by_target.values())
        return protected > 0

    def replay(self, cut: Cut) -> CutReplay:
        """Return the replay of any one cut, in a row of the table or in all runs."""
        bot = bots_in([cut])
        if bot and self._bots.switches.off - bot:
            return self._bots.replay_from_sheets(cut)
        sums = ReplaySums()
        for row, tallied in self._by_row.items():
            if cut.profile in ("", row) and cut.target in tallied.by_target:
                sums.add(tallied.by_target[cut.target])
        flat_money = 0.0 if cut.profile else self.pricer.flat_money([frozenset([cut.target])])
        return self.pricer.priced([cut], sums, flat_money)

    @cached_property
    def _offered(self) -> list[CutReplay]:
        offered = []
        for target, rows in self._rows_judged.items():
            offered += self._cuts_to(target, rows)
        possible = [self.replay(cut) for cut in offered if not self.row_lanes.empties_any(cut)]
        return sorted(possible, key=_missed_for_the_saving)

    @cached_property
    def _rows_judged(self) -> dict[DialTarget, list[str]]:
        rows: dict[DialTarget, list[str]] = {}
        for row, tallied in self._by_row.items():
            for target, sums in tallied.by_target.items():
                if sums.judged:
                    rows.setdefault(target, []).append(row)
        return rows

    def _cuts_to(self, target: DialTarget, rows: list[str]) -> list[Cut]:
        """Return the cut in each row, and in all runs where that reaches more than any one row's does."""
        if not dial(target.dial).in_table:
            return [] if self._is_cancelled(target) else [Cut(*target)]
        open_rows = [row for row in rows if not self._is_made(row, target)]
        cuts = [Cut(*target, row) for row in open_rows if row != NO_ZONE_ROW]
        is_only_way = NO_ZONE_ROW in rows or self.pricer.flat_money([frozenset([target])]) > 0
        # Where one row has made the cut, a cut of all runs would promise that row's saving a second time.
        sums_up_rows = len(rows) > 1 and open_rows == rows
        if open_rows and (is_only_way or sums_up_rows):
            cuts.append(Cut(*target))
        return cuts

    def _is_cancelled(self, target: DialTarget) -> bool:
        return not bots_in([target]).isdisjoint(self._bots.switches.cancelled)

    def _is_made(self, row: str, target: DialTarget) -> bool:
        """Say whether the row has made this cut. One that went down to a single review has no lane left to drop."""
        its_dial = dial(target.dial)
        if isinstance(its_dial, LaneDial) and self._went_down_to(row, DialTarget(its_dial.single_or_dual.name, SINGLE)):
            return True
        return self._went_down_to(row, target)

    def _went_down_to(self, row: str, target: DialTarget) -> bool:
        """Say whether a dial-down has taken the row to this setting, or below it."""
        its_dial = dial(target.dial)
        if not any(audit.is_at(row, target.dial) for audit in self.table.audits):
            return False
        return not its_dial.is_below(target.to, self.table.rows[row].get(target.dial))


def _missed_for_the_saving(replayed: CutReplay) -> tuple[float, bool, str]:
    """Return a key to rank by. One is added to the findings, so that a trifle which missed none doesn't lead."""
    [cut] = replayed.changes
    ratio = (replayed.missed.high + 1) / replayed.share_saved if replayed.share_saved else inf
    return round(ratio, 6), isinstance(dial(cut.dial), LaneDial), str(cut)
