"""What the runs say of a row, in the forms that adoption, the advice, the API and the history need."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel

from dialboard.figures.lanes import LaneMeasure
from dialboard.rules.dials import LaneDial, Settings, Value
from dialboard.rules.evidence import Evidence
from dialboard.rules.lane_holds import HitMeasure, holds_a_dial_up
from dialboard.rules.scores import Score
from dialboard.rules.table import type_of, zone_of, zone_row
from dialboard.rules.table_measures import CarriedMeasure, CoverMeasure, TrialMeasure
from dialboard.tallies.scope import Scope

from .board import Board


class EvidenceEntry(BaseModel):
    """The evidence on lowering one row's dial to one target. A bot's has no `profile`."""

    profile: str | None
    dial: str
    target: Value
    trials: int
    hits: int
    no_answer: int
    state: Literal["no_data", "unanswered", "supported", "earning", "collecting", "held"]
    clean_runs_needed: int

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        counts = evidence.score.counts
        return cls(
            profile=evidence.profile or None,
            dial=evidence.dial,
            target=evidence.target,
            trials=counts.trials,
            hits=counts.hits,
            no_answer=counts.no_answer,
            state=evidence.score.state.value,
            clean_runs_needed=evidence.score.clean_runs_needed,
        )


@dataclass(frozen=True)
class RowEvidence:
    board: Board

    def used(self, profile: str) -> Settings:
        return self.board.used(profile)

    def scores(self, profile: str, name: str) -> Mapping[Value, Score]:
        return self.board.scores(profile, name)

    def saving(self, profile: str, name: str, target: Value) -> tuple[int, int]:
        """Return the tokens and seconds that a dial-down would have saved. An unknown saving sorts below any other."""
        replayed = self.board.replay(profile, name, target)
        tokens = replayed.tokens.value if replayed.tokens else -1
        seconds = replayed.seconds.value if replayed.seconds else -1
        return tokens, seconds

    def has_had(self, profile: str, lane: LaneDial) -> bool:
        measures = self.board.scope(profile).totals().of(LaneMeasure)
        return any(measure.loop == lane.loop and measure.lane == lane.lane for measure in measures)

    def takes_hits(self, profile: str) -> bool:
        """Say whether a new change-type row would take any hit out of its zone's row."""
        zone = zone_of(profile)
        change_type = type_of(profile)
        its_runs = Scope(zone=str(zone), change_type=change_type).totals()
        measures: list[HitMeasure] = [*its_runs.of(TrialMeasure), *its_runs.of(CoverMeasure)]
        for carried in Scope().totals().of(CarriedMeasure):
            if (carried.zone, carried.change_type) == (zone, change_type):
                measures.append(carried)
        settings = self.board.outline.rows[zone_row(profile)]
        return any(holds_a_dial_up(measure, settings, self.board.lanes) for measure in measures)
