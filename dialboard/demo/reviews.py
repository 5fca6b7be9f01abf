"""The synthetic team's reviews and agents, as the rows of a postmortem's dial record."""

from random import Random
from typing import Any, TypeAlias

from .team import CLAUDE, CODEX, SHADOW_LANE, Reviewer, ZonePractice

Row: TypeAlias = dict[str, Any]

SECURITY_LOOP = "security"
_SHARE_OF_TOKENS = {"high": 1.0, "medium": 0.5}


def loop_reviews(random: Random, practice: ZonePractice, loop: str, in_outage: bool) -> list[Row]:
    """Returns the reviews of one loop, which ends at its cap or after a pass that finds nothing."""
    reviews = []
    for number in range(1, practice.cap + 1):
        defects = _defects(random, practice, loop, number)
        this_pass = []
        for reviewer in practice.reviewers:
            review: Row = {"loop": loop, "pass": number, "lane": reviewer.lane}
            if in_outage and reviewer is CLAUDE:
                review["status"] = "failed"
            else:
                review |= _answer(random, reviewer, loop, practice.effort, defects)
            this_pass.append(review)
        reviews += this_pass
        if not any(review.get("found") for review in this_pass):
            break
    return reviews


def _defects(random: Random, practice: ZonePractice, loop: str, number: int) -> list[str]:
    """Returns the ids of the defects that this pass could find, such as PO1-2."""
    chance = practice.first_pass_chance if number == 1 else practice.later_pass_chance
    if random.random() >= chance:
        return []
    count = random.randint(1, 4)
    return [f"{loop[:2].upper()}{number}-{position}" for position in range(1, count + 1)]


def _answer(random: Random, reviewer: Reviewer, loop: str, effort: str, defects: list[str]) -> Row:
    found = [defect for defect in defects if random.random() < reviewer.catch_chance]
    tokens = _about(random, reviewer.usual_tokens[loop] * _SHARE_OF_TOKENS[effort])
    return {
        "model": reviewer.model,
        "effort": effort,
        "tokens": tokens,
        "wall_clock": f"{tokens // 250}s",
        "found": found,
    }


def security_review(pr: int) -> Row:
    """Returns the one pass of the team's own loop, which the starter table doesn't have."""
    random = Random(pr)
    tokens = _about(random, 60_000)
    found = ["SE1-1"] if random.random() < 0.3 else []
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
    """Returns a review by the lane that is on trial. It fails now and then, and otherwise has up to two findings."""
    review: Row = {"loop": "post_pr", "pass": 1, "lane": SHADOW_LANE, "shadow": True}
    if pr % 11 == 0:
        review["status"] = "failed"
    else:
        review["found"] = ["PO1-1", "SH-1"][: pr % 3]
    return review


def agent(random: Random, role: str, usual_tokens: int) -> Row:
    tokens = _about(random, usual_tokens)
    return {"role": role, "model": "sonnet", "effort": "medium", "tokens": tokens, "wall_clock": f"{tokens // 200}s"}


def _about(random: Random, usual_tokens: float) -> int:
    return int(usual_tokens * random.uniform(0.6, 1.4))
