"""The periods that are offered by name."""

from enum import StrEnum

from dialboard.rules.weeks import Week


class NamedPeriod(StrEnum):
    """Its value is how a URL and the command say it."""

    FOUR_WEEKS = "4w"
    QUARTER = "quarter"
    ALL_TIME = "all"

    @classmethod
    def parse(cls, text: str) -> "NamedPeriod":
        try:
            return cls(text.strip().lower())
        except ValueError:
            raise ValueError("A period is 4w, quarter or all.") from None

    @property
    def label(self) -> str:
        return _LABELS[self]

    def first_week(self, last: Week) -> Week | None:
        """Return where the period starts if it ends with `last`. All time has no start."""
        if self is NamedPeriod.ALL_TIME:
            return None
        return last + (1 - _WEEKS[self])


_LABELS = {NamedPeriod.FOUR_WEEKS: "Four weeks", NamedPeriod.QUARTER: "Quarter", NamedPeriod.ALL_TIME: "All time"}
_WEEKS = {NamedPeriod.FOUR_WEEKS: 4, NamedPeriod.QUARTER: 13}
