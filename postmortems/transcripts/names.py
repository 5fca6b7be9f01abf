"""The names that are kept of a transcript. A field that holds a path, or free text, stays behind."""

import re
from functools import lru_cache

_NAME = re.compile(r"/?[\w.:@\[\]-]{1,100}|\w[\w./:@\[\]-]{1,99}", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{7,64}")


@lru_cache(maxsize=256)
def as_name(text: str) -> str:
    """Return the name of a model, an effort, an agent or a command, or else an empty string."""
    return text if _NAME.fullmatch(text) else ""


def as_commit(text: str) -> str:
    return text if _COMMIT.fullmatch(text) else ""
