"""A document's reading: the record that it gives, or why it gives none."""

from typing import TypeAlias

from .models import Document
from .parsing import UnreadableError, read_document
from .parsing.record import Record, Thread
from .parsing.tree import printable

Reading: TypeAlias = Record | UnreadableError
READING_COLUMNS = ("state", "cause", "line", "reading", "has_measured_reviews", "has_sums")


def try_reading(body: bytes, repo: str | None, thread: Thread | None = None) -> Reading:
    try:
        return read_document(body, repo or None, thread)
    except UnreadableError as error:
        return error


def read_again(document: Document) -> Reading:
    return try_reading(bytes(document.body), document.fallback_repo, document.thread)


def set_reading(document: Document, reading: Reading) -> None:
    """Make the document read or unreadable. Nothing is saved."""
    if isinstance(reading, Record):
        document.state = Document.State.READ
        document.cause = ""
        document.line = None
        document.reading = reading.model_dump_json()
        document.record = reading
        document.has_measured_reviews = bool(reading.measured_reviews)
        document.has_sums = not reading.makes_a_run
    else:
        document.state = Document.State.UNREADABLE
        document.cause = printable(reading.cause)
        document.line = reading.line
        document.reading = ""
