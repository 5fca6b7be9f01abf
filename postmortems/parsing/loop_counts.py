"""How many passes one loop ran, and what each lane's stated count means in that light."""

from .due_lanes import due_lanes
from .paths import CountPath
from .record import Review
from .review_findings import Defect, total_found
from .run import passes_left_out, reviews_of
from .statement import Statement
from .vocabulary import Count, Loop, NoCount, Stage, is_positive, weight


class LoopCounts:
    """The settled counts of one loop. `reviews` are the loop's own, less the ids that they repeat."""

    def __init__(self, statement: Statement, loop: Loop, reviews: list[Review], defects: dict[str, Defect]) -> None:
        self._statement = statement
        self._loop = loop
        self._reviews = reviews
        self._defects = defects
        self._due = due_lanes(statement, loop)
        self._written = statement.written_lanes.get(loop, set())
        self._reviewed = {review.lane for review in reviews if review.lane and review.steered}
        self._stated = {stage: self._stated_counts(stage) for stage in Stage}
        self._spoke, self._failed = self._lanes_with_news()

        self.warnings: list[str] = []
        self.unsure_zeros: list[str] = []
        self.partial_counts: dict[str, NoCount] = {}
        self.used = self._passes_used()
        self.partly_seen = self._is_partly_seen()
        self.passes_run = self._passes_run()
        lanes = self._lanes()
        self.findings = {stage: self._settle_stage(stage, lanes) for stage in Stage}

    def _stated_counts(self, stage: Stage) -> dict[str, Count | None]:
        listed = {review.lane for review in self._reviews if review.lane and not review.shadow}
        return {lane: self._stated_count(stage, lane) for lane in self._written | listed}

    def _stated_count(self, stage: Stage, lane: str) -> Count | None:
        """The larger of what `findings` and `reviews` give."""
        path = str(CountPath(self._loop, stage, lane))
        written = self._statement.count(path)
        if path in self._statement.corrected or not self._reviews:
            return written
        return max(written, self._listed_count(stage, lane), key=weight)

    def _listed_count(self, stage: Stage, lane: str) -> Count | None:
        reviews = reviews_of(self._reviews, self._loop, stage, lane)
        if not reviews:
            return NoCount.NOT_RUN if passes_left_out(self._reviews, self._loop, stage, lane) else None
        if total := total_found(reviews, self._defects):
            return total
        if any(review.failed for review in reviews):
            return NoCount.FAILED
        if any(review.found is None or review.found_lower_bound for review in reviews):
            return None
        return 0

    def _lanes_with_news(self) -> tuple[set[str], set[str]]:
        """The lanes that found something, and those that failed."""
        spoke = set()
        failed = set()
        for counts in self._stated.values():
            for lane, count in counts.items():
                if is_positive(count):
                    spoke.add(lane)
                elif count is NoCount.FAILED:
                    failed.add(lane)
        return spoke, failed

    def _passes_used(self) -> int | None:
        """The number stated, or else the last pass that the run itself lists. A measurement may have missed some."""
        stated: int | None = self._statement.facts.get(f"passes.{self._loop}.used")
        if stated is not None:
            return stated
        reported = [review.number for review in self._reviews if review.steered and not review.measured_only]
        return max(reported, default=None)

    def _is_partly_seen(self) -> bool:
        """Whether a measurement alone tells of the loop's lanes or of its passes."""
        if not any(review.measured_only for review in self._reviews):
            return False
        if self.used is None or self._due.lanes is None:
            return True
        measured_lanes = {review.lane for review in self._reviews if review.measured_only and review.lane}
        return not measured_lanes.issubset(self._due.lanes)

    def _passes_run(self) -> dict[Stage, int | None]:
        listed = self._listed_phases()
        least = max([self._passes_shown_by_findings(), *listed])
        if self.used is None and not listed:
            ended = least < 2 and self._ended_after_one_pass()
            return {Stage.PASS1: 1, Stage.LATER: 0 if ended else None}
        if self.used is None:
            return {Stage.PASS1: len(listed), Stage.LATER: sum(listed) - len(listed) or None}
        if self.used < least and f"passes.{self._loop}.used" in self._statement.facts:
            self.warnings.append(f"passes.{self._loop} says {self.used} ran, but its findings mean at least {least}.")
        phases = sorted(max(self._stated_phases(), listed, key=sum)) or [0]
        phases[-1] = max(phases[-1], self.used, least)
        begun = len(phases) - phases.count(0)
        return {Stage.PASS1: begun, Stage.LATER: sum(phases) - begun}

    def _listed_phases(self) -> list[int]:
        """The last pass that is listed in each phase."""
        last_pass: dict[str | None, int] = {}
        for review in self._reviews:
            if review.steered:
                last_pass[review.phase] = max(review.number, last_pass.get(review.phase, 0))
        return list(last_pass.values())

    def _stated_phases(self) -> list[int]:
        if f"passes.{self._loop}.used" in self._statement.corrected:
            return []
        phases: list[int] = self._statement.facts.get(f"passes.{self._loop}.phases", [])
        return phases

    def _passes_shown_by_findings(self) -> int:
        if any(map(is_positive, self._stated[Stage.LATER].values())):
            return 2
        return 1 if self._spoke else 0

    def _ended_after_one_pass(self) -> bool:
        """A loop ends at its cap, or at the first pass with no Must Fix."""
        if self._statement.facts.get(f"passes.{self._loop}.cap") == 1:
            return True
        first = self._stated[Stage.PASS1]
        counts = {first.get(lane) for lane in self._due.lanes or first}
        return counts == {0}

    def _lanes(self) -> list[str]:
        due = self._due.lanes
        took_part = self._spoke | self._reviewed
        if due is None:
            return sorted(self._written | took_part | self._failed)
        if unexpected := sorted(took_part - set(due)):
            self.warnings.append(
                f"{self._loop}: {', '.join(unexpected)} reviewed, though the lanes were {', '.join(due)}."
            )
        return sorted({*due, *took_part, *self._failed})

    def _settle_stage(self, stage: Stage, lanes: list[str]) -> dict[str, Count]:
        counts = {}
        for lane in lanes:
            path = str(CountPath(self._loop, stage, lane))
            count = self._stated[stage].get(lane)
            if path in self._statement.corrected:
                counts[lane] = NoCount.UNKNOWN if count is None else count
            elif is_positive(count):
                counts[lane] = count
                self._note_if_partial(path, stage, lane, count)
            else:
                counts[lane] = self._without_findings(path, stage, lane, count)
        return counts

    def _note_if_partial(self, path: str, stage: Stage, lane: str, count: int) -> None:
        reviews = reviews_of(self._reviews, self._loop, stage, lane)
        if reason := self._statement.missing_part(path, count):
            self.partial_counts[path] = reason
        elif any(review.found_lower_bound for review in reviews):
            self.partial_counts[path] = NoCount.UNKNOWN

    def _without_findings(self, path: str, stage: Stage, lane: str, count: Count | None) -> Count:
        """What it means that a lane reports no finding in a stage."""
        if self.passes_run[stage] == 0 or not self._was_asked(lane):
            return NoCount.NOT_RUN
        if lane in self._due.lost:
            return NoCount.FAILED
        if count is None:
            return NoCount.UNKNOWN
        if count is not NoCount.FAILED and path not in self._statement.facts and self._lacks_passes(stage, lane):
            return NoCount.UNKNOWN
        if count == 0 and not self._surely_ran(stage, lane):
            self.unsure_zeros.append(path)
        return count

    def _was_asked(self, lane: str) -> bool:
        if self._due.lanes is None:
            return True
        return lane in self._due.lanes or lane in self._reviewed or lane in self._failed

    def _lacks_passes(self, stage: Stage, lane: str) -> bool:
        """Whether `reviews` accounts for fewer of this lane's passes than ran."""
        reviews = reviews_of(self._reviews, self._loop, stage, lane)
        if reviews and all(review.from_transcript for review in reviews):
            # Each lane has its own passes there, so another's say nothing of this one's.
            return False
        listed = len(reviews)
        left_out = passes_left_out(self._reviews, self._loop, stage, lane)
        return listed + left_out < (self.passes_run[stage] or 0)

    def _surely_ran(self, stage: Stage, lane: str) -> bool:
        if self.passes_run[stage] is None:
            return False
        if self._due.lanes is not None:
            return True
        return lane == self._statement.primary_lane or lane in self._spoke or lane in self._reviewed
