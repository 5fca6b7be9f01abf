"""The report's sections on what reviews found."""

from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, absent, cell, listed
from dialboard.rules.measures import (
    CapMeasure,
    LaneMeasure,
    LaterPassesMeasure,
    OnlyLaneMeasure,
    SetAsideMeasure,
    VerifierMeasure,
)
from dialboard.rules.yields import Result
from dialboard.studies import sections
from dialboard.tallies.links import Links

from .cost_sections import tokens_per_finding, tokens_spent
from .figures import LaneYield, Report


def _name(row: LaneYield) -> TextCell:
    return cell(words.review(row.loop, None, row.lane), note=[words.STAGES[row.stage]])


def _per_pass(row: LaneYield, link: Links) -> TextCell:
    if row.findings_per_pass is None:
        return absent("no answers")
    subject = (row.loop, row.stage, row.lane)
    passes = link(words.count(row.passes, "pass", "passes"), LaneMeasure(*subject, "passes"))
    note: Text = [link(row.findings, LaneMeasure(*subject, "findings")), " in ", passes]
    return cell(link(words.decimal(row.findings_per_pass), LaneMeasure(*subject, "passes")), note=note)


def lanes(report: Report, link: Links) -> Section:
    rows = [
        [
            _name(row),
            _per_pass(row, link),
            link.rate(
                row.rate,
                LaneMeasure(row.loop, row.stage, row.lane, "findings"),
                LaneMeasure(row.loop, row.stage, row.lane, "passes"),
            ),
            cell(link(row.no_answer, LaneMeasure(row.loop, row.stage, row.lane, "no_answer"))),
        ]
        for row in report.lanes
    ]
    notes: list[Text] = [
        [
            f"Not counted {words.WHERE[row.loop]}: ",
            *listed(
                [link(words.count(number, f"{aside.reason} finding"), aside)]
                for aside, number in (
                    (SetAsideMeasure(row.loop, "lesser"), row.lesser),
                    (SetAsideMeasure(row.loop, "refuted"), row.refuted),
                )
                if number
            ),
            ".",
        ]
        for row in report.set_aside
    ]
    return Section(
        "lanes",
        "Findings per pass",
        ["A finding is a Must Fix. “Likely” is the Wilson 95% interval. Two-lane runs are the riskier ones."],
        [TextTable(["Review", "Findings a pass", "Caught something in", "No answer"], rows)],
        "No run says which lanes reviewed it.",
        notes,
    )


def later_passes(report: Report, link: Links) -> Section:
    rows = [
        [
            cell(words.REVIEWS[row.loop]),
            link.rate(row.rate, LaterPassesMeasure(row.loop, Result.HIT), LaterPassesMeasure(row.loop, "answered")),
            cell(link(row.no_answer, LaterPassesMeasure(row.loop, Result.NO_ANSWER))),
        ]
        for row in report.later_passes
    ]
    return Section(
        "later",
        "Did later passes catch anything?",
        ["Runs whose loop went past its first pass, with every lane taken together."],
        [TextTable(["Loop", "Caught something in", "No answer"], rows)],
        "No loop is known to have gone past its first pass.",
    )


def only_one_lane(report: Report, link: Links) -> Section:
    rows = [
        [
            _name(row),
            cell(link(words.span(row.only_low, row.only_high), OnlyLaneMeasure(*subject, "high"))),
            cell(
                link(row.compared_findings, OnlyLaneMeasure(*subject, "findings")),
                note=["in ", link(words.count(row.compared_runs, "run"), OnlyLaneMeasure(*subject, "compared"))],
            ),
        ]
        for row in report.lanes
        if row.compared_runs
        for subject in [(row.loop, row.stage, row.lane)]
    ]
    return Section(
        "only",
        "What only one lane caught",
        ["Runs with two lanes or more. Exact where findings have ids; counts alone give a range."],
        [TextTable(["Review", "Only this lane", "Of its findings"], rows)],
        "No two-lane run has a known count, so there is nothing to compare.",
    )


def capped_loops(report: Report, link: Links) -> Section:
    rows = [
        [
            cell(words.REVIEWS[row.loop], note=[f"cap of {row.cap}"]),
            cell(link(words.count(row.reached, "run"), CapMeasure(row.loop, row.cap, "reached"))),
            cell(
                link(words.span(row.still_finding_low, row.still_finding_high), CapMeasure(row.loop, row.cap, "high"))
            ),
        ]
        for row in report.capped_loops
    ]
    return Section(
        "caps",
        "Stopped by the cap while still finding",
        ["The last pass had a finding, so nobody reviewed its fix. A range means that the counts can't tell."],
        [TextTable(["Loop", "Reached the cap", "Still finding"], rows)],
        "No loop is known to have reached its cap.",
    )


def verifiers(report: Report, link: Links) -> Section:
    costs = {cost.review: cost for cost in report.costs}
    rows = [
        [
            cell(words.REVIEWS[row.name]),
            cell(link(row.findings, VerifierMeasure(row.name, "findings"))) if row.runs else absent("unknown"),
            link.rate(row.rate, VerifierMeasure(row.name, "findings"), VerifierMeasure(row.name, "passes")),
            cell(link(row.no_answer, VerifierMeasure(row.name, "no_answer"))),
            tokens_per_finding(costs[row.name], link) if row.name in costs else absent("unknown"),
            tokens_spent(costs[row.name], link) if row.name in costs else absent("unknown"),
        ]
        for row in report.verifiers
    ]
    return Section(
        "verifiers",
        "QA and frontend",
        ["What the verifiers found, against what they cost."],
        [
            TextTable(
                ["Verifier", "Findings", "Caught something in", "No answer", "Tokens a finding", "Tokens spent"], rows
            )
        ],
        "Neither verifier ran.",
    )


def in_studies(report: Report, link: Links) -> Section | None:
    rows = [
        [
            cell(words.lane(each.lane)),
            cell(
                Link(each.name, reverse("study", args=[each.study])),
                note=[sections.basis(each.scorer, each.min_severity)],
            ),
            sections.rate_cell(each.rate, each.distinct_defects),
            sections.share(each.precision),
        ]
        for each in report.studies
    ]
    intro = "Known defects that each lane caught, in its latest study by each scorer. These never lower a dial."
    table = TextTable(["Lane", "Study", "Caught", "Precision"], rows)
    return Section("studies", "The same lanes in studies", [intro], [table]) if rows else None
