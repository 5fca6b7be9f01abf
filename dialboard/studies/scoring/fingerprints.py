"""Hashes by which a study, its cases and a lane's results are known again, in whatever order a file has them.

They are stored, so what goes into one never changes. A newer key joins only where a file uses it.
"""

from collections.abc import Iterable
from hashlib import sha256

from .study import Case, CaseReview, Finding, Study


def _digest(part: object) -> bytes:
    return sha256(ascii(part).encode()).digest()


def _in_any_order(digests: Iterable[bytes]) -> str:
    return sha256(b"".join(sorted(digests))).hexdigest()


def identity(case: Case) -> tuple[object, ...]:
    """Return all of a case that bears on a score."""
    defects = []
    for defect in case.defects:
        defects.append((defect.id, str(defect.severity or ""), defect.neutral))
    return case.id, case.group.casefold(), case.split.value, sorted(defects)


def cases_hash(study: Study) -> str:
    """Return a hash of the cases, the scorer and the repeats."""
    digests = [_digest((study.heading.scorer, study.heading.repeats))]
    for case in study.cases:
        digests.append(_digest(identity(case)))
    return _in_any_order(digests)


def content_hash(study: Study) -> str:
    """Return a hash of all that a study says, titles included."""
    digests = [_digest((study.heading.name, cases_hash(study)))]
    for case in study.cases:
        titles = sorted((defect.id, defect.title) for defect in case.defects)
        digests.append(_digest((identity(case), titles)))
    for review in study.reviews:
        digests.append(_digest(_review_content(review)))
    return _in_any_order(digests)


def _review_content(review: CaseReview) -> tuple[object, ...]:
    lane = review.lane.casefold()
    facts = (review.case, lane, review.repeat, review.status.value, review.verdict, review.tokens, review.seconds)
    findings = sorted(_finding_content(finding) for finding in review.findings)
    if review.list_price_date:
        return facts, findings, review.cost_usd, review.attempt, review.list_price_date.isoformat()
    if review.cost_usd is None and review.attempt == 1:
        return facts, findings
    return facts, findings, review.cost_usd, review.attempt


def _finding_content(finding: Finding) -> tuple[object, ...]:
    level = str(finding.level)
    severity = str(finding.severity)
    content = (finding.matches, finding.gating, finding.verified, level, severity, finding.title)
    return content if finding.judged else (*content, "not judged")


def results_hash(study: Study, lane: str) -> str:
    """Return a hash of what a lane matched and gated in each review, so that no relabelling makes its results new."""
    digests = [_digest(lane.casefold())]
    for owed in study.owed_by(lane):
        for review in owed.given:
            if not review.failed:
                findings = sorted((finding.matches, finding.gating) for finding in review.findings)
                digests.append(_digest((review.case, findings)))
    return _in_any_order(digests)
