"""What a reader should know before trusting a story's numbers, and how to get the ones that are missing."""

from django.urls import reverse

from dialboard.display import words
from dialboard.display.bill import jump_sentence
from dialboard.display.blocks import Link, Text
from dialboard.figures.base import Period
from dialboard.figures.coverage import GapMeasure
from dialboard.reviewers.addresses import prices_url
from dialboard.rules.bills import Bill
from dialboard.rules.coverage import Gap
from postmortems.parsing.vocabulary import BOTS

FEW_RUNS = 20


def about_the_bill(bill: Bill, details_url: str) -> Text:
    """Return the one hint that would improve the bill most, if it needs any."""
    total = bill.total
    if _has_a_bot_with_no_price(bill):
        return ["Bots with no price are left out. A lead can ", Link("give their prices", prices_url()), "."]
    if total.tokens is None and total.money is None:
        return ["No run says what its reviews cost. ", Link("See what to add", f"{details_url}#coverage"), "."]
    prices = Link("set prices", reverse("settings"))
    if total.money is None:
        return ["To see money, a lead can ", prices, "."]
    if any(item.tokens and item.money is None for item in bill.items):
        return ["Reviewers with no price are left out. A lead can ", prices, "."]
    return []


def _has_a_bot_with_no_price(bill: Bill) -> bool:
    return any(item.review == BOTS and item.lane and item.money is None for item in bill.items)


def about_jumps(bill: Bill) -> Text:
    """Return the largest jump in cost under an unchanged label, and how many others there are."""
    if not bill.jumps:
        return []
    others = len(bill.jumps) - 1
    more = f" The bill has {words.count(others, 'more jump')}." if others else ""
    return [jump_sentence(bill.jumps[0], bill) + more]


def about_the_runs(period: Period) -> list[Text]:
    said: list[Text] = []
    if 0 < period.runs < FEW_RUNS:
        said.append(["These are too few runs to judge by."])
    if failed := period.totals[GapMeasure(Gap.FAILED)].total:
        runs = period.link.runs(failed, GapMeasure(Gap.FAILED))
        said.append(["In ", runs, " a review failed."])
    if period.unreadable_documents:
        waiting = Link(words.count(period.unreadable_documents, "unreadable document"), period.inbox_url)
        said.append(["Not in any figure: ", waiting, "."])
    return said
