"""Which values of a run the lead can correct, and how what the lead types is read."""

from collections.abc import Iterator
from typing import Any

from .moves import PR, REPO
from .parsing import Run, address, fields, values
from .parsing.record import agent_paths
from .parsing.tree import printable
from .parsing.vocabulary import Stage, count_key

_REVIEW_VALUES = ("found", "tokens", "cost_usd", "model", "effort", "wall_clock")
_BOT_REVIEW_VALUES = ("found", "cost_usd")
_AGENT_VALUES = ("tokens", "cost_usd", "model", "effort", "wall_clock")


def correctable(run: Run) -> Iterator[str]:
    """Yield the paths of the values that the lead may set on this run."""
    yield from ("zone", "effective_zone", "change_type", "surfaces", "finished_at", REPO, PR)
    for loop in run.loops:
        yield from _loop_paths(run, loop)
    for verifier in run.verifiers:
        yield from (f"verifiers.{verifier}", count_key(verifier))
    yield from ("wall_clock", "active_time", "idle_time")
    yield from ("pr_size.files_changed", "pr_size.additions", "pr_size.deletions", "cost_usd", "tokens.total")
    for spent in run.tokens.by_role:
        yield f"tokens.{spent.source}.by_role.{spent.role}"
    yield from _row_paths(run)
    yield "judgment.verdict"
    if run.judgment:
        yield f"judgment.dial.{run.judgment.verdict}"
    yield from ("acceptance", "rework_commits", "reverted")


def _loop_paths(run: Run, loop: str) -> Iterator[str]:
    """Yield the paths of a loop's settings and counts. A swept bot has none: it is corrected review by review."""
    stated_lanes = [lane for lane in run.lanes_in(loop) if not run.is_swept(loop, lane)]
    if stated_lanes == run.lanes_in(loop):
        yield from (f"lanes.{loop}", f"passes.{loop}.used", f"passes.{loop}.cap")
    for stage in Stage:
        for lane in stated_lanes:
            yield f"findings.{loop}.{stage}.{lane}"


def _row_paths(run: Run) -> Iterator[str]:
    """Yield the paths of the values under `reviews` and `agents`."""
    for review in run.all_reviews:
        for name in _BOT_REVIEW_VALUES if review.from_bot else _REVIEW_VALUES:
            yield f"{review.path}.{name}"
    for agent_path in agent_paths(run.agents):
        for name in _AGENT_VALUES:
            yield f"{agent_path}.{name}"


def read_correction(path: str, text: str) -> Any:
    """Return the value that a document would give this text. Raises ValueError, saying what was expected.

    A pull request is a number, or `owner/name#number` where the text names its repository too.
    """
    text = printable(text)
    if path == REPO:
        return address.repository(text)
    if path == PR:
        repo, number = address.pull_request(text)
        return f"{repo}#{number}" if repo else number
    if values.is_unknown(text):
        return None
    return fields.reader(path)(text)
