"""Tell a record, or a part of one, from an ordinary comment."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from postmortems.parsing import UnreadableError, as_document, read_document
from postmortems.parsing.document import decode
from postmortems.parsing.errors import NoAddressError, NotARecordError
from postmortems.parsing.record import Record
from postmortems.parsing.schema import DIAL_KEYS

from . import unmarked_parts
from .base import SourceText
from .markers import RECORD_NAMES, Marker, split_marker

UNKNOWN_TOTAL = 0
OPENING = Marker("", 1, UNKNOWN_TOTAL)
CONTINUATION = Marker("", 2, UNKNOWN_TOTAL)
"""These two stand in for the markers that a service has dropped."""

_ANNOUNCED = re.compile(
    rf"""(?im)^[ \t]{{0,3}}(?:(?:#|\*\*|<summary>)[^a-z\n]{{0,20}}(?:b>|strong>)?|type ?:[ "']*)(?:{RECORD_NAMES})"""
)
_COLLECTED = re.compile(r'(?s)\A\s*\{.*?"type": ?"(?:measurement|spending)"')
_DIAL_NAMES = "|".join(key.replace("_", "[_-]?") for key in DIAL_KEYS)
_DIAL_KEY = re.compile(rf"""(?im)(?:^|[{{,])[ \t|"'`*]{{0,20}}({_DIAL_NAMES})["'`* ]{{0,4}}[:|]""")
# In lower case only, since talk has lines such as "PR: #41" too.
_ADDRESS_KEY = re.compile(r"""(?m)(?:^|[{,]) {0,8}"?(?:pr|item)"?:""")


@dataclass(frozen=True)
class RecordPart:
    marker: Marker
    body: bytes


@dataclass(frozen=True)
class ScreenedText:
    """A text and what it holds: a whole `document`, a `part` of one, or neither."""

    text: SourceText
    document: bytes = b""
    part: RecordPart | None = None


def screen(texts: Iterable[SourceText], drops_markers: bool) -> list[ScreenedText]:
    """Return what each text holds. Of one that is listed twice, the later is kept."""
    latest = {text.ref: text for text in texts}
    return [_screened(text, drops_markers) for text in latest.values()]


def _screened(text: SourceText, drops_markers: bool) -> ScreenedText:
    if isinstance(text.body, Record):
        return ScreenedText(text, document=as_document(text.body))
    marker, body = split_marker(text.body)
    if marker and not marker.is_whole:
        return ScreenedText(text, part=RecordPart(marker, body) if marker.is_part_of_a_record else None)
    decoded = decode(body, errors="replace")
    if drops_markers and text.thread and not marker:
        marker = _implied_marker(decoded)
        if marker:
            return ScreenedText(text, part=RecordPart(marker, body))
    return ScreenedText(text, document=body if _is_meant_as_a_record(decoded) else b"")


def _implied_marker(text: str) -> Marker | None:
    if unmarked_parts.opens_a_record(text):
        return OPENING
    return CONTINUATION if unmarked_parts.may_continue_a_record(text) else None


def is_record(body: bytes) -> bool:
    """Return whether a text is meant as a record. If so it is kept even when it can't be read, so it can be fixed."""
    return _is_meant_as_a_record(decode(body, errors="replace"))


def _is_meant_as_a_record(text: str) -> bool:
    keys = {key.lower() for key in _DIAL_KEY.findall(text)}
    if not _looks_like_a_record(text, keys):
        return False
    try:
        read_document(text, "any/repository")
    except NotARecordError:
        return False
    except NoAddressError:
        # A heading alone, as over "we should write one", is talk about a postmortem.
        return bool(keys)
    except UnreadableError:
        return True
    return True


def _looks_like_a_record(text: str, dial_keys: set[str]) -> bool:
    """Return whether a text has a record's title, two dials, or one dial and a pull request or item."""
    if len(dial_keys) > 1 or _ANNOUNCED.search(text) or _COLLECTED.search(text):
        return True
    return bool(dial_keys and _ADDRESS_KEY.search(text))
