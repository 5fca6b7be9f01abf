"""A row's latest runs, and the settings that they had. Each cache is keyed by all that its answer depends on."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from dialboard.rules.attribution import Attribution
from dialboard.rules.dials import RunFacts, Settings, Value
from dialboard.rules.recent_settings import drafted_row, used_by
from dialboard.rules.table import Table
from postmortems.parsing import Run
from postmortems.parsing.surfaces import surface_name

_Pairs: TypeAlias = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class LatestRuns:
    """A row's latest runs and the settings that they are read by, in a form that can key a cache."""

    runs_json: tuple[str, ...]
    primary: str
    roles: _Pairs
    lanes: _Pairs

    def facts(self) -> list[RunFacts]:
        attribution = Attribution(dict(self.roles), dict(self.lanes))
        facts = []
        for run in map(Run.model_validate_json, self.runs_json):
            facts.append(RunFacts(run, self.primary, attribution, frozenset(map(surface_name, run.touched))))
        return facts


@lru_cache(maxsize=32)
def settings_used(latest: LatestRuns, table_json: str, excepted: frozenset[str]) -> Settings:
    return used_by(latest.facts(), Table.model_validate_json(table_json), excepted)


@lru_cache(maxsize=8)
def row_drafted_from(latest: LatestRuns, profile: str) -> dict[str, Value]:
    return drafted_row(profile, latest.facts())
