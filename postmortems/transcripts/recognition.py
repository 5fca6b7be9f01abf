"""Which agents, commands and prompts are reviews, and in which loop."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

USUAL_LOOP = "post_pr"
NO_REVIEW = "none"

DEFAULT_RULES = (
    # These answer a review.
    ("*receiv*review*", NO_REVIEW),
    ("*respon*review*", NO_REVIEW),
    ("*address*review*", NO_REVIEW),
    ("*review*respon*", NO_REVIEW),
    ("*review*fix*", NO_REVIEW),
    ("*review*comment*", NO_REVIEW),
    # Claude only passes these on, and Codex does the reviewing.
    ("/codex:*", NO_REVIEW),
    ("/review", USUAL_LOOP),
    ("/*:review", USUAL_LOOP),
    ("/code-review", USUAL_LOOP),
    ("/*:code-review", USUAL_LOOP),
    ("/review-pr", USUAL_LOOP),
    ("/*:review-pr", USUAL_LOOP),
    ("/security-review", USUAL_LOOP),
    ("/*", NO_REVIEW),
    ("review*", USUAL_LOOP),
    ("*[!a-z]review*", USUAL_LOOP),
    ("*codereview*", USUAL_LOOP),
)
"""A pattern for an agent's name, or for a command's or skill's with a slash before it. The first that fits decides."""

_GENERAL_AGENTS = ("", "general-purpose", "claude", "default", "worker")
_ORDER_TO_REVIEW = r"\W*(?:please |now )?(?:\w+ly )?(?:re-?)?(?:code[ -])?review\b(?! (?:comments|feedback|findings))"
_ASKS_FOR_REVIEW = re.compile(_ORDER_TO_REVIEW, re.IGNORECASE)
_ASKS_FOR_REVIEW_OF_CHANGE = re.compile(
    rf"{_ORDER_TO_REVIEW}[^.\n]{{0,60}}\b(?:diff|changes?|branch|pr|pull request|commits?|patch)\b", re.IGNORECASE
)
_NAMES_A_REVIEW = re.compile(r"\breview(?:er)?(?: of\b| for\b| pass\b| round\b| ?[-:(#\d]|$)", re.IGNORECASE)
_OTHER_WORK = re.compile(
    r"\b(?:address|answer|appl|fix|resolv|respond|repl|find|search|fetch|read|get|implement|add|build|creat|updat"
    r"|writ|summari|post)(?:e|y|t|ing|se|ze)?\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ReviewRules:
    """`own` are the lead's patterns, each with a loop or NO_REVIEW. They come before the defaults."""

    own: Sequence[tuple[str, str]] = ()

    def loop_of_command(self, name: str) -> str | None:
        """Return the loop of a slash command or a skill, or None if it is no review."""
        return _as_loop(self._first_fit(f"/{name.removeprefix('/')}"))

    def loop_of_agent(self, name: str, task: str) -> str | None:
        """Return the loop of a subagent, or None if it is no review. A general agent is told by its task."""
        ruled = self._first_fit(name)
        if ruled is None and name.lower() in _GENERAL_AGENTS and _is_review_task(task[:200]):
            return USUAL_LOOP
        return _as_loop(ruled)

    def loop_of_prompt(self, prompt: str) -> str | None:
        """Return the loop of a prompt that plainly asks to review a change. It counts as the command /review."""
        if _ASKS_FOR_REVIEW_OF_CHANGE.match(prompt[:200]):
            return self.loop_of_command("review")
        return None

    def _first_fit(self, name: str) -> str | None:
        for pattern, loop in (*self.own, *DEFAULT_RULES):
            if fnmatchcase(name.lower(), pattern.lower()):
                return loop
        return None


def _as_loop(ruled: str | None) -> str | None:
    return None if ruled == NO_REVIEW else ruled


def _is_review_task(task: str) -> bool:
    """Say whether a task orders a review, or is a few words that name one, as "Security review" does."""
    if _ASKS_FOR_REVIEW.match(task):
        return True
    named = _NAMES_A_REVIEW.search(task)
    if named is None:
        return False
    words_before = task[: named.start()]
    return len(words_before.split()) <= 5 and not _OTHER_WORK.search(words_before)
