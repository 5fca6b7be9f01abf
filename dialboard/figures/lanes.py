"""What each lane found in each stage of each loop."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, absent, cell, listed
from dialboard.display.links import RunLinks
from dialboard.rules.measure_keys import Counted, Measure, Totals
from dialboard.rules.rates import Rate, per, rate
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.yields import Answer, set_aside
from postmortems.parsing.vocabulary import Stage

from .base import Figure, Period, in_order, review_order
from .no_answers import NO_ANSWER_COLUMNS, Reason, reasons
from .only_one_lane import OnlyLaneMeasure

LaneCount: TypeAlias = Literal["passes", "findings", "partial", "no_answer"] | Reason


@dataclass(frozen=True)
class LaneMeasure(Measure):
    """What one lane did in one stage of a loop. `partial` are the findings that cover an unknown number of passes."""

    topic = "lane"
    title = "Lane"

    loop: str
    stage: Stage
    lane: str
    figure: LaneCount


@dataclass(frozen=True)
class FoundMeasure(Measure):
    """The findings of a loop or a verifier."""

    topic = "found"
    title = "With findings"

    review: str


@dataclass(frozen=True)
class SetAsideMeasure(Measure):
    """Findings of a loop that are no yield."""

    topic = "aside"
    title = "Not yield"

    loop: str
    reason: Literal["lesser", "refuted"]


@dataclass(frozen=True)
class LaneYield:
    """`runs` gave a count. A run in which one pass answered and another did not is also in `no_answer`."""

    loop: str
    stage: Stage
    lane: str
    runs: int
    passes: int
    findings: int
    partial_findings: int
    runs_with_findings: int
    no_answer: int
    failed: int
    not_recorded: int
    only_low: int
    only_high: int
    compared_runs: int
    compared_findings: int
    findings_per_pass: float | None
    rate: Rate | None

    def measure(self, figure: LaneCount) -> LaneMeasure:
        return LaneMeasure(self.loop, self.stage, self.lane, figure)

    @property
    def answered(self) -> list[Measure]:
        """The measures of the runs that gave a count."""
        if self.partial_findings:
            return [self.measure("passes"), self.measure("partial")]
        return [self.measure("passes")]


@dataclass(frozen=True)
class SetAside:
    loop: str
    lesser: int
    refuted: int


@dataclass(frozen=True)
class LanesFigure(Figure):
    lanes: list[LaneYield]
    set_aside: list[SetAside]

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        for (loop, stage), answers in reviewed.answers.items():
            for answer in answers:
                yield from _count_answer(loop, stage, answer)
        for loop in reviewed.run.loops:
            for defect in set_aside(reviewed.run, loop):
                yield SetAsideMeasure(loop, "refuted" if defect.refuted else "lesser"), 1

    @classmethod
    def read(cls, period: Period) -> Self:
        totals = period.totals
        subjects = {(measure.loop, measure.stage, measure.lane) for measure in totals.of(LaneMeasure)}
        lanes = [_read_lane(totals, loop, stage, lane) for loop, stage, lane in subjects]
        lanes.sort(key=lambda row: (review_order(row.loop), row.stage is Stage.LATER, row.lane))
        loops = in_order(measure.loop for measure in totals.of(SetAsideMeasure))
        return cls(lanes, [_read_set_aside(totals, loop) for loop in loops])

    def section(self, period: Period) -> Section:
        columns = ["Review", "Findings a pass", "Caught something in", *NO_ANSWER_COLUMNS]
        return Section(
            "lanes",
            "Findings per pass",
            ["A finding is a Must Fix. “Likely” is the Wilson 95% interval. Two-lane runs are the riskier ones."],
            [TextTable(columns, [_cells(row, period.link) for row in self.lanes])],
            "No run says which lanes reviewed it.",
            [_not_counted(row, period.link) for row in self.set_aside],
        )


def _count_answer(loop: str, stage: Stage, answer: Answer) -> Counted:
    if answer.passes:
        yield LaneMeasure(loop, stage, answer.lane, "passes"), answer.passes
    if answer.findings:
        yield LaneMeasure(loop, stage, answer.lane, "findings"), answer.findings
        yield FoundMeasure(loop), answer.findings
    if answer.findings and not answer.passes:
        yield LaneMeasure(loop, stage, answer.lane, "partial"), answer.findings
    if answer.missing:
        yield LaneMeasure(loop, stage, answer.lane, "no_answer"), 1
        for reason in sorted(reasons(answer.missing)):
            yield LaneMeasure(loop, stage, answer.lane, reason), 1


def _read_lane(totals: Totals, loop: str, stage: Stage, lane: str) -> LaneYield:
    passes = totals[LaneMeasure(loop, stage, lane, "passes")]
    findings = totals[LaneMeasure(loop, stage, lane, "findings")]
    partial = totals[LaneMeasure(loop, stage, lane, "partial")]
    answered = passes.runs + partial.runs
    return LaneYield(
        loop=loop,
        stage=stage,
        lane=lane,
        runs=answered,
        passes=passes.total,
        findings=findings.total,
        partial_findings=partial.total,
        runs_with_findings=findings.runs,
        no_answer=totals[LaneMeasure(loop, stage, lane, "no_answer")].total,
        failed=totals[LaneMeasure(loop, stage, lane, "failed")].total,
        not_recorded=totals[LaneMeasure(loop, stage, lane, "not_recorded")].total,
        only_low=totals[OnlyLaneMeasure(loop, stage, lane, "low")].total,
        only_high=totals[OnlyLaneMeasure(loop, stage, lane, "high")].total,
        compared_runs=totals[OnlyLaneMeasure(loop, stage, lane, "compared")].total,
        compared_findings=totals[OnlyLaneMeasure(loop, stage, lane, "findings")].total,
        findings_per_pass=per(findings.total - partial.total, passes.total),
        rate=rate(findings.runs, answered),
    )


def _read_set_aside(totals: Totals, loop: str) -> SetAside:
    lesser = totals[SetAsideMeasure(loop, "lesser")].total
    refuted = totals[SetAsideMeasure(loop, "refuted")].total
    return SetAside(loop, lesser, refuted)


def _cells(row: LaneYield, link: RunLinks) -> list[TextCell]:
    return [
        cell(words.review(row.loop, None, row.lane), note=[words.STAGES[row.stage]]),
        _per_pass(row, link),
        link.rate(row.rate, row.measure("findings"), row.answered),
        cell(link(row.failed, row.measure("failed"))),
        cell(link(row.not_recorded, row.measure("not_recorded"))),
    ]


def _per_pass(row: LaneYield, link: RunLinks) -> TextCell:
    """Findings that cover an unknown number of passes are shown beside the ratio, and are no part of it."""
    partial: list[str | Link] = []
    if row.partial_findings:
        partial = ["at least ", link(row.partial_findings, row.measure("partial")), " in an unknown number of passes"]
    if row.findings_per_pass is None:
        return absent("unknown", partial) if partial else absent("no answers")
    passes = row.measure("passes")
    findings = link(row.findings - row.partial_findings, row.measure("findings"))
    note: list[str | Link] = [findings, " in ", link(words.count(row.passes, "pass", "passes"), passes)]
    if partial:
        note += [", and ", *partial]
    return cell(link(words.decimal(row.findings_per_pass), passes), note=note)


def _not_counted(row: SetAside, link: RunLinks) -> Text:
    kinds = []
    if row.lesser:
        kinds.append([link(words.count(row.lesser, "lesser finding"), SetAsideMeasure(row.loop, "lesser"))])
    if row.refuted:
        kinds.append([link(words.count(row.refuted, "refuted finding"), SetAsideMeasure(row.loop, "refuted"))])
    return [f"Not counted {words.in_loop(row.loop)}: ", *listed(kinds), "."]
