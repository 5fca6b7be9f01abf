"""The two kinds of loop: those that a plan steers, and the bots', which review every pull request by themselves."""

from postmortems.parsing import Run
from postmortems.parsing.vocabulary import BOTS, Loop


def is_steered(loop: Loop) -> bool:
    """Say whether the team's own agents run a loop, so that it has a place in the table, in plans and on floors."""
    return loop != BOTS


def steered_loops(run: Run) -> list[Loop]:
    return [loop for loop in run.loops if is_steered(loop)]
