"""Makes a run's reviews, side by side and within its budget."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from threading import Event

from .answers import Answer
from .budget import Budget
from .copies import fresh_copy
from .lanes import run_lane
from .processes import StoppedError
from .state import ReviewId, RunState
from .workers import Watcher, next_done, workers


def make_reviews(run: RunState, reviews: Sequence[ReviewId], budget: Budget, jobs: int, watcher: Watcher) -> str | None:
    """Make the reviews in their order. Return why the budget stopped that, or None once all are made."""
    waiting = deque(reviews)
    running: dict[Future[Answer], ReviewId] = {}
    lanes_that_failed = set()
    watcher.start("Reviewing", len(reviews))
    with workers(jobs) as (pool, stop):
        while waiting or running:
            busy_lanes = [review.lane for review in running.values()]
            if waiting and len(running) < jobs and budget.allows(waiting[0].lane, busy_lanes):
                review = waiting.popleft()
                running[pool.submit(_review, run, review, stop)] = review
                continue
            if not running:
                return budget.reason_to_stop(waiting[0].lane)
            future = next_done(running)
            review = running.pop(future)
            answer = future.result()
            budget.add(review.lane, answer)
            watcher.advance(budget.spent)
            if answer.failure and review.lane not in lanes_that_failed:
                lanes_that_failed.add(review.lane)
                watcher.warn(f"{review.lane} failed on {review.case}: {answer.failure}")
    return None


def _review(run: RunState, review: ReviewId, stop: Event) -> Answer:
    """Return a new review. It is kept here, in the worker's thread, where Ctrl-C can't come between."""
    lane = run.lanes[review.lane]
    with fresh_copy(run.cases[review.case]) as copy:
        if stop.is_set():
            raise StoppedError
        raw = run_lane(lane, copy, stop)
        # Whatever stopped the run, such as a shutdown, may have ended the lane too. That is no failure of the lane's.
        if stop.is_set() and raw.fault(lane.ok_exit_codes):
            raise StoppedError
        return run.record_review(review, raw)
