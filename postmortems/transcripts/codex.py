"""One rollout of Codex, to its reviews and its other requests."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import ValidationError, convert

from .codex_shapes import CODEX_LINE, CodexLine, CodexPayload, GitState, ThreadTotal, TokenInfo, TurnItem
from .json_lines import JsonLines, UnreadableFileError
from .names import as_commit, as_name
from .options import ReadingOptions
from .remotes import as_branch, repository_of
from .sessions import (
    ANY_PARENT,
    FAILED,
    LONGEST_START,
    UNKNOWN,
    Lane,
    Request,
    ReviewVerdict,
    SeenReview,
    Session,
    Workplace,
)
from .titles import relative_path
from .verdicts import ListedFindings, read_verdict, verdict_of_list

BUILT_IN_REVIEW = "/review"
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$", re.MULTILINE)
_VITAL = (b'"token_count"', b'"turn_context"', b'"task_started"', b'"task_complete"')
_UUID_7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")


def _is_wanted(line: bytes) -> bool:
    """Say whether a line may matter. Most bytes are response items, of which only the patches do."""
    return line.find(b'"response_item"', 0, 100) < 0 or line.find(b'"apply_patch"', 0, 400) >= 0


@dataclass
class _OpenReview:
    """A review that has begun. It is a `call` on the parent's side of a built-in one."""

    id: str
    loop: str
    role: str
    started: datetime
    is_call: bool = False
    requests: list[Request] = field(default_factory=list)


def read_rollout(path: Path, options: ReadingOptions) -> tuple[Session | None, list[str]]:
    """Return the session in this file, and what went wrong with it."""
    lines = JsonLines(path, CODEX_LINE, _is_wanted, _VITAL)
    rollout = None
    try:
        for line in lines:
            if rollout:
                rollout.read(line)
            elif line.type == "session_meta" and line.payload.id:
                rollout = _Rollout(line.payload.id, line, options)
        is_empty = path.stat().st_size == 0
    except UnreadableFileError as error:
        return None, [str(error)]
    except OSError as error:
        return None, [f"{path}: {error.strerror}"]
    if rollout is None:
        return None, [] if is_empty else [f"{path}: it does not say which session it is"]
    problems = [f"{path}: {lines.damaged:,} of its lines are damaged, and were skipped"] if lines.damaged else []
    return rollout.session(is_damaged=lines.damaged > 0), problems


