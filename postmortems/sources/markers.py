"""The marker that an agent puts at the top of an artifact, and of each part of one that it split over comments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

MAX_PARTS = 99
RECORD_NAMES = r"post[ _-]?mortem|wrap[ _-]?up|dial[ _-]record"
# As an HTML comment or, for a service that drops those, as a line of its own.
_MARKER = re.compile(
    rb"\s*(?:<!--\s*ORCHESTRA-ARTIFACT\b([^>]{0,600})-->|`?ORCHESTRA-ARTIFACT( path[^\n`]{0,600})`?)[ \t]*\r?\n?"
)
_PATH = re.compile(r"""\bpath\s*=\s*("[^"]*"|'[^']*'|\S+)""")
_PART = re.compile(r"""\bpart\s*=\s*["']?(\d{1,9})\s*/\s*(\d{1,9})""")


@dataclass(frozen=True)
class Marker:
    path: str
    number: int
    total: int

    @property
    def is_whole(self) -> bool:
        return self.total == 1

    @property
    def is_part_of_a_record(self) -> bool:
        names_a_record = re.search(RECORD_NAMES, self.path, re.IGNORECASE) is not None
        return names_a_record and 1 <= self.number <= self.total <= MAX_PARTS


def split_marker(body: bytes) -> tuple[Marker | None, bytes]:
    """Return a text's marker, if it starts with one, and the rest of the text."""
    match = _MARKER.match(body)
    if not match:
        return None, body
    attributes = (match[1] or match[2] or b"").decode(errors="replace")
    named = _PATH.search(attributes)
    path = named[1].strip("\"'") if named else ""
    part = _PART.search(attributes)
    marker = Marker(path, int(part[1]), int(part[2])) if part else Marker(path, 1, 1)
    return marker, body[match.end() :]


def joined(parts: Sequence[bytes]) -> bytes:
    """Return the parts as one text. A service trims the end of a comment, so the line breaks between are put back."""
    whole_lines = [part.removesuffix(b"\n") for part in parts[:-1]]
    return b"\n".join([*whole_lines, parts[-1]])
