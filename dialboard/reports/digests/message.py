from dataclasses import dataclass

from django.conf import settings

from postmortems.parsing.tree import printable
from postmortems.sources.base import SourceError

LONGEST_LINE = 2000


class AddressError(SourceError):
    """One address was refused, and the channel still works for the others."""

    def __init__(self, cause: str, cure: str, for_good: bool) -> None:
        super().__init__(cause, cure)
        self.for_good = for_good


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


@dataclass(frozen=True)
class Message:
    """All plain text. The subject is Dialboard's own words, and the lines may hold users'. `path` is its page."""

    subject: str
    lines: list[str]
    path: str

    def __post_init__(self) -> None:
        # A line break would let a user's text pass for a paragraph of Dialboard's.
        object.__setattr__(self, "lines", [cut(printable(line), LONGEST_LINE) for line in self.lines])

    @property
    def url(self) -> str:
        """Empty unless the operator has said where the team reaches Dialboard."""
        public = settings.PUBLIC_URL
        return f"{public.scheme}://{public.netloc}{self.path}" if public.hostname else ""

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, [*self.lines, self.url])) + "\n"
