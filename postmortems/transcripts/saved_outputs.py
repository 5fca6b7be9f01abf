"""The saved output of `claude -p --output-format json` or `codex exec --json`. Each file is one review."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import DecodeError, Struct, ValidationError, convert, json

from .claude_lines import ClaudeUsage
from .codex import CodexUsage
from .json_lines import MAX_LINE_MB, UnreadableFileError
from .options import ReadingOptions
from .recognition import USUAL_LOOP
from .sessions import FAILED, UNKNOWN, Count, Lane, Request, SeenReview, Session, Workplace
from .verdicts import read_verdict

_MAX_BYTES = MAX_LINE_MB * 1_000_000


class _ModelUsage(Struct, rename="camel"):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0


class _ClaudeResult(Struct, rename={"usage_by_model": "modelUsage"}):
    subtype: str = "success"
    is_error: bool = False
    duration_ms: Count = 0
    result: str | None = None
    structured_output: Any = None
    session_id: str = ""
    uuid: str = ""
    total_cost_usd: float | None = None
    usage: ClaudeUsage | None = None
    usage_by_model: dict[str, _ModelUsage] = {}


class _CodexItem(Struct):
    type: str = ""
    text: str = ""


class _CodexEvent(Struct):
    type: str
    thread_id: str = ""
    item: _CodexItem | None = None
    usage: CodexUsage | None = None


def read_saved_output(path: Path, options: ReadingOptions) -> tuple[Session | None, list[str]]:
    """Return the review in this file, and what went wrong with it.

    The file says neither when nor where it ran. So the time is when it was saved, and the folder is its own.
    """
    try:
        events = _events_in(path)
        return _SavedOutput(path, options, events).session(), []
    except OSError as error:
        return None, [f"{path}: {error.strerror}"]
    except ValidationError:
        return None, [f"{path}: it has a field of the wrong kind"]
    except UnreadableFileError as error:
        return None, [str(error)]


def _events_in(path: Path) -> list[dict[str, Any]]:
    # A shell may have saved it in another encoding. The parser takes long to load, so only these files pay for that.
    from postmortems.parsing.document import decode

    if path.stat().st_size > _MAX_BYTES:
        raise UnreadableFileError(path, f"it is larger than {MAX_LINE_MB} MB")
    text = decode(path.read_bytes(), errors="replace")
    whole = _json_or_none(text)
    if whole is None:
        whole = [_json_or_none(line) for line in text.split("\n")]
    values = whole if isinstance(whole, list) else [whole]
    return [value for value in values if isinstance(value, dict) and isinstance(value.get("type"), str)]


def _json_or_none(text: str) -> Any:
    try:
        return json.decode(text)
    except (DecodeError, RecursionError):
        return None


class _SavedOutput:
    def __init__(self, path: Path, options: ReadingOptions, events: list[dict[str, Any]]) -> None:
        self._path = path
        self._options = options
        self._events = events
        self._saved = datetime.fromtimestamp(int(path.stat().st_mtime), UTC)
        self._workplace = Workplace(str(path.absolute().parent))

    def session(self) -> Session:
        by_type = {event["type"]: event for event in self._events}
        if "result" in by_type:
            return self._of_claude(convert(by_type["result"], _ClaudeResult))
        if "thread.started" in by_type:
            return self._of_codex(convert(self._events, list[_CodexEvent]))
        cause = "it is neither a transcript nor the output of `claude -p --output-format json` or `codex exec --json`"
        raise UnreadableFileError(self._path, cause)

    def _of_claude(self, result: _ClaudeResult) -> Session:
        review = self._review(result.uuid or result.session_id)
        review.started -= timedelta(milliseconds=min(result.duration_ms, 10**10))
        review.requests = list(self._sums_of_claude(result, review.id))
        review.cost_usd = result.total_cost_usd
        if result.is_error or result.subtype != "success":
            review.verdict = FAILED
        elif result.structured_output:
            self._read_answer(review, json.encode(result.structured_output).decode())
        else:
            self._read_answer(review, result.result or "")
        return self._session(Lane.CLAUDE, result.session_id, review)

    def _sums_of_claude(self, result: _ClaudeResult, review_id: str) -> Iterator[Request]:
        """Yield a sum for each model. `usage` alone leaves out the subagents, so it only stands in for those."""
        for model, used in result.usage_by_model.items():
            usage = ClaudeUsage(
                used.input_tokens, used.output_tokens, used.cache_read_input_tokens, used.cache_creation_input_tokens
            )
            yield usage.as_request(f"{review_id} {model}", self._saved, model)
        if result.usage and not result.usage_by_model:
            yield result.usage.as_request(review_id, self._saved, "")

    def _of_codex(self, events: list[_CodexEvent]) -> Session:
        thread_id = next(event.thread_id for event in events if event.type == "thread.started")
        review = self._review(thread_id)
        review.partial = True
        answer = ""
        for event in events:
            if event.type == "item.completed" and event.item and event.item.type == "agent_message":
                answer = event.item.text
            elif event.type == "turn.failed":
                review.verdict = FAILED
            elif event.type == "turn.completed" and event.usage:
                # The usage is the thread's total so far, so the last one stands.
                review.requests = [event.usage.as_request(review.id, self._saved, "", "")]
                review.partial = False
                self._read_answer(review, answer)
        return self._session(Lane.CODEX, thread_id, review)

    def _review(self, stated_id: str) -> SeenReview:
        review_id = stated_id or sha256(json.encode(self._events)).hexdigest()
        loop = self._options.rules.loop_of_agent(self._path.stem, "") or USUAL_LOOP
        return SeenReview(review_id, loop, "", self._saved, self._saved, self._workplace, UNKNOWN, [])

    def _read_answer(self, review: SeenReview, answer: str) -> None:
        review.verdict = read_verdict(answer, self._workplace.folder, self._options.titles)

    def _session(self, lane: Lane, session_id: str, review: SeenReview) -> Session:
        review.requests = [request for request in review.requests if request.sent or request.output]
        for request in review.requests:
            request.is_sum = True
        return Session(lane, session_id or review.id, review.id, self._workplace, [review], is_saved_output=True)
