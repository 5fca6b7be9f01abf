"""The week in plain sentences."""

from dialboard.display import words
from dialboard.display.blocks import Link, Text, listed
from dialboard.rules.coverage import Gap
from dialboard.rules.measures import ALL_RUNS, FoundMeasure, GapMeasure, LaterPassesMeasure, TokensMeasure
from dialboard.rules.weeks import Week
from dialboard.rules.yields import Result
from dialboard.tallies.links import Links
from postmortems.parsing.vocabulary import QA_PASS, STARTER_LOOPS

from .figures import Cost, Ratio, Report

FEW_RUNS = 20
FEW_RUNS_FOR_A_COST = 5


def title(report: Report) -> str:
    weeks = report.week if report.first_week == report.week else f"{report.first_week} to {report.week}"
    return f"{weeks} so far" if report.so_far else weeks


def period(report: Report) -> str:
    first, last = Week.parse(report.first_week).monday, Week.parse(report.week).sunday
    start = f"{first.day} {first:%B}" + (f" {first.year}" if first.year != last.year else "")
    filters = [f"{name.replace('_', ' ')} {value}".removeprefix("repo ") for name, value in report.filters.items()]
    return ", ".join([f"{start} to {last.day} {last:%B %Y}", *filters])


def sentences(report: Report) -> list[Text]:
    if not report.runs:
        return [["No runs so far." if report.so_far else "No runs."]]
    link = Links(report.scope)
    return [text for say in (_caught, _cost, _later, _caution) if (text := say(report, link))]


def _caught(report: Report, link: Links) -> Text:
    start: Text = [link(words.count(report.runs, "run"), ALL_RUNS), " so far. " if report.so_far else ". "]
    parts: list[Text] = []
    for loop in STARTER_LOOPS:
        rows = [row for row in report.lanes if row.loop == loop]
        if any(row.runs for row in rows):
            partial = bool(report.coverage.partial_loops[loop])
            total = _total(link, loop, sum(row.findings for row in rows), partial, first=not parts)
            parts.append([*total, f" {words.WHERE[loop]}"])
    for row in report.verifiers:
        if row.runs:
            where = "in QA" if row.name == QA_PASS else "in the frontend check"
            parts.append([*_total(link, row.name, row.findings, bool(row.no_answer), first=not parts), f" {where}"])
    if not parts:
        return [*start, "No review has a known count, so there is no yield to show."]
    return [*start, "Reviewers reported ", *listed(parts), "."]


def _total(link: Links, review: str, findings: int, partial: bool, first: bool) -> Text:
    if partial and not findings:
        return ["no known Must Fixes" if first else "none known"]
    number = words.count(findings, "Must Fix", "Must Fixes") if first else f"{findings:,}"
    return ["at least " if partial else "", link(number, FoundMeasure(review))]


def _price(cost: Cost, tokens: Ratio, link: Links, first: bool) -> Text:
    def linked(text: str) -> Link:
        return link(text, TokensMeasure(*cost.subject, "spent"))

    where = f" {words.WHERE[cost.review]}" if cost.lane else ""
    where += f" ({words.STAGES[cost.stage]})" if cost.stage else ""
    if tokens.per_finding is None:
        return [linked(f"{words.tokens(tokens.spent)} tokens"), f" for no finding{where}"]
    return [
        linked(words.tokens(tokens.per_finding) + (" tokens" if first else "")),
        " a finding" if first else "",
        where,
    ]


def _quoted(report: Report) -> list[tuple[Cost, Ratio]]:
    """Whole loops and verifiers. Stages stand in only where none of those has a cost."""
    known = [(cost, cost.tokens) for cost in report.costs if cost.tokens]
    return [pair for pair in known if not pair[0].stage] or known


def _cost(report: Report, link: Links) -> Text:
    if not (quoted := _quoted(report)):
        return ["What a finding cost is unknown: no run gives both a reviewer's tokens and its findings."]
    by_reviewer: dict[str, list[tuple[Cost, Ratio]]] = {}
    for cost, tokens in quoted:
        name = f"{words.lane(cost.lane)} lane" if cost.lane else words.REVIEWS[cost.review].replace("Front", "front")
        by_reviewer.setdefault(name, []).append((cost, tokens))
    text: list[str | Link] = []
    for name, costs in by_reviewer.items():
        prices = (_price(cost, tokens, link, first=not index) for index, (cost, tokens) in enumerate(costs))
        text += [" " if text else "", f"The {name}: ", *listed(prices, last=", "), "."]
    return text


def _later(report: Report, link: Links) -> Text:
    parts = [
        [
            *link.share(row.rate, LaterPassesMeasure(row.loop, Result.HIT), LaterPassesMeasure(row.loop, "answered")),
            f" {words.WHERE[row.loop]}",
        ]
        for row in report.later_passes
        if row.rate
    ]
    return ["Later passes caught something in ", *listed(parts), "."] if parts else []


def _caution(report: Report, link: Links) -> Text:
    text: list[str | Link] = []
    if report.runs < FEW_RUNS:
        text.append("There are too few runs here to judge a dial by.")
    elif thin := [(cost, tokens) for cost, tokens in _quoted(report) if tokens.runs < FEW_RUNS_FOR_A_COST]:
        cost, tokens = min(thin, key=lambda pair: pair[1].runs)
        fewest = link(words.count(tokens.runs, "run"), TokensMeasure(*cost.subject, "spent"))
        text += [
            "One of these costs rests on only " if len(thin) == 1 else "These costs rest on as few as ",
            fewest,
            ".",
        ]
    if unanswered := report.coverage.gaps[Gap.NO_ANSWER]:
        runs = link(words.count(unanswered, "run"), GapMeasure(Gap.NO_ANSWER))
        text += [" " if text else "", "In ", runs, " a review gave no answer. That is left out, never counted as zero."]
    return text
