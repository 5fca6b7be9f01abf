"""Which dispatch each step of a Claude Code subagent belongs to."""

import re
from dataclasses import dataclass
from pathlib import Path

from msgspec import DecodeError, Struct, json

from .claude_lines import Conversation, Dispatch, Step, StepKind

MAX_META_BYTES = 100_000
_COMMAND_AS_DESCRIPTION = re.compile(r"/([\w:.-]{1,100})(?: |$)")


class _AgentMeta(Struct, rename="camel"):
    agent_type: str = ""
    description: str = ""
    tool_use_id: str = ""


@dataclass
class Subagent:
    id: str
    meta: _AgentMeta
    conversation: Conversation

    @classmethod
    def in_file(cls, path: Path, conversation: Conversation) -> "Subagent":
        return cls(conversation.agent_id, _meta_of(path), conversation)


def _meta_of(path: Path) -> _AgentMeta:
    """Return what the file beside a subagent's says. Many versions write none."""
    try:
        with path.with_suffix(".meta.json").open("rb") as file:
            return json.decode(file.read(MAX_META_BYTES), type=_AgentMeta)
    except (OSError, DecodeError, UnicodeDecodeError, RecursionError):
        return _AgentMeta()


class DispatchedSteps:
    """The steps of a session's subagents, by dispatch. `orphans` are made up for those that no file dispatches."""

    def __init__(self, main_steps: list[Step], subagents: list[Subagent]) -> None:
        self.orphans: list[Dispatch] = []
        self._main_steps = main_steps
        self._by_dispatch: dict[str, list[Step]] = {}
        steps = list(main_steps)
        for subagent in subagents:
            steps += subagent.conversation.steps
        self._dispatches = sorted((step.dispatch for step in steps if step.dispatch), key=lambda dispatch: dispatch.at)

        unnamed = []
        for subagent in subagents:
            if subagent.conversation.steps and not self._give_to_own_dispatches(subagent):
                unnamed.append(subagent)
        for subagent in unnamed:
            dispatch = self._unanswered_dispatch_of(subagent) or self._fork_of(subagent) or self._orphan(subagent)
            self._by_dispatch[dispatch.id] = subagent.conversation.steps

    def take(self, dispatch: Dispatch) -> list[Step]:
        """Return a dispatch's steps, once. There are none if its subagent's file is missing."""
        return self._by_dispatch.pop(dispatch.id, [])

    def _give_to_own_dispatches(self, subagent: Subagent) -> bool:
        """Share a subagent's steps among the dispatches that name it, and say whether any does.

        One that is resumed has several, and each gets the steps from its own moment on.
        """
        its_own = [
            dispatch
            for dispatch in self._dispatches
            if dispatch.agent_id == subagent.id or dispatch.id == subagent.meta.tool_use_id
        ]
        if not its_own:
            return False
        steps = subagent.conversation.steps
        for dispatch in reversed(its_own[1:]):
            self._by_dispatch[dispatch.id] = [step for step in steps if step.at >= dispatch.at]
            steps = [step for step in steps if step.at < dispatch.at]
        self._by_dispatch[its_own[0].id] = steps
        return True

    def _unanswered_dispatch_of(self, subagent: Subagent) -> Dispatch | None:
        """Return the last dispatch before a subagent began that names no agent, as one that was interrupted doesn't."""
        began = subagent.conversation.steps[0].at
        for dispatch in reversed(self._dispatches):
            is_free = not dispatch.agent_id and dispatch.id not in self._by_dispatch
            was_open = dispatch.at <= began <= (dispatch.ended or began)
            if is_free and was_open and subagent.meta.agent_type in ("", dispatch.agent_type):
                return dispatch
        return None

    def _fork_of(self, subagent: Subagent) -> Dispatch | None:
        """Return a dispatch for a subagent that began straight after a command or a skill, and so ran it."""
        began = subagent.conversation.steps[0].at
        before = [step for step in self._main_steps if step.at <= began]
        if before and before[-1].kind in (StepKind.COMMAND, StepKind.SKILL):
            return before[-1].fork(subagent.id)
        return None

    def _orphan(self, subagent: Subagent) -> Dispatch:
        meta = subagent.meta
        began = subagent.conversation.steps[0].at
        workplace = subagent.conversation.first_workplace
        dispatch = Dispatch(meta.tool_use_id or subagent.id, began, workplace, meta.agent_type, meta.description)
        if command := _COMMAND_AS_DESCRIPTION.match(meta.description):
            dispatch.command = command[1]
        self.orphans.append(dispatch)
        return dispatch
