"""The report's details: every figure, in sentences and sections."""

from dialboard.display import words
from dialboard.display.blocks import Section, Text, in_a_row, listed
from dialboard.figures.base import Period, in_order
from dialboard.figures.costs import CostsFigure
from dialboard.figures.coverage import CoverageFigure, GapMeasure
from dialboard.figures.lanes import FoundMeasure, LanesFigure
from dialboard.figures.verifiers import VerifiersFigure
from dialboard.rules.coverage import Gap
from dialboard.rules.measures import ALL_RUNS

from .report import Report
from .story.cautions import FEW_RUNS
from .story.ranking import whole_table

FEW_RUNS_FOR_A_COST = 5


def sections(report: Report) -> list[Section]:
    """Return the sections. A report with no runs has only its coverage, and only if something was left out."""
    period = report.period
    if not report.runs:
        coverage = period.figure(CoverageFigure)
        left_out = coverage.coverage.unreadable or coverage.coverage.excluded
        return [coverage.section(period)] if left_out else []
    found = [_all_reviewers(period)]
    for figure in report.parts:
        if section := figure.section(period):
            found.append(section)
    return found


def _all_reviewers(period: Period) -> Section:
    intro = ["Best value first: by the cost of each finding that no other reviewer had."]
    return Section("reviewers", "Every reviewer", intro, [whole_table(period)], "No review has a known count.")


def sentences(report: Report) -> list[Text]:
    """Return the paragraphs that open the details: what was caught, what each figure says, and how far to trust it."""
    if not report.runs:
        return [["No runs so far." if report.so_far else "No runs."]]
    paragraphs = [_caught(report)]
    paragraphs += [figure.sentence(report.period) for figure in report.parts]
    paragraphs.append(_caution(report.period))
    return [paragraph for paragraph in paragraphs if paragraph]


def _caught(report: Report) -> Text:
    period = report.period
    start: Text = [period.link.runs(report.runs, ALL_RUNS), " so far. " if report.so_far else ". "]
    partial_loops = period.figure(CoverageFigure).coverage.partial_loops
    parts: list[Text] = []
    for loop, findings in _findings_by_loop(period).items():
        total = _total(period, loop, findings, partial=partial_loops[loop] > 0, first=not parts)
        parts.append([*total, f" {words.in_loop(loop)}"])
    for row in period.figure(VerifiersFigure).verifiers:
        if row.runs:
            total = _total(period, row.name, row.findings, partial=row.no_answer > 0, first=not parts)
            parts.append([*total, f" {words.in_verifier(row.name)}"])
    if not parts:
        return [*start, "No review has a known count, so there is no yield to show."]
    return [*start, "Reviewers reported ", *listed(parts), "."]


def _findings_by_loop(period: Period) -> dict[str, int]:
    """Return the findings of each loop in which a lane gave a count."""
    answered = [row for row in period.figure(LanesFigure).lanes if row.runs]
    findings = dict.fromkeys(in_order(row.loop for row in answered), 0)
    for row in answered:
        findings[row.loop] += row.findings
    return findings


def _total(period: Period, review: str, findings: int, partial: bool, first: bool) -> Text:
    """Return a review's findings in words. Only the first total of a sentence says what they are."""
    if partial and not findings:
        return ["no known Must Fixes" if first else "none known"]
    number = words.count(findings, "Must Fix", "Must Fixes") if first else f"{findings:,}"
    return [words.at_least(partial), period.link(number, FoundMeasure(review))]


def _caution(period: Period) -> Text:
    too_few: Text = ["There are too few runs here to judge a dial by."]
    return in_a_row([too_few if period.runs < FEW_RUNS else _thin_costs(period), _no_answers(period)])


def _thin_costs(period: Period) -> Text:
    quoted = period.figure(CostsFigure).quoted()
    thin = {cost.paid: tokens.runs for cost, tokens in quoted if tokens.runs < FEW_RUNS_FOR_A_COST}
    if not thin:
        return []
    thinnest = min(thin, key=thin.__getitem__)
    start = "One of these costs rests on only " if len(thin) == 1 else "These costs rest on as few as "
    return [start, period.link.runs(thin[thinnest], thinnest), "."]


def _no_answers(period: Period) -> Text:
    gaps = period.figure(CoverageFigure).coverage.gaps
    said: list[Text] = []
    for gap, happened in ((Gap.FAILED, "a review failed"), (Gap.UNKNOWN_COUNT, "a count was not recorded")):
        if gaps[gap]:
            said.append(["In ", period.link.runs(gaps[gap], GapMeasure(gap)), f" {happened}."])
    if said:
        subject = "That is" if len(said) == 1 else "Both are"
        said.append([f"{subject} left out, never counted as zero."])
    return in_a_row(said)
