"""One file of Claude Code, as the events in it that matter."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, Raw, Struct, json

from .claude_shapes import (
    CLAUDE_LINE,
    AgentProgress,
    AgentResult,
    ClaudeLine,
    ClaudeMessage,
    ClaudeUsage,
    ContentBlock,
    ForkLaunch,
    QueuedAttachment,
    ToolInput,
)
from .json_lines import JsonLines
from .remotes import USUAL_DEFAULT_BRANCHES, as_branch
from .sessions import PullLink, Request, Workplace
from .verdicts import MAX_ANSWER, ListedFindings

T = TypeVar("T")

_DISPATCH_TOOLS = ("Task", "Agent")
_EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_COMMAND = re.compile(r"<command-name>/?([\w:.-]{1,100})</command-name>")
_NOTIFICATION_FIELD = re.compile(r"<(task-id|tool-use-id|status)>([\w-]{1,100})</\1>")
_FORK_LAUNCH = re.compile(r"<forked-skill-launch>([^<]{1,5000})</forked-skill-launch>")
_ERROR_AS_ANSWER = re.compile(
    r"API Error|\[Request interrupted|You.ve hit your [\w ]{0,20}limit|Claude (?:AI )?usage limit reached"
)
_VITAL = (b'"usage"', b'"tool_result"', b'"pr-link"')
_NOT_TYPED = ("<local-command-", "<system-reminder>", "<bash-", "<user-prompt-submit-hook>")


class StepKind(Enum):
    PROMPT = auto()
    COMMAND = auto()
    SKILL = auto()
    REQUEST = auto()
    TEXT = auto()
    DISPATCH = auto()
    FINDINGS = auto()
    FAILURE = auto()


@dataclass
class Dispatch:
    """A subagent, as its parent's file tells of it. `answer` is None until one has come."""

    id: str
    at: datetime
    workplace: Workplace
    agent_type: str
    description: str
    agent_id: str = ""
    command: str = ""
    """The command or skill that the subagent runs, if it is a fork for one."""
    ended: datetime | None = None
    answer: str | None = None
    failed: bool = False
    last_usage: ClaudeUsage | None = None
    progress: list[Request] = field(default_factory=list)
    """Its requests that some versions repeat in the parent's file."""


class Step(Struct, gc=False):
    """One event of a conversation. `text` is the name of a command or a skill, or what the model said."""

    kind: StepKind
    at: datetime
    text: str = ""
    request: Request | None = None
    dispatch: Dispatch | None = None
    findings: ListedFindings | None = None
    workplace: Workplace = Workplace()
    ends_turn: bool = False
    """No tool call is known to follow the text. Many versions don't save why a message stopped."""
    surely_ends_turn: bool = False

    def fork(self, agent_id: str) -> Dispatch:
        """Turn this command or skill into the dispatch of the subagent that ran it, and return that."""
        self.kind = StepKind.DISPATCH
        self.dispatch = Dispatch(agent_id, self.at, self.workplace, "", "", agent_id, command=self.text)
        return self.dispatch


