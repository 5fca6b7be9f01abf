"""How a lane behaves: on controls, from one repeat to the next, and when it names a severity."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .catches import RequiredByCase, RequiredDefects, caught_ids, matched_ids
from .study import CaseReview, Finding, OwedReviews, Severity


@dataclass(frozen=True)
class ControlCounts:
    """`reviews` of `cases` with no defects. One that failed, or is partial and said nothing, is no answer."""

    cases: int
    reviews: int
    flagged: int
    gating: int
    no_answer: int


def control_counts(owed: Iterable[OwedReviews]) -> ControlCounts:
    controls = [on_case for on_case in owed if not on_case.case.defects]
    reviews_owed = 0
    answers = []
    for control in controls:
        reviews_owed += len(control.reviews)
        answers += [review for review in control.given if review.reported or review.complete]
    return ControlCounts(
        cases=len(controls),
        reviews=len(answers),
        flagged=sum(bool(review.findings) for review in answers),
        gating=sum(_gates(review) for review in answers),
        no_answer=reviews_owed - len(answers),
    )


def _gates(review: CaseReview) -> bool:
    return any(finding.gating for finding in review.findings)


@dataclass(frozen=True)
class RepeatCounts:
    """Of the `cases` with two or more whole reviews, and of the `defects` that two or more of those reported.

    `severity_changes` is of the `defects_with_severity`, to which two or more gave a severity.
    """

    cases: int
    verdict_flips: int
    defects: int
    gate_crossings: int
    defects_with_severity: int
    severity_changes: int


class _RepeatedDefect(NamedTuple):
    """A defect that several repeats reported: whether each gated it, and the severities that they named."""

    gated: list[bool]
    severities: list[Severity]


def repeat_counts(owed: Iterable[OwedReviews], required: RequiredByCase) -> RepeatCounts:
    flips = []
    defects = []
    for on_case in owed:
        complete = [review for review in on_case.given if review.complete]
        if len(complete) > 1:
            flips.append(_verdict_flips(complete))
            defects += _repeated_defects(complete, required[on_case.case.id])
    with_severity = [defect for defect in defects if len(defect.severities) > 1]
    return RepeatCounts(
        cases=len(flips),
        verdict_flips=sum(flips),
        defects=len(defects),
        gate_crossings=sum(_varies(defect.gated) for defect in defects),
        defects_with_severity=len(with_severity),
        severity_changes=sum(_varies(defect.severities) for defect in with_severity),
    )


def _varies(values: Iterable[object]) -> bool:
    return len(set(values)) > 1


def _verdict_flips(reviews: Sequence[CaseReview]) -> bool:
    """Say whether the verdicts differ or, where one is not stated, whether only some of the reviews gated."""
    verdicts = [review.verdict for review in reviews]
    if None in verdicts:
        return _varies(_gates(review) for review in reviews)
    return _varies(verdicts)


def _repeated_defects(reviews: Sequence[CaseReview], required: RequiredDefects) -> list[_RepeatedDefect]:
    defects: defaultdict[str, _RepeatedDefect] = defaultdict(lambda: _RepeatedDefect([], []))
    for review in reviews:
        caught = caught_ids(review.findings)
        severities = _named_severities(review.findings)
        for defect_id in matched_ids(review.findings) & required.keys():
            defects[defect_id].gated.append(defect_id in caught)
            if defect_id in severities:
                defects[defect_id].severities.append(_gravest(severities[defect_id]))
    return [defect for defect in defects.values() if len(defect.gated) > 1]


def _named_severities(findings: Iterable[Finding]) -> dict[str, list[Severity]]:
    """Return the severities that the findings name, by the defect that they match."""
    named = defaultdict(list)
    for finding in findings:
        if finding.severity:
            for defect_id in finding.matches:
                named[defect_id].append(finding.severity)
    return named


def _gravest(severities: Iterable[Severity]) -> Severity:
    return max(severities, key=lambda severity: severity.rank)


@dataclass(frozen=True)
class SeverityCalls:
    """Findings with a severity of their own, against the gravest required defect that each matches."""

    same: int
    higher: int
    lower: int


def severity_calls(owed: Iterable[OwedReviews], required: RequiredByCase) -> SeverityCalls:
    gaps = []
    for on_case in owed:
        for finding in on_case.findings:
            gap = _severity_gap(finding, required[on_case.case.id])
            if gap is not None:
                gaps.append(gap)
    return SeverityCalls(same=gaps.count(0), higher=sum(gap > 0 for gap in gaps), lower=sum(gap < 0 for gap in gaps))


def _severity_gap(finding: Finding, required: RequiredDefects) -> int | None:
    """Return by how many steps a finding's severity is above its defect's, or None if either is unknown."""
    if not finding.severity:
        return None
    known = []
    for defect_id in finding.matches:
        severity = required.get(defect_id)
        if severity:
            known.append(severity)
    if not known:
        return None
    return finding.severity.rank - _gravest(known).rank
