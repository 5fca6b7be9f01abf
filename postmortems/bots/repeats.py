"""Which of a bot's findings it has reported before. In doubt they are two, since a repeat is no longer counted."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from postmortems.parsing.bot_reviews import BotFinding

REWORDED_WITHIN_LINES = 20
REWORDED_SHARES = 0.5
"""The share of all their words that two wordings of one finding have in common."""

_WORD = re.compile(r"\w+")
_NAME = re.compile(r"`[^`]++`|'\w++'|\b\w++\(|\b[^\W_]++_\w++|\b[a-z]++[A-Z]\w*+")


class Reported:
    """One bot's findings so far. A repeat passes its mark on to the finding that it repeats."""

    def __init__(self) -> None:
        self.by_id: dict[str, BotFinding] = {}
        self._by_title: dict[tuple[str, ...], list[BotFinding]] = defaultdict(list)

    def add(self, finding: BotFinding) -> None:
        self.by_id[finding.id] = finding
        self._by_title[_words(finding.title)].append(finding)

    def add_review(self, findings: Iterable[BotFinding]) -> list[str]:
        """Return the ids of one review's new findings. An earlier commit's finding accounts for only one of them."""
        taken: set[str] = set()
        new = []
        for finding in findings:
            original = self._original_of(finding, taken)
            if original is None:
                self.add(finding)
                new.append(finding.id)
                continue
            self._pass_mark(finding, original)
            if original.commit != finding.commit:
                taken.add(original.id)
        return new

    def without_echoes(self, summarised: Iterable[BotFinding]) -> list[BotFinding]:
        """Return those of a summary's findings whose title is not that of a reported finding in the same file."""
        rest = []
        for finding in summarised:
            in_its_file = [other for other in self._same_title(finding) if finding.path in (None, other.path)]
            if in_its_file:
                self._pass_mark(finding, in_its_file[0])
            else:
                rest.append(finding)
        return rest

    def _same_title(self, finding: BotFinding) -> list[BotFinding]:
        """Return the reported findings that have its title, nearest first."""
        return sorted(self._by_title[_words(finding.title)], key=lambda other: _lines_apart(other, finding))

    def _original_of(self, finding: BotFinding, taken: set[str]) -> BotFinding | None:
        for earlier in self._same_title(finding):
            if earlier.id not in taken and _is_repeat(earlier, finding):
                return earlier
        return None

    def _pass_mark(self, repeat: BotFinding, original: BotFinding) -> None:
        if repeat.mark:
            self.by_id[original.id] = original.model_copy(update={"mark": repeat.mark})


def _is_repeat(earlier: BotFinding, later: BotFinding) -> bool:
    if earlier.path != later.path:
        return False
    lines_apart = _lines_apart(earlier, later)
    if earlier.commit == later.commit and lines_apart:
        return False
    if _words(earlier.text) == _words(later.text):
        return True
    return lines_apart <= REWORDED_WITHIN_LINES and _is_rewording(earlier.text, later.text)


def _is_rewording(first: str, second: str) -> bool:
    """Return whether two texts share enough words, and don't each name code that the other doesn't."""
    first_words = set(_words(first))
    second_words = set(_words(second))
    if len(first_words & second_words) < REWORDED_SHARES * len(first_words | second_words):
        return False
    first_names = set(_words(" ".join(_NAME.findall(first))))
    second_names = set(_words(" ".join(_NAME.findall(second))))
    return first_names <= second_words or second_names <= first_words


def _lines_apart(first: BotFinding, second: BotFinding) -> int:
    if first.last_line is None or second.last_line is None:
        return 0
    return abs(first.last_line - second.last_line)


@lru_cache(maxsize=2048)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
