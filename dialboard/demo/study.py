"""A small synthetic study, in which a third lane qualifies and then runs as a shadow."""

from collections.abc import Iterator
from random import Random

from dialboard.rules import shadows
from dialboard.rules.shadows import Mark
from dialboard.studies import ratings, storing
from dialboard.studies.scoring.qualification import Rule
from dialboard.studies.scoring.study import (
    Case,
    CaseReview,
    Finding,
    Heading,
    KnownDefect,
    Level,
    ReviewStatus,
    Severity,
    Split,
    Study,
)
from dialboard.studies.scoring.writing import as_lines

from .team import SHADOW_LANE

_HEADING = Heading("Injected defects (synthetic)", "synthetic-judge/v1", repeats=2)
# The chance of a catch in each group, of a false finding, and the usual tokens.
_LANES = {
    "codex": ({"logic": 0.8, "concurrency": 0.35, "security": 0.55}, 0.35, 85_000),
    "claude": ({"logic": 0.6, "concurrency": 0.3, "security": 0.7}, 0.5, 120_000),
    SHADOW_LANE: ({"logic": 0.35, "concurrency": 0.65, "security": 0.3}, 0.15, 40_000),
}


def _cases(random: Random) -> Iterator[Case]:
    for number in range(40):
        group = ("logic", "concurrency", "security", "logic", "control")[number % 5]
        total = 0 if group == "control" else random.randint(1, 3)
        defects = tuple(KnownDefect(f"g{n + 1}", random.choice(list(Severity))) for n in range(total))
        yield Case(f"case-{number + 1}", defects, group, Split.CALIBRATION if number < 5 else Split.HELD_OUT)


def _reviews(random: Random, case: Case) -> Iterator[CaseReview]:
    for lane, (chances, noise, tokens) in _LANES.items():
        within_reach = [defect for defect in case.defects if random.random() < chances[case.group]]
        for repeat in (1, 2):
            if lane == "claude" and random.random() < 0.04:
                yield CaseReview(case.id, lane, repeat, ReviewStatus.FAILED)
                continue
            findings = [
                Finding((defect.id,), random.random() < 0.9, True, random.choice(list(Level)[:2]), defect.severity)
                for defect in within_reach
                if random.random() < 0.9
            ]
            if random.random() < noise:
                findings.append(Finding((), random.random() < 0.4, level=random.choice(list(Level)[1:])))
            verdict = "block" if any(finding.gating for finding in findings) else "pass"
            spent = round(tokens * random.uniform(0.6, 1.4))
            yield CaseReview(case.id, lane, repeat, ReviewStatus.OK, verdict, spent, spent // 250, tuple(findings))


def run_study(lead: str) -> None:
    random = Random(5)
    cases = list(_cases(random))
    registration, _ = storing.register(b"".join(as_lines(Study(_HEADING, cases, []))), Rule("codex", SHADOW_LANE), lead)
    reviews = [review for case in cases for review in _reviews(random, case)]
    storing.load_results(registration, b"".join(as_lines(Study(_HEADING, cases, reviews))), lead)

    runs = ratings.shadowed_runs(SHADOW_LANE)[4:]
    found = [(stored.pk, each.key) for stored in runs for each in shadows.findings(stored.run, SHADOW_LANE)]
    ratings.rate(SHADOW_LANE, {each: random.choice([Mark.USEFUL, Mark.NOT_USEFUL]) for each in found}, lead)
