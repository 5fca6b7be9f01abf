"""The lead's settings that decide what things in a run are called. No Django, for `dialboard parse`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .bots.grouping import matched_findings
from .moves import renamed
from .parsing import MergeSettings, Run, merge
from .parsing.record import Record

SETTINGS_TABLE = "postmortems_conventions"
DEFAULT_PRIMARY_LANE = "codex"


@dataclass(frozen=True)
class Naming:
    primary_lane: str = DEFAULT_PRIMARY_LANE
    repo_aliases: Mapping[str, str] = field(default_factory=dict)
    name_aliases: Mapping[str, str] = field(default_factory=dict)

    @property
    def merge_settings(self) -> MergeSettings:
        return MergeSettings(self.primary_lane, self.name_aliases)

    def run_of(self, record: Record) -> Run:
        """Return the run that one document would give by itself."""
        matched = matched_findings([record], self.name_aliases)
        return merge(renamed(record.address, self.repo_aliases), [record], self.merge_settings, matched=matched).run
