"""What each lane's count means in the loop `bots`, where no lane waits for another."""

from .loop_counts import LoopCounts
from .run import reviews_of
from .vocabulary import Count, NoCount, Stage


class BotCounts(LoopCounts):
    """A sweep sees all that a bot left, so that bot had just the passes that it shows, unless the cap was hit."""

    def _is_partly_seen(self) -> bool:
        return self._statement.bots.capped

    def _passes_run(self) -> dict[Stage, int | None]:
        passes_run = super()._passes_run()
        if all(map(self._is_swept, self._lanes())) and self._reviews and not self.partly_seen:
            passes_run[Stage.LATER] = passes_run[Stage.LATER] or 0
        return passes_run

    def _without_findings(self, path: str, stage: Stage, lane: str, count: Count | None) -> Count:
        if not self._is_swept(lane):
            return super()._without_findings(path, stage, lane, count)
        if count is not None:
            return count
        if self.partly_seen or reviews_of(self._reviews, self._loop, stage, lane):
            return NoCount.UNKNOWN
        return NoCount.NOT_RUN

    def _lanes(self) -> list[str]:
        """A bot needs no invitation, so none is unexpected."""
        due = self._written if self._due.lanes is None else self._due.lanes
        return sorted({*due, *self._spoke, *self._reviewed, *self._failed})

    def _is_swept(self, lane: str) -> bool:
        return any(review.from_bot and review.lane == lane for review in self._reviews)
