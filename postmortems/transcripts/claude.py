"""A session of Claude Code, with its subagents, to its reviews and its other requests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from .claude_lines import Conversation, Dispatch, Step, StepKind
from .claude_subagents import DispatchedSteps, Subagent
from .json_lines import UnreadableFileError
from .names import as_name
from .options import ReadingOptions
from .saved_outputs import id_of_answer
from .sessions import FAILED, UNKNOWN, Lane, Request, ReviewVerdict, SeenReview, Session, Workplace
from .titles import relative_path
from .verdicts import read_verdict, verdict_of_list

MOST_OTHER_IDS = 50
_SPOKEN = (StepKind.REQUEST, StepKind.TEXT, StepKind.FINDINGS, StepKind.FAILURE)


@dataclass
class _Spent:
    """The requests of some steps and of every subagent that they dispatched. `partial` if any are in no file."""

    requests: list[Request]
    partial: bool = False
    dispatch_ids: list[str] = field(default_factory=list)
    """Any of these subagents would pass for a review of its own, if its file outlasted its session's."""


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
        if conversation.agent_id:
            subagents.append(Subagent.in_file(path, conversation))
        else:
            main = conversation
    return _SessionReader(main, subagents, options).session(), problems


class _SessionReader:
    def __init__(self, main: Conversation | None, subagents: list[Subagent], options: ReadingOptions) -> None:
        self._main = main
        self._options = options
        self._conversations = [subagent.conversation for subagent in subagents]
        if main:
            self._conversations.insert(0, main)
        self._is_damaged = any(conversation.damaged_lines for conversation in self._conversations)
        self._reviews: list[SeenReview] = []
        self._other_requests: list[Request] = []
        self._dispatched = DispatchedSteps(main.steps if main else [], subagents)

    def session(self) -> Session | None:
        """Return the session, or None if nothing happened in it."""
        if not any(self._all_steps()):
            return None
        first_request = next((step.request for step in self._all_steps() if step.request), None)
        if self._main:
            self._sort(self._main.steps)
        for orphan in self._dispatched.orphans:
            self._sort_dispatch(orphan)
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
        rules = self._options.rules
        if dispatch.command:
            loop = rules.loop_of_command(dispatch.command)
        else:
            loop = rules.loop_of_agent(dispatch.agent_type, dispatch.description)
        steps = self._dispatched.take(dispatch)
        if loop is None:
            self._other_requests += dispatch.progress
            self._sort(steps)
            return
        first, *later = _passes_in(steps)
        self._reviews.append(self._dispatched_review(dispatch, loop, first))
        for number, its_steps in enumerate(later, 2):
            again = Dispatch(f"{dispatch.id} {number}", its_steps[0].at, dispatch.workplace, dispatch.agent_type, "")
            again.command = dispatch.command
            self._reviews.append(self._dispatched_review(again, loop, its_steps))

    def _take_command(self, command: Step, following: list[Step]) -> int:
        """Record the review that a command starts, if it does. Return how many of the following steps it took."""
        loop = self._options.rules.loop_of_command(command.text)
        if loop is None:
            return 0
        steps = _steps_of(command, following)
        spent = self._spent_by(steps)
        verdict = self._verdict_of(steps, command.workplace)
        if not (spent.requests or verdict.failed):
            return 0
        review_id = spent.requests[0].id if spent.requests else f"{command.text} {command.at.isoformat()}"
        partial = spent.partial or not _has_ended(steps)
        role = as_name(f"/{command.text}")
        ended = steps[-1].at
        review = SeenReview(
            review_id, loop, role, command.at, ended, command.workplace, verdict, spent.requests, partial
        )
        review.same_as = spent.dispatch_ids[:MOST_OTHER_IDS]
        if self._main and self._main.is_headless and steps[-1].kind is StepKind.TEXT:
            review.same_as.append(id_of_answer(self._main.session_id, steps[-1].text))
        self._reviews.append(review)
        return len(steps)

    def _dispatched_review(self, dispatch: Dispatch, loop: str, steps: list[Step]) -> SeenReview:
        spent = self._spent_by(steps)
        review = SeenReview(
            id=dispatch.id,
            loop=loop,
            role=as_name(f"/{dispatch.command}") if dispatch.command else as_name(dispatch.agent_type),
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
                its_steps = self._dispatched.take(step.dispatch)
                nested = self._spent_by(its_steps)
                spent.requests += nested.requests + step.dispatch.progress
                spent.dispatch_ids += [step.dispatch.id, *nested.dispatch_ids]
                spent.partial = spent.partial or nested.partial or not its_steps
        return spent

    # Answers

    def _verdict_of_dispatch(self, dispatch: Dispatch, steps: list[Step]) -> ReviewVerdict:
        """Return what the subagent's own file says, or else what its parent was told."""
        if dispatch.failed and not (steps and steps[-1].surely_ends_turn):
            return FAILED
        own = self._verdict_of(steps, dispatch.workplace)
        if own.is_known:
            return own
        return read_verdict(dispatch.answer or "", dispatch.workplace.folder, self._options.titles)

    def _verdict_of(self, steps: list[Step], workplace: Workplace) -> ReviewVerdict:
        """Return the verdict in the last thing said, unless that would lose findings.

        An agent may list its findings and go on to fix them, and a "no issues" along the way is no verdict. Only
        what it said in passing gives way to a clean last word, since it may have checked those and dropped them.
        """
        spoken = [step for step in steps if step.kind in _SPOKEN]
        if not spoken:
            return UNKNOWN
        if spoken[-1].kind is StepKind.FAILURE:
            return FAILED
        standing = self._verdict_in(spoken[-1], workplace)
        for step in reversed(spoken[:-1]):
            if standing.must_fix:
                break
            standing = self._with_earlier(standing, step, workplace)
        return standing

    def _with_earlier(self, standing: ReviewVerdict, step: Step, workplace: Workplace) -> ReviewVerdict:
        """Return an earlier step's verdict, if it outweighs one that is clean or unknown. Otherwise return that."""
        was_in_passing = not (step.findings or step.surely_ends_turn)
        if was_in_passing and standing.is_known:
            return standing
        earlier = self._verdict_in(step, workplace)
        if earlier.must_fix or (step.findings and not standing.is_known):
            return earlier
        return standing

    def _verdict_in(self, step: Step, workplace: Workplace) -> ReviewVerdict:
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


def _passes_in(steps: list[Step]) -> list[list[Step]]:
    """Return a reviewer's steps, pass by pass. It makes another if it is sent a message after it has answered."""
    passes: list[list[Step]] = [[]]
    for step in steps:
        if step.kind is StepKind.PROMPT and passes[-1] and passes[-1][-1].ends_turn:
            passes.append([])
        passes[-1].append(step)
    return passes


def _steps_of(command: Step, steps: list[Step]) -> list[Step]:
    """Return the steps before the user next types, or the same skill is called again.

    Where requests name their skill, one that names none ends it too.
    """
    names_skill = False
    for position, step in enumerate(steps):
        is_called_again = step.kind is command.kind and step.text == command.text
        if is_called_again or step.kind in (StepKind.PROMPT, StepKind.COMMAND):
            return steps[:position]
        if step.request and names_skill and not step.text:
            return steps[:position]
        names_skill = names_skill or bool(step.request and step.text)
    return steps


def _has_ended(steps: list[Step]) -> bool:
    return bool(steps) and (steps[-1].ends_turn or steps[-1].kind is StepKind.FAILURE)


def _end_of(dispatch: Dispatch, steps: list[Step]) -> datetime:
    return steps[-1].at if steps else dispatch.ended or dispatch.at
