"""What the records leave out, and which added key would help most."""

from dataclasses import dataclass
from typing import Self

from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, cell
from dialboard.rules.coverage import Gap, Key, gaps, missing_answers, missing_keys
from dialboard.rules.measure_keys import Counted, Measure, Totals
from dialboard.rules.measures import EXCLUDED_RUNS
from dialboard.rules.names import in_sentence
from dialboard.rules.reviewed_run import ReviewedRun
from postmortems.parsing.vocabulary import QA_PASS, STARTER_LOOPS, counted_verifier

from .base import Figure, Period, in_order
from .lanes import LaneMeasure

_GAPS: dict[str, str] = {
    Gap.NO_DIALS: "No dial block",
    Gap.NO_ZONE: "No zone",
    Gap.FAILED: "A review failed",
    Gap.UNKNOWN_COUNT: "A count is unknown",
    Gap.UNKNOWN_COST: "A review's tokens are unknown",
    Gap.UNDATED: "Dated by a file or a post",
    Gap.WARNINGS: "Read with warnings",
}


@dataclass(frozen=True)
class _KeyWords:
    what_to_add: str
    gain: str


_KEYS: dict[str, _KeyWords] = {
    Key.BY_ROLE: _KeyWords("by_role under each source in tokens", "gives every lane and verifier a cost"),
    Key.REVIEWS: _KeyWords("reviews, with an id for each finding", "turns ranges into exact counts"),
    Key.FINISHED_AT: _KeyWords("finished_at", "puts each run in the right week"),
    Key.SURFACES: _KeyWords("surfaces", "says what each change touched"),
    Key.CHANGE_TYPE: _KeyWords("change_type", "lets you compare like with like"),
}


@dataclass(frozen=True)
class GapMeasure(Measure):
    """Runs whose records leave something unknown."""

    topic = "gap"
    title = "Coverage"

    gap: str


@dataclass(frozen=True)
class MissingKeyMeasure(Measure):
    """Runs whose records lack a key."""

    topic = "key"
    title = "Missing key"

    key: str


@dataclass(frozen=True)
class PartlyCountedMeasure(Measure):
    """Runs in which some count of a loop is missing."""

    topic = "partly_counted"
    title = "With a count missing"

    loop: str


@dataclass(frozen=True)
class Coverage:
    """All count runs, but for `unreadable`: the period's documents in the inbox."""

    gaps: dict[str, int]
    partial_loops: dict[str, int]
    missing_keys: dict[str, int]
    best_key: str | None
    excluded: int
    unreadable: int


@dataclass(frozen=True)
class CoverageFigure(Figure):
    coverage: Coverage

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        for loop in reviewed.run.loops:
            if missing_answers(reviewed, loop):
                yield PartlyCountedMeasure(loop), 1
        for gap in gaps(reviewed):
            yield GapMeasure(gap), 1
        for key in missing_keys(reviewed):
            yield MissingKeyMeasure(key), 1

    @classmethod
    def read(cls, period: Period) -> Self:
        totals = period.totals
        missing = _read_missing_keys(totals)
        coverage = Coverage(
            gaps={str(gap): totals[GapMeasure(gap)].total for gap in Gap},
            partial_loops={loop: totals[PartlyCountedMeasure(loop)].total for loop in _loops(totals)},
            missing_keys=missing,
            best_key=next(iter(missing), None),
            excluded=totals[EXCLUDED_RUNS].total,
            unreadable=period.unreadable_documents,
        )
        return cls(coverage)

    def section(self, period: Period) -> Section:
        notes: list[Text] = []
        if self.coverage.unreadable:
            waiting = Link(words.count(self.coverage.unreadable, "unreadable document"), period.inbox_url)
            notes.append(["Not in any figure: ", waiting, " from this period, in the inbox."])
        tables = [
            TextTable(["Gap", "Runs"], self._gap_rows(period)),
            TextTable(["Key to add", "Runs without it"], self._key_rows(period)),
        ]
        empty = "No run is missing anything." if period.runs else "No runs."
        return Section("coverage", "Coverage", self._intro(period), tables, empty, notes)

    def _intro(self, period: Period) -> Text:
        best = self.coverage.best_key
        if not best:
            return ["What the records leave out."]
        key = _key_words(best)
        runs = period.link.runs(self.coverage.missing_keys[best], MissingKeyMeasure(best))
        advice = f"The addition that would help most is {key.what_to_add}. It {key.gain}, and is missing from "
        return [advice, runs, "."]

    def _gap_rows(self, period: Period) -> list[list[TextCell]]:
        rows = []
        for gap, name in _GAPS.items():
            if runs := self.coverage.gaps[gap]:
                rows.append([cell(name), cell(period.link(runs, GapMeasure(gap)))])
        if self.coverage.excluded:
            rows.append([cell("Excluded by the lead"), cell(period.link(self.coverage.excluded, EXCLUDED_RUNS))])
        return rows

    def _key_rows(self, period: Period) -> list[list[TextCell]]:
        rows = []
        for name, runs in self.coverage.missing_keys.items():
            key = _key_words(name)
            rows.append([cell(key.what_to_add, note=[key.gain]), cell(period.link(runs, MissingKeyMeasure(name)))])
        return rows


def _loops(totals: Totals) -> list[str]:
    loops = set(STARTER_LOOPS)
    loops.update(measure.loop for measure in totals.of(LaneMeasure))
    loops.update(measure.loop for measure in totals.of(PartlyCountedMeasure))
    return in_order(loops)


def _read_missing_keys(totals: Totals) -> dict[str, int]:
    """Return the runs that lack each key, the most useful key first."""
    runs = {measure.key: totals[measure].total for measure in totals.of(MissingKeyMeasure)}

    def usefulness(key: str) -> tuple[object, ...]:
        only_sorts_runs = key in (Key.SURFACES, Key.CHANGE_TYPE)
        return only_sorts_runs, -runs[key], _rank(key), key

    return {key: runs[key] for key in sorted(runs, key=usefulness)}


def _rank(key: str) -> float:
    """Return a key's place among those that as many runs lack. The verifiers' counts come just after `reviews`."""
    order = list(_KEYS)
    return order.index(key) if key in order else order.index(Key.REVIEWS) + 0.5


def _key_words(key: str) -> _KeyWords:
    verifier = counted_verifier(key)
    if verifier is None:
        return _KEYS[key]
    name = "QA" if verifier == QA_PASS else f"the {in_sentence(words.verifier(verifier))}"
    return _KeyWords(key, f"shows what {name} buys")
