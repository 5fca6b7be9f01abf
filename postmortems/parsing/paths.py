"""The dotted paths that name facts and corrections, such as `findings.plan.pass1.codex`.

A loop's or a verifier's name has no dot. A lane's may, so it comes last.
"""

from functools import lru_cache
from typing import NamedTuple

from .vocabulary import LANE_KEYS, Loop, Stage, Verifier, counted_verifier

_BY_LOOP = {"findings", "passes", "loops", *LANE_KEYS}

# A merge asks about each path several times, and a team's runs share their paths.
_recalled = lru_cache(maxsize=2048)


class CountPath(NamedTuple):
    """One lane's count in one stage of a loop."""

    loop: Loop
    stage: Stage
    lane: str

    def __str__(self) -> str:
        return f"findings.{self.loop}.{self.stage}.{self.lane}"


@_recalled
def count_path(path: str) -> CountPath | None:
    if not path.startswith("findings."):
        return None
    _, loop, stage, lane = path.split(".", 3)
    return CountPath(loop, Stage(stage), lane)


def partial(path: str) -> str:
    """The fact that marks a count as partial. It holds that count, and why the rest is missing."""
    return f"partial.{path}"


def named_loop(loop: Loop) -> str:
    """The fact that a document names a loop, though none of its counts could be read."""
    return f"loops.{loop}"


@_recalled
def loop_of(path: str) -> Loop | None:
    head, _, rest = path.partition(".")
    return rest.partition(".")[0] if head in _BY_LOOP else None


@_recalled
def verifier_of(path: str) -> Verifier | None:
    head, _, rest = path.partition(".")
    return rest if head == "verifiers" else counted_verifier(path)


@_recalled
def is_count(path: str) -> bool:
    return path.startswith("findings.") or counted_verifier(path) is not None


def is_cost(path: str) -> bool:
    """Whether the fact is one in which a measurement beats a self-report."""
    return path.startswith("tokens.") or path in ("cost_usd", "wall_clock", "active_time", "idle_time", "spend_ratio")


@_recalled
def is_marker(path: str) -> bool:
    """Whether the fact only qualifies others, and is no value of the run."""
    return path.startswith(("partial.", "loops."))


def is_wording(path: str) -> bool:
    """Whether two documents can differ in this fact and still agree."""
    return path == "item" or path.startswith("judgment.text.")


def is_row_value(path: str) -> bool:
    """Whether the path names a value of one review or agent. Only corrections and disagreements have such paths."""
    return path.startswith(("reviews.", "agents."))
