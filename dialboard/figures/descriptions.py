"""From the measures in a link back to words, for the heading of the run list."""

from collections.abc import Sequence

from dialboard.display import words
from dialboard.rules.measure_keys import Measure

from .coverage import MissingKeyMeasure

_PART_WORDS = {
    **words.STARTER_NAMES,
    **words.STAGES,
    "passes": "answered",
    "findings": "with findings",
    "partial": "with a partial count",
    "paid_findings": "with findings and tokens",
    "compared": "beside another lane",
    "low": "certain",
    "high": "possible",
    "spent": "with cost and findings known",
    "hit": "caught something",
}


def describe(measures: Sequence[Measure]) -> str:
    """Return in words what the measures have in common."""
    first = measures[0]
    if any(type(measure) is not type(first) for measure in measures):
        return "Runs"
    if isinstance(first, MissingKeyMeasure):
        return f"{first.title} · {first.key}"
    described = [first.title]
    for position, part in enumerate(first.parts):
        if part and all(measure.parts[position] == part for measure in measures):
            described.append(_PART_WORDS.get(part) or part.replace("_", " "))
    return " · ".join(described)
