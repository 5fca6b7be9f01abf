"""The lead's aliases: one name of a loop, verifier or lane, counted as another."""

import re
from collections.abc import Mapping
from typing import Any

from . import paths, values
from .record import Agent, Facts, Record, Review
from .vocabulary import (
    AGENTS_AND_BOTS,
    BOTS,
    LANE_KEYS,
    Count,
    Loop,
    Setting,
    count_key,
    counted_verifier,
    is_positive,
    weight,
)


class NameAliases:
    """Renames what a record or a correction names. An old name matches however it is spelt."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        self._aliases = {values.key(old): new for old, new in aliases.items()}

    def lane(self, name: str) -> str:
        """The name at the end of a chain of aliases. A chain that comes back on itself stops there."""
        seen = set()
        while values.key(name) in self._aliases and values.key(name) not in seen:
            seen.add(values.key(name))
            name = self._aliases[values.key(name)]
        return name

    def lane_in(self, loop: Loop, name: str) -> str:
        """The new name of a loop's lane. An alias of an agent, such as `codex`, leaves the bot of that name alone."""
        if self.key(loop) == BOTS and name in AGENTS_AND_BOTS:
            return name
        return self.lane(name)

    def key(self, name: str) -> str:
        """The new name of a loop, a verifier or a source of tokens."""
        return values.key(self.lane(name))

    def record(self, record: Record) -> Record:
        if not self._aliases:
            return record
        renamed = {
            "facts": self._facts(record.facts),
            "reviews": [self._review(review) for review in record.reviews],
            "measured_reviews": [self._review(review) for review in record.measured_reviews],
            "steps": [self._review(step) for step in record.steps],
            "agents": [self._agent(agent) for agent in record.agents],
        }
        return record.model_copy(update=renamed)

    def corrections(self, corrections: Mapping[str, Any]) -> Facts:
        """The corrections under the new names. One that was made under a new name wins."""
        if not self._aliases:
            return dict(corrections)
        renamed: Facts = {}
        for path, value in corrections.items():
            new_path = self._path(path)
            if new_path == path or new_path not in corrections:
                renamed[new_path] = self._value(path, value)
        return renamed

    def _role(self, role: str) -> str:
        """`security_reviewer` for `sec_reviewer`, where `sec` is an alias of `security`."""
        match = _ROLE.fullmatch(role)
        return f"{self.key(match['review'])}{match['job']}" if match else role

    def _agent(self, agent: Agent) -> Agent:
        role = self._role(agent.role) if agent.role else None
        lane = self.lane(agent.lane) if agent.lane else None
        return agent.model_copy(update={"lane": lane, "role": role})

    def _review(self, review: Review) -> Review:
        """Two reviews that an alias brings together stay two reviewers, so one's failure is not taken for a retry."""
        loop = self.key(review.loop)
        lane = self.lane_in(review.loop, review.lane) if review.lane else None
        role = review.role
        if role is None and loop != review.loop:
            role = review.loop
        elif role is None and lane != review.lane:
            role = review.lane
        return review.model_copy(update={"loop": loop, "lane": lane, "role": role})

    def _facts(self, facts: Facts) -> Facts:
        renamed: Facts = {}
        for path, value in facts.items():
            new_path = self._path(path)
            new_value = self._value(path, value)
            if new_path in renamed:
                new_value = _together(new_path, renamed[new_path], new_value)
            renamed[new_path] = new_value
        return renamed

    def _path(self, path: str) -> str:
        if counted := paths.count_path(path):
            lane = self.lane_in(counted.loop, counted.lane)
            return str(paths.CountPath(self.key(counted.loop), counted.stage, lane))
        if verifier := counted_verifier(path):
            return count_key(self.key(verifier))
        head, _, rest = path.partition(".")
        if head == "partial":
            return paths.partial(self._path(rest))
        if paths.is_row_value(path):
            return self._row_path(path)
        if head == "tokens" and ".by_role." in path:
            _, source, _, role = path.split(".")
            return f"tokens.{self.key(source)}.by_role.{self._role(role)}"
        if head in ("verifiers", "tokens") or paths.loop_of(path):
            name, dot, tail = rest.partition(".")
            return f"{head}.{self.key(name)}{dot}{tail}"
        return path

    def _row_path(self, path: str) -> str:
        if review := _REVIEW_PATH.fullmatch(path):
            lane = self.lane_in(review["loop"], review["lane"])
            return f"reviews.{self.key(review['loop'])}{review['place']}{lane}{review['tail']}"
        if agent := _AGENT_PATH.fullmatch(path):
            lane = f".{self.lane(agent['lane'])}" if agent["lane"] else ""
            return f"agents.{self._role(agent['role'])}{lane}{agent['tail']}"
        return path

    def _value(self, path: str, value: Any) -> Any:
        head, _, loop = path.partition(".")
        if head in LANE_KEYS and isinstance(value, list):
            return sorted({self.lane_in(loop, lane) for lane in value})
        if path == "runtime_fallback":
            return re.sub(r"^\w+(?:[.-]\w+)*", lambda lost: self.lane(lost[0]), value)
        return value


_REVIEW_PATH = re.compile(
    r"reviews\.(?P<loop>\w+)(?P<place>(?:\.phase:.+?)?\.pass\d+\.)(?P<lane>.+?)(?P<tail>(?:\.shadow:.*)?\.\w+)"
)
_AGENT_PATH = re.compile(r"agents\.(?P<role>[^.:]+)(?:\.(?P<lane>.+?))?(?P<tail>(?::\d+)?\.\w+)")
_ROLE = re.compile(r"(?P<review>\w+?)(?P<job>(?:_review\w*|_verifier)?)")


def _together(path: str, one: Any, other: Any) -> Any:
    """The value of two facts of one document that an alias gives the same path."""
    if paths.is_count(path):
        return _added(one, other)
    if path.startswith("tokens."):
        return [one[0] + other[0], one[1] or other[1]]
    if path.startswith("passes."):
        return max(one, other)
    if path.startswith("verifiers."):
        return min(one, other, key=list(Setting).index)
    return one


def _added(one: Count, other: Count) -> Count:
    if is_positive(one) and is_positive(other):
        return one + other
    return max(one, other, key=weight)
