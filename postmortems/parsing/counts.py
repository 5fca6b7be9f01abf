"""Which reviews were due, and what each stated count means in that light."""

from dataclasses import dataclass, field, replace

from . import paths
from .bot_counts import BotCounts
from .due_lanes import with_lanes
from .errors import MAX_LOOPS, MAX_VERIFIERS
from .loop_counts import LoopCounts
from .record import Review
from .review_findings import Defect, first_reports
from .statement import Statement, defects_in
from .vocabulary import BOTS, Count, Loop, NoCount, Setting, Stage, Verifier, count_key, is_positive


@dataclass
class SettledCounts:
    reviews: list[Review]
    defects: dict[str, Defect]
    warnings: list[str]
    loops: dict[Loop, LoopCounts] = field(default_factory=dict)
    verifiers: dict[Verifier, Count] = field(default_factory=dict)
    unsure_zeros: list[str] = field(default_factory=list)
    partial_counts: dict[str, NoCount] = field(default_factory=dict)

    def at(self, path: str) -> Count | None:
        """The settled count at a fact's path, if that lane or verifier has one."""
        counted = paths.count_path(path)
        if counted is None:
            return self.verifiers.get(paths.verifier_of(path) or "")
        if counted.loop not in self.loops:
            return None
        return self.loops[counted.loop].findings[counted.stage].get(counted.lane)


def settle(statement: Statement) -> SettledCounts:
    """Settle every count of findings in a statement."""
    warnings: list[str] = []
    loops = _within_limit("loops", statement.loops(), MAX_LOOPS, warnings)
    verifiers = _within_limit("verifiers", statement.verifiers(), MAX_VERIFIERS, warnings)
    if statement.reviews:
        statement = _with_placed_reviews(statement, loops, warnings)
    for loop in loops:
        statement = _without_corrected_passes(statement, loop, warnings)
    counts = SettledCounts(statement.reviews, defects_in(statement.facts) | statement.bots.defects, warnings)
    _settle_loops(statement, loops, counts)
    for verifier in verifiers:
        counts.verifiers[verifier] = _settle_verifier(statement, verifier, counts)
    if counts.unsure_zeros:
        warnings.append(
            "The record doesn't say whether these reviews ran, so their zeros count as no answer: "
            f"{', '.join(counts.unsure_zeros)}."
        )
    return counts


def _within_limit(what: str, names: list[str], limit: int, warnings: list[str]) -> list[str]:
    """The first names. One document is refused for too many, but several together can still pass the limit."""
    if len(names) > limit:
        left_out = ", ".join(names[limit : 2 * limit])
        warnings.append(f"Its documents name {len(names)} {what}; the limit is {limit}. Not counted: {left_out}.")
    return names[:limit]


def _with_placed_reviews(statement: Statement, loops: list[Loop], warnings: list[str]) -> Statement:
    reviews = [review for review in with_lanes(statement) if review.loop in loops]
    for review in reviews:
        if not review.lane:
            warnings.append(f"{review.loop}: findings are given without their lane, so each lane's count is unknown.")
    return replace(statement, reviews=reviews)


def _without_corrected_passes(statement: Statement, loop: Loop, warnings: list[str]) -> Statement:
    """Leave out what is reported for the passes above the number that the lead gave."""
    path = f"passes.{loop}.used"
    used = statement.facts.get(path)
    if path not in statement.corrected or used is None:
        return statement
    reviews = [review for review in statement.reviews if review.loop != loop or review.number <= used]
    overruled = _found_in_stages(statement, loop, list(Stage)[used:])
    if overruled or len(reviews) < len(statement.reviews):
        warnings.append(f"{path} was corrected to {used}, so what is reported for later passes is left out.")
    return replace(statement, reviews=reviews, facts=statement.facts | dict.fromkeys(overruled, NoCount.NOT_RUN))


def _found_in_stages(statement: Statement, loop: Loop, stages: list[Stage]) -> list[str]:
    """The paths of the counts above zero that documents give for these stages."""
    found = []
    for stage in stages:
        for lane in statement.written_lanes.get(loop, ()):
            path = str(paths.CountPath(loop, stage, lane))
            if path not in statement.corrected and is_positive(statement.count(path)):
                found.append(path)
    return found


def _settle_loops(statement: Statement, loops: list[Loop], counts: SettledCounts) -> None:
    new_reports = first_reports(statement.reviews)
    _warn_of_repeats(statement.reviews, new_reports, counts.warnings)
    for loop in loops:
        reviews = [review for review in new_reports if review.loop == loop]
        kind = BotCounts if loop == BOTS else LoopCounts
        settled = kind(statement, loop, reviews, counts.defects)
        counts.loops[loop] = settled
        counts.warnings += settled.warnings
        counts.unsure_zeros += settled.unsure_zeros
        counts.partial_counts |= settled.partial_counts


def _warn_of_repeats(reviews: list[Review], new_reports: list[Review], warnings: list[str]) -> None:
    """Name the ids that several passes report. An agent that numbers each pass afresh would lose findings unseen."""
    repeated: set[str] = set()
    for review, new in zip(reviews, new_reports, strict=True):
        if isinstance(review.found, list) and isinstance(new.found, list):
            repeated |= set(review.found) - set(new.found)
    if repeated:
        ids = ", ".join(sorted(repeated)[:20])
        warnings.append(f"One id is one defect, so these count only in the first pass that reported them: {ids}.")


def _settle_verifier(statement: Statement, verifier: Verifier, counts: SettledCounts) -> Count:
    path = count_key(verifier)
    count = statement.count(path)
    setting = statement.facts.get(f"verifiers.{verifier}")
    if count is None:
        count = NoCount.UNKNOWN
    if path in statement.corrected:
        return count
    if reason := statement.missing_part(path, count):
        counts.partial_counts[path] = reason
    if setting is None:
        if count == 0:
            counts.unsure_zeros.append(path)
    elif not Setting(setting).ran:
        if not is_positive(count):
            return NoCount.NOT_RUN
        counts.warnings.append(f"{path} is {count}, though verifiers.{verifier} is {setting}.")
    elif count is NoCount.NOT_RUN:
        counts.warnings.append(f"{path} says it did not run, though verifiers.{verifier} is {setting}.")
        return NoCount.UNKNOWN
    return count
