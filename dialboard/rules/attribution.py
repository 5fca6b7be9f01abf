"""Whose spending is whose: the loop or verifier that a role works for, and the lane of a model."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from postmortems.parsing import Run, values
from postmortems.parsing.vocabulary import STARTER_LOOPS, STARTER_VERIFIERS, USUAL_LANES

DEFAULT_ROLES = {
    "plan_review*": "plan",
    "code_review*": "post_pr",
    "post_pr_review*": "post_pr",
    "frontend_verifier": "frontend",
    "qa": "qa_pass",
    "qa_*": "qa_pass",
}
DEFAULT_LANES = {"gpt*": "codex", "o[0-9]*": "codex", "*opus*": "claude", "*sonnet*": "claude", "*haiku*": "claude"}

_REVIEWER_WORDS = frozenset({"reviewer", "reviewers", "verifier", "verifiers"})
"""Any of these makes a role a reviewer's, whatever else it says."""
_VERIFIER_WORDS = frozenset({"verifier", "verifiers", "verify", "verification", "check", "checks", "checker", "tester"})
_JOB_WORDS = _REVIEWER_WORDS | _VERIFIER_WORDS | {"review", "reviews", "audit", "auditor", "critic"}
"""Beside the name of a loop or a verifier, any of these makes the role work for it."""


@dataclass(frozen=True)
class Attribution:
    """Patterns that give roles to a loop or a verifier, and models and token sources to a lane."""

    roles: Mapping[str, str] = field(default_factory=lambda: DEFAULT_ROLES)
    lanes: Mapping[str, str] = field(default_factory=lambda: DEFAULT_LANES)

    def review_of(self, role: str | None, run: Run | None = None) -> str | None:
        """Return the loop or verifier that a role works for: by the lead's patterns, or the one of `run` it names.

        The role's own words come before a default pattern, so `qa_*` doesn't take the verifier of `qa_smoke`.
        """
        if not role:
            return None
        pattern = _first_match(self.roles, role)
        if pattern and DEFAULT_ROLES.get(pattern) != self.roles[pattern]:
            return self.roles[pattern]
        named = _review_named_by(role, run) if run else None
        if named:
            return named
        return self.roles[pattern] if pattern else None

    def lane_of(self, name: str | None, lanes: Collection[str]) -> str | None:
        """Return the lane of a model or a token source.

        Unless a pattern gives it to one of the run's `lanes`, `gemini-3` goes to the lane that it starts with.
        """
        if not name:
            return None
        pattern = _first_match(self.lanes, name)
        matched = self.lanes[pattern] if pattern else None
        if matched in lanes:
            return matched
        return _lane_starting(name, lanes) or matched or _lane_starting(name, USUAL_LANES)


def is_reviewer(role: str) -> bool:
    """Return whether a role's name says that it reviews."""
    words = role.split("_")
    return words[-1] == "review" or not _REVIEWER_WORDS.isdisjoint(words)


def is_verifier(role: str) -> bool:
    """Return whether a role's name says that it verifies."""
    return not _VERIFIER_WORDS.isdisjoint(role.split("_"))


def _first_match(patterns: Iterable[str], name: str) -> str | None:
    for pattern in patterns:
        if fnmatchcase(name, pattern):
            return pattern
    return None


def _review_named_by(role: str, run: Run) -> str | None:
    """Return the run's loop or verifier that the role names. The starter ones have patterns instead."""
    names = {*run.loops, *run.verifiers}.difference(STARTER_LOOPS, STARTER_VERIFIERS)
    named = [name for name in sorted(names) if _names(role, name)]
    return max(named, key=len, default=None)


def _names(role: str, review: str) -> bool:
    if role == review:
        return True
    if _JOB_WORDS.isdisjoint(role.split("_")):
        return False
    subject = "_".join(word for word in review.split("_") if word not in _JOB_WORDS)
    return f"_{subject}_" in f"_{role}_"


def _lane_starting(name: str, lanes: Iterable[str]) -> str | None:
    """Return the longest lane whose words the name starts with."""
    words = f"{values.key(name)}_"
    fitting = [lane for lane in lanes if words.startswith(f"{values.key(lane)}_")]
    return max(fitting, key=lambda lane: (len(lane), lane), default=None)
