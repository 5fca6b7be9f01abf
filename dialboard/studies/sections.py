"""A study's scores in words, for its page and for the terminal."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, absent, cell, listed
from dialboard.rules.rates import Rate

from .scoring.catches import NO_SEVERITY, Catch, Claim
from .scoring.overlap import LaneSet
from .scoring.precision import View
from .scoring.scores import LaneScore, Scores
from .scoring.study import Severity, Split

COLUMNS = 6
ROWS = 30
NAMED_FAILURES = 10
SEVERITIES = [*map(str, reversed(Severity)), NO_SEVERITY]


@dataclass(frozen=True)
class CaseLinks:
    """Leads to a stored study's cases. With no address, the text stays plain."""

    start: str = ""

    def url(self, **query: str) -> str:
        return f"{self.start}?{urlencode(query)}"

    def __call__(self, text: str, **query: str) -> str | Link:
        return Link(text, self.url(**query)) if self.start else text


def basis(scorer: str, least: str) -> str:
    return f"Scored by {scorer}, on {'defects of any severity' if least == Severity.LOW else f'{least} defects and up'}"


def share(value: float | None) -> TextCell:
    return absent("not available") if value is None else cell(f"{value:.1%}")


def rate_cell(rate: Rate | None, distinct: int, link: Callable[[str], str | Link] = str) -> TextCell:
    if not rate:
        return absent("not available")
    behind = f"; {distinct:,} distinct" if distinct < rate.n else ""
    return cell(
        link(f"{rate.hits:,} of {rate.n:,}"),
        note=[f"{words.percent(rate.value)}, likely {words.interval(rate)}{behind}"],
    )


def caught(catch: Catch | None, link: Callable[[str], str | Link] = str) -> TextCell:
    return rate_cell(catch.rate, catch.distinct_defects, link) if catch else absent("not available")


def conclusion(scores: Scores, runs_a_week: float | None) -> list[Text]:
    first, *others = scores.ranked
    best = scores.lanes[first]
    if not (rate := best.rate):
        return [["No held-out case has a required defect, so there is no catch rate."]]
    repeats = f", counting each repeat of {scores.defects:,} distinct ones" * (best.defects > scores.defects)
    said = [
        f"{first} caught {'the most: ' * bool(others)}{best.caught:,} of {words.count(best.defects, 'defect')}{repeats}"
        f" ({words.percent(rate.value)}, likely {words.interval(rate)})."
    ]
    if others:
        close = [lane for lane in others if (theirs := scores.lanes[lane].rate) and theirs.high >= rate.low]
        names = "".join(map(str, listed([lane] for lane in close))) if len(close) < 4 else f"{len(close)} other lanes"
        partner = max(others, key=lambda lane: scores.only(lane, first))
        adds = scores.only(partner, first)
        said.append(
            (f"Its interval overlaps with {names}, so the order is not settled. " if close else "")
            + (f"{partner} adds the most to it: {words.count(adds, 'defect')}. " if adds else "No lane adds to it. ")
            + f"{scores.missed_by_all:,} of the {scores.defects:,} got past every lane."
        )
    if failed := sum(lane.failed_reviews for lane in scores.lanes.values()):
        said.append(f"{words.count(failed, 'review')} failed or never came, which counts as no catch.")
    claim = Claim()
    needed, weeks = claim.defects_needed, claim.weeks(runs_a_week)
    pace = f": about {words.count(weeks, 'week')} at this team's pace, with one known defect a run" if weeks else ""
    said.append(
        f"Claiming a miss rate under {claim.miss_rate:.0%} takes {needed} defects caught out of {needed}{pace}."
    )
    return [[sentence] for sentence in said]


def sections(scores: Scores, link: CaseLinks) -> list[Section]:
    """Those that have something to show."""
    parts = (_catches, _groups, _severities, _precision, _overlap, _sets, _controls, _repeats, _failures)
    return [section for part in parts if (section := part(scores, link)).filled]


def _table(scores: Scores, columns: Sequence[str], row: Callable[[str, LaneScore], Sequence[TextCell]]) -> TextTable:
    """A lane whose row is empty is left out."""
    rows = [(lane, row(lane, scores.lanes[lane])) for lane in scores.ranked]
    return TextTable(["Lane", *columns], [[cell(lane), *cells] for lane, cells in rows if cells])


