"""Which values of a run the lead can correct, and how what the lead types is read."""

from collections.abc import Iterator
from typing import Any

from .moves import PR, REPO
from .parsing import Run, address, fields, values
from .parsing.tree import printable
from .parsing.vocabulary import Stage, count_key


def correctable(run: Run) -> Iterator[str]:
    """Yield the paths of the values that the lead may set on this run."""
    yield from ("zone", "effective_zone", "change_type", "surfaces", "finished_at")
    for loop in run.loops:
        yield from (f"lanes.{loop}", f"passes.{loop}.used", f"passes.{loop}.cap")
        for stage in Stage:
            yield from (f"findings.{loop}.{stage}.{lane}" for lane in run.lanes_in(loop))
    for verifier in run.verifiers:
        yield from (f"verifiers.{verifier}", count_key(verifier))
    yield from ("wall_clock", "pr_size.files_changed", "pr_size.additions", "pr_size.deletions", "tokens.total")
    yield from (f"tokens.{spent.source}.by_role.{spent.role}" for spent in run.tokens.by_role)
    yield "judgment.verdict"
    if run.judgment:
        yield f"judgment.dial.{run.judgment.verdict}"
    yield from ("acceptance", "rework_commits", REPO, PR)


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
