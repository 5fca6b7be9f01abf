"""The report's sections on judgments, acceptance and what the records leave out."""

from collections.abc import Callable, Mapping

from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, cell
from dialboard.rules.coverage import Gap, Key
from dialboard.rules.measure_keys import Measure
from dialboard.rules.measures import (
    EXCLUDED_RUNS,
    AcceptanceMeasure,
    GapMeasure,
    JudgmentMeasure,
    MissingKeyMeasure,
    NamedDialMeasure,
    ReworkMeasure,
)
from dialboard.rules.rates import rate
from dialboard.tallies.links import Links

from .figures import Report

_GAPS: dict[str, str] = {
    Gap.NO_DIALS: "No dial block",
    Gap.NO_ZONE: "No zone",
    Gap.FAILED: "A review failed",
    Gap.UNKNOWN_COUNT: "A count is unknown",
    Gap.UNKNOWN_COST: "A review's tokens are unknown",
    Gap.UNDATED: "Dated by a file or a post",
    Gap.WARNINGS: "Read with warnings",
}
_KEYS: dict[str, tuple[str, str]] = {
    Key.BY_ROLE: ("by_role under each source in tokens", "gives every lane and verifier a cost"),
    Key.REVIEWS: ("reviews, with an id for each finding", "turns ranges into exact counts"),
    Key.FRONTEND_FINDINGS: ("frontend_findings", "shows what the frontend verifier buys"),
    Key.QA_FINDINGS: ("qa_findings", "shows what QA buys"),
    Key.FINISHED_AT: ("finished_at", "puts each run in the right week"),
    Key.SURFACES: ("surfaces", "says what each change touched"),
    Key.CHANGE_TYPE: ("change_type", "lets you compare like with like"),
}


def _shares(
    counts: Mapping[str, int],
    unstated: str,
    name: Callable[[str], str],
    link: Links,
    measure_of: Callable[[str], Measure],
) -> list[list[TextCell]]:
    """Of the runs that say. One that doesn't is no evidence against any outcome, so it gets a row of its own."""
    stated = {key: runs for key, runs in counts.items() if key != unstated}
    total = sum(stated.values())
    rows = [
        [
            cell(name(key)),
            cell(
                link(runs, measure_of(key)),
                " of ",
                link.without(total, measure_of(unstated)),
                note=[f"{words.percent(share.value)}, likely {words.interval(share)}"],
            ),
        ]
        for key, runs in stated.items()
        if (share := rate(runs, total))
    ]
    return (
        [*rows, [cell("Not stated"), cell(link(counts[unstated], measure_of(unstated)))]] if counts[unstated] else rows
    )


def judgments(report: Report, link: Links) -> Section:
    verdicts = _shares(report.judgments, "none", words.sentence, link, JudgmentMeasure)
    dials = [
        [
            cell(words.dial(row.dial), note=[row.verdict]),
            cell(link(row.runs, NamedDialMeasure(row.dial, row.verdict))),
        ]
        for row in sorted(report.named_dials, key=lambda row: -row.runs)
    ]
    return Section(
        "judgments",
        "Judgments",
        ["What the postmortems thought of the effort. These are opinions, not yield."],
        [TextTable(["Verdict", "Runs"], verdicts), TextTable(["Dial named", "Runs"], dials)],
    )


def acceptance(report: Report, link: Links) -> Section:
    rows = _shares(report.acceptance, "unknown", words.ACCEPTANCE.__getitem__, link, AcceptanceMeasure)
    notes: list[Text] = []
    if report.rework_commits:
        partial = report.runs_with_rework_commits < report.acceptance["merged_after_rework"]
        commits = link(words.count(report.rework_commits, "commit"), ReworkMeasure())
        notes.append(["Rework took ", "at least " if partial else "", commits, "."])
    intro = ["What became of each pull request, as last recorded."]
    return Section("acceptance", "Acceptance and rework", intro, [TextTable(["Outcome", "Runs"], rows)], notes=notes)


def coverage(report: Report, link: Links) -> Section:
    found = report.coverage
    gaps = [
        [cell(name), cell(link(found.gaps[gap], GapMeasure(gap)))] for gap, name in _GAPS.items() if found.gaps[gap]
    ]
    if found.excluded:
        gaps.append([cell("Excluded by the lead"), cell(link(found.excluded, EXCLUDED_RUNS))])
    keys = [
        [cell(_KEYS[key][0], note=[_KEYS[key][1]]), cell(link(runs, MissingKeyMeasure(key)))]
        for key, runs in found.missing_keys.items()
    ]
    intro: Text = ["What the records leave out."]
    if found.best_key:
        key, gain = _KEYS[found.best_key]
        runs = link(words.count(found.missing_keys[found.best_key], "run"), MissingKeyMeasure(found.best_key))
        intro = [f"The addition that would help most is {key}. It {gain}, and is missing from ", runs, "."]
    notes: list[Text] = []
    if found.unreadable:
        waiting = Link(words.count(found.unreadable, "unreadable document"), reverse("inbox"))
        notes.append(["Not in any figure: ", waiting, " from this period, in the inbox."])
    return Section(
        "coverage",
        "Coverage",
        intro,
        [TextTable(["Gap", "Runs"], gaps), TextTable(["Key to add", "Runs without it"], keys)],
        "No run is missing anything." if report.runs else "No runs.",
        notes,
    )