class Conversation:
    """A session's own file, or a subagent's. Raises UnreadableFileError."""

    def __init__(self, path: Path) -> None:
        self.agent_id = path.stem.removeprefix("agent-") if path.name.startswith("agent-") else ""
        self.session_id = ""
        self.first_workplace = Workplace()
        self.steps: list[Step] = []
        self.is_headless = False
        self.links: list[PullLink] = []
        self.edits: set[tuple[Workplace, str]] = set()
        self._workplace = Workplace()
        self._folder_and_branch: tuple[str, str | None] = ("", None)
        self._dispatches: dict[str, Dispatch] = {}
        self._skills: dict[str, Step] = {}
        self._last_request: Request | None = None
        lines = JsonLines(path, CLAUDE_LINE, vital=_VITAL)
        at = None
        for line in lines:
            at = line.timestamp or at
            if at:
                self._read(line, at)
        self.damaged_lines = lines.damaged

    def _read(self, line: ClaudeLine, at: datetime) -> None:
        if line.cwd and (line.cwd, line.git_branch) != self._folder_and_branch:
            self._move_to(line, line.cwd)
        if line.type == "assistant" and line.message:
            self._read_assistant(line, line.message, at)
        elif line.type == "user" and line.message:
            self._read_user(line, line.message, at)
        else:
            self._read_other(line, at)

    def _read_other(self, line: ClaudeLine, at: datetime) -> None:
        if line.type == "progress":
            self._read_progress(line, at)
        elif line.type == "queue-operation":
            self._read_notification(_decoded(line.content, str) or "", at)
        elif line.type == "attachment":
            attachment = _decoded(line.attachment, QueuedAttachment) or QueuedAttachment()
            self._read_notification(attachment.prompt, at)
        elif line.type == "system":
            self._read_fork_launch(_decoded(line.content, str) or "", at)
        elif line.type == "pr-link":
            self._read_link(line, at)

    def _move_to(self, line: ClaudeLine, folder: str) -> None:
        """Follow a change of folder or branch. A subfolder on the same branch is the same checkout."""
        before = self._workplace
        branch = as_branch(line.git_branch or "")
        is_inside = folder.startswith((f"{before.folder}/", f"{before.folder}\\"))
        is_same_checkout = folder == self._folder_and_branch[0] or (is_inside and branch and branch == before.branch)
        self._workplace = Workplace(before.folder if is_same_checkout else folder, branch)
        self._folder_and_branch = (folder, line.git_branch)
        if not self.first_workplace.folder:
            self.first_workplace = self._workplace
            self.session_id = line.session_id
            self.is_headless = (line.entrypoint or "").startswith("sdk")

    def _read_link(self, line: ClaudeLine, at: datetime) -> None:
        """Note a pull request. Its line is repeated after the session has moved on, so only the first branch counts."""
        if not (line.pr_number and line.pr_repository):
            return
        for link in self.links:
            is_the_same = (link.repo, link.number) == (line.pr_repository, line.pr_number)
            if is_the_same and link.branch not in ("", *USUAL_DEFAULT_BRANCHES):
                return
        here = self._workplace
        self.links.append(PullLink(at, line.pr_repository, line.pr_number, here.folder, here.branch))

    def _read_fork_launch(self, text: str, at: datetime) -> None:
        """Note a typed command that runs as a subagent in the background, as /code-review does from 2.1.218."""
        marked = _FORK_LAUNCH.search(text)
        launch = _decoded(marked[1], ForkLaunch) if marked else None
        if launch is None:
            return
        if not (self.steps and self.steps[-1].kind is StepKind.COMMAND):
            self.steps.append(Step(StepKind.COMMAND, at, launch.skill_name, workplace=self._workplace))
        self._dispatches[launch.agent_id] = self.steps[-1].fork(launch.agent_id)
        self.steps.insert(-1, Step(StepKind.PROMPT, self.steps[-1].at))

    def _read_assistant(self, line: ClaudeLine, message: ClaudeMessage, at: datetime) -> None:
        if line.is_api_error_message:
            self.steps.append(Step(StepKind.FAILURE, at))
            return
        request = _request_in(line, message, at)
        if request is None:
            return
        # Each block of a message is a line of its own, which repeats the usage or a snapshot of it.
        known = self._last_request
        if known and known.id == request.id:
            known.output = max(known.output, request.output)
            known.finished = known.finished or request.finished
        else:
            request.agent_id = self.agent_id
            self._last_request = request
            self.steps.append(Step(StepKind.REQUEST, at, line.attribution_skill or "", request))
        for block in _blocks(message.content):
            if block.type == "text":
                self._read_text(block.text, message.stop_reason, at)
            elif block.type == "tool_use":
                self._read_tool_use(block, at)

    def _read_text(self, text: str, stop_reason: str | None, at: datetime) -> None:
        """Note what the model said. The blocks of one message are one text."""
        if self.steps[-1].kind is StepKind.TEXT:
            text = f"{self.steps.pop().text[-MAX_ANSWER:]}\n{text}"
        step = Step(StepKind.TEXT, at, text)
        step.ends_turn = stop_reason != "tool_use"
        step.surely_ends_turn = stop_reason == "end_turn"
        self.steps.append(step)

    def _read_tool_use(self, block: ContentBlock, at: datetime) -> None:
        if block.name == "ReportFindings":
            self.steps.append(Step(StepKind.FINDINGS, at, findings=_decoded(block.input, ListedFindings)))
        elif block.name in _DISPATCH_TOOLS and block.id not in self._dispatches:
            asked = _decoded(block.input, ToolInput) or ToolInput()
            dispatch = Dispatch(block.id, at, self._workplace, asked.subagent_type or "", asked.description)
            self._dispatches[block.id] = dispatch
            self.steps.append(Step(StepKind.DISPATCH, at, dispatch=dispatch))
        elif block.name == "Skill":
            asked = _decoded(block.input, ToolInput) or ToolInput()
            self._skills[block.id] = Step(StepKind.SKILL, at, asked.skill, workplace=self._workplace)
            self.steps.append(self._skills[block.id])
        elif block.name in _EDIT_TOOLS:
            asked = _decoded(block.input, ToolInput) or ToolInput()
            self.edits.add((self._workplace, asked.file_path or asked.notebook_path))

    def _read_user(self, line: ClaudeLine, message: ClaudeMessage, at: datetime) -> None:
        blocks = _blocks(message.content)
        results = [block for block in blocks if block.type == "tool_result"]
        for result in results:
            if result.tool_use_id in self._skills:
                self._read_skills_result(result, line)
            if result.tool_use_id in self._dispatches:
                _note_result(self._dispatches[result.tool_use_id], result, line, at)
        if not (results or line.is_compact_summary):
            self._read_users_text(_text_of(blocks).lstrip(), line, at)

    def _read_users_text(self, text: str, line: ClaudeLine, at: datetime) -> None:
        if text.startswith("<task-notification>"):
            self._read_notification(text, at)
        elif text.startswith("[Request interrupted by user"):
            self.steps.append(Step(StepKind.FAILURE, at))
        elif text.startswith("<command-") and (command := _COMMAND.search(text)):
            self.steps.append(Step(StepKind.COMMAND, at, command[1], workplace=self._workplace))
        elif not line.is_meta and not text.startswith(_NOT_TYPED):
            self.steps.append(Step(StepKind.PROMPT, at))

    def _read_skills_result(self, block: ContentBlock, line: ClaudeLine) -> None:
        """Note a skill that ran as a subagent, and drop one that was refused."""
        skill = self._skills.pop(block.tool_use_id)
        result = _decoded(line.tool_use_result, AgentResult) or AgentResult()
        if result.agent_id:
            self._dispatches[block.tool_use_id] = skill.fork(result.agent_id)
        elif block.is_error:
            skill.text = ""

    def _read_progress(self, line: ClaudeLine, at: datetime) -> None:
        progress = _decoded(line.data, AgentProgress)
        inner = progress and progress.message
        if not (progress and inner and inner.message):
            return
        request = _request_in(inner, inner.message, inner.timestamp or at)
        dispatch = self._dispatches.get(line.parent_tool_use_id or "")
        if request is None:
            return
        request.agent_id = progress.agent_id
        if dispatch:
            dispatch.agent_id = dispatch.agent_id or progress.agent_id
            dispatch.progress.append(request)
        else:
            self.steps.append(Step(StepKind.REQUEST, at, request=request))

    def _read_notification(self, text: str, at: datetime) -> None:
        """Note the answer of a subagent that ran in the background."""
        if not text.startswith("<task-notification>"):
            return
        head, _, result = text.partition("<result>")
        stated = dict(_NOTIFICATION_FIELD.findall(head))
        for dispatch in self._dispatches.values():
            is_its_own = dispatch.id == stated.get("tool-use-id") or dispatch.agent_id == stated.get("task-id")
            if is_its_own and dispatch.ended is None:
                dispatch.ended = at
                dispatch.answer = result.rpartition("</result>")[0]
                is_an_error = _ERROR_AS_ANSWER.match(result) is not None
                dispatch.failed = is_an_error or stated.get("status", "completed") != "completed"


