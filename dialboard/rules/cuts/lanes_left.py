"""Whether some cuts leave every loop a lane."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from dialboard.rules.dials import LaneDial, LanesDial, dial
from dialboard.rules.lane_holds import loop_of_lanes
from dialboard.rules.names import spelled
from dialboard.rules.table import zone_row
from postmortems.parsing.vocabulary import Loop

from .cut import NO_ZONE_ROW, Cut, DialTarget, Lowered, bots_in, lowest_of


@dataclass(frozen=True)
class RowLanes:
    """The lanes that each row's runs show, by loop, and the `bots` among all the runs that are still on."""

    by_row: Mapping[str, Mapping[Loop, set[str]]]
    primary: str
    bots: frozenset[str] = frozenset()

    def emptied(self, row: str, lowered: Iterable[DialTarget]) -> list[Loop]:
        """Return the loops in which these settings take away every lane that the row's runs had.

        A single review empties no loop that never had the primary lane. Its runs just can't tell what that would find.
        """
        had = self.by_row.get(row, {})
        left = {loop: set(lanes) for loop, lanes in had.items()}
        for target in lowered:
            its_dial = dial(target.dial)
            if isinstance(its_dial, LaneDial) and its_dial.loop in left:
                left[its_dial.loop].discard(its_dial.lane)
            elif isinstance(its_dial, LanesDial) and self.primary in had.get(its_dial.loop, ()):
                left[its_dial.loop] &= {self.primary}
        return [loop for loop, lanes in left.items() if not lanes]

    def keeps_a_lane(self, row: str, lowered: Lowered) -> bool:
        return not self.emptied(row, lowered) and not self.takes_every_bot(lowered)

    def takes_every_bot(self, cuts: Iterable[Cut | DialTarget]) -> bool:
        """Say whether these cuts turn off all of several bots. The last bot can go, but only by itself."""
        return len(self.bots) > 1 and bots_in(cuts) >= self.bots

    def empties_any(self, cut: Cut) -> bool:
        rows = [cut.profile] if cut.profile else self.by_row
        return any(self.emptied(row, [cut.target]) for row in rows)

    def why_no_lane(self, cuts: Sequence[Cut]) -> str:
        """Say which loop these cuts leave with no lane. It is empty if there is none.

        One cut of all runs may take the only lane of some rows, as long as it has other rows to be judged in.
        """
        if self.takes_every_bot(cuts):
            return "That turns off every bot at once, and leaves their loop with no lane."
        for profile in dict.fromkeys([*self.by_row, *(cut.profile for cut in cuts if cut.profile)]):
            row = profile if profile in self.by_row else zone_row(profile)
            lowered = lowest_of(cut for cut in cuts if cut.profile in ("", row, profile))
            for loop in self.emptied(row, lowered):
                if not self._is_spared_elsewhere(loop, lowered, cuts):
                    where = "runs with no zone" if profile == NO_ZONE_ROW else profile
                    return f"That leaves the {spelled(loop)} loop of {where} with no lane."
        return ""

    def _is_spared_elsewhere(self, loop: Loop, lowered: Lowered, cuts: Sequence[Cut]) -> bool:
        on_lanes = [target for target in lowered if loop_of_lanes(dial(target.dial)) == loop]
        if len(on_lanes) > 1 or Cut(*on_lanes[0]) not in cuts:
            return False
        with_loop = [row for row, lanes in self.by_row.items() if loop in lanes]
        return any(loop not in self.emptied(row, on_lanes) for row in with_loop)
