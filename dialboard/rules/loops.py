"""The two kinds of loop: those that the team's agents run, and that of the bots, which need no invitation."""

from postmortems.parsing import Run
from postmortems.parsing.vocabulary import BOTS, Loop


def is_agent_loop(loop: Loop) -> bool:
    """Say whether the team's own agents run a loop, so that it has a place in the table, in plans and on floors."""
    return loop != BOTS


def agent_loops(run: Run) -> list[Loop]:
    return [loop for loop in run.loops if is_agent_loop(loop)]
