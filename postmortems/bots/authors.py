"""Which bot wrote each of a pull request's comments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from .comments import Comment, CommentKind
from .definition import Bot, find
from .known import KNOWN_BOTS
from .markup import Line, lines_of
from .statuses import statuses_in


@dataclass(frozen=True)
class BotComments:
    bot: Bot
    comments: list[Comment]
    """Oldest first, and without replies."""


def comments_by_bot(comments: Sequence[Comment]) -> list[BotComments]:
    """Return each lane's comments. An account that is no known bot is a lane only if it comments on the diff."""
    latest = {}
    for comment in comments:
        if comment.is_bot and comment.reply_to is None:
            latest[comment.kind, comment.id] = comment
    ordered = sorted(latest.values(), key=lambda comment: (comment.created_at, comment.kind, comment.id))

    lanes = []
    for bot in KNOWN_BOTS:
        if own := _written_by(bot, ordered):
            lanes.append(BotComments(bot, own))
        for comment in own:
            del latest[comment.kind, comment.id]

    by_login = defaultdict(list)
    for comment in ordered:
        if (comment.kind, comment.id) in latest and comment.kind is not CommentKind.ISSUE:
            by_login[comment.login].append(comment)
    for login, own in by_login.items():
        if any(comment.kind is CommentKind.INLINE for comment in own):
            lanes.append(BotComments(Bot(lane=login, logins=(login,)), own))
    return lanes


def _written_by(bot: Bot, comments: Sequence[Comment]) -> list[Comment]:
    from_account = [comment for comment in comments if _is_from_account(bot, comment)]
    if bot.signature is None:
        return from_account

    signed_reviews = set()
    for comment in from_account:
        # A finding in doubt goes to the known bot, since one that it lacked would argue for cancelling it.
        if comment.kind is CommentKind.INLINE or _is_signed(bot, bot.signature, lines_of(comment.body)):
            signed_reviews.add(_review_of(comment))
    return [comment for comment in from_account if _review_of(comment) in signed_reviews]


def _is_from_account(bot: Bot, comment: Comment) -> bool:
    logins = bot.logins
    if comment.kind is not CommentKind.ISSUE:
        logins += bot.diff_logins
    return comment.login.casefold() in [login.casefold() for login in logins]


def _review_of(comment: Comment) -> tuple[CommentKind, int]:
    """Return the review that a comment came with or, if there is none, the comment itself."""
    if comment.kind is CommentKind.INLINE and comment.review_id is not None:
        return CommentKind.REVIEW, comment.review_id
    return comment.kind, comment.id


def _is_signed(bot: Bot, signature: str, lines: Sequence[Line]) -> bool:
    for line in lines:
        if find(signature, line.own_words) or find(bot.label, line.own_words):
            return True
    return bool(statuses_in(bot, lines))
