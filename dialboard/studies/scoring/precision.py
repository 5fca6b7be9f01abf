"""Precision and recall, in both views. Gating plays no part, and counts are summed before any division."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from dialboard.rules.rates import per

from .catches import RequiredByCase, RequiredDefects
from .matching import largest_matching
from .study import CaseReview, Level, OwedReviews


@dataclass(frozen=True)
class PrecisionRecall:
    """An empty denominator gives None."""

    true_findings: int
    false_findings: int
    missed: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True)
class LevelPrecision:
    true_findings: int
    false_findings: int
    precision: float | None


class FindingCounts:
    """One lane's findings, sorted into true, false, neutral and not judged."""

    def __init__(self, owed: Iterable[OwedReviews], required: RequiredByCase) -> None:
        self.neutral = 0
        self.not_judged = 0
        self._true_by_level: Counter[Level | None] = Counter()
        self._false_by_level: Counter[Level | None] = Counter()
        self._required_defects = 0
        self._matched_defects = 0
        self._paired_defects = 0
        for on_case in owed:
            defects = required[on_case.case.id]
            self._required_defects += len(defects) * len(on_case.reviews)
            for review in on_case.given:
                self._count(review, defects)

    def _count(self, review: CaseReview, required: RequiredDefects) -> None:
        true_findings = []
        for finding in review.reported:
            defect_ids = required.keys() & finding.matches
            if defect_ids:
                true_findings.append(defect_ids)
                self._true_by_level[finding.level] += 1
            elif finding.matches:
                self.neutral += 1
            elif finding.judged:
                self._false_by_level[finding.level] += 1
            else:
                self.not_judged += 1
        self._matched_defects += len(set[str]().union(*true_findings))
        self._paired_defects += largest_matching(true_findings)

    @property
    def true(self) -> int:
        return self._true_by_level.total()

    @property
    def false(self) -> int:
        return self._false_by_level.total()

    def many_to_many(self) -> PrecisionRecall:
        """Return the view in which a finding may match several defects, and a defect several findings."""
        return self._view(self.true, self.false, self._matched_defects)

    def one_to_one(self) -> PrecisionRecall:
        """Return the view in which each finding and each defect pair once. An unpaired finding is false."""
        unpaired = self.true - self._paired_defects
        return self._view(self._paired_defects, self.false + unpaired, self._paired_defects)

    def by_level(self) -> dict[str, LevelPrecision]:
        levels = {}
        for level in Level:
            true = self._true_by_level[level]
            false = self._false_by_level[level]
            if true or false:
                levels[str(level)] = LevelPrecision(true, false, per(true, true + false))
        return levels

    def _view(self, true: int, false: int, matched_defects: int) -> PrecisionRecall:
        precision = per(true, true + false)
        recall = per(matched_defects, self._required_defects)
        missed = self._required_defects - matched_defects
        return PrecisionRecall(true, false, missed, precision, recall, _f1(precision, recall))


def _f1(precision: float | None, recall: float | None) -> float | None:
    if precision is None or recall is None:
        return None
    if not precision:
        return 0.0
    return 2 * precision * recall / (precision + recall)
