"""What the pages call each value of a run. The code knows them by paths, such as `passes.plan.cap`."""

import re
from dataclasses import dataclass

from dialboard.rules.names import spelled
from postmortems.parsing import paths
from postmortems.parsing.vocabulary import counted_verifier

from . import words

_RUN = "The run"
_OUTCOME = "Outcome"
_TOKENS = "Tokens"


@dataclass(frozen=True)
class ValueLabel:
    """`group` is the heading that it stands under in a list."""

    text: str
    group: str

    def __str__(self) -> str:
        return self.text


_FIXED = {
    "repo": ValueLabel("Repository", _RUN),
    "pr": ValueLabel("Pull request", _RUN),
    "zone": ValueLabel("Zone at the start", _RUN),
    "effective_zone": ValueLabel("Zone that it ran at", _RUN),
    "finished_at": ValueLabel("Date finished", _RUN),
    "pr_size.files_changed": ValueLabel("Files changed", _RUN),
    "pr_size.additions": ValueLabel("Lines added", _RUN),
    "pr_size.deletions": ValueLabel("Lines removed", _RUN),
    "tokens.total": ValueLabel("Tokens of the whole run", _TOKENS),
    "cost_usd": ValueLabel("Cost of the whole run, in dollars", _TOKENS),
    "judgment.verdict": ValueLabel("Judgment", _OUTCOME),
    "acceptance": ValueLabel("Acceptance", _OUTCOME),
    "rework_commits": ValueLabel("Rework commits", _OUTCOME),
    "reverted": ValueLabel("Reverted", _OUTCOME),
}
_OF_A_LOOP = {
    "lanes": "lanes",
    "requested_lanes": "lanes asked for",
    "effective_lanes": "lanes that ran",
    "passes.used": "passes used",
    "passes.cap": "cap on passes",
    "passes.phases": "passes in each phase",
}
_OF_A_ROW = {"found": "findings", "wall_clock": "time", "cost_usd": "cost in dollars", "list_usd": "list price"}
_REVIEW = re.compile(
    r"reviews\.(?P<loop>\w+)(?:\.phase:(?P<phase>.+?))?\.pass(?P<number>\d+)\.(?P<lane>.+?)"
    r"(?:\.shadow:(?P<shadow>.*))?\.(?P<value>\w+)"
)
_AGENT = re.compile(r"agents\.(?P<role>[^.:]+)(?:\.(?P<lane>.+?))?(?::(?P<place>\d+))?\.(?P<value>\w+)")
_UNNAMED = "?"


def label_of(path: str) -> ValueLabel:
    """Return the label of the value at a path. One that has no wording of its own is spelled out."""
    if path in _FIXED:
        return _FIXED[path]
    for wording in (_of_review, _of_agent, _of_loop, _of_verifier, _of_the_rest):
        if label := wording(path):
            return label
    return ValueLabel(words.sentence(spelled(path.replace(".", "_"))), _RUN)


def _of_review(path: str) -> ValueLabel | None:
    review = _REVIEW.fullmatch(path)
    if not review:
        return None
    parts = [words.loop(review["loop"])]
    if review["lane"] != _UNNAMED:
        parts.append(words.lane(review["lane"]))
    if review["phase"]:
        parts.append(f"phase {review['phase']}")
    parts.append(f"pass {review['number']}")
    if review["shadow"] is not None:
        parts.append(" ".join(["shadow", *review["shadow"].replace(":", " ").split()]))
    return _of_row(parts, review["value"], "Reviews, pass by pass")


def _of_agent(path: str) -> ValueLabel | None:
    agent = _AGENT.fullmatch(path)
    if not agent:
        return None
    role = "unnamed" if agent["role"] == _UNNAMED else spelled(agent["role"])
    parts = [words.sentence(f"{role} agent")]
    if agent["lane"]:
        parts.append(words.lane(agent["lane"]))
    if agent["place"]:
        parts.append(f"number {agent['place']}")
    return _of_row(parts, agent["value"], "Agents")


def _of_row(parts: list[str], value: str, group: str) -> ValueLabel:
    return ValueLabel(f"{', '.join(parts)}: {_OF_A_ROW.get(value, value)}", group)


def _of_loop(path: str) -> ValueLabel | None:
    if counted := paths.count_path(path):
        name = words.review(counted.loop, counted.stage, counted.lane)
        return ValueLabel(f"{name}: findings", words.loop(counted.loop))
    loop = paths.loop_of(path)
    if loop is None:
        return None
    head, _, *rest = path.split(".")
    value = _OF_A_LOOP.get(".".join([head, *rest]))
    return ValueLabel(f"{words.loop(loop)}: {value}", words.loop(loop)) if value else None


def _of_verifier(path: str) -> ValueLabel | None:
    verifier = paths.verifier_of(path)
    if verifier is None:
        return None
    value = "findings" if counted_verifier(path) else "whether it ran"
    return ValueLabel(f"{words.verifier(verifier)}: {value}", "Verifiers")


def _of_the_rest(path: str) -> ValueLabel | None:
    match path.split(".", 3):
        case ["tokens", source, "by_role", role]:
            return ValueLabel(f"Tokens of the {spelled(role)}, from {spelled(source)}", _TOKENS)
        case ["tokens", source, "total"]:
            return ValueLabel(f"Tokens from {spelled(source)}", _TOKENS)
        case ["judgment", "dial", verdict]:
            return ValueLabel(f"Dial that was judged {verdict}", _OUTCOME)
        case ["judgment", "text", verdict]:
            return ValueLabel(f"Why it was judged {verdict}", _OUTCOME)
        case ["defects", value, *name]:
            return ValueLabel(f"Defect {'.'.join(name)}: {value}", "Defects")
    return None
