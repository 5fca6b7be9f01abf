"""Tell a record from an ordinary comment, and join one that was split over several."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from postmortems.parsing import UnreadableError, read_document
from postmortems.parsing.document import decode
from postmortems.parsing.errors import NoAddressError, NotARecordError
from postmortems.parsing.schema import DIAL_KEYS

MAX_PARTS = 99
_MARKER = re.compile(rb"\A\s*<!--\s*ORCHESTRA-ARTIFACT\b([^>]{0,600})-->[ \t]*\r?\n?")
_PATH = re.compile(r"""\bpath\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_PART = re.compile(r"""\bpart\s*=\s*["']?(\d{1,9})\s*/\s*(\d{1,9})""")
_NAMES = r"post[ _-]?mortem|wrap[ _-]?up|dial[ _-]record"
_ANNOUNCED = re.compile(
    rf"""(?im)^[ \t]{{0,3}}(?:(?:#|\*\*|<summary>)[^a-z\n]{{0,20}}(?:b>|strong>)?|type ?:[ "']*)(?:{_NAMES})"""
)
_KEY = re.compile(rf"""(?im)(?:^|[{{,])[ \t|"'`*]{{0,20}}({"|".join(DIAL_KEYS)})["'`* ]{{0,4}}[:|]""")


@dataclass(frozen=True)
class Piece:
    path: str
    number: int
    total: int
    body: bytes


def unmarked(body: bytes) -> bytes | Piece:
    """The text without its artifact marker, or one piece of a record. Other artifacts' pieces come back empty."""
    if not (marker := _MARKER.match(body)):
        return body
    attributes, rest = marker[1].decode(errors="replace"), body[marker.end() :]
    named, part = _PATH.search(attributes), _PART.search(attributes)
    if not part or int(part[2]) == 1:
        return rest
    path = "".join(filter(None, named.groups())) if named else ""
    wanted = re.search(f"(?i){_NAMES}", path) and 1 <= int(part[1]) <= int(part[2]) <= MAX_PARTS
    return Piece(path, int(part[1]), int(part[2]), rest) if wanted else b""


def joined(pieces: Sequence[bytes]) -> bytes:
    """A service trims the end of a comment, so the line break between two pieces is put back."""
    return b"".join(piece if piece.endswith(b"\n") else piece + b"\n" for piece in pieces[:-1]) + pieces[-1]


def is_record(body: bytes) -> bool:
    """Whether it is meant as one. If so it is kept even when it can't be read, so that it can be fixed."""
    text = body.decode(errors="replace")
    with suppress(UnreadableError):
        text = decode(body)
    keys = {key.lower() for key in _KEY.findall(text)}
    if not (_ANNOUNCED.search(text) or len(keys) > 1):
        return False
    try:
        read_document(body, "any/repository")
    except NotARecordError:
        return False
    except NoAddressError:
        # A heading alone, as over "we should write one", is talk about a postmortem.
        return bool(keys)
    except UnreadableError:
        pass
    return True
