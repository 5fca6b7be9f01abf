"""One file of Claude Code, as the events in it that matter."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import DecodeError, Raw, Struct, json

from .json_lines import JsonLines
from .sessions import Count, Moment, PullLink, Request, Workplace
from .verdicts import ListedFindings

T = TypeVar("T")

_NULL = Raw(b"null")
_DISPATCH_TOOLS = ("Task", "Agent")
_EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_COMMAND = re.compile(r"<command-name>/?([\w:.-]{1,100})</command-name>")
_NOTIFICATION_FIELD = re.compile(r"<(task-id|tool-use-id|status)>([\w-]{1,100})</\1>")
_NOT_TYPED = ("<local-command-", "<system-reminder>", "<bash-", "<user-prompt-submit-hook>")


class _CacheCreation(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class ClaudeUsage(Struct, gc=False):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: _CacheCreation | None = None

    def as_request(self, request_id: str, at: datetime, model: str, effort: str = "") -> Request:
        written = self.cache_creation_input_tokens or 0
        for_an_hour = self.cache_creation and self.cache_creation.ephemeral_1h_input_tokens
        read = self.cache_read_input_tokens or 0
        for_an_hour = min(for_an_hour or 0, written)
        return Request(request_id, at, model, effort, self.input_tokens, self.output_tokens, read, written, for_an_hour)


class _Block(Struct, gc=False):
    """Most of a file's bytes are tools' input and output, which are left undecoded."""

    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = _NULL
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = _NULL


class _Message(Struct, gc=False):
    id: str = ""
    model: str = ""
    stop_reason: str | None = None
    usage: ClaudeUsage | None = None
    content: str | list[_Block] = ""


class _Line(Struct, gc=False, rename="camel"):
    type: str = ""
    timestamp: Moment | None = None
    message: _Message | None = None
    cwd: str | None = None
    git_branch: str | None = None
    session_id: str = ""
    effort: Any = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    attribution_skill: str | None = None
    tool_use_result: Raw = _NULL
    data: Raw = _NULL
    parent_tool_use_id: str | None = msgspec.field(default=None, name="parentToolUseID")
    content: Raw = _NULL
    attachment: Raw = _NULL
    pr_number: int | None = None
    pr_repository: str | None = None


class _ToolInput(Struct):
    subagent_type: str | None = None
    description: str = ""
    skill: str = ""
    file_path: str = ""
    notebook_path: str = ""


class _AgentResult(Struct, rename="camel"):
    status: str = ""
    agent_id: str = ""
    content: str | list[_Block] = ""
    usage: ClaudeUsage | None = None


class _Progress(Struct, rename="camel"):
    agent_id: str = ""
    message: _Line | None = None


class _Attachment(Struct):
    prompt: str = ""


_LINE = json.Decoder(_Line)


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


class Conversation:
    """A session's own file, or a subagent's. Raises UnreadableFileError."""

    def __init__(self, path: Path) -> None:
        self.session_id = ""
        self.first_workplace = Workplace()
        self.steps: list[Step] = []
        self.links: list[PullLink] = []
        self.edits: set[tuple[Workplace, str]] = set()
        self._workplace = Workplace()
        self._dispatches: dict[str, Dispatch] = {}
        self._last_request: Request | None = None
        lines = JsonLines(path, _LINE)
        for line in lines:
            if line.timestamp:
                self._read(line, line.timestamp)
        self.damaged_lines = lines.damaged

    def _read(self, line: _Line, at: datetime) -> None:
        if line.cwd and (line.cwd != self._workplace.folder or (line.git_branch or "") != self._workplace.branch):
            self._move_to(line, line.cwd)
        if line.type == "assistant" and line.message:
            self._read_assistant(line, line.message, at)
        elif line.type == "user" and line.message:
            self._read_user(line, line.message, at)
        elif line.type == "progress":
            self._read_progress(line, at)
        elif line.type == "queue-operation":
            self._read_notification(_decoded(line.content, str) or "", at)
        elif line.type == "attachment":
            attachment = _decoded(line.attachment, _Attachment)
            self._read_notification(attachment.prompt if attachment else "", at)
        elif line.type == "pr-link" and line.pr_number and line.pr_repository:
            folder, branch = self._workplace.folder, self._workplace.branch
            self.links.append(PullLink(at, line.pr_repository, line.pr_number, folder, branch))

    def _move_to(self, line: _Line, folder: str) -> None:
        self._workplace = Workplace(folder, line.git_branch or "")
        if not self.first_workplace.folder:
            self.first_workplace = self._workplace
            self.session_id = line.session_id

    def _read_assistant(self, line: _Line, message: _Message, at: datetime) -> None:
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
            self._last_request = request
            self.steps.append(Step(StepKind.REQUEST, at, line.attribution_skill or "", request))
        for block in _blocks(message.content):
            if block.type == "text":
                self.steps.append(Step(StepKind.TEXT, at, block.text, ends_turn=message.stop_reason != "tool_use"))
            elif block.type == "tool_use":
                self._read_tool_use(block, at)

    def _read_tool_use(self, block: _Block, at: datetime) -> None:
        if block.name == "ReportFindings":
            self.steps.append(Step(StepKind.FINDINGS, at, findings=_decoded(block.input, ListedFindings)))
        elif block.name in _DISPATCH_TOOLS and block.id not in self._dispatches:
            asked = _decoded(block.input, _ToolInput) or _ToolInput()
            dispatch = Dispatch(block.id, at, self._workplace, asked.subagent_type or "", asked.description)
            self._dispatches[block.id] = dispatch
            self.steps.append(Step(StepKind.DISPATCH, at, dispatch=dispatch))
        elif block.name == "Skill":
            asked = _decoded(block.input, _ToolInput) or _ToolInput()
            self.steps.append(Step(StepKind.SKILL, at, asked.skill, workplace=self._workplace))
        elif block.name in _EDIT_TOOLS:
            asked = _decoded(block.input, _ToolInput) or _ToolInput()
            self.edits.add((self._workplace, asked.file_path or asked.notebook_path))

    def _read_user(self, line: _Line, message: _Message, at: datetime) -> None:
        blocks = _blocks(message.content)
        results = [block for block in blocks if block.type == "tool_result"]
        for result in results:
            if result.tool_use_id in self._dispatches:
                _note_result(self._dispatches[result.tool_use_id], result, line, at)
        if results or line.is_compact_summary:
            return
        text = _text_of(blocks).lstrip()
        if text.startswith("<task-notification>"):
            self._read_notification(text, at)
        elif text.startswith("[Request interrupted by user"):
            self.steps.append(Step(StepKind.FAILURE, at))
        elif text.startswith("<command-") and (command := _COMMAND.search(text)):
            self.steps.append(Step(StepKind.COMMAND, at, command[1], workplace=self._workplace))
        elif not line.is_meta and not text.startswith(_NOT_TYPED):
            self.steps.append(Step(StepKind.PROMPT, at))

    def _read_progress(self, line: _Line, at: datetime) -> None:
        progress = _decoded(line.data, _Progress)
        inner = progress and progress.message
        if not (progress and inner and inner.message):
            return
        request = _request_in(inner, inner.message, inner.timestamp or at)
        dispatch = self._dispatches.get(line.parent_tool_use_id or "")
        if request and dispatch:
            dispatch.agent_id = dispatch.agent_id or progress.agent_id
            dispatch.progress.append(request)
        elif request:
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
                dispatch.failed = stated.get("status") != "completed"


def _note_result(dispatch: Dispatch, block: _Block, line: _Line, at: datetime) -> None:
    result = _decoded(line.tool_use_result, _AgentResult) or _AgentResult()
    dispatch.agent_id = result.agent_id or dispatch.agent_id
    if result.status == "async_launched":
        return
    dispatch.ended = at
    dispatch.last_usage = result.usage
    content = result.content or _decoded(block.content, str | list[_Block]) or ""  # type: ignore[arg-type]
    dispatch.answer = _text_of(_blocks(content))
    dispatch.failed = bool(block.is_error) or dispatch.answer.startswith(("API Error", "[Request interrupted"))


def _request_in(line: _Line, message: _Message, at: datetime) -> Request | None:
    if message.usage is None or not message.id or message.model == "<synthetic>":
        return None
    effort = line.effort if isinstance(line.effort, str) else ""
    request = message.usage.as_request(message.id, at, message.model, effort)
    request.finished = message.stop_reason is not None
    return request


def _blocks(content: str | list[_Block]) -> list[_Block]:
    return [_Block("text", content)] if isinstance(content, str) else content


def _text_of(blocks: list[_Block]) -> str:
    return "\n".join(block.text for block in blocks if block.type == "text")


def _decoded(raw: Raw, kind: type[T]) -> T | None:
    """Return a field's value, or None if it has another shape."""
    try:
        return json.decode(raw, type=kind)
    except (DecodeError, UnicodeDecodeError, RecursionError):
        return None
