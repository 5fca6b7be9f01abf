"""What a pull request adds to its runs."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from dialboard.rules.floors import Surface, floors_among, implied
from postmortems.parsing import address, values
from postmortems.parsing.record import Facts
from postmortems.parsing.tree import printable
from postmortems.parsing.vocabulary import Acceptance
from postmortems.sources.github_pulls import Pull

from .models import Feed


def facts_of(pull: Pull, feed: Feed, surfaces: Mapping[str, Surface]) -> Facts:
    """Return what the pull request shows, under the source's settings. What it can't show is left out."""
    facts = {
        "surfaces": _surfaces(pull, surfaces),
        "branch": _branch(pull),
        "change_type": _change_type(pull, feed),
        **_size(pull),
        **_outcome(pull, handed_over=pull.labelled.get(feed.rework_label.casefold())),
    }
    return {path: value for path, value in facts.items() if value is not None}


def _surfaces(pull: Pull, surfaces: Mapping[str, Surface]) -> list[str] | None:
    touched = implied(pull.paths, surfaces)
    # A list that was cut short can show a floor, but not that there is none.
    if pull.has_all_files or floors_among(touched, surfaces):
        return sorted(touched)
    return None


def _branch(pull: Pull) -> str | None:
    head = pull.summary.head
    if head and head.ref:
        with suppress(ValueError):
            return address.branch(printable(head.ref))
    return None


def _change_type(pull: Pull, feed: Feed) -> str | None:
    labels = {label.name.casefold() for label in pull.summary.labels}
    for label, change_type in feed.change_types:
        if label in labels:
            with suppress(ValueError):
                return values.change_type(change_type)
    return None


def _size(pull: Pull) -> dict[str, int | None]:
    summary = pull.summary
    if not pull.has_all_files and not summary.changed_files:
        # With no diff to count from, a zero means only that the size is not known.
        return {}
    return {
        "pr_size.files_changed": summary.changed_files,
        "pr_size.additions": summary.additions,
        "pr_size.deletions": summary.deletions,
    }


def _outcome(pull: Pull, handed_over: datetime | None) -> Facts:
    if not pull.merged:
        return {"acceptance": Acceptance.REJECTED if pull.closed else Acceptance.AWAITING_REVIEW}
    if handed_over is None:
        return {"acceptance": Acceptance.MERGED}
    rework = sum(written > handed_over for written in pull.written)
    if not pull.has_all_commits:
        return {"acceptance": Acceptance.MERGED_AFTER_REWORK if rework else Acceptance.MERGED}
    acceptance = Acceptance.MERGED_AFTER_REWORK if rework else Acceptance.MERGED_AS_IS
    return {"acceptance": acceptance, "rework_commits": rework}
