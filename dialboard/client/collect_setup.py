"""The lead's settings that a collection needs."""

from collections.abc import Collection

from msgspec import Struct

from postmortems.transcripts.options import ReadingOptions
from postmortems.transcripts.recognition import ReviewRules

from .installation import last_row

RULES_TABLE = "intake_collectsettings"
_VERSIONS_TABLE = "profiles_version"


class CollectSetup(Struct):
    """`surface_patterns` are the lead's own, for each surface of the table. None stands for the starter table's."""

    review_rules: list[tuple[str, str]] = []
    surface_patterns: dict[str, list[str]] | None = None

    def reading_options(self, titles: bool) -> ReadingOptions:
        return ReadingOptions(ReviewRules(self.review_rules), titles, self.surfaces_of)

    def surfaces_of(self, paths: Collection[str]) -> set[str]:
        # The rules take long to load, and many collections see no changed path.
        from dialboard.rules.floors import KNOWN_SURFACES, Surface, implied

        if self.surface_patterns is None:
            return implied(paths, KNOWN_SURFACES)
        surfaces = {name: Surface(floor=False, patterns=own) for name, own in self.surface_patterns.items()}
        return implied(paths, surfaces)


def setup_of_installation() -> CollectSetup:
    """Return the settings of this machine's installation, if it has one. Raises DatabaseUnavailableError."""
    setup = CollectSetup()
    if rules := last_row(RULES_TABLE, json_columns=("review_rules",)):
        setup.review_rules = [(pattern, loop) for pattern, loop in rules["review_rules"]]
    if version := last_row(_VERSIONS_TABLE):
        from dialboard.rules.stored import read_table

        surfaces = read_table(version["data"]).surfaces
        setup.surface_patterns = {name: surface.patterns for name, surface in surfaces.items()}
    return setup
