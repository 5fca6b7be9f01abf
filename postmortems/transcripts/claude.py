"""A session of Claude Code, with its subagents, to its reviews and its other requests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec import DecodeError, Struct, json

from .claude_lines import Conversation, Dispatch, Step, StepKind
from .json_lines import UnreadableFileError
from .options import ReadingOptions
from .sessions import FAILED, UNKNOWN, Lane, Request, SeenReview, Session, Verdict, Workplace
from .titles import relative_path
from .verdicts import read_verdict, verdict_of_list

MAX_META_BYTES = 100_000


class _AgentMeta(Struct, rename="camel"):
    agent_type: str = ""
    description: str = ""
    tool_use_id: str = ""


@dataclass
class _Subagent:
    """`steps` are those that no dispatch has taken yet. An agent that is resumed is dispatched more than once."""

    id: str
    meta: _AgentMeta
    conversation: Conversation
    steps: list[Step]


@dataclass
class _Spent:
    """The requests of some steps and of every subagent that they dispatched. `partial` if any are in no file."""

    requests: list[Request]
    partial: bool = False


def read_session(paths: Sequence[Path], options: ReadingOptions) -> tuple[Session | None, list[str]]:
    """Return the session in these files, and what went wrong with any of them."""
    problems = []
    main = None
    subagents = []
    for path in paths:
        try:
            conversation = Conversation(path)
        except UnreadableFileError as error:
            problems.append(str(error))
            continue
        if conversation.damaged_lines:
            problems.append(f"{path}: {conversation.damaged_lines:,} of its lines are damaged, and were skipped")
        if path.name.startswith("agent-"):
            agent_id = path.stem.removeprefix("agent-")
            subagents.append(_Subagent(agent_id, _meta_of(path), conversation, conversation.steps))
        else:
            main = conversation
    return _SessionReader(main, subagents, options).session(), problems


def _meta_of(path: Path) -> _AgentMeta:
    """Return what the file beside a subagent's says. Many versions write none."""
    try:
        with path.with_suffix(".meta.json").open("rb") as file:
            return json.decode(file.read(MAX_META_BYTES), type=_AgentMeta)
    except (OSError, DecodeError, UnicodeDecodeError, RecursionError):
        return _AgentMeta()


