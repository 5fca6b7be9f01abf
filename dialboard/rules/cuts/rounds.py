"""From a run's answers in one loop to its outline: who found what, in which pass."""

from collections.abc import Sequence

from dialboard.rules.commits import compares_by_commit, is_whole, side_by_side
from dialboard.rules.dials import RunFacts
from dialboard.rules.dials.base import Slot, slot_of
from dialboard.rules.dials.effort import ShadowPair
from dialboard.rules.yields import Answer, ids, passes_used
from postmortems.parsing.record import Review
from postmortems.parsing.review_findings import total_found
from postmortems.parsing.run import reviews_of
from postmortems.parsing.values import MAX_PASSES
from postmortems.parsing.vocabulary import Loop, Stage

from .cut import DialTarget
from .sheet import LanelessCount, LaneReport, LighterReview, LoopOutline, Reported, Round

_NO_IDS: frozenset[int] = frozenset()


class LoopOutliner:
    """Outlines one loop. `names` gathers the ids of its findings, in the order of the numbers that they are given."""

    def __init__(self, facts: RunFacts, loop: Loop, shadows: Sequence[tuple[DialTarget, ShadowPair]]) -> None:
        self._facts = facts
        self._run = facts.run
        self._loop = loop
        self._shadows = shadows
        self._numbers: dict[str, int] = {}

    @property
    def names(self) -> list[str]:
        return list(self._numbers)

    def outline(self) -> LoopOutline:
        if not self._facts.has_loop(self._loop):
            return LoopOutline((), self._facts.primary, (), ())
        by_commit = compares_by_commit(self._run, self._loop)
        rounds = self._rounds_by_commit() if by_commit else self._rounds_by_pass()
        if len({each.phase for each in rounds}) > 1 and not all(each.phase for each in rounds):
            # Lumped counts don't say which phase they were in, so any pass may come before them.
            rounds = [each._replace(phase="") for each in rounds]
        lanes = tuple(self._facts.lanes_due(self._loop))
        return LoopOutline(lanes, self._facts.primary, tuple(rounds), self._laneless(), by_commit)

    def is_overruled(self, review: Review) -> bool:
        """Say whether its lane's count has findings that the listed reviews don't account for."""
        answers = self._facts.answers.get((self._loop, review.stage), [])
        return any(answer.lane == review.lane and _is_lumped(answer) for answer in answers)

    def _rounds_by_pass(self) -> list[Round]:
        return self._rounds_of(Stage.PASS1) + self._rounds_of(Stage.LATER)

    def _rounds_of(self, stage: Stage) -> list[Round]:
        answers = self._facts.answers[self._loop, stage]
        if not answers:
            return []
        slots: set[Slot] = set()
        for answer in answers:
            slots.update(map(slot_of, answer.reviews))
        if not slots or any(map(_is_lumped, answers)):
            return [self._whole_stage(stage, answers)]
        return [self._one_pass(slot, answers) for slot in sorted(slots, key=_by_pass)]

    def _rounds_by_commit(self) -> list[Round]:
        """Return the rounds of each commit. A lane that is not known to have reviewed it gave no answer there."""
        lanes = self._facts.lanes_due(self._loop)
        rounds = []
        reviews = []
        for stage in Stage:
            for answer in self._facts.answers[self._loop, stage]:
                reviews += answer.reviews
                if _is_lumped(answer):
                    others = tuple(lane for lane in lanes if lane != answer.lane)
                    rounds.append(self._whole_stage(stage, [answer])._replace(unanswered_lanes=others))
        for group in side_by_side(reviews):
            answered = {review.lane for review in group if is_whole(review)}
            unanswered = tuple(lane for lane in lanes if lane not in answered)
            first = min(review.number for review in group)
            rounds.append(Round("", first, True, tuple(self._reports(group)), unanswered))
        return sorted(rounds, key=lambda its_round: its_round.first)

    def _one_pass(self, slot: Slot, answers: list[Answer]) -> Round:
        reports = []
        unanswered = []
        for answer in answers:
            reviews = [review for review in answer.reviews if slot_of(review) == slot]
            reports += self._reports(reviews)
            if not answer.complete and not any(map(is_whole, reviews)):
                unanswered.append(answer.lane)
        phase, number = slot
        return Round(phase or "", number, True, tuple(reports), tuple(unanswered))

    def _whole_stage(self, stage: Stage, answers: list[Answer]) -> Round:
        first = 1
        last = 1
        if stage is Stage.LATER:
            first = 2
            last = passes_used(self._run, self._loop) or MAX_PASSES
        reports = []
        for answer in answers:
            if answer.reviews:
                reports += self._reports(answer.reviews)
            elif answer.findings:
                reports.append(LaneReport(answer.lane, first, last, Reported(_NO_IDS, answer.findings), _NO_IDS, ()))
        unanswered = tuple(answer.lane for answer in answers if not answer.complete)
        return Round("", first, self._run.passes_in(self._loop, stage) == 1, tuple(reports), unanswered)

    def _reports(self, first_reports: list[Review]) -> list[LaneReport]:
        """Return a report for each of these reviews that had a finding, or whose shadow did, repeats included."""
        reports = []
        for review in first_reports:
            lane = review.lane or ""
            of_lane = reviews_of(self._run.reviews, self._loop, review.stage, lane)
            found = self._reported([listed for listed in of_lane if slot_of(listed) == slot_of(review)])
            lighter = self._lighter(review)
            if found.any or any(shadow.found.any for shadow in lighter):
                repeats = found.ids - self._reported([review]).ids
                reports.append(LaneReport(lane, review.number, review.number, found, repeats, lighter))
        return reports

    def _lighter(self, review: Review) -> tuple[LighterReview, ...]:
        lighter = []
        for target, pair in self._shadows:
            if pair.review.path == review.path:
                lighter.append(LighterReview(target, self._reported([pair.shadow]), pair.answered))
        return tuple(lighter)

    def _reported(self, reviews: list[Review]) -> Reported:
        numbers = set()
        for name in sorted(ids(self._run, reviews)):
            numbers.add(self._numbers.setdefault(name, len(self._numbers)))
        unnamed = sum(review.found for review in reviews if isinstance(review.found, int))
        return Reported(frozenset(numbers), unnamed)

    def _laneless(self) -> tuple[LanelessCount, ...]:
        counts = []
        for review in self._facts.real_reviews(self._loop):
            if not review.lane and review.found:
                counts.append(LanelessCount(review.number, total_found([review], self._run.defects)))
        return tuple(counts)


def _by_pass(slot: Slot) -> tuple[int, str]:
    phase, number = slot
    return number, phase or ""


def _is_lumped(answer: Answer) -> bool:
    return answer.findings > 0 and not answer.reviews
