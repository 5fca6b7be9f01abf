"""Pair findings with defects one to one."""

from collections import deque
from collections.abc import Sequence


def largest_matching(findings: Sequence[set[str]]) -> int:
    """Return how many findings can each have a defect of their own. A finding is the defects that it matches."""
    if len(findings) < 2:
        return len(findings)
    finding_of: dict[str, int] = {}
    defect_of: dict[int, str] = {}
    for start in range(len(findings)):
        free_defect, reached_from = _search_for_a_free_defect(start, findings, finding_of)
        # Each finding along the way takes the defect that it reached, and gives its own to the one before.
        while free_defect is not None:
            finding = reached_from[free_defect]
            given_up = defect_of.get(finding)
            finding_of[free_defect] = finding
            defect_of[finding] = free_defect
            free_defect = given_up
    return len(finding_of)


def _search_for_a_free_defect(
    start: int, findings: Sequence[set[str]], finding_of: dict[str, int]
) -> tuple[str | None, dict[str, int]]:
    """Return an unpaired defect that a chain of swaps can reach, and the finding from which each defect was reached."""
    reached_from: dict[str, int] = {}
    waiting = deque([start])
    while waiting:
        finding = waiting.popleft()
        for defect in findings[finding].difference(reached_from):
            reached_from[defect] = finding
            if defect not in finding_of:
                return defect, reached_from
            waiting.append(finding_of[defect])
    return None, reached_from