class _SessionReader:
    def __init__(self, main: Conversation | None, subagents: list[_Subagent], options: ReadingOptions) -> None:
        self._main = main
        self._subagents = subagents
        self._options = options
        self._conversations = [subagent.conversation for subagent in subagents]
        if main:
            self._conversations.insert(0, main)
        self._is_damaged = any(conversation.damaged_lines for conversation in self._conversations)
        self._reviews: list[SeenReview] = []
        self._other_requests: list[Request] = []
        self._steps_by_dispatch: dict[str, list[Step]] = {}

    def session(self) -> Session | None:
        """Return the session, or None if nothing happened in it."""
        if not any(self._all_steps()):
            return None
        first_request = next((step.request for step in self._all_steps() if step.request), None)
        self._give_steps_to_dispatches()
        if self._main:
            self._sort(self._main.steps)
        for subagent in self._subagents:
            if subagent.steps:
                self._sort_dispatch(self._as_dispatch(subagent))
        first = self._conversations[0]
        return Session(
            lane=Lane.CLAUDE,
            id=first.session_id,
            root=first_request.id if first_request else first.session_id,
            workplace=first.first_workplace,
            reviews=self._reviews,
            other_requests=self._other_requests,
            links=list(dict.fromkeys(first.links)),
            surfaces=self._surfaces(),
            is_damaged=self._is_damaged,
        )

    def _all_steps(self) -> Iterator[Step]:
        for conversation in self._conversations:
            yield from conversation.steps

    def _give_steps_to_dispatches(self) -> None:
        """Give each dispatch its subagent's steps from that moment on. The latest dispatch takes its own first."""
        dispatches = [step.dispatch for step in self._all_steps() if step.dispatch]
        for subagent in self._subagents:
            its_own = [one for one in dispatches if one.agent_id == subagent.id or one.id == subagent.meta.tool_use_id]
            its_own.sort(key=lambda dispatch: dispatch.at)
            for dispatch in reversed(its_own[1:]):
                self._steps_by_dispatch[dispatch.id] = [step for step in subagent.steps if step.at >= dispatch.at]
                subagent.steps = [step for step in subagent.steps if step.at < dispatch.at]
            if its_own:
                self._steps_by_dispatch[its_own[0].id] = subagent.steps
                subagent.steps = []
        for subagent in self._subagents:
            if subagent.steps and (unanswered := self._unanswered_dispatch_of(subagent, dispatches)):
                self._steps_by_dispatch[unanswered.id] = subagent.steps
                subagent.steps = []

    def _unanswered_dispatch_of(self, subagent: _Subagent, dispatches: list[Dispatch]) -> Dispatch | None:
        """Return the last dispatch before a subagent began that names no agent, as one that was interrupted doesn't."""
        began = subagent.steps[0].at
        for dispatch in sorted(dispatches, key=lambda dispatch: dispatch.at, reverse=True):
            is_free = not dispatch.agent_id and dispatch.id not in self._steps_by_dispatch
            was_open = dispatch.at <= began <= (dispatch.ended or began)
            if is_free and was_open and subagent.meta.agent_type in ("", dispatch.agent_type):
                return dispatch
        return None

    def _as_dispatch(self, subagent: _Subagent) -> Dispatch:
        """Return a dispatch for a subagent whose parent doesn't tell of it."""
        meta = subagent.meta
        workplace = subagent.conversation.first_workplace
        dispatch_id = meta.tool_use_id or subagent.id
        self._steps_by_dispatch[dispatch_id] = subagent.steps
        return Dispatch(dispatch_id, subagent.steps[0].at, workplace, meta.agent_type, meta.description)

    # Reviews apart from other work

    def _sort(self, steps: list[Step]) -> None:
        position = 0
        while position < len(steps):
            step = steps[position]
            position += 1
            if step.request:
                self._other_requests.append(step.request)
            elif step.dispatch:
                self._sort_dispatch(step.dispatch)
            elif step.kind in (StepKind.COMMAND, StepKind.SKILL):
                position += self._take_command(step, steps[position:])

    def _sort_dispatch(self, dispatch: Dispatch) -> None:
        loop = self._options.rules.loop_of_agent(dispatch.agent_type, dispatch.description)
        if loop:
            self._reviews.append(self._dispatched_review(dispatch, loop))
        else:
            self._other_requests += dispatch.progress
            self._sort(self._steps_by_dispatch.pop(dispatch.id, []))

    def _take_command(self, command: Step, following: list[Step]) -> int:
        """Record the review that a command starts, if it does. Return how many of the following steps it took."""
        loop = self._options.rules.loop_of_command(command.text)
        if loop is None:
            return 0
        steps = _until_next_prompt(following)
        spent = self._spent_by(steps)
        verdict = self._verdict_of(steps, command.workplace)
        if not (spent.requests or verdict.failed):
            return 0
        review_id = spent.requests[0].id if spent.requests else f"{command.text} {command.at.isoformat()}"
        partial = spent.partial or not _has_ended(steps)
        role = f"/{command.text}"
        ended = steps[-1].at
        self._reviews.append(
            SeenReview(review_id, loop, role, command.at, ended, command.workplace, verdict, spent.requests, partial)
        )
        return len(steps)

    def _dispatched_review(self, dispatch: Dispatch, loop: str) -> SeenReview:
        steps = self._steps_by_dispatch.pop(dispatch.id, [])
        spent = self._spent_by(steps)
        review = SeenReview(
            id=dispatch.id,
            loop=loop,
            role=dispatch.agent_type,
            started=steps[0].at if steps else dispatch.at,
            ended=_end_of(dispatch, steps),
            workplace=dispatch.workplace,
            verdict=self._verdict_of_dispatch(dispatch, steps),
            requests=spent.requests + dispatch.progress,
            partial=spent.partial or not _has_ended(steps),
        )
        if not steps and dispatch.last_usage:
            review.last_request = dispatch.last_usage.as_request(f"{dispatch.id} last", review.ended, "")
        return review

    def _spent_by(self, steps: list[Step]) -> _Spent:
        spent = _Spent([], partial=self._is_damaged)
        for step in steps:
            if step.request:
                spent.requests.append(step.request)
            elif step.dispatch:
                its_steps = self._steps_by_dispatch.pop(step.dispatch.id, [])
                nested = self._spent_by(its_steps)
                spent.requests += nested.requests + step.dispatch.progress
                spent.partial = spent.partial or nested.partial or not its_steps
        return spent

    # Answers

    def _verdict_of_dispatch(self, dispatch: Dispatch, steps: list[Step]) -> Verdict:
        """Return what the subagent's own file says, or else what its parent was told."""
        own = self._verdict_of(steps, dispatch.workplace)
        if own.is_known:
            return own
        if dispatch.failed:
            return FAILED
        return read_verdict(dispatch.answer or "", dispatch.workplace.folder, self._options.titles)

    def _verdict_of(self, steps: list[Step], workplace: Workplace) -> Verdict:
        """Return the verdict in the last thing said. An earlier one counts only if it found something.

        An agent may list its findings and go on to fix them, but a "no issues" along the way is no verdict.
        """
        is_last = True
        for step in reversed(steps):
            verdict = self._verdict_in(step, workplace)
            if verdict.must_fix or (verdict.is_known and (is_last or step.findings)):
                return verdict
            if step.kind is StepKind.FAILURE and is_last:
                return FAILED
            is_last = is_last and step.kind not in (StepKind.TEXT, StepKind.REQUEST)
        return UNKNOWN

    def _verdict_in(self, step: Step, workplace: Workplace) -> Verdict:
        if step.findings:
            return verdict_of_list(step.findings, workplace.folder, self._options.titles)
        if step.kind is not StepKind.TEXT:
            return UNKNOWN
        verdict = read_verdict(step.text, workplace.folder, self._options.titles)
        return verdict if verdict.must_fix or step.ends_turn else UNKNOWN

    def _surfaces(self) -> dict[str, list[str]]:
        paths_by_branch = defaultdict(set)
        for conversation in self._conversations:
            for workplace, path in conversation.edits:
                if relative := relative_path(path, workplace.folder):
                    paths_by_branch[workplace.branch].add(relative)
        return {branch: sorted(self._options.surfaces_of(paths)) for branch, paths in paths_by_branch.items()}


def _until_next_prompt(steps: list[Step]) -> list[Step]:
    """Return the steps before the user next types. Where requests name their skill, one that names none ends it too."""
    names_skill = False
    for position, step in enumerate(steps):
        if step.kind in (StepKind.PROMPT, StepKind.COMMAND):
            return steps[:position]
        if step.request and names_skill and not step.text:
            return steps[:position]
        names_skill = names_skill or bool(step.request and step.text)
    return steps


def _has_ended(steps: list[Step]) -> bool:
    return bool(steps) and (steps[-1].ends_turn or steps[-1].kind is StepKind.FAILURE)


def _end_of(dispatch: Dispatch, steps: list[Step]) -> datetime:
    return steps[-1].at if steps else dispatch.ended or dispatch.at
