"""Text to a typed record, and records to a run. No Django."""

from .document import read_document
from .errors import UnreadableError
from .merge import merge
from .run import Run

__all__ = ["Run", "UnreadableError", "merge", "read_document"]
