"""Text to a typed record, and records to a run. No Django."""

from .document import read_document
from .errors import UnreadableError
from .merge import MergeSettings, merge
from .run import Run
from .writing import as_document

__all__ = ["MergeSettings", "Run", "UnreadableError", "as_document", "merge", "read_document"]
