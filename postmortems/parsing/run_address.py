"""Which run a document is about."""

import re
from typing import NamedTuple

from . import address, values
from .errors import NoAddressError, NoRepositoryError
from .layout import Layout
from .notes import Notes, says_nothing
from .record import Address, Thread
from .tree import Tree, flatten, scalar
from .vocabulary import WarningKind

_NO_BRANCH = re.compile(r"(?:unknown|null|none|n/?a|tbd|[~?\-–—]*)(?: .*)?|not .*|<.*>")


class FoundAddress(NamedTuple):
    address: Address
    names_repo: bool
    took_thread: bool


def read_address(
    notes: Notes, layout: Layout, stated: dict[str, Tree], fallback_repo: str | None, thread: Thread, measured: bool
) -> FoundAddress:
    """The run's address. `fallback_repo` and `thread` stand in for what the document does not name itself.

    What is `measured` may be on no branch, and then its label alone names its run.
    """
    own_repo, own_pr = _pull_request(notes, layout, stated)
    own_item = _item(notes, layout, stated)
    pr = own_pr
    item = own_item
    if pr is None and own_repo in (None, fallback_repo):
        pr = thread.pr
    if thread.item and not (pr or item):
        item = address.item(thread.item)
        notes.state("item", thread.item)
    branch = _branch(notes, stated.get("branch"), measured)
    label = notes.read("run", _given(stated.get("run")), values.label)
    if not (pr or item or branch or (measured and label)):
        raise NoAddressError
    repo = own_repo or fallback_repo
    if not repo:
        raise NoRepositoryError
    found = Address(repo=repo, pr=pr, item=item, branch=branch, label=label or "")
    return FoundAddress(found, names_repo=bool(own_repo), took_thread=(pr, item) != (own_pr, own_item))


def _pull_request(notes: Notes, layout: Layout, stated: dict[str, Tree]) -> tuple[str | None, int | None]:
    """The repository and the pull request that the document names."""
    written = _given(stated.get("pr")) or _labelled_line(layout, "pr|pull request")
    pr_repo, pr = notes.read("pr", written, address.pull_request) or (None, None)
    repo = notes.read("repo", stated.get("repo"), address.repository)
    if repo and pr_repo and repo != pr_repo:
        notes.warn(WarningKind.CONTRADICTION, f"repo is {repo}, but the pull request is in {pr_repo}, which was used.")
    return pr_repo or repo, pr


def _item(notes: Notes, layout: Layout, stated: dict[str, Tree]) -> str:
    """The item in the form that items are matched by. As it was written, it is a fact of the run."""
    written = (
        _given(stated.get("item"))
        or _labelled_line(layout, "(?:work )?item")
        or _given(address.item_in_title(layout.subject))
    )
    item = notes.read("item", written, address.item)
    if not (written and item):
        return ""
    notes.state("item", flatten(written)[:200])
    return item


def _branch(notes: Notes, written: Tree | None, measured: bool) -> str:
    """The branch, or an empty string. `null-check` and `n/a-totals` are names, so only a whole word says nothing."""
    text = flatten(written or "")
    if not text or (not measured and _NO_BRANCH.fullmatch(values.plain(text))):
        return ""
    try:
        branch = address.branch(text)
    except ValueError as error:
        notes.reject("branch", text, error)
        return ""
    notes.state("branch", branch)
    return branch


def _given(tree: Tree | None) -> Tree | None:
    return None if tree is None or says_nothing(tree) else tree


def _labelled_line(layout: Layout, label: str) -> Tree | None:
    text = next(layout.labelled(label), "")
    return _given(scalar(re.split(r"[\n·•]", text, maxsplit=1)[0]))
