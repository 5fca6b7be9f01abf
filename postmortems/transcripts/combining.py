"""Many sessions, to each review and each request once. Forks, resumed sessions and archives repeat them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from msgspec.structs import replace

from .sessions import ANY_PARENT, LONGEST_START, Lane, Request, SeenReview, Session

_CLOCK_SLACK = timedelta(seconds=2)


@dataclass(frozen=True)
class SessionReview:
    """A review with all that any copy shows of it, and the first session that has it."""

    session: Session
    seen: SeenReview


@dataclass(frozen=True)
class Combined:
    """`reviews` are in the order that they began. No request is in two places."""

    reviews: list[SessionReview]
    other_requests: list[tuple[Session, list[Request]]]


def combine(sessions: Sequence[Session]) -> Combined:
    transcripts = [session for session in sessions if not session.is_saved_output]
    reviews = _distinct_reviews(transcripts)
    reviews, forwarded = _with_calls_joined(reviews)
    reviews += _saved_reviews(sessions, reviews)
    reviews.sort(key=lambda review: (review.seen.started, review.seen.id))

    unclaimed = _best_copies(sessions, reviews)
    for review in reviews:
        review.seen.requests = _claim(review.seen.requests, unclaimed)
        _add_last_request(review.seen)
    _claim(forwarded, unclaimed)
    others = [(session, _claim(session.other_requests, unclaimed)) for session in transcripts]
    return Combined(reviews, others)


def _distinct_reviews(sessions: Iterable[Session]) -> list[SessionReview]:
    """Return one review for each id, as a copy that may be changed."""
    copies = defaultdict(list)
    for session in sessions:
        for seen in session.reviews:
            copies[session.lane, seen.id].append(SessionReview(session, seen))
    return [_from_copies(same) for same in copies.values()]


def _from_copies(copies: list[SessionReview]) -> SessionReview:
    """Return the copy that knows most, with the requests of them all. A replay is dated later than its original."""
    copies.sort(key=lambda copy: (copy.seen.partial, -len(copy.seen.requests), copy.seen.started))
    best = copies[0]
    requests = [request for copy in copies for request in copy.seen.requests]
    verdict = next((copy.seen.verdict for copy in copies if copy.seen.verdict.is_known), best.seen.verdict)
    return SessionReview(best.session, replace(best.seen, requests=requests, verdict=verdict))


def _with_calls_joined(reviews: list[SessionReview]) -> tuple[list[SessionReview], list[Request]]:
    """Make one review of each built-in Codex review's parent and child. Also return the counts the parents repeat."""
    waiting_children = defaultdict(list)
    for review in sorted(reviews, key=lambda review: review.seen.started):
        if review.seen.called_by:
            waiting_children[review.seen.called_by].append(review.seen)
    kept = []
    forwarded = []
    for review in sorted(reviews, key=lambda review: review.seen.started, reverse=True):
        child = _take_child(review, waiting_children) if review.seen.is_call else None
        if child is None:
            kept.append(review)
            continue
        forwarded += review.seen.requests
        child.same_as = [review.seen.id, *review.seen.same_as]
        if child.verdict.must_fix is None and review.seen.verdict.is_known and not child.verdict.failed:
            child.verdict = review.seen.verdict
    return kept, forwarded


def _take_child(call: SessionReview, waiting: dict[str, list[SeenReview]]) -> SeenReview | None:
    """Remove and return the first child that began after a call. Later calls have taken theirs already."""
    earliest = call.seen.started - _CLOCK_SLACK
    for parent in call.session.id, ANY_PARENT:
        for child in waiting.get(parent, ()):
            is_in_time = earliest <= child.started <= call.seen.started + LONGEST_START
            if is_in_time and (parent != ANY_PARENT or child.workplace.folder == call.seen.workplace.folder):
                waiting[parent].remove(child)
                return child
    return None


def _saved_reviews(sessions: Sequence[Session], from_transcripts: list[SessionReview]) -> list[SessionReview]:
    """Return the reviews in saved outputs. Where a session left a transcript too, that has the exact requests."""
    transcripts = {(session.lane, session.id): session for session in sessions if not session.is_saved_output}
    already_counted = {(review.session.lane, review.session.id) for review in from_transcripts}
    already_counted |= {(Lane.CODEX, review.seen.called_by) for review in from_transcripts}
    reviews = []
    for review in _distinct_reviews(session for session in sessions if session.is_saved_output):
        key = (review.session.lane, review.seen.saved_from)
        transcript = transcripts.get(key)
        if key in already_counted:
            continue
        if transcript is None:
            reviews.append(review)
        else:
            seen = replace(review.seen, requests=transcript.other_requests, workplace=transcript.workplace)
            reviews.append(SessionReview(transcript, seen))
    return reviews


def _best_copies(sessions: Iterable[Session], reviews: Iterable[SessionReview]) -> dict[str, Request]:
    """Return, by id, the copy of each request that has the most output."""
    lists = [review.seen.requests for review in reviews]
    lists += [session.other_requests for session in sessions]
    best: dict[str, Request] = {}
    for requests in lists:
        for request in requests:
            known = best.setdefault(request.id, request)
            if known is not request and _is_better(request, known):
                best[request.id] = request
    return best


def _is_better(request: Request, known: Request) -> bool:
    if (request.output, request.finished) == (known.output, known.finished):
        return request.at < known.at
    return (request.output, request.finished) > (known.output, known.finished)


def _claim(requests: Iterable[Request], unclaimed: dict[str, Request]) -> list[Request]:
    """Return the best copy of each of these requests that nothing has claimed yet."""
    return [unclaimed.pop(request.id) for request in requests if request.id in unclaimed]


def _add_last_request(review: SeenReview) -> None:
    """Add what the parent was told of the last request. Alone, that says next to nothing of a review's cost."""
    last = review.last_request
    if last is None or not review.requests:
        return
    latest = max(review.requests, key=lambda request: request.at)
    if (latest.input, latest.cache_read, latest.cache_write) == (last.input, last.cache_read, last.cache_write):
        review.requests.remove(latest)
    review.requests.append(replace(last, model=latest.model, effort=latest.effort, agent_id=latest.agent_id))
