"""A report's story, part by part in the order in which it is told."""

from dataclasses import dataclass

from django.urls import reverse

from dialboard.display.bill import comparison, price_note
from dialboard.display.blocks import Text, in_a_row, plain
from dialboard.profiles import ledger
from dialboard.profiles.advice import Notice
from dialboard.reports.addresses import bill_url, page_url
from dialboard.reports.report import Report
from dialboard.tallies.periods import NamedPeriod

from . import cautions, key_figures
from .key_figures import KeyFigure
from .notices import other_notices, urgent_notices
from .ranking import Ranking, rank_reviewers
from .spending import BillPart, SpendingByWeek, largest_parts, weekly_spending
from .suggestions import Suggestions, planner_for, suggest, url_without


@dataclass(frozen=True)
class RunsStory:
    """The parts of a story that need runs."""

    cost: KeyFigure
    parts: list[BillPart]
    jump: Text
    results: list[KeyFigure]
    suggestions: Suggestions
    spending: SpendingByWeek | None
    ranking: Ranking
    without_weakest_url: str


@dataclass(frozen=True)
class Story:
    """`urgent` comes before all else. `of_runs` is None if the report has no runs and no reviews."""

    urgent: list[Notice]
    of_runs: RunsStory | None
    cautions: Text
    all_time_url: str
    notices: list[Notice]
    ledger: Text


def tell(report: Report) -> Story:
    details_url = page_url(report, details=True)
    # Measured reviews can be on the bill before any run is known.
    has_reviews = report.runs or report.period.bill.total.tokens
    return Story(
        urgent=urgent_notices(report.advice),
        of_runs=_runs_story(report, details_url) if has_reviews else None,
        cautions=in_a_row(cautions.about_the_runs(report.period)),
        all_time_url=_all_time_url(report),
        notices=other_notices(report.advice, details_url),
        ledger=ledger.line(report.board) or [],
    )


def _all_time_url(report: Report) -> str:
    """Return the address of all time, if this period has too few runs to judge by and earlier ones have more."""
    if report.runs < cautions.FEW_RUNS and report.period.bill.before.runs:
        return page_url(report, period=NamedPeriod.ALL_TIME)
    return ""


def _runs_story(report: Report, details_url: str) -> RunsStory:
    period = report.period
    planner = planner_for(report)
    ranking = rank_reviewers(period)
    return RunsStory(
        cost=key_figures.review_cost(period.bill, bill_url(report), _notes_on_cost(report, details_url)),
        parts=largest_parts(period.bill),
        jump=cautions.about_jumps(period.bill),
        results=[
            key_figures.findings(period),
            key_figures.cost_of_a_finding(period),
            key_figures.escapes(report.escapes, reverse("escapes")),
        ],
        suggestions=suggest(report, planner),
        spending=weekly_spending(period.bill),
        ranking=ranking,
        without_weakest_url=url_without(ranking.to_cancel, planner),
    )


def _notes_on_cost(report: Report, details_url: str) -> list[Text]:
    bill = report.period.bill
    notes: list[Text] = []
    if report.named_period is not NamedPeriod.ALL_TIME and (bill.total.tokens or bill.total.money):
        notes.append([comparison(bill)])
    notes.append(key_figures.runs_and_their_cost(report.period))
    notes.append(cautions.about_the_bill(bill, details_url))
    notes.append([price_note(bill)])
    return [note for note in notes if plain(note)]
