"""A message as every channel gets it."""

from dataclasses import dataclass

from django.conf import settings

from postmortems.parsing.tree import printable
from postmortems.sources.base import SourceError

LONGEST_LINE = 2000


class AddressError(SourceError):
    """One address was refused, and the channel may still work for the others."""

    def __init__(self, cause: str, cure: str, is_permanent: bool) -> None:
        super().__init__(cause, cure)
        self.is_permanent = is_permanent


def shorten(text: str, length: int) -> str:
    """Returns the text, cut to end in an ellipsis if it is longer than `length`."""
    if len(text) <= length:
        return text
    return text[: length - 1] + "…"


@dataclass(frozen=True)
class Message:
    """A message in plain text. The subject is Dialboard's own words, and the lines may hold users' words."""

    subject: str
    lines: list[str]
    path: str
    """The page that it links to."""
    digest_week: str | None = None
    """The week that it reports, if it is a digest."""

    def __post_init__(self) -> None:
        # A line break would let a user's text pass for a paragraph of Dialboard's.
        lines = [shorten(printable(line), LONGEST_LINE) for line in self.lines]
        object.__setattr__(self, "lines", lines)

    @property
    def url(self) -> str:
        """The address of its page. It is empty unless the operator has said where the team reaches Dialboard."""
        public = settings.PUBLIC_URL
        if not public.hostname:
            return ""
        return f"{public.scheme}://{public.netloc}{self.path}"

    @property
    def text(self) -> str:
        """The body of an email: a paragraph for each line, and then the link."""
        paragraphs = [paragraph for paragraph in (*self.lines, self.url) if paragraph]
        return "\n\n".join(paragraphs) + "\n"