def _catches(scores: Scores, link: CaseLinks) -> Section:
    incomplete, calibration = scores.complete_cases < scores.cases, scores.calibration_cases > 0

    def row(name: str, lane: LaneScore) -> list[TextCell]:
        return [
            caught(lane, lambda text: link(text, lane=name, split=Split.HELD_OUT)),
            cell(f"{lane.below_gate:,}"),
            *[caught(lane.complete)] * incomplete,
            *[caught(lane.by_split.get(Split.CALIBRATION), lambda text: link(text, lane=name, split=Split.CALIBRATION))]
            * calibration,
        ]

    columns = ["Caught", "Below the gate"]
    columns += [f"In the {words.count(scores.complete_cases, 'case')} that all completed"] * incomplete
    columns += ["Calibration"] * calibration
    intro = f"{words.count(scores.cases, 'held-out case')}. A catch matches the defect and gates."
    return Section(
        "catches", "Catch rate", [intro, " “Likely” is the Wilson 95% interval."], [_table(scores, columns, row)]
    )


def largest_groups(scores: Scores) -> list[str]:
    groups = next(iter(scores.lanes.values())).by_group
    return sorted(sorted(groups, key=lambda name: -groups[name].distinct_defects)[:COLUMNS]) if len(groups) > 1 else []


def severities(scores: Scores) -> list[str]:
    found = next(iter(scores.lanes.values())).by_severity
    return [name for name in SEVERITIES if name in found] if len(found) > 1 else []


def _groups(scores: Scores, link: CaseLinks) -> Section:
    names, total = largest_groups(scores), len(next(iter(scores.lanes.values())).by_group)

    def row(name: str, lane: LaneScore) -> list[TextCell]:
        def linked(group: str) -> TextCell:
            return caught(lane.by_group[group], lambda text: link(text, lane=name, group=group, split=Split.HELD_OUT))

        return list(map(linked, names))

    more = [f"The {COLUMNS} largest of {total} groups. The JSON has them all."] if total > COLUMNS else []
    return Section("groups", "By group", more, [_table(scores, [name or "No group" for name in names], row)])


def _severities(scores: Scores, link: CaseLinks) -> Section:
    names = severities(scores)

    def calls(_: str, lane: LaneScore) -> list[TextCell]:
        counts = vars(lane.severity_calls).values()
        return [cell(f"{count:,}") for count in counts] if any(counts) else []

    tables = [
        _table(scores, list(map(words.sentence, names)), lambda _, lane: [caught(lane.by_severity[x]) for x in names]),
        _table(scores, ["Named the same severity", "A higher one", "A lower one"], calls),
    ]
    return Section("severities", "By severity", tables=tables)


def view_cells(view: View) -> list[TextCell]:
    counts = f"{view.true_findings:,} true, {view.false_findings:,} false"
    precision, recall = share(view.precision), share(view.recall)
    return [
        TextCell(precision.text, [counts], precision.faint),
        TextCell(recall.text, [f"{view.missed:,} missed"], recall.faint),
        share(view.f1),
    ]


def _precision(scores: Scores, link: CaseLinks) -> Section:
    levels = list(dict.fromkeys(level for lane in scores.lanes.values() for level in lane.by_level))

    def by_level(_: str, lane: LaneScore) -> list[TextCell]:
        def at(level: str) -> TextCell:
            if not (found := lane.by_level.get(level)):
                return absent("not available")
            total = found.true_findings + found.false_findings
            return cell(*share(found.precision).text, note=[f"{found.true_findings:,} of {total:,}"])

        return list(map(at, levels))

    names = ["Precision", "Recall", "F1"]
    tables = [
        _table(scores, [*names, "Neutral"], lambda _, lane: [*view_cells(lane), cell(f"{lane.neutral_findings:,}")]),
        _table(scores, [f"{name}, one to one" for name in names], lambda _, lane: view_cells(lane.one_to_one)),
        _table(scores, [f"Precision when {level}" for level in levels], by_level),
    ]
    intro = "Gating plays no part. One to one, each finding and each defect pair only once. “False” means unmatched."
    return Section("precision", "Precision and recall", [intro], tables)


