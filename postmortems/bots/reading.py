"""A pull request's comments, to each bot's reviews of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from postmortems.parsing.bot_reviews import BotAnswer, BotFinding, BotReview

from .authors import comments_by_bot
from .comments import Comment, CommentKind
from .definition import Bot, find
from .findings import Place, read_finding
from .listings import ListedFinding, read_body
from .markup import Line, lines_of
from .repeats import Reported
from .statuses import named_commit, statuses_in

POSTED_TOGETHER = timedelta(seconds=30)
"""A clean summary that names no commit is part of a review that was posted this close to it."""

SHORTEST_HASH = 7

_WEAKEST_FIRST = (BotAnswer.UNKNOWN, BotAnswer.FAILED, BotAnswer.OK)


@dataclass
class _Draft:
    """What one comment says of a review or, once they are joined, what all of its comments say."""

    at: datetime
    url: str
    commit: str | None
    answer: BotAnswer
    reason: str | None = None
    review_id: int | None = None
    """The review of GitHub's that ties comments on the diff to one another, and to a body."""
    findings: list[BotFinding] = field(default_factory=list)
    lists_findings: bool = False
    """Whether its body lists findings, if only those that are also inline."""
    partial: bool = False

    @property
    def is_summary(self) -> bool:
        """Whether nothing ties it to a commit or to one of GitHub's reviews."""
        return self.commit is None and self.review_id is None

    def take(self, other: "_Draft") -> None:
        if _WEAKEST_FIRST.index(other.answer) > _WEAKEST_FIRST.index(self.answer):
            self.answer = other.answer
            self.reason = other.reason
            self.url = other.url
        self.commit = self.commit or other.commit
        self.findings += other.findings
        self.partial = self.partial or other.partial


def read_reviews(comments: Sequence[Comment], *, capped: bool = False) -> list[BotReview]:
    """Return every bot's reviews of one pull request, oldest first.

    `capped` says that there are more comments than these, so that no review is known to be whole, or clean.
    """
    reviews = []
    for lane in comments_by_bot(comments):
        drafts = _join(_drafts(lane.bot, lane.comments))
        reported = Reported()
        new_ids = [reported.add_review(draft.findings) for draft in drafts]
        for draft, ids in zip(drafts, new_ids, strict=True):
            findings = [reported.by_id[finding_id] for finding_id in ids]
            reviews.append(_review(lane.bot, draft, findings, capped))
    return sorted(reviews, key=lambda review: (review.at, review.lane))


def _review(bot: Bot, draft: _Draft, findings: list[BotFinding], capped: bool) -> BotReview:
    answer = draft.answer
    partial = (capped or draft.partial) and answer is not BotAnswer.FAILED
    if partial and not findings:
        answer = BotAnswer.UNKNOWN
    return BotReview(
        lane=bot.lane,
        at=draft.at,
        url=draft.url,
        answer=answer,
        reason=draft.reason,
        commit=draft.commit,
        findings=findings,
        partial=partial,
    )


def _drafts(bot: Bot, comments: Sequence[Comment]) -> list[_Draft]:
    """Return what each comment says. Inline findings come first, since a body may repeat them."""
    on_diff = [comment for comment in comments if comment.kind is CommentKind.INLINE]
    bodies = [comment for comment in comments if comment.kind is not CommentKind.INLINE]

    inline = Reported()
    for comment in on_diff:
        place = Place(comment.path, comment.first_line, comment.last_line, comment.commit)
        lines = lines_of(comment.body)
        inline.add(read_finding(bot, lines, id=_inline_id(comment), url=comment.url, place=place))

    of_bodies = []
    for comment in bodies:
        of_bodies += _read_body(bot, comment, inline)
    named_reviews = {comment.review_id for comment in on_diff}
    for draft in of_bodies:
        if draft.review_id not in named_reviews:
            draft.review_id = None

    drafts = []
    for comment in on_diff:
        draft = _Draft(comment.created_at, comment.url, comment.commit, BotAnswer.OK, review_id=comment.review_id)
        draft.findings.append(inline.by_id[_inline_id(comment)])
        drafts.append(draft)
    return drafts + of_bodies


def _inline_id(comment: Comment) -> str:
    return f"{comment.kind}-{comment.id}"


