"""The report's sections on what findings cost."""

from collections.abc import Callable

from dialboard.display import words
from dialboard.display.blocks import Section, Text, TextCell, TextTable, absent, cell, plain
from dialboard.rules.measure_keys import Measure
from dialboard.rules.measures import ModelMeasure, SecondsMeasure, SpentMeasure, TokensMeasure
from dialboard.tallies.links import Links

from .figures import Cost, Ratio, Report


def ranking(report: Report, link: Links) -> Section:
    timed = any(cost.seconds for cost in report.costs)
    priced = any(cost.money_per_finding is not None for cost in report.costs)
    rows = [
        [
            cell(words.review(cost.review, None, cost.lane), note=[words.STAGES[cost.stage]] if cost.stage else ()),
            tokens_per_finding(cost, link),
            *([_time_per_finding(cost, link)] if timed else []),
            *([_money(cost, report.currency, link)] if priced else []),
            tokens_spent(cost, link),
        ]
        for cost in report.costs
    ]
    columns = ["Review", "Tokens a finding", *["Time a finding"] * timed, *["Money a finding"] * priced, "Tokens spent"]
    return Section(
        "cost",
        "What each finding cost",
        ["Cheapest first. Reviewers' own tokens, over the runs that give both the cost and the findings."],
        [TextTable(columns, rows)],
        "No review is known to have run.",
    )


def by_model(report: Report, link: Links) -> Section:
    rows = [
        [
            cell(words.REVIEWS[row.review], note=[f"{row.model or 'model unknown'}, {row.effort or 'unknown'} effort"]),
            cell(
                link(words.decimal(row.findings / row.passes), ModelMeasure(*subject, "passes")),
                note=[
                    link(row.findings, ModelMeasure(*subject, "findings")),
                    " in ",
                    link(words.count(row.passes, "pass", "passes"), ModelMeasure(*subject, "passes")),
                ],
            ),
            link.rate(row.rate, ModelMeasure(*subject, "findings"), ModelMeasure(*subject, "passes")),
            _per_finding(
                row.tokens,
                words.tokens,
                link,
                ModelMeasure(*subject, "tokens"),
                ModelMeasure(*subject, "paid_findings"),
            ),
        ]
        for row in report.models
        for subject in [(row.review, row.model or "", row.effort or "")]
    ]
    return Section(
        "models",
        "By model and effort",
        ["Observational: these ran on different changes, and riskier ones get more effort. Filter by zone to compare."],
        [TextTable(["Review", "Findings a pass", "Caught something in", "Tokens a finding"], rows)],
        "No run names its reviewers' models. List them under agents or reviews.",
    )


def tokens_per_finding(cost: Cost, link: Links) -> TextCell:
    return _per_finding(
        cost.tokens, words.tokens, link, TokensMeasure(*cost.subject, "spent"), TokensMeasure(*cost.subject, "findings")
    )


def _time_per_finding(cost: Cost, link: Links) -> TextCell:
    """What it is based on is left out where the tokens beside it have just said the same."""
    found = _per_finding(
        cost.seconds,
        words.duration,
        link,
        SecondsMeasure(*cost.subject, "spent"),
        SecondsMeasure(*cost.subject, "findings"),
    )
    repeats = plain(found.note) == plain(tokens_per_finding(cost, link).note)
    return cell(*found.text) if cost.seconds and repeats else found


def tokens_spent(cost: Cost, link: Links) -> TextCell:
    note: Text = ["over ", link(words.count(cost.runs, "run"), SpentMeasure(*cost.subject, "ran"))]
    if cost.tokens_spent is None:
        return absent("unknown", note)
    amount = link(words.tokens(cost.tokens_spent), SpentMeasure(*cost.subject, "tokens"))
    return cell("at least " if cost.tokens_spent_lower_bound else "", amount, note=note)


def _per_finding(
    ratio: Ratio | None,
    write: Callable[[float], str],
    link: Links,
    spent: Measure,
    findings: Measure,
) -> TextCell:
    if ratio is None:
        return absent("unknown")
    runs = link(words.count(ratio.runs, "run"), spent)
    if ratio.per_finding is None:
        return cell(link("no finding", spent), note=[f"for {write(ratio.spent)} in ", runs])
    note: Text = [link(words.count(ratio.findings, "finding"), findings), " in ", runs]
    return cell(link(write(ratio.per_finding), spent), note=note)


def _money(cost: Cost, currency: str, link: Links) -> TextCell:
    if cost.money_per_finding is None:
        return absent("unknown" if not cost.tokens else "no price" if cost.tokens.findings else "no finding")
    amount = link(words.money(cost.money_per_finding, currency), TokensMeasure(*cost.subject, "spent"))
    return cell("at least " if cost.money_lower_bound else "", amount)
