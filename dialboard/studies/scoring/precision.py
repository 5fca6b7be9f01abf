"""Precision and recall, in both views. Gating plays no part, and counts are summed before any division."""

from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from dialboard.rules.rates import per

from .catches import Required
from .study import Level, Sitting


@dataclass(frozen=True)
class View:
    """An empty denominator gives None."""

    true_findings: int
    false_findings: int
    missed: int
    precision: float | None
    recall: float | None
    f1: float | None


def view(true: int, false: int, matched: int, required: int) -> View:
    precision, recall = per(true, true + false), per(matched, required)
    f1 = None
    if precision is not None and recall is not None:
        f1 = 2 * precision * recall / (precision + recall) if true else 0.0
    return View(true, false, required - matched, precision, recall, f1)


@dataclass(frozen=True)
class AtLevel:
    true_findings: int
    false_findings: int
    precision: float | None


@dataclass(frozen=True)
class Views:
    many: View
    one_to_one: View
    neutral: int
    by_level: dict[str, AtLevel]


def views(sittings: Iterable[Sitting], needs: Mapping[str, Required]) -> Views:
    judged = Counter[tuple[Level | None, bool]]()
    required = matched = paired = neutral = 0
    for case, reviews in sittings:
        wanted = needs[case.id].severities
        required += len(wanted) * len(reviews)
        for review in filter(None, reviews.values()):
            true = []
            for finding in review.reported:
                if ids := [id_ for id_ in finding.matches if id_ in wanted]:
                    true.append(ids)
                if finding.matches and not ids:
                    neutral += 1
                else:
                    judged[finding.level, bool(ids)] += 1
            matched += len(set[str]().union(*true))
            paired += largest_matching(true)
    right, wrong = (sum(n for (_, is_true), n in judged.items() if is_true is side) for side in (True, False))
    levels = {str(level): (judged[level, True], judged[level, False]) for level in Level}
    return Views(
        view(right, wrong, matched, required),
        view(paired, wrong + right - paired, paired, required),
        neutral,
        {name: AtLevel(yes, no, per(yes, yes + no)) for name, (yes, no) in levels.items() if yes + no},
    )


def largest_matching(findings: Sequence[Sequence[str]]) -> int:
    """How many findings can each have a defect of their own. Each in turn looks for a chain of swaps that frees one."""
    if len(findings) < 2:
        return len(findings)
    choices, owner, held = [set(ids) for ids in findings], dict[str, int](), dict[int, str]()
    for start in range(len(findings)):
        reached_by: dict[str, int] = {}
        waiting, free = deque([start]), None
        while waiting and free is None:
            finding = waiting.popleft()
            new = choices[finding].difference(reached_by)
            reached_by |= dict.fromkeys(new, finding)
            free = next((id_ for id_ in new if id_ not in owner), None)
            waiting += (owner[id_] for id_ in new if id_ in owner)
        while free is not None:
            owner[free] = finding = reached_by[free]
            given_up = held.get(finding)
            held[finding], free = free, given_up
    return len(owner)
