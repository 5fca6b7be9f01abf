"""The settings of ingest."""

from typing import Self
from zoneinfo import ZoneInfo

from django.db import models
from django.utils.functional import cached_property

from postmortems.moves import RunMove, move_of, renamed
from postmortems.naming import DEFAULT_PRIMARY_LANE, SETTINGS_TABLE, Naming
from postmortems.parsing.record import Address
from postmortems.plain_sql import only_row
from postmortems.versions import derived_version


class IngestSettings(models.Model):
    """The one row of settings that decide how documents become runs."""

    time_zone = models.CharField(max_length=64, default="UTC")
    primary_lane = models.CharField(max_length=60, default=DEFAULT_PRIMARY_LANE)
    aliases = models.JSONField(default=dict, help_text="Old repository name to current name.")
    name_aliases = models.JSONField(default=dict, help_text="Old name of a loop, verifier or lane to current name.")
    moves_data = models.JSONField(default=list, help_text="Corrections of runs' repositories and pull requests.")
    derived_version = models.CharField(
        max_length=16, default=derived_version, help_text="That of the runs and tallies, once any rebuild has ended."
    )
    rebuild_after = models.BigIntegerField(null=True, help_text="While a rebuild is due, the last document done.")
    rebuilds = models.IntegerField(default=0, help_text="How many rebuilds have been asked for.")

    class Meta:
        db_table = SETTINGS_TABLE

    def __str__(self) -> str:
        return "ingest settings"

    @classmethod
    def current(cls) -> Self:
        return only_row(cls)

    @property
    def is_rebuilding(self) -> bool:
        """Whether the runs are being counted again, so that the tallies are mixed."""
        return self.rebuild_after is not None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def naming(self) -> Naming:
        return Naming(self.primary_lane, self.aliases, self.name_aliases)

    @cached_property
    def moves(self) -> list[RunMove]:
        return [RunMove.model_validate(move) for move in self.moves_data]

    def save_moves(self) -> None:
        """Store the changes made to `moves`, less those that no longer correct anything."""
        self.moves = [move for move in self.moves if move.corrections]
        self.moves_data = [move.model_dump() for move in self.moves]
        self.save(update_fields=["moves_data"])

    def current_name(self, repo: str) -> str:
        return str(self.aliases.get(repo, repo))

    def names_of(self, repo: str) -> list[str]:
        """Return a repository's current name, and those that it had."""
        old_names = [old for old, new in self.aliases.items() if new == repo]
        return [repo, *old_names]

    def current_address(self, stated: Address) -> Address:
        """Return where a document that states this address belongs, after the lead's moves and aliases."""
        move = move_of(stated, self.moves, self.aliases)
        corrected = stated.model_copy(update=move.corrections) if move else stated
        return renamed(corrected, self.aliases)
