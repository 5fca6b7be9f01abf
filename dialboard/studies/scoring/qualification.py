"""Whether a candidate lane adds enough to the baseline, by a rule that was fixed before the results.

What is not known never helps the candidate: not an outage of either lane, and not a finding that nobody judged.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from enum import StrEnum
from hashlib import sha256

from dialboard.display import words

from .catches import RequiredByCase, caught_ids, required_by_case
from .fingerprints import cases_hash
from .precision import FindingCounts
from .scores import incomplete_reviews
from .study import OwedReviews, Severity, Study


@dataclass(frozen=True)
class Rule:
    """What a candidate must do to qualify."""

    baseline: str
    candidate: str
    new_defects: int = 2
    extra_false: int = 1
    min_severity: Severity = Severity.LOW


class QualificationResult(StrEnum):
    QUALIFIED = "QUALIFIED"
    STOP = "STOP"


@dataclass(frozen=True)
class QualificationVerdict:
    """`headroom` is the defects that the baseline missed in cases that it completed. `incremental` are among them."""

    result: QualificationResult
    reason: str
    incremental: int
    unverified: int
    headroom: int
    baseline_false: int
    candidate_false: int
    baseline_incomplete_cases: int
    candidate_failed_reviews: int


@dataclass
class _CandidateGain:
    """Distinct defects that the baseline left, and the cases in which it isn't known what the baseline left."""

    headroom: int = 0
    verified: int = 0
    unverified: int = 0
    incomplete_cases: int = 0
    unjudged_cases: int = 0


@dataclass(frozen=True)
class _CandidateNoise:
    baseline_false: int
    candidate_false: int
    not_judged: int
    incomplete_reviews: int

    @property
    def extra_false(self) -> int:
        return self.candidate_false - self.baseline_false

    def is_known_to_be_within(self, allowance: int) -> bool:
        return not self.incomplete_reviews and self.extra_false + self.not_judged <= allowance


def frozen_hash(study: Study, rule: Rule) -> str:
    parts = [cases_hash(study)]
    for part in astuple(rule):
        parts.append(str(part).casefold())
    return sha256(ascii(parts).encode()).hexdigest()


def defects_counted(min_severity: str) -> str:
    """Return the words for a threshold, such as "high defects and up"."""
    return "defects of any severity" if min_severity == Severity.LOW else f"{min_severity} defects and up"


def qualify(study: Study, rule: Rule) -> QualificationVerdict:
    """Return the rule's verdict on a study. Repeats are no votes: a defect counts once."""
    required = required_by_case(study.cases, rule.min_severity)
    baseline = study.held_out_by(study.lane_named(rule.baseline) or rule.baseline)
    candidate = study.held_out_by(study.lane_named(rule.candidate) or rule.candidate)
    gain = _gain(baseline, candidate, required)
    noise = _noise(baseline, candidate, required)
    passed = gain.verified >= rule.new_defects and noise.is_known_to_be_within(rule.extra_false)
    sentences = [_gain_sentence(rule, gain), _noise_sentence(rule, noise)]
    sentences += _notes_on_noise(rule, noise)
    sentences += _notes_on_gain(rule, gain)
    sentences.append(f"The rule counts {defects_counted(rule.min_severity)}.")
    return QualificationVerdict(
        result=QualificationResult.QUALIFIED if passed else QualificationResult.STOP,
        reason=" ".join(sentences),
        incremental=gain.verified,
        unverified=gain.unverified,
        headroom=gain.headroom,
        baseline_false=noise.baseline_false,
        candidate_false=noise.candidate_false,
        baseline_incomplete_cases=gain.incomplete_cases,
        candidate_failed_reviews=noise.incomplete_reviews,
    )


def _gain(
    baseline: Sequence[OwedReviews], candidate: Sequence[OwedReviews], required: RequiredByCase
) -> _CandidateGain:
    gain = _CandidateGain()
    for of_baseline, of_candidate in zip(baseline, candidate, strict=True):
        missed = required[of_baseline.case.id].keys() - caught_ids(of_baseline.findings)
        if not of_baseline.complete:
            gain.incomplete_cases += 1
        elif missed and _may_hide_a_catch(of_baseline):
            gain.unjudged_cases += 1
        else:
            caught = missed & caught_ids(of_candidate.findings)
            verified = missed & caught_ids(finding for finding in of_candidate.findings if finding.verified)
            gain.headroom += len(missed)
            gain.verified += len(verified)
            gain.unverified += len(caught - verified)
    return gain


def _may_hide_a_catch(owed: OwedReviews) -> bool:
    return any(finding.gating and not finding.judged for finding in owed.findings)


def _noise(
    baseline: Sequence[OwedReviews], candidate: Sequence[OwedReviews], required: RequiredByCase
) -> _CandidateNoise:
    # More repeats of the baseline would otherwise buy the candidate a larger allowance.
    as_many_repeats = []
    for of_baseline, of_candidate in zip(baseline, candidate, strict=True):
        reviews = {repeat: of_baseline.reviews.get(repeat) for repeat in of_candidate.reviews}
        as_many_repeats.append(OwedReviews(of_baseline.case, reviews))
    findings = FindingCounts(candidate, required)
    return _CandidateNoise(
        baseline_false=FindingCounts(as_many_repeats, required).false,
        candidate_false=findings.false,
        not_judged=findings.not_judged,
        incomplete_reviews=len(incomplete_reviews(candidate)),
    )


def _gain_sentence(rule: Rule, gain: _CandidateGain) -> str:
    defects = words.count(gain.verified, "verified defect")
    joint = "and" if gain.verified >= rule.new_defects else "but"
    return f"{rule.candidate} caught {defects} that {rule.baseline} missed, {joint} needed {rule.new_defects}."


def _noise_sentence(rule: Rule, noise: _CandidateNoise) -> str:
    findings = words.count(noise.candidate_false, "false finding")
    if noise.incomplete_reviews or noise.not_judged:
        findings = f"at least {findings}"
    joint = "and" if noise.extra_false <= rule.extra_false else "but"
    return f"It had {findings} against {noise.baseline_false}, {joint} may have at most {rule.extra_false} more."


def _notes_on_noise(rule: Rule, noise: _CandidateNoise) -> list[str]:
    notes = []
    if noise.incomplete_reviews:
        notes.append(
            f"The candidate did not complete {noise.incomplete_reviews} of its reviews. "
            "They may hide false findings, so it can't qualify."
        )
    if noise.not_judged:
        could_exceed = noise.extra_false + noise.not_judged > rule.extra_false
        effect = "could put it over that limit, so it can't qualify" if could_exceed else "can't put it over that limit"
        notes.append(f"Nobody judged {noise.not_judged} of its findings, which {effect}.")
    return notes


def _notes_on_gain(rule: Rule, gain: _CandidateGain) -> list[str]:
    notes = []
    if gain.unverified:
        notes.append(f"{gain.unverified} more would count if verified.")
    if gain.headroom < rule.new_defects:
        notes.append(f"The baseline left only {gain.headroom}, so no candidate could have passed.")
    if gain.incomplete_cases:
        notes.append(
            f"The baseline did not complete {gain.incomplete_cases} of the cases, which add nothing to the candidate."
        )
    if gain.unjudged_cases:
        notes.append(
            f"The baseline has findings that nobody judged in {gain.unjudged_cases} of the cases, "
            "which add nothing to the candidate."
        )
    return notes
