"""What has to be said of a review bot for its comments to be read.

Each pattern is a regular expression that is searched for in one line, in any case. Code blocks are never searched.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from postmortems.parsing.bot_reviews import FindingMark

NEVER = r"\A(?!)"


@dataclass(frozen=True)
class Listing:
    """A part of a review's body or of a summary that lists findings."""

    heading: str | None
    """The line that opens it, with the groups `count` and `severity` if it gives them.

    With None, an entry can stand anywhere, and is a finding only if it has a severity.
    """
    entry: str
    """The start of a finding, which is left out of its text. It may have the groups of `place`."""
    place: str = NEVER
    """A later line of a finding that only says where it is, in the groups `path`, `first` and `last`."""
    file_heading: str = NEVER
    """A line that gives the `path` of the entries below it."""
    severity: str | None = None
    """The severity of an entry that gives none."""
    repeats_inline: bool = False
    """Whether it sums up the review, so that an entry with the title of an inline finding is that finding."""


@dataclass(frozen=True)
class Bot:
    lane: str
    logins: tuple[str, ...]
    diff_logins: tuple[str, ...] = ()
    """Accounts that are this bot in reviews and on the diff, and another agent in the conversation."""
    signature: str | None = None
    """If other agents share the account: what this bot's summaries hold, when they have no label or status."""

    label: str = NEVER
    """The badge or line near the top of a finding that holds its severity."""
    must_fix: tuple[str, ...] = ()
    lesser: tuple[str, ...] = ()
    """The severities' words. The first that the label holds counts, and a finding with none is a Must Fix."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """What a label may hold in place of a severity's word."""
    marks: Mapping[FindingMark, str] = field(default_factory=dict)
    boilerplate: str = NEVER
    """What to leave out of a finding's text, besides code blocks, folds, images and HTML comments."""
    text_fold: str = NEVER
    """The title of a fold that holds a finding's description."""

    listings: tuple[Listing, ...] = ()
    skipped: str = NEVER
    """The heading of a part that lists no new findings."""
    clean: str = NEVER
    """What the bot says when it found nothing. This and `refusals` see a line without its tags and bold marks."""
    refusals: Mapping[str, str] = field(default_factory=dict)
    """For each reason not to review, what the bot says at the top of a comment, or anywhere in an HTML comment."""
    chat: str = NEVER
    """What shows that a comment in the conversation answers a person."""
    commit: str = NEVER
    """Where a comment in the conversation names the commit that was reviewed, in the group `commit`."""


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def find(pattern: str, text: str) -> re.Match[str] | None:
    """Return the first match of one of a definition's patterns."""
    return compiled(pattern).search(text)
