"""The evidence on cancelling a bot. It takes every pull request, floor or not, zoned or not, and needs no table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from postmortems.parsing.vocabulary import BOTS

from .dials import OFF, lane_dial_name
from .evidence import Evidence
from .history import DailyCounts, Stretch
from .row_trials import EVERY_RUN, OfDialT, RowTrials, counts_of_dial, lost_covers, row_trials
from .scores import Score, TrialCounts, score
from .support import HeldScore
from .table_measures import SharedMeasure, UnansweredCoverMeasure


@dataclass(frozen=True)
class BotSwitches:
    """The bots that the runs show, and those of them that the lead has turned off. Each cancelled one has its day."""

    known: Sequence[str] = ()
    cancelled: Mapping[str, date] = field(default_factory=dict)
    on_trial: frozenset[str] = frozenset()

    @property
    def off(self) -> frozenset[str]:
        return self.on_trial.union(self.cancelled)


@dataclass(frozen=True)
class BotEvidence:
    history: Sequence[Stretch]
    switches: BotSwitches
    tolerance: float
    restarts: Collection[date]
    today: date

    def of(self, lane: str, trusting_proposals: bool = False) -> Evidence:
        """Return the evidence on one bot. `trusting_proposals` gives what it would be if all were confirmed."""
        name = lane_dial_name(BOTS, lane)
        off = self.switches.off - {lane}
        trials = self._trials(name)
        self._count_lost_covers_as_hits(name, off, trials)
        if trusting_proposals:
            self._confirm_proposals(name, off, trials)
        in_future = trials.settle_days_after(self.today)
        # As in a row of the table, one cut restarts the evidence on the next.
        restarts = {*self.restarts, *(day for other, day in self.switches.cancelled.items() if other != lane)}
        return Evidence(
            profile="",
            dial=name,
            target=OFF,
            score=self._held(lane, score(trials.days, self.tolerance, restarts)),
            clean_a_week=trials.clean_a_week(self.today),
            vouching=sorted(trials.vouching_since, key=str),
            in_future=in_future,
        )

    def everything(self) -> list[Evidence]:
        """Return the evidence on each bot that is not cancelled."""
        return [self.of(lane) for lane in self.switches.known if lane not in self.switches.cancelled]

    def why_not_off(self, going: Collection[str]) -> str:
        """Say why these bots can't be turned off, even on trial. It is empty if they can."""
        for lane in sorted(going):
            if lane in self.switches.cancelled:
                return f"{lane} is already cancelled"
        return self._why_not_together(going) if going else ""

    def _why_not_together(self, going: Collection[str]) -> str:
        """Say which bots cover for each other, of these and those that are off. It is empty if none do.

        They do if, in at least the tolerance of one's runs, it had a finding that only they had. A proposal counts.
        """
        off = self.switches.off.union(going)
        for lane in sorted(off):
            shared = self._shared_only_with(lane, off - {lane})
            # What the bots that are already off lose among themselves is no reason to keep one that adds no loss.
            lost_already = 0 if lane in going else self._shared_only_with(lane, off - {lane, *going})
            if shared == lost_already:
                continue
            answered = sum(counts.trials for counts in self._trials(lane_dial_name(BOTS, lane)).days.values())
            if shared >= round(answered * self.tolerance, 9):
                return (
                    f"{' and '.join(sorted(off))} cover for each other. In {shared:,} of {max(shared, answered):,} "
                    f"pull requests, {lane} had a finding that only they reported"
                )
        return ""

    def _trials(self, name: str) -> RowTrials:
        return row_trials(self.history, EVERY_RUN, name, OFF, least_rank=0)

    def _daily_counts(self, kind: type[OfDialT], name: str) -> list[DailyCounts[OfDialT]]:
        counts: list[DailyCounts[OfDialT]] = []
        for stretch in self.history:
            counts += counts_of_dial(stretch, kind, name)
        return counts

    def _count_lost_covers_as_hits(self, name: str, off: frozenset[str], trials: RowTrials) -> None:
        """Turn a run into a hit where only bots that are off covered for one of this bot's findings."""
        for clean in lost_covers(self.history, EVERY_RUN, name, off):
            trials.turn_into_hits(clean.totals)
        for unanswered in self._daily_counts(UnansweredCoverMeasure, name):
            if unanswered.measure.is_lost_without(off):
                for day, total in unanswered.totals.items():
                    trials.add(day, TrialCounts(hits=total, no_answer=-total))

    def _shared_only_with(self, lane: str, others: frozenset[str]) -> int:
        runs = 0
        for daily in self._daily_counts(SharedMeasure, lane_dial_name(BOTS, lane)):
            if daily.measure.is_lost_without(others):
                runs += sum(daily.totals.values())
        return runs

    def _confirm_proposals(self, name: str, off: frozenset[str], trials: RowTrials) -> None:
        for daily in self._daily_counts(SharedMeasure, name):
            if daily.measure.state == "awaits_confirming" and not daily.measure.is_lost_without(off):
                for day, total in daily.totals.items():
                    trials.add(day, TrialCounts(hits=-total, clean=total))

    def _held(self, lane: str, its_score: Score) -> Score:
        others = sorted(self.switches.on_trial - {lane})
        if not others:
            return its_score
        return HeldScore.of(its_score, f"{others[0]} is off on trial, and bots cover for each other")
