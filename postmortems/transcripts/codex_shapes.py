"""The fields of Codex's lines that are read."""

from datetime import datetime
from typing import Any

from msgspec import Struct, json

from .sessions import Count, Moment, Request, check_moment


class CodexUsage(Struct, frozen=True, gc=False):
    """`input_tokens` includes both cache classes, and `output_tokens` includes reasoning."""

    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0

    def as_request(self, request_id: str, at: datetime, model: str, effort: str) -> Request:
        read = self.cached_input_tokens
        written = self.cache_write_input_tokens
        fresh = max(0, self.input_tokens - read - written)
        return Request(request_id, at, model, effort, fresh, self.output_tokens, read, written)


class ThreadTotal(Struct, frozen=True, gc=False):
    """A thread's tokens so far. They have no upper limit, since a fork inherits its ancestors'."""

    input_tokens: int = 0
    output_tokens: int = 0


class TokenInfo(Struct, gc=False):
    total_token_usage: ThreadTotal
    last_token_usage: CodexUsage


class GitState(Struct):
    repository_url: str | None = None
    branch: str | None = None
    commit_hash: str | None = None


class _Text(Struct):
    text: str = ""


class TurnItem(Struct):
    type: str = ""
    review_output: Any = None
    content: list[_Text] | str | None = None


class CodexPayload(Struct, gc=False):
    """The fields that matter, of every kind of line."""

    type: str = ""
    id: str | None = None
    timestamp: Moment | None = None
    cwd: str | None = None
    source: Any = None
    git: GitState | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    agent_role: str | None = None
    model: str | None = None
    effort: str | None = None
    turn_id: str | None = None
    info: TokenInfo | None = None
    message: str | None = None
    last_agent_message: str | None = None
    error: Any = None
    review_output: Any = None
    item: TurnItem | None = None
    input: str = ""


class CodexLine(Struct, gc=False):
    timestamp: Moment
    type: str
    payload: CodexPayload

    def __post_init__(self) -> None:
        check_moment(self.timestamp)
        check_moment(self.payload.timestamp)


CODEX_LINE = json.Decoder(CodexLine)
