"""Which repository a session worked in, and which run a review belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256

from .combining import SessionReview
from .remotes import Checkouts, as_branch, as_repository
from .sessions import ANY_PARENT, PullLink, Session, Workplace

_LONGEST_REVIEWED = timedelta(days=60)
"""A pull request that was linked longer than this from a review is taken for another use of the branch's name."""


@dataclass(frozen=True)
class RunAddress:
    """`label` keeps one session's work on a default branch, or on none, apart from the next's."""

    repo: str
    branch: str
    pr: int | None
    label: str


@dataclass(frozen=True)
class Defaults:
    """What the user gave for all that the files don't say. `branch` and `pr` are for saved outputs."""

    repo: str = ""
    zone: int | None = None
    branch: str = ""
    pr: int | None = None


def short_id(*parts: str) -> str:
    """Return an id that stands for these texts, and gives none of them away."""
    return sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


class AddressBook:
    """What all the sessions together say of folders, branches and pull requests."""

    def __init__(self, sessions: Sequence[Session], checkouts: Checkouts, defaults: Defaults) -> None:
        self._checkouts = checkouts
        self._defaults = defaults
        self._repos_by_folder: defaultdict[str, set[str]] = defaultdict(set)
        self._links_by_branch: defaultdict[tuple[str, str], set[PullLink]] = defaultdict(set)
        for session in sessions:
            if session.workplace.repo:
                self._repos_by_folder[session.workplace.folder].add(session.workplace.repo)
            for link in session.links:
                if repo := as_repository(link.repo):
                    self._repos_by_folder[link.folder].add(repo)
                    self._links_by_branch[repo, link.branch].add(link)

    def repository(self, session: Session, workplace: Workplace) -> str:
        """Return what the transcript says, or git, or another session in the folder, or the user. It may be empty.

        A saved output may have been moved from where it ran, so for one the user's word comes first.
        """
        if session.is_saved_output and self._defaults.repo:
            return self._defaults.repo
        return (
            workplace.repo
            or _linked_repository(session, workplace)
            or self._checkouts.repository(workplace.folder)
            or self._of_other_sessions(workplace.folder)
            or self._defaults.repo
        )

    def _of_other_sessions(self, folder: str) -> str:
        repos = self._repos_by_folder.get(folder, set()) if folder else set()
        return min(repos) if len(repos) == 1 else ""

    def run_of(self, review: SessionReview) -> RunAddress | None:
        """Return the review's run, or None if its repository is unknown."""
        workplace = review.seen.workplace
        repo = self.repository(review.session, workplace)
        if not repo:
            return None
        branch = workplace.branch
        if review.session.is_saved_output:
            branch = self._defaults.branch or as_branch(self._checkouts.branch(workplace.folder))
            if self._defaults.pr:
                return RunAddress(repo, branch, self._defaults.pr, "")
        if branch and not self._checkouts.is_default_branch(workplace.folder, branch):
            return RunAddress(repo, branch, self._pull_request(repo, branch, review), "")
        conversation = review.session.root
        if review.seen.called_by not in ("", ANY_PARENT):
            conversation = review.seen.called_by
        return RunAddress(repo, branch, None, f"{review.seen.started:%Y-%m-%d}-{short_id(conversation)[:6]}")

    def _pull_request(self, repo: str, branch: str, review: SessionReview) -> int | None:
        """Return the branch's pull request. Where it had several: the session's own, or else the nearest in time."""
        started = review.seen.started
        links = self._links_by_branch.get((repo, branch), set())
        near = [link for link in links if abs(link.at - started) <= _LONGEST_REVIEWED]
        own = [link for link in near if link in review.session.links]
        if not near:
            return None
        return min(own or near, key=lambda link: (abs(link.at - started), link.number)).number


def _linked_repository(session: Session, workplace: Workplace) -> str:
    """Return the repository of the pull requests that a session linked from this folder, on this branch if any."""
    from_folder = [link for link in session.links if link.folder == workplace.folder]
    on_branch = [link for link in from_folder if link.branch == workplace.branch]
    repos = {as_repository(link.repo) for link in on_branch or from_folder}
    return repos.pop() if len(repos) == 1 else ""
