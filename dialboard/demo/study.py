"""A small synthetic study, in which a third lane qualifies and then runs as a shadow."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from dialboard.studies import ratings, storing
from dialboard.studies.scoring.qualification import Rule
from dialboard.studies.scoring.shadow_standing import Mark
from dialboard.studies.scoring.study import (
    Case,
    CaseReview,
    Finding,
    KnownDefect,
    Level,
    ReviewStatus,
    Severity,
    Split,
    Study,
    StudyHeading,
)
from dialboard.studies.scoring.writing import as_file

from .team import SHADOW_LANE


class _SyntheticLane(NamedTuple):
    name: str
    catch_chances: dict[str, float]
    false_finding_chance: float
    usual_tokens: int
    failure_chance: float = 0


_HEADING = StudyHeading("Injected defects (synthetic)", "synthetic-judge/v1", repeats=2)
_LANES = [
    _SyntheticLane("codex", {"logic": 0.8, "concurrency": 0.35, "security": 0.55}, 0.35, 85_000),
    _SyntheticLane("claude", {"logic": 0.6, "concurrency": 0.3, "security": 0.7}, 0.5, 120_000, failure_chance=0.04),
    _SyntheticLane(SHADOW_LANE, {"logic": 0.35, "concurrency": 0.65, "security": 0.3}, 0.15, 40_000),
]
_GROUPS = ("logic", "concurrency", "security", "logic", "control")
_CASES = 40
_CALIBRATION_CASES = 5
_RUNS_LEFT_TO_RATE = 4


def run_study(lead: str) -> None:
    """Register a qualification, load its results, and rate most of what the new lane then found in shadow."""
    random = Random(5)
    cases = [_case(random, number) for number in range(_CASES)]
    registration, _ = storing.register(as_file(Study(_HEADING, cases, [])), Rule("codex", SHADOW_LANE), lead)
    reviews: list[CaseReview] = []
    for case in cases:
        for lane in _LANES:
            reviews += _reviews(random, case, lane)
    storing.load_results(registration, as_file(Study(_HEADING, cases, reviews)), lead)
    _rate_all_but_the_newest_runs(random, lead)


def _case(random: Random, number: int) -> Case:
    group = _GROUPS[number % len(_GROUPS)]
    defects = []
    if group != "control":
        for place in range(random.randint(1, 3)):
            defects.append(KnownDefect(f"g{place + 1}", random.choice(list(Severity))))
    split = Split.CALIBRATION if number < _CALIBRATION_CASES else Split.HELD_OUT
    return Case(f"case-{number + 1}", tuple(defects), group, split)


def _reviews(random: Random, case: Case, lane: _SyntheticLane) -> Iterator[CaseReview]:
    within_reach = [defect for defect in case.defects if random.random() < lane.catch_chances[case.group]]
    for repeat in (1, 2):
        if lane.failure_chance and random.random() < lane.failure_chance:
            yield CaseReview(case.id, lane.name, repeat, ReviewStatus.FAILED)
            continue
        findings = _findings(random, within_reach, lane)
        verdict = "block" if any(finding.gating for finding in findings) else "pass"
        tokens = round(lane.usual_tokens * random.uniform(0.6, 1.4))
        yield CaseReview(case.id, lane.name, repeat, ReviewStatus.OK, verdict, tokens, tokens // 250, tuple(findings))


def _findings(random: Random, within_reach: list[KnownDefect], lane: _SyntheticLane) -> list[Finding]:
    findings = []
    for defect in within_reach:
        if random.random() < 0.9:
            gating = random.random() < 0.9
            level = random.choice([Level.CERTAIN, Level.SUPPORTED])
            findings.append(Finding((defect.id,), gating, verified=True, level=level, severity=defect.severity))
    if random.random() < lane.false_finding_chance:
        gating = random.random() < 0.4
        findings.append(Finding((), gating, level=random.choice([Level.SUPPORTED, Level.QUESTION])))
    return findings


def _rate_all_but_the_newest_runs(random: Random, lead: str) -> None:
    runs_seen = set()
    marks = {}
    for finding in ratings.all_findings(SHADOW_LANE):
        runs_seen.add(finding.address.run_id)
        if len(runs_seen) > _RUNS_LEFT_TO_RATE:
            marks[finding.address] = random.choice([Mark.USEFUL, Mark.NOT_USEFUL])
    ratings.rate(SHADOW_LANE, marks, lead)
