"""The fields of Claude Code's lines that are read."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct, json

from .names import as_name
from .sessions import Count, Moment, Request, check_moment

_NULL = Raw(b"null")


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
        model = as_name(model)
        effort = as_name(effort)
        return Request(request_id, at, model, effort, self.input_tokens, self.output_tokens, read, written, for_an_hour)


class ContentBlock(Struct, gc=False):
    """Most of a file's bytes are tools' input and output, which are left undecoded."""

    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = _NULL
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = _NULL


class ClaudeMessage(Struct, gc=False):
    id: str = ""
    model: str = ""
    stop_reason: str | None = None
    usage: ClaudeUsage | None = None
    content: str | list[ContentBlock] = ""


class ClaudeLine(Struct, gc=False, rename="camel"):
    type: str = ""
    timestamp: Moment | None = None
    message: ClaudeMessage | None = None
    cwd: str | None = None
    git_branch: str | None = None
    session_id: str = ""
    entrypoint: str | None = None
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
    pr_number: Annotated[int, Meta(gt=0, lt=10**9)] | None = None
    pr_repository: str | None = None

    def __post_init__(self) -> None:
        check_moment(self.timestamp)


class ToolInput(Struct):
    subagent_type: str | None = None
    description: str = ""
    skill: str = ""
    file_path: str = ""
    notebook_path: str = ""


class AgentResult(Struct, rename="camel"):
    status: str = ""
    agent_id: str = ""
    content: str | list[ContentBlock] = ""
    usage: ClaudeUsage | None = None
    background: bool = False


class ForkLaunch(Struct, rename="camel"):
    agent_id: str
    skill_name: str


class AgentProgress(Struct, rename="camel"):
    agent_id: str = ""
    message: ClaudeLine | None = None


class QueuedAttachment(Struct):
    prompt: str = ""


CLAUDE_LINE = json.Decoder(ClaudeLine)
