"""Which of a bot's findings it has reported before. In doubt they are two, since a repeat is no longer counted."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from postmortems.parsing.bot_reviews import BotFinding

REWORDED_WITHIN_LINES = 20
REWORDED_SHARES = 0.5
"""The share of all their words that two wordings of one finding have in common."""

_WORD = re.compile(r"\w+")
_NAME = re.compile(r"`([^`]++)`|\b(\w++)\(|\b([^\W_]++_\w++|[a-z]++[A-Z]\w*+)")


class Reported:
    """One bot's findings so far. A repeat passes its mark on to the finding that it repeats."""

    def __init__(self) -> None:
        self.by_id: dict[str, BotFinding] = {}
        self._by_title: dict[tuple[str, ...], list[BotFinding]] = defaultdict(list)

    def add(self, finding: BotFinding) -> None:
        self.by_id[finding.id] = finding
        self._by_title[_words(finding.title)].append(finding)

    def add_review(self, findings: Iterable[BotFinding]) -> list[str]:
        """Return the ids of one review's new findings. An earlier finding accounts for only one of them."""
        taken: set[str] = set()
        new = []
        for finding in findings:
            if self._take_original(finding, taken, _is_repeat):
                continue
            self.add(finding)
            new.append(finding.id)
        return new

    def without_echoes(self, summarised: Iterable[BotFinding]) -> list[BotFinding]:
        """Return those of a summary's findings whose title is not that of a reported finding in the same file."""
        taken: set[str] = set()
        rest = []
        for finding in summarised:
            if not self._take_original(finding, taken, _may_share_file):
                rest.append(finding)
        return rest

    def _take_original(
        self, finding: BotFinding, taken: set[str], is_same: Callable[[BotFinding, BotFinding], bool]
    ) -> bool:
        """Return whether the finding repeats one with its title. Of several, the nearest is taken."""
        same_title = self._by_title[_words(finding.title)]
        for earlier in sorted(same_title, key=lambda other: _lines_apart(other, finding)):
            if earlier.id in taken or not is_same(earlier, finding):
                continue
            if not _is_same_place(earlier, finding):
                taken.add(earlier.id)
            if finding.mark:
                self.by_id[earlier.id] = self.by_id[earlier.id].model_copy(update={"mark": finding.mark})
            return True
        return False


def _may_share_file(earlier: BotFinding, later: BotFinding) -> bool:
    return later.path is None or later.path == earlier.path


def _is_same_place(earlier: BotFinding, later: BotFinding) -> bool:
    return earlier.commit == later.commit and _lines_apart(earlier, later) == 0


def _is_repeat(earlier: BotFinding, later: BotFinding) -> bool:
    if earlier.path != later.path:
        return False
    if earlier.commit == later.commit:
        return _is_same_place(earlier, later) and _words(earlier.text) == _words(later.text)
    if _words(earlier.text) == _words(later.text):
        return True
    return _lines_apart(earlier, later) <= REWORDED_WITHIN_LINES and _is_rewording(earlier.text, later.text)


def _is_rewording(first: str, second: str) -> bool:
    first_names = set(_NAME.findall(first))
    second_names = set(_NAME.findall(second))
    if first_names - second_names and second_names - first_names:
        return False
    first_words = set(_words(first))
    second_words = set(_words(second))
    return len(first_words & second_words) >= REWORDED_SHARES * len(first_words | second_words)


def _lines_apart(first: BotFinding, second: BotFinding) -> int:
    if first.last_line is None or second.last_line is None:
        return 0
    return abs(first.last_line - second.last_line)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