def _overlap(scores: Scores, link: CaseLinks) -> Section:
    best = sorted(scores.pairs, key=lambda pair: pair.neither)[: ROWS // 3]
    rows = [
        [cell(f"{p.a} and {p.b}"), *(cell(f"{count:,}") for count in (p.both, p.only_a, p.only_b, p.neither))]
        for p in best
    ]
    some = f" These are the {len(best)} best of {len(scores.pairs):,} pairs." * (len(best) < len(scores.pairs))
    intro = f"Distinct defects, caught in any repeat.{some}"
    return Section(
        "overlap", "Overlap", [intro], [TextTable(["Pair", "Both", "First only", "Second only", "Neither"], rows)]
    )


_UNITS: Mapping[str, Callable[[float], str]] = {
    "tokens": lambda cost: f"{words.tokens(cost)} tokens",
    "seconds": words.duration,
    "lanes": lambda cost: words.count(round(cost), "lane"),
}


def cost(scores: Scores, each: LaneSet) -> str:
    return "at least " * each.cost_lower_bound + _UNITS[scores.sets.unit](each.cost)


def _sets(scores: Scores, link: CaseLinks) -> Section:
    sets = scores.sets
    best = [each for each in sets.listed if each.best and len(scores.lanes) > 1]
    rows = [
        [cell(", ".join(s.lanes)), cell(f"{s.caught:,} of {scores.defects:,}"), cell(cost(scores, s))] for s in best
    ]
    intro = ["Sets that no other beats on both catches and cost."]
    intro += [" Not every review gives its tokens or seconds, so cost is the number of lanes."] * (sets.unit == "lanes")
    intro += [" With this many lanes only promising sets were tried, so a better one may exist."] * (not sets.exact)
    notes = [[f"{len(rows) - ROWS:,} dearer sets are in the JSON."]] * (len(rows) > ROWS)
    return Section(
        "sets",
        "Which lanes are worth having",
        intro,
        [TextTable(["Lanes", "Caught", "Cost"], rows[:ROWS])],
        notes=notes,
    )


def _controls(scores: Scores, link: CaseLinks) -> Section:
    def row(_: str, lane: LaneScore) -> list[TextCell]:
        found = lane.controls
        said = [
            cell(f"{n:,} of {found.reviews:,}") if found.reviews else absent("unknown")
            for n in (found.flagged, found.gating)
        ]
        return [*said, cell(f"{found.no_answer:,}")] if found.cases else []

    table = _table(scores, ["Flagged", "With a gating finding", "No answer"], row)
    return Section("controls", "Controls", ["Reviews of cases that have no defect."], [table])


def _repeats(scores: Scores, link: CaseLinks) -> Section:
    def row(_: str, lane: LaneScore) -> list[TextCell]:
        found = lane.repeats
        twice = [
            cell(f"{n:,} of {words.count(total, 'defect')}") if total else absent("not available")
            for n, total in (
                (found.gate_crossings, found.defects),
                (found.severity_changes, found.defects_with_severity),
            )
        ]
        return [cell(f"{found.verdict_flips:,} of {words.count(found.cases, 'case')}"), *twice] if found.cases else []

    table = _table(scores, ["Verdict flipped", "Crossed the gate", "Severity changed"], row)
    intro = "The same case, reviewed again. A defect counts here when two or more repeats reported it."
    return Section("repeats", "Repeats", [intro], [table])


def named_failures(lane: LaneScore, link: CaseLinks) -> Text:
    parts: list[Text] = [
        [link(each.case, case=each.case), f" ({f'repeat {each.repeat}, ' * (each.repeat > 1)}{each.status})"]
        for each in lane.failures[:NAMED_FAILURES]
    ]
    more = lane.failed_reviews + lane.partial_reviews - len(parts)
    return listed(parts + [[f"{more:,} more"]] * (more > 0))


def _failures(scores: Scores, link: CaseLinks) -> Section:
    table = _table(scores, ["Reviews"], lambda _, lane: [cell(*named_failures(lane, link))] if lane.failures else [])
    intro = "A failed or missing review catches nothing. A partial one keeps what it found."
    return Section("failures", "Failures", [intro], [table])
