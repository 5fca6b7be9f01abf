"""Whether a review's body or a summary says that the bot found nothing, or that it didn't review."""

from collections.abc import Sequence
from dataclasses import dataclass

from .definition import Bot, find
from .markup import Line, LineKind, plain

REFUSAL_WITHIN_LINES = 4
"""Further down, the same words describe the change under review."""


@dataclass(frozen=True)
class Status:
    refusal: str | None
    """Why the bot didn't review. None means that the review was clean."""
    commit: str | None


def statuses_in(bot: Bot, lines: Sequence[Line]) -> list[Status]:
    """Return what a comment says, oldest first. A summary can hold a clean review and a later commit's refusal."""
    visible = [position for position, line in enumerate(lines) if line.is_visible]
    hidden = [position for position, line in enumerate(lines) if line.kind is LineKind.HIDDEN]
    clean = _clean(bot, lines, visible)
    notice = _refusal(bot, lines, hidden)
    if notice and clean and notice.commit and clean.commit and notice.commit != clean.commit:
        return [clean, notice]
    status = notice or clean or _refusal(bot, lines, visible[:REFUSAL_WITHIN_LINES])
    if status:
        return [status]
    return []


def named_commit(bot: Bot, lines: Sequence[Line]) -> str | None:
    """Return the first commit that these lines name as the one reviewed."""
    for line in lines:
        if named := find(bot.commit, line.text):
            return named["commit"].lower()
    return None


def _clean(bot: Bot, lines: Sequence[Line], positions: Sequence[int]) -> Status | None:
    for position in positions:
        if find(bot.clean, plain(lines[position].own_words)):
            return Status(None, named_commit(bot, lines[position:]))
    return None


def _refusal(bot: Bot, lines: Sequence[Line], positions: Sequence[int]) -> Status | None:
    for position in positions:
        words = plain(lines[position].own_words)
        for reason, pattern in bot.refusals.items():
            if find(pattern, words):
                return Status(reason, named_commit(bot, lines[position:]))
    return None
