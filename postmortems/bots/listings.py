"""The findings that a review's body or a summary lists, told apart from what else the bot says there."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from urllib.parse import unquote

from postmortems.parsing.bot_reviews import BotFinding

from .comments import Comment
from .definition import Bot, Listing, find
from .findings import Place, read_finding, severity_in
from .markup import Line, LineKind, plain

MOST_LISTED = 200

_ANY_PLACE = r"[`*]{1,3}+(?P<path>[^`*<>:\s]{1,500}+):(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?[`*]++(?: ?[-–—:] )?"
_PLAIN_ENTRIES = (rf"^(?:[*-] |\d++\. )?{_ANY_PLACE}", r"^(?:[*-]|\d++\.) ")
"""How entries start in a list that isn't in its bot's own layout. The first that fits any line is used."""


@dataclass(frozen=True)
class ListedFinding:
    finding: BotFinding
    repeats_inline: bool


@dataclass(frozen=True)
class Body:
    findings: list[ListedFinding]
    partial: bool
    """Whether it holds findings that couldn't be read, and that may be Must Fixes."""
    other_lines: list[Line]


def read_body(bot: Bot, comment: Comment, lines: Sequence[Line]) -> Body:
    """Return a comment's listed findings and its other lines. An id doesn't depend on the order of the list."""
    walk = _Walk(bot)
    for line in lines:
        walk.read(line)
    for section in walk.sections:
        if section.lacks_entries and not section.entries:
            walk.entries += _plain_entries(section)

    findings = []
    seen: Counter[str] = Counter()
    for entry in walk.entries[:MOST_LISTED]:
        place = replace(entry.place, commit=comment.commit)
        finding = read_finding(bot, entry.lines, id="", url=comment.url, place=place, severity=entry.severity)
        if entry.listing.heading is None and finding.severity is None:
            continue
        digest = sha256(f"{finding.path} {finding.title}".encode()).hexdigest()[:8]
        seen[digest] += 1
        finding = finding.model_copy(update={"id": f"{comment.kind}-{comment.id}-{digest}-{seen[digest]}"})
        findings.append(ListedFinding(finding, entry.listing.repeats_inline))

    unread = [section for section in walk.sections if section.lacks_entries and section.severity not in bot.lesser]
    partial = len(walk.entries) > MOST_LISTED or bool(unread)
    return Body(findings, partial, walk.other_lines)


@dataclass
class _Entry:
    listing: Listing
    depth: int
    indent: int
    place: Place
    severity: str | None
    lines: list[Line] = field(default_factory=list)


@dataclass
class _Section:
    listing: Listing
    depth: int
    severity: str | None = None
    announced: int | None = None
    """How many findings its heading says that it has."""
    ends_at: str | None = None
    """How a Markdown heading of its own level starts, if that is what opened it."""
    entries: int = 0
    path: str | None = None
    other_lines: list[Line] = field(default_factory=list)

    @property
    def lacks_entries(self) -> bool:
        if self.announced is None:
            return not self.entries and not self.listing.repeats_inline
        return self.entries < self.announced

    def is_ended_by(self, line: Line) -> bool:
        if line.depth == self.depth and self.ends_at:
            return line.text.startswith(self.ends_at)
        return line.depth < self.depth


