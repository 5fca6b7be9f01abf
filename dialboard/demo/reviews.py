"""The synthetic team's reviews and agents, as the rows of a postmortem's dial record."""

from random import Random
from typing import Any, TypeAlias

from .team import CLAUDE, CODEX, DOLLARS_A_MILLION, SHADOW_LANE, CostReport, Reviewer, ZonePractice

Row: TypeAlias = dict[str, Any]

SECURITY_LOOP = "security"
_SHARE_OF_TOKENS = {"high": 1.0, "medium": 0.5}


def loop_reviews(random: Random, practice: ZonePractice, loop: str, in_outage: bool) -> list[Row]:
    """Returns the reviews of one loop, which ends at its cap or after a pass that finds nothing."""
    reviews = []
    for number in range(1, practice.caps[loop] + 1):
        defects = _defects(random, practice, loop, number)
        caught: set[str] = set()
        for reviewer in practice.reviewers[loop]:
            review: Row = {"loop": loop, "pass": number, "lane": reviewer.lane}
            if in_outage and reviewer.lane == CLAUDE.lane:
                review |= failed_review(reviewer)
            else:
                review |= spending(random, reviewer, loop, practice.effort)
                review["found"] = _found(random, reviewer, defects, caught)
                caught.update(review["found"])
            reviews.append(review)
        if not caught:
            break
    return reviews


def failed_review(reviewer: Reviewer) -> Row:
    """Returns a review that met its usage limit as soon as it had read the prompt."""
    return {"status": "failed", "model": reviewer.model, "tokens": _by_class(2_000)}


def _defects(random: Random, practice: ZonePractice, loop: str, number: int) -> list[str]:
    """Returns the ids of the defects that this pass could find, such as PO1b."""
    chance = practice.first_pass_chance if number == 1 else practice.later_pass_chance
    if random.random() >= chance:
        return []
    count = random.randint(1, 3)
    return [f"{loop[:2].upper()}{number}{letter}" for letter in "abc"[:count]]


def _found(random: Random, reviewer: Reviewer, defects: list[str], caught: set[str]) -> list[str]:
    """Returns the defects that a lane reports, given those that the lanes before it have caught."""
    found = []
    for defect in defects:
        chance = reviewer.catch_chance if defect in caught else reviewer.first_chance
        if random.random() < chance:
            found.append(defect)
    return found


def spending(random: Random, reviewer: Reviewer, loop: str, effort: str) -> Row:
    """Returns a review's model, effort and cost, as the lane's harness tells them."""
    tokens = _about(random, reviewer.usual_tokens[loop] * _SHARE_OF_TOKENS[effort])
    spent: Row = {"model": reviewer.model, "effort": effort, "tokens": tokens, "wall_clock": f"{tokens // 250}s"}
    if reviewer.cost_report is CostReport.BY_CLASS:
        spent["tokens"] = _by_class(tokens)
    elif reviewer.cost_report is CostReport.DOLLARS:
        spent["cost_usd"] = round(tokens * DOLLARS_A_MILLION / 1e6, 2)
    return spent


def _by_class(tokens: int) -> dict[str, int]:
    return {"input": tokens // 5, "output": tokens // 10, "cache_read": tokens * 3, "cache_write": tokens * 7 // 10}


def security_review(pr: int) -> Row:
    """Returns the one pass of the team's own loop, which the starter table doesn't have."""
    random = Random(pr)
    tokens = _about(random, 60_000)
    found = ["SE1a"] if random.random() < 0.3 else []
    return {
        "loop": SECURITY_LOOP,
        "pass": 1,
        "lane": CODEX.lane,
        "model": CODEX.model,
        "effort": "high",
        "tokens": tokens,
        "wall_clock": f"{tokens // 250}s",
        "found": found,
    }


def shadow_review(pr: int) -> Row:
    """Returns a review by the shadow lane. It fails now and then, and otherwise has up to two findings."""
    review: Row = {"loop": "post_pr", "pass": 1, "lane": SHADOW_LANE, "shadow": True, "model": "sonnet"}
    review["tokens"] = _about(Random(pr), 40_000)
    if pr % 11 == 0:
        review["status"] = "failed"
    else:
        review["found"] = ["PO1a", "SH1a"][: pr % 3]
    return review


def agent(random: Random, role: str, usual_tokens: int) -> Row:
    tokens = _about(random, usual_tokens)
    return {"role": role, "model": "sonnet", "effort": "medium", "tokens": tokens, "wall_clock": f"{tokens // 200}s"}


def _about(random: Random, usual_tokens: float) -> int:
    return int(usual_tokens * random.uniform(0.6, 1.4))
