"""Whether a candidate lane adds enough to the baseline, by a rule that was fixed before the results."""

from dataclasses import astuple, dataclass
from hashlib import sha256
from typing import Literal

from .catches import gated, required
from .fingerprints import cases_hash
from .precision import views
from .scores import failures, held_out
from .study import Severity, Sitting, Study


@dataclass(frozen=True)
class Rule:
    baseline: str
    candidate: str
    new_defects: int = 2
    extra_false: int = 1
    min_severity: Severity = Severity.LOW


@dataclass(frozen=True)
class QualificationVerdict:
    """`headroom` is the defects that the baseline missed in cases that it completed. `incremental` are among them."""

    result: Literal["QUALIFIED", "STOP"]
    reason: str
    incremental: int
    unverified: int
    headroom: int
    baseline_false: int
    candidate_false: int
    baseline_incomplete_cases: int
    candidate_failed_reviews: int


def frozen_hash(study: Study, rule: Rule) -> str:
    return sha256(ascii([cases_hash(study), *(str(part).casefold() for part in astuple(rule))]).encode()).hexdigest()


def lane_named(study: Study, name: str) -> str | None:
    return next((lane for lane in study.lanes if lane.casefold() == name.casefold()), None)


def qualify(study: Study, rule: Rule) -> QualificationVerdict:
    """Repeats are no votes: a defect counts once. An outage of the baseline is no miss for the candidate to gain by."""
    needs = {case.id: required(case, rule.min_severity) for case in study.cases}
    baseline, candidate = (held_out(study, lane_named(study, name) or name) for name in (rule.baseline, rule.candidate))
    incremental = unverified = headroom = 0
    for theirs, mine in zip(baseline, candidate, strict=True):
        if theirs.complete:
            missed = needs[theirs.case.id].severities.keys() - gated(theirs.findings)
            verified = missed & gated(finding for finding in mine.findings if finding.verified)
            headroom += len(missed)
            incremental += len(verified)
            unverified += len(missed & gated(mine.findings) - verified)
    # More repeats of the baseline would otherwise buy the candidate a larger allowance.
    alike = [
        Sitting(theirs.case, {repeat: theirs.reviews.get(repeat) for repeat in mine.reviews})
        for theirs, mine in zip(baseline, candidate, strict=True)
    ]
    theirs_false, mine_false = (views(sittings, needs).many.false_findings for sittings in (alike, candidate))
    incomplete, failed = sum(not sitting.complete for sitting in baseline), len(failures(candidate))
    enough, quiet = incremental >= rule.new_defects, mine_false - theirs_false <= rule.extra_false
    said = [
        f"{rule.candidate} caught {incremental} verified defect{'s' * (incremental != 1)} that {rule.baseline} missed, "
        f"{'and' if enough else 'but'} needed {rule.new_defects}.",
        f"It had {mine_false} false finding{'s' * (mine_false != 1)} against {theirs_false}, "
        f"{'and' if quiet else 'but'} may have at most {rule.extra_false} more.",
    ]
    if unverified:
        said.append(f"{unverified} more would count if verified.")
    if headroom < rule.new_defects:
        said.append(f"The baseline left only {headroom}, so no candidate could have passed.")
    if incomplete:
        said.append(f"The baseline did not complete {incomplete} of the cases, which add nothing to the candidate.")
    if failed:
        said.append(f"The candidate did not complete {failed} of its reviews, which may hide false findings.")
    return QualificationVerdict(
        result="QUALIFIED" if enough and quiet else "STOP",
        reason=" ".join(said),
        incremental=incremental,
        unverified=unverified,
        headroom=headroom,
        baseline_false=theirs_false,
        candidate_false=mine_false,
        baseline_incomplete_cases=incomplete,
        candidate_failed_reviews=failed,
    )
