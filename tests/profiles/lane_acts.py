"""A team with four reviewers of its pull requests."""

from dialboard.profiles.board import Board
from tests.profiles.acts import adopt, run

LANES = ("claude", "codex", "copilot", "gemini")
CLAUDE, CODEX, COPILOT, GEMINI = (f"post_pr_lane.{lane}" for lane in LANES)
DUAL = {"post_pr_lanes": "dual"}


def reviewed(lanes=LANES, **found):
    """Keys for a run in which these lanes reviewed once. A lane finds nothing unless given ids, a count or `failed`."""
    reviews = [{"loop": "plan", "pass": 1, "lane": "codex", "found": []}]
    for lane in lanes:
        answer = found.get(lane, [])
        outcome = {"status": "failed"} if answer == "failed" else {"found": answer}
        reviews.append({"loop": "post_pr", "pass": 1, "lane": lane, "tokens": 1000} | outcome)
    return {"lanes": {"plan": "single", "post_pr": list(lanes)}, "findings": None, "reviews": reviews}


def with_twins(wait, runs=42, adopted=True):
    """Zone 2 is dual, and copilot and gemini always report the same finding, which no other lane does."""
    if adopted:
        adopt({"zone-2": DUAL})
    wait(1)
    run(runs, **reviewed(copilot=["A"], gemini=["A"]))
    wait(1)


def widen_budget():
    board = Board()
    board.latest.data = board.table.but(budget=3).model_dump_json()
    board.latest.save()
