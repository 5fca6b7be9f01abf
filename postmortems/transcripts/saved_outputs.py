"""The saved output of `claude -p --output-format json` or `codex exec --json`. Each run in a file is one review."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

from msgspec import DecodeError, Meta, Struct, ValidationError, convert, json

from .claude_shapes import ClaudeUsage
from .codex_shapes import CodexUsage
from .json_lines import MAX_LINE_MB, UnreadableFileError
from .options import ReadingOptions
from .recognition import USUAL_LOOP
from .sessions import FAILED, MOST_DOLLARS, UNKNOWN, Count, Lane, Request, SeenReview, Session, Workplace, check_moment
from .verdicts import read_verdict

_MAX_BYTES = MAX_LINE_MB * 1_000_000
_CODEX_HAD_NO_REVIEW = ("Reviewer failed to output a response", "Review was interrupted")


class _ModelUsage(Struct, rename="camel"):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0


class _ClaudeResult(Struct, rename={"usage_by_model": "modelUsage"}):
    subtype: str = "success"
    is_error: bool = False
    duration_ms: Annotated[float, Meta(ge=0, le=10**10)] = 0
    result: str | None = None
    structured_output: Any = None
    session_id: str = ""
    uuid: str = ""
    total_cost_usd: Annotated[float, Meta(ge=0, le=MOST_DOLLARS)] | None = None
    usage: ClaudeUsage | None = None
    usage_by_model: dict[str, _ModelUsage] = {}


class _CodexItem(Struct):
    type: str = ""
    text: str = ""


class _CodexEvent(Struct):
    type: str
    thread_id: str = ""
    message: Any = None
    item: _CodexItem | None = None
    usage: CodexUsage | None = None


def id_of_answer(session_id: str, answer: str) -> str:
    """Return an id that Claude's saved output shares with its transcript, which may be collected at another time."""
    return sha256(f"{session_id} {answer.strip()}".encode(errors="replace")).hexdigest()


def read_saved_output(path: Path, options: ReadingOptions) -> tuple[Session | None, list[str]]:
    """Return the reviews in this file, and what went wrong with it.

    The file says neither when nor where it ran. So the time is when it was saved, and the folder is its own.
    """
    try:
        events = _events_in(_text_of(path))
        return _SavedOutput(path, _when_saved(path), options, events).session(), []
    except OSError as error:
        return None, [f"{path}: {error.strerror}"]
    except ValidationError:
        return None, [f"{path}: it has a field with an impossible value"]
    except UnreadableFileError as error:
        return None, [str(error)]


@dataclass(frozen=True)
class PrintedReview:
    """What one run of an agent printed. `answer` is its last message, and `error` is the last that it reported."""

    seen: SeenReview
    answer: str
    error: str


def read_printed_review(text: str) -> PrintedReview | None:
    """Return the last review in an agent's output, or None if the text is no such output."""
    output = _SavedOutput(Path(), datetime.now(UTC), ReadingOptions(titles=False), _events_in(text))
    try:
        review = output.session().reviews[-1]
    except (ValidationError, UnreadableFileError):
        return None
    return PrintedReview(review, output.last_answer, output.last_error)


def _text_of(path: Path) -> str:
    # A shell may have saved it in another encoding. The parser takes long to load, so only these files pay for that.
    from postmortems.parsing.document import decode

    if path.stat().st_size > _MAX_BYTES:
        raise UnreadableFileError(path, f"it is larger than {MAX_LINE_MB} MB")
    return decode(path.read_bytes(), errors="replace")


def _events_in(text: str) -> list[dict[str, Any]]:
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


def _when_saved(path: Path) -> datetime:
    try:
        saved = datetime.fromtimestamp(int(path.stat().st_mtime), UTC)
        check_moment(saved)
    except (ValueError, OverflowError):
        raise UnreadableFileError(path, "the date on which it was last changed is impossible") from None
    return saved