def _read_body(bot: Bot, comment: Comment, inline: Reported) -> list[_Draft]:
    """Return what a review's body or a comment in the conversation says."""
    lines = lines_of(comment.body)
    if not comment.body.strip() or any(find(bot.chat, line.own_words) for line in lines):
        return []

    review_id = comment.id if comment.kind is CommentKind.REVIEW else None
    commit = comment.commit or named_commit(bot, lines)
    # A bot overwrites its summary, so the commit and the status that it gives now date from the last edit.
    edited_at = comment.updated_at or comment.created_at
    body = read_body(bot, replace(comment, commit=commit), lines)
    _take_marks(bot, body.other_lines, inline)
    if body.findings or body.partial:
        at = edited_at if commit else comment.created_at
        draft = _Draft(at, comment.url, commit, BotAnswer.OK, review_id=review_id, lists_findings=True)
        draft.findings = _without_echoes(body.findings, inline)
        draft.partial = body.partial
        return [draft]

    drafts = []
    for status in statuses_in(bot, body.other_lines):
        answer = BotAnswer.FAILED if status.refusal else BotAnswer.OK
        commit = comment.commit or status.commit
        drafts.append(_Draft(edited_at, comment.url, commit, answer, status.refusal, review_id))
    return drafts or [_Draft(comment.created_at, comment.url, comment.commit, BotAnswer.UNKNOWN, review_id=review_id)]


def _take_marks(bot: Bot, lines: Sequence[Line], inline: Reported) -> None:
    """Mark the inline findings that a summary names outside any list, by their title and a mark on one line."""
    for line in lines:
        if any(find(pattern, line.own_words) for pattern in bot.marks.values()):
            inline.without_echoes([read_finding(bot, [line], id="", url="", place=Place())])


def _without_echoes(listed: Sequence[ListedFinding], inline: Reported) -> list[BotFinding]:
    summarised = [entry.finding for entry in listed if entry.repeats_inline]
    others = [entry.finding for entry in listed if not entry.repeats_inline]
    return inline.without_echoes(summarised) + others


def _join(drafts: Sequence[_Draft]) -> list[_Draft]:
    """Return one draft for each review, oldest first."""
    reviews: list[_Draft] = []
    for draft in drafts:
        if draft.is_summary:
            continue
        if same := _same_review(draft, reviews):
            same.take(draft)
        else:
            reviews.append(draft)

    summaries = [draft for draft in drafts if draft.is_summary]
    for summary in summaries:
        if summary.answer is BotAnswer.UNKNOWN:
            continue
        if summarised := _summarised_review(summary, reviews):
            summarised.take(summary)
        else:
            reviews.append(summary)

    # A summary with no known mark is a review of its own only if it can't be about another.
    for summary in summaries:
        if summary.answer is BotAnswer.UNKNOWN and all(_failed_before(review, summary) for review in reviews):
            reviews.append(summary)
    return sorted(reviews, key=lambda review: review.at)


def _same_review(draft: _Draft, reviews: Sequence[_Draft]) -> _Draft | None:
    for review in reviews:
        if _is_same_commit(draft.commit, review.commit):
            return review
    for review in reviews:
        if draft.review_id is not None and draft.review_id == review.review_id:
            return review
    return None


def _is_same_commit(first: str | None, second: str | None) -> bool:
    """Return whether both are known and the same. A summary may give only the start of a commit's hash."""
    if not first or not second:
        return False
    shorter = max(min(len(first), len(second)), SHORTEST_HASH)
    return first[:shorter] == second[:shorter]


def _summarised_review(summary: _Draft, reviews: Sequence[_Draft]) -> _Draft | None:
    """Return the review that a comment with no commit belongs to, or None if it is a review of its own."""
    answered = [review for review in reviews if review.answer is not BotAnswer.FAILED]
    if summary.answer is BotAnswer.FAILED or not answered:
        return None
    nearest = min(answered, key=lambda review: abs(review.at - summary.at))
    if summary.lists_findings or abs(nearest.at - summary.at) <= POSTED_TOGETHER:
        return nearest
    return None


def _failed_before(review: _Draft, summary: _Draft) -> bool:
    return review.answer is BotAnswer.FAILED and review.at < summary.at