class _Rollout:
    def __init__(self, thread_id: str, first_line: CodexLine, options: ReadingOptions) -> None:
        meta = first_line.payload
        git = meta.git or GitState()
        self._options = options
        self._id = thread_id
        self._meta = meta
        self._workplace = Workplace(
            meta.cwd or "",
            as_branch(git.branch or ""),
            repository_of(git.repository_url or ""),
            as_commit(git.commit_hash or ""),
        )
        self._last_seen = first_line.timestamp
        self._reviews: list[SeenReview] = []
        self._other_requests: list[Request] = []
        self._patched: set[str] = set()
        self._open: _OpenReview | None = None
        self._model = ""
        self._effort = ""
        self._total = ThreadTotal()
        self._calls = 0

        # The oldest files mark neither the start of a turn nor its end.
        self._marks_turns = False
        self._last_said = ""

        # A fork begins by replaying its ancestors' lines, under new timestamps.
        self._is_replaying = meta.forked_from_id is not None
        self._oldest_ancestor = meta.forked_from_id or thread_id
        self._root = thread_id

        self._subagent = meta.source.get("subagent") if isinstance(meta.source, dict) else None
        self._is_review_child = self._subagent == "review"
        if self._is_review_child:
            self._begin_built_in(thread_id, meta.timestamp or first_line.timestamp, is_call=False)

    def read(self, line: CodexLine) -> None:
        payload = line.payload
        if line.type == "event_msg":
            self._read_event(payload, line.timestamp)
        elif line.type == "turn_context":
            self._model = as_name(payload.model or "")
            self._effort = as_name(payload.effort or "")
            if not self._marks_turns:
                self._end_replay_at(payload.turn_id or "")
        elif line.type == "session_meta" and payload.id and payload.id != self._id:
            self._is_replaying = True
            self._oldest_ancestor = payload.id
        elif line.type == "response_item" and not self._is_replaying:
            self._patched.update(_PATCHED_FILE.findall(payload.input))
        self._last_seen = line.timestamp

    def _read_event(self, event: CodexPayload, at: datetime) -> None:
        if event.type == "task_started":
            self._marks_turns = True
            self._close_if_abandoned(at)
            self._end_replay_at(event.turn_id or "")
        elif event.type == "token_count" and event.info:
            self._count(event.info, at)
        elif not self._is_replaying:
            self._read_own_event(event, at)

    def _read_own_event(self, event: CodexPayload, at: datetime) -> None:
        match event.type:
            case "user_message":
                self._read_prompt(event.message or "", at)
            case "agent_message":
                self._last_said = event.message or ""
            case "entered_review_mode":
                self._enter_review_mode(at)
            case "exited_review_mode":
                self._exit_review_mode(event.review_output, at)
            case "item_completed" if event.item:
                self._read_item(event.item, at)
            case "task_complete" | "turn_aborted":
                self._end_turn(event, at)

    def _read_item(self, item: TurnItem, at: datetime) -> None:
        """Read an event in the form that a paginated history gives it."""
        if item.type == "UserMessage" and isinstance(item.content, list):
            self._read_prompt("\n".join(part.text for part in item.content), at)
        elif item.type == "EnteredReviewMode":
            self._enter_review_mode(at)
        elif item.type == "ExitedReviewMode":
            self._exit_review_mode(item.review_output, at)

    def _close_if_abandoned(self, turn_started: datetime) -> None:
        """End a review that was still open when Codex was killed, so that it doesn't take the next turn for its own."""
        opened = self._open
        if opened is None or self._is_review_child:
            return
        # A parent may repeat the start of its child's turn.
        is_over = turn_started - opened.started > LONGEST_START if opened.is_call else bool(opened.requests)
        if is_over:
            self._close(UNKNOWN, self._last_seen, has_ended=False)

    def _close_unmarked_turn(self) -> None:
        """End a review with the last thing said, in a file that doesn't mark where turns end."""
        if self._open and not self._open.is_call and not self._marks_turns and self._last_said:
            self._close(read_verdict(self._last_said, self._workplace.folder, self._options.titles), self._last_seen)
        self._last_said = ""

    def _end_replay_at(self, turn_id: str) -> None:
        """End a fork's replay at its first own turn. Where turn ids can't tell, `combining` drops the copies."""
        if not self._is_replaying:
            return
        if not (_UUID_7.match(turn_id) and _UUID_7.match(self._id)):
            self._is_replaying = False
            self._root = self._oldest_ancestor
        elif turn_id > self._id:
            self._is_replaying = False

    def _count(self, info: TokenInfo, at: datetime) -> None:
        if info.total_token_usage == self._total:
            return
        self._total = info.total_token_usage
        if self._is_replaying:
            return
        request = info.last_token_usage.as_request(self._position(), at, self._model, self._effort)
        requests = self._open.requests if self._open else self._other_requests
        requests.append(request)

    def _position(self) -> str:
        """Return an id for this point of the conversation, which a copy of it has too."""
        return f"{self._root} {self._total.input_tokens} {self._total.output_tokens}"

    def _read_prompt(self, prompt: str, at: datetime) -> None:
        self._close_unmarked_turn()
        if self._open or self._is_review_child:
            return
        rules = self._options.rules
        role = self._role()
        loop = rules.loop_of_prompt(prompt) if role is None else rules.loop_of_agent(role, prompt)
        if loop:
            self._open = _OpenReview(f"{self._position()} prompt {len(self._reviews)}", loop, as_name(role or ""), at)

    def _role(self) -> str | None:
        """Return the role of an agent that another spawned, or None if a person or a script began the session."""
        if self._subagent is None:
            return None
        if not isinstance(self._subagent, dict):
            return str(self._subagent)
        spawn = self._subagent.get("thread_spawn")
        role = spawn.get("agent_role") if isinstance(spawn, dict) else self._subagent.get("other")
        return str(role or self._meta.agent_role or "")

    def _begin_built_in(self, review_id: str, at: datetime, is_call: bool) -> None:
        loop = self._options.rules.loop_of_command(BUILT_IN_REVIEW)
        if loop:
            self._open = _OpenReview(review_id, loop, BUILT_IN_REVIEW, at, is_call)

    def _enter_review_mode(self, at: datetime) -> None:
        if self._is_review_child or (self._open and self._open.is_call and self._open.started == at):
            return
        if self._open and not self._open.is_call and not self._open.requests:
            self._open = None  # Its prompt was the built-in review's own.
        self._close(UNKNOWN, self._last_seen, has_ended=False)
        self._calls += 1
        self._begin_built_in(f"{self._position()} call {self._calls}", at, is_call=True)

    def _exit_review_mode(self, output: Any, at: datetime) -> None:
        if not (self._open and self._open.is_call):
            return
        if output is None:
            self._close(FAILED, at)
            return
        try:
            listed = convert(output, ListedFindings)
        except ValidationError:
            self._close(UNKNOWN, at)
        else:
            self._close(verdict_of_list(listed, self._workplace.folder, self._options.titles), at)

    def _end_turn(self, event: CodexPayload, at: datetime) -> None:
        if self._open is None or (self._open.is_call and event.type == "task_complete"):
            return
        # Older files save no error: a turn that was refused only has no last message.
        if event.error or not event.last_agent_message:
            self._close(FAILED, at)
        else:
            self._close(read_verdict(event.last_agent_message, self._workplace.folder, self._options.titles), at)

    def _close(self, verdict: ReviewVerdict, at: datetime, has_ended: bool = True) -> None:
        opened = self._open
        if opened is None:
            return
        self._open = None
        review = SeenReview(
            opened.id, opened.loop, opened.role, opened.started, at, self._workplace, verdict, opened.requests
        )
        review.is_call = opened.is_call
        review.partial = not has_ended
        if self._is_review_child:
            review.called_by = self._meta.parent_thread_id or ANY_PARENT
        self._reviews.append(review)

    def session(self, is_damaged: bool) -> Session:
        self._close_unmarked_turn()
        self._close(UNKNOWN, self._last_seen, has_ended=False)
        for review in self._reviews:
            review.partial = review.partial or is_damaged
        if self._reviews and self._meta.source == "exec":
            # The saved output of `codex exec` goes by the thread's id, and may be collected at another time.
            self._reviews[0].same_as = [self._id]
        patched = {relative_path(path, self._workplace.folder) for path in self._patched}
        paths = {path for path in patched if path}
        return Session(
            lane=Lane.CODEX,
            id=self._id,
            root=self._root,
            workplace=self._workplace,
            reviews=self._reviews,
            other_requests=self._other_requests,
            surfaces={self._workplace.branch: sorted(self._options.surfaces_of(paths))} if paths else {},
            is_damaged=is_damaged,
        )
