"""Whether the evidence lets a dial go down."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self, TypeAlias

from .dials import Dial, Value
from .scores import Score, State
from .table import DialRefusedError, RefusedError

ScoreLookup: TypeAlias = Callable[[str, str], Mapping[Value, Score]]
"""A profile's and dial's score for each lower target, lowest first."""


@dataclass(frozen=True)
class HeldScore(Score):
    """The score of a dial that a rule on its loop's lanes keeps up, however high the score gets."""

    why: str

    @classmethod
    def of(cls, score: Score, why: str) -> Self:
        state = State.HELD if score.state is State.SUPPORTED else score.state
        return cls(state, score.value, score.counts, score.clean_runs_needed, why)


def require_support(scores: ScoreLookup, profile: str, dial: Dial, to: Value) -> None:
    """Raise RefusedError, saying what is missing, unless `to` is at or above a supported target."""
    by_target = scores(profile, dial.name)
    relevant = [score for target, score in by_target.items() if not dial.is_below(to, target)]
    if not any(score.state is State.SUPPORTED for score in relevant):
        refusal = "{dial} can't go down to {setting} in {profile}: {missing}"
        raise DialRefusedError(refusal, dial, to, profile=profile, missing=_what_is_missing(dial, relevant))


def is_supported(scores: ScoreLookup, profile: str, dial: Dial, to: Value) -> bool:
    try:
        require_support(scores, profile, dial, to)
    except RefusedError:
        return False
    return True


def _what_is_missing(dial: Dial, scores: list[Score]) -> str:
    if not scores:
        return f"the row has no evidence on it. Records need {dial.key_to_add}."
    nearest = min(reversed(scores), key=lambda score: score.clean_runs_needed)
    counts = nearest.counts
    if isinstance(nearest, HeldScore):
        return f"{nearest.why}."
    if nearest.state is State.UNANSWERED:
        return f"too many of the latest runs gave no answer ({counts.no_answer} in all)."

    sentences = []
    if counts.hits:
        sentences.append(f"it caught something in {counts.hits} of {counts.trials} runs.")
    runs = "run" if counts.clean == 1 else "runs"
    sentences.append(f"{counts.clean} clean {runs} so far; {nearest.clean_runs_needed} more needed.")
    if dial.needs_shadow and not counts.trials:
        sentences.append(f"A run counts only with {dial.key_to_add}.")
    return " ".join(sentences)
