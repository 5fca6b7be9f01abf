"""The lead's settings that decide what things in a run are called. No Django, for `dialboard parse`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .parsing import Run, merge
from .parsing.record import Record

SETTINGS_TABLE = "postmortems_conventions"
DEFAULT_PRIMARY_LANE = "codex"


@dataclass(frozen=True)
class Naming:
    primary_lane: str = DEFAULT_PRIMARY_LANE
    repo_aliases: Mapping[str, str] = field(default_factory=dict)
    name_aliases: Mapping[str, str] = field(default_factory=dict)

    def run_of(self, record: Record) -> Run:
        """Return the run that one document would give by itself."""
        repo = self.repo_aliases.get(record.address.repo, record.address.repo)
        address = record.address.model_copy(update={"repo": repo})
        return merge(address, [record], self.primary_lane).run