def _note_result(dispatch: Dispatch, block: ContentBlock, line: ClaudeLine, at: datetime) -> None:
    result = _decoded(line.tool_use_result, AgentResult) or AgentResult()
    dispatch.agent_id = result.agent_id or dispatch.agent_id
    if result.status in ("async_launched", "teammate_spawned") or result.background:
        return
    dispatch.ended = at
    dispatch.last_usage = result.usage
    content = result.content or _decoded(block.content, str | list[ContentBlock]) or ""  # type: ignore[arg-type]
    dispatch.answer = _text_of(_blocks(content))
    dispatch.failed = bool(block.is_error) or _ERROR_AS_ANSWER.match(dispatch.answer) is not None


def _request_in(line: ClaudeLine, message: ClaudeMessage, at: datetime) -> Request | None:
    if message.usage is None or not message.id or message.model == "<synthetic>":
        return None
    effort = line.effort if isinstance(line.effort, str) else ""
    request = message.usage.as_request(message.id, at, message.model, effort)
    request.finished = message.stop_reason is not None
    return request


def _blocks(content: str | list[ContentBlock]) -> list[ContentBlock]:
    return [ContentBlock("text", content)] if isinstance(content, str) else content


def _text_of(blocks: list[ContentBlock]) -> str:
    return "\n".join(block.text for block in blocks if block.type == "text")


def _decoded(raw: Raw | str, kind: type[T]) -> T | None:
    """Return a field's value, or None if it has another shape."""
    try:
        return json.decode(raw, type=kind)
    except (DecodeError, UnicodeDecodeError, RecursionError):
        return None
