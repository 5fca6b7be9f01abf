"""The replay of any cuts at once over the runs of a period."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from dialboard.rules.table import Table, profile_name

from .batches import RunBatch
from .cut import NO_ZONE_ROW, Cut, CutReplay, Lowered, already_off, lowest_of
from .savings import SavingPricer
from .sums import ReplaySums


class PastRuns:
    """`batches` are the newest first. The table says only which rows there are, so a draft will do."""

    def __init__(
        self, batches: Sequence[RunBatch], table: Table, pricer: SavingPricer, bots_off: Iterable[str] = ()
    ) -> None:
        self.pricer = pricer
        self.already_off: Lowered = frozenset(map(already_off, bots_off))
        self._batches = batches
        self._table = table
        self.by_row: defaultdict[str, list[RunBatch]] = defaultdict(list)
        for batch in batches:
            self.by_row[self._row_of(batch.zone, batch.change_type)].append(batch)

    @property
    def runs(self) -> int:
        return sum(len(batch.run_ids) for batch in self._batches)

    @property
    def unknown_surfaces(self) -> int:
        """How many runs don't say what they touched, so that a floor may have been due."""
        return sum(batch.unknown_surfaces for batch in self._batches)

    def replay(self, cuts: Sequence[Cut]) -> CutReplay:
        sums = ReplaySums()
        for batch, lowered in self._with_settings(cuts):
            sums.add(batch.replay(lowered))
        everywhere = []
        for row in {*self._table.rows, *self.by_row}:
            everywhere.append(lowest_of(cut for cut in cuts if cut.profile in ("", row)))
        return self.pricer.priced(cuts, sums, self.pricer.flat_money(everywhere))

    def runs_missing(self, cuts: Sequence[Cut]) -> list[str]:
        """Return the ids of the runs that might have shipped a finding. Those where one has a name come first."""
        with_names = []
        without_names = []
        for batch, lowered in self._with_settings(cuts):
            named, unnamed = batch.runs_missing(lowered)
            with_names += named
            without_names += unnamed
        return with_names + without_names

    def settings_of(self, cuts: Sequence[Cut], zone: int | None, change_type: str) -> Lowered:
        """Return what the cuts give such a run. A cut may name a change type that has no row of its own."""
        profiles = ["", self._row_of(zone, change_type)]
        if zone is not None and change_type:
            profiles.append(profile_name(zone, change_type))
        return lowest_of(cut for cut in cuts if cut.profile in profiles) | self.already_off

    def _with_settings(self, cuts: Sequence[Cut]) -> list[tuple[RunBatch, Lowered]]:
        kinds = {(batch.zone, batch.change_type) for batch in self._batches}
        settings = {kind: self.settings_of(cuts, *kind) for kind in kinds}
        return [(batch, settings[batch.zone, batch.change_type]) for batch in self._batches]

    def _row_of(self, zone: int | None, change_type: str) -> str:
        return NO_ZONE_ROW if zone is None else self._table.row_for(zone, change_type)