class _SavedOutput:
    def __init__(self, path: Path, saved: datetime, options: ReadingOptions, events: list[dict[str, Any]]) -> None:
        self._path = path
        self._options = options
        self._events = events
        self._saved = saved
        self._workplace = Workplace(str(path.absolute().parent))
        self.last_answer = ""
        self.last_error = ""

    def session(self) -> Session:
        if results := [event for event in self._events if event["type"] == "result"]:
            return self._session(Lane.CLAUDE, self._reviews_of_claude(convert(results, list[_ClaudeResult])))
        if any(event["type"] == "thread.started" for event in self._events):
            return self._session(Lane.CODEX, self._reviews_of_codex(convert(self._events, list[_CodexEvent])))
        cause = "it is neither a transcript nor the output of `claude -p --output-format json` or `codex exec --json`"
        raise UnreadableFileError(self._path, cause)

    def _reviews_of_claude(self, results: list[_ClaudeResult]) -> list[SeenReview]:
        """Return a review for each session. A stream may hold several results of one, each with the totals so far."""
        last_results = {result.session_id: result for result in results}
        return [self._of_claude(result) for result in last_results.values()]

    def _of_claude(self, result: _ClaudeResult) -> SeenReview:
        review = self._review(result.uuid or result.session_id, result.session_id)
        review.started -= timedelta(milliseconds=result.duration_ms)
        if result.session_id and result.result:
            review.same_as = [id_of_answer(result.session_id, result.result)]
        review.requests = list(self._sums_of_claude(result, review.id))
        review.cost_usd = result.total_cost_usd
        if result.is_error or result.subtype != "success":
            review.verdict = FAILED
            self.last_error = result.result or result.subtype
        elif result.structured_output:
            self._read_answer(review, json.encode(result.structured_output).decode())
        else:
            self._read_answer(review, result.result or "")
        return review

    def _sums_of_claude(self, result: _ClaudeResult, review_id: str) -> Iterator[Request]:
        """Yield a sum for each model. `usage` alone leaves out the subagents, so it only stands in for those."""
        for model, used in result.usage_by_model.items():
            usage = ClaudeUsage(
                used.input_tokens, used.output_tokens, used.cache_read_input_tokens, used.cache_creation_input_tokens
            )
            yield usage.as_request(f"{review_id} {model}", self._saved, model)
        if result.usage and not result.usage_by_model:
            yield result.usage.as_request(review_id, self._saved, "")

    def _reviews_of_codex(self, events: list[_CodexEvent]) -> list[SeenReview]:
        by_thread = defaultdict(list)
        thread_id = None
        for event in events:
            if event.type == "thread.started":
                thread_id = event.thread_id
            if thread_id is not None:
                by_thread[thread_id].append(event)
        return [self._of_codex(thread_id, its_events) for thread_id, its_events in by_thread.items()]

    def _of_codex(self, thread_id: str, events: list[_CodexEvent]) -> SeenReview:
        review = self._review(thread_id, thread_id)
        review.partial = True
        answer = ""
        for event in events:
            if event.item and (event.type, event.item.type) == ("item.completed", "agent_message"):
                answer = event.item.text
            elif event.type in ("turn.failed", "error") and not review.verdict.must_fix:
                # An error may be only a retry, and then the turn still completes.
                review.verdict = FAILED
                self.last_error = str(event.message or self.last_error)
            elif event.type == "turn.completed":
                self._complete_turn(review, event.usage or CodexUsage(), answer)
        return review

    def _complete_turn(self, review: SeenReview, usage: CodexUsage, answer: str) -> None:
        """Take the usage, which is the thread's total so far, and the answer, unless an earlier turn had findings."""
        review.requests = [usage.as_request(review.id, self._saved, "", "")]
        review.partial = False
        if answer.startswith(_CODEX_HAD_NO_REVIEW):
            review.verdict = FAILED
        elif not review.verdict.must_fix:
            self._read_answer(review, answer)

    def _review(self, stated_id: str, session_id: str) -> SeenReview:
        review_id = stated_id or sha256(json.encode(self._events)).hexdigest()
        loop = self._options.rules.loop_of_agent(self._path.stem, "") or USUAL_LOOP
        saved = self._saved
        return SeenReview(
            review_id, loop, "", saved, saved, self._workplace, UNKNOWN, [], saved_from=session_id or review_id
        )

    def _read_answer(self, review: SeenReview, answer: str) -> None:
        self.last_answer = answer
        review.verdict = read_verdict(answer, self._workplace.folder, self._options.titles)

    def _session(self, lane: Lane, reviews: list[SeenReview]) -> Session:
        for review in reviews:
            review.requests = [request for request in review.requests if request.sent or request.output]
            for request in review.requests:
                request.is_sum = True
        first = reviews[0]
        return Session(lane, first.saved_from, first.id, self._workplace, reviews, is_saved_output=True)
