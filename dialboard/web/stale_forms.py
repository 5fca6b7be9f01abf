"""Tell whether stored values have changed since a form was drawn. The form carries a fingerprint of each one."""

import hashlib
import json
from collections.abc import Mapping

from django.core.exceptions import BadRequest

DRAWN_FROM_FIELD = "drawn_from"


def as_text(value: object) -> str:
    """Return a field's value as one text, which is the same whether it was stored or came back from a browser."""
    if value is None:
        return ""
    if isinstance(value, list | tuple):
        return "\n".join(as_text(item) for item in value)
    return "\n".join(str(value).strip().splitlines())


def fingerprint(value: object) -> str:
    return hashlib.sha256(as_text(value).encode()).hexdigest()[:16]


def write_fingerprints(values: Mapping[str, object]) -> str:
    return json.dumps({name: fingerprint(value) for name, value in values.items()})


def read_fingerprints(text: str) -> dict[str, object]:
    """Return the fingerprint of each value by its name. A form that carries none gives none."""
    try:
        return dict(json.loads(text or "{}"))
    except (ValueError, TypeError, RecursionError):
        raise BadRequest("The form is damaged. Reload the page and try again.") from None