class _Walk:
    """Goes through a body's lines. A section or an entry lasts until the next one, or until its fold ends."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.entries: list[_Entry] = []
        self.sections: list[_Section] = []
        self.other_lines: list[Line] = []
        self.entry: _Entry | None = None
        self.skipped_heading: Line | None = None
        self.section: _Section | None = None
        for listing in bot.listings:
            if listing.heading is None:
                self.section = _Section(listing, depth=0)

    def read(self, line: Line) -> None:
        if self.entry and line.depth < self.entry.depth:
            self.entry = None
        if self.section and self.section.is_ended_by(line):
            self.section = None
            self.entry = None
        if self._skips(line) or self._opens_section(line):
            self.entry = None
        elif self.section and self._opens_entry(self.section, line):
            return
        elif self.entry:
            _add_line(self.entry, line)
        else:
            self._note_in_section(line)
            self.other_lines.append(line)

    def _skips(self, line: Line) -> bool:
        heading = self.skipped_heading
        if heading and line.depth >= heading.depth:
            is_folded = heading.kind is LineKind.SUMMARY
            if is_folded or not self._new_section(line):
                return True
        self.skipped_heading = None
        if line.is_visible and find(self.bot.skipped, line.text):
            self.skipped_heading = line
        return self.skipped_heading is not None

    def _new_section(self, line: Line) -> _Section | None:
        for listing in self.bot.listings:
            if listing.heading and line.is_visible and (heading := find(listing.heading, line.text)):
                return _section_under(self.bot, listing, heading, line.depth)
        return None

    def _opens_section(self, line: Line) -> bool:
        section = self._new_section(line)
        if not section:
            return False
        outer = self.section
        if outer and self.entry and self.entry.depth > outer.depth:
            # It is part of a finding's own fold.
            return False
        if outer and outer.listing is section.listing and outer.lacks_entries:
            # A subheading, whose entries the heading above it has counted.
            return True
        self.section = section
        self.sections.append(section)
        return True

    def _opens_entry(self, section: _Section, line: Line) -> bool:
        start = find(section.listing.entry, line.text)
        if not start or not line.is_visible:
            return False
        if self.entry and (line.depth > self.entry.depth or line.indent > self.entry.indent + 1):
            return False
        self.entry = _entry_from(start, line, section)
        self.entries.append(self.entry)
        section.entries += 1
        return True

    def _note_in_section(self, line: Line) -> None:
        if not self.section:
            return
        if heading := find(self.section.listing.file_heading, line.text):
            self.section.path = heading["path"]
        elif line.is_visible and plain(line.text):
            self.section.other_lines.append(line)


def _plain_entries(section: _Section) -> list[_Entry]:
    """Return and count the entries of a section in an unknown layout: places, list items, or its one finding."""
    lines = section.other_lines
    patterns = [pattern for pattern in _PLAIN_ENTRIES if any(find(pattern, line.text) for line in lines)]
    entries: list[_Entry] = []
    if patterns:
        for line in lines:
            start = find(patterns[0], line.text)
            if start and (not entries or (line.depth, line.indent) <= (entries[0].depth, entries[0].indent)):
                entries.append(_entry_from(start, line, section))
            elif entries:
                _add_line(entries[-1], line)
    elif lines and section.announced == 1:
        entries.append(_Entry(section.listing, section.depth, 0, Place(section.path), section.severity, lines))
    entries = entries[: section.announced]
    section.entries = len(entries)
    return entries


def _entry_from(start: re.Match[str], line: Line, section: _Section) -> _Entry:
    entry = _Entry(section.listing, line.depth, line.indent, _place_in(start, section.path), section.severity)
    _add_line(entry, replace(line, kind=LineKind.PROSE, text=line.text[start.end() :].strip()))
    return entry


def _section_under(bot: Bot, listing: Listing, heading: re.Match[str], depth: int) -> _Section:
    named = heading.groupdict()
    section = _Section(listing, depth, severity_in(bot, named.get("severity") or "") or listing.severity)
    if named.get("count"):
        section.announced = int(named["count"])
    if level := re.match("#+ ", heading.string):
        section.ends_at = level.group()
    return section


def _add_line(entry: _Entry, line: Line) -> None:
    if entry.place.path is None and (place := find(entry.listing.place, line.text)):
        entry.place = _place_in(place, None)
        line = replace(line, text=line.text.replace(place.group(), "", 1).strip())
    if line.text:
        entry.lines.append(line)


def _place_in(found: re.Match[str], path: str | None) -> Place:
    named = found.groupdict()
    if named.get("path"):
        path = unquote(named["path"])
    if not named.get("first"):
        return Place(path)
    return Place(path, int(named["first"]), int(named.get("last") or named["first"]))
