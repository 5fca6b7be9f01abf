"""How a study's figures are written, on its own pages and beside the report's."""

from dialboard.display import words
from dialboard.display.blocks import Text, TextCell, absent, cell, listed
from dialboard.rules.rates import Rate

from .links import CaseLinks, linked
from .scoring.catches import CatchRate
from .scoring.lane_sets import CostUnit, LaneSet
from .scoring.precision import PrecisionRecall
from .scoring.qualification import defects_counted
from .scoring.scores import IncompleteReview, LaneScore

NAMED_FAILURES = 10
NOT_AVAILABLE = absent("not available")


def basis(scorer: str, min_severity: str) -> str:
    return f"Scored by {scorer}, on {defects_counted(min_severity)}"


def count_cell(number: int) -> TextCell:
    return cell(f"{number:,}")


def share(value: float | None) -> TextCell:
    return NOT_AVAILABLE if value is None else cell(f"{value:.1%}")


def rate_cell(rate: Rate | None, distinct_defects: int, url: str = "") -> TextCell:
    if not rate:
        return NOT_AVAILABLE
    note = f"{words.percent(rate.value)}, likely {words.interval(rate)}"
    if distinct_defects < rate.n:
        note += f"; {distinct_defects:,} distinct"
    return cell(linked(f"{rate.hits:,} of {rate.n:,}", url), note=[note])


def catch_cell(catch: CatchRate | None, url: str = "") -> TextCell:
    if not catch:
        return NOT_AVAILABLE
    return rate_cell(catch.rate, catch.distinct_defects, url)


def precision_cell(view: PrecisionRecall) -> TextCell:
    figure = share(view.precision)
    return TextCell(figure.text, [f"{view.true_findings:,} true, {view.false_findings:,} false"], figure.faint)


def recall_cell(view: PrecisionRecall) -> TextCell:
    figure = share(view.recall)
    return TextCell(figure.text, [f"{view.missed:,} missed"], figure.faint)


def cost_text(amount: float, unit: CostUnit, lower_bound: bool = False) -> str:
    match unit:
        case CostUnit.USD:
            text = words.money(amount, "$")
        case CostUnit.TOKENS:
            text = f"{words.tokens(amount)} tokens"
        case CostUnit.SECONDS:
            text = words.duration(amount)
        case CostUnit.LANES:
            text = words.count(round(amount), "lane")
    return f"at least {text}" if lower_bound else text


def set_cost(lane_set: LaneSet, unit: CostUnit) -> str:
    return cost_text(lane_set.cost, unit, lane_set.cost_lower_bound)


def set_catches(lane_set: LaneSet) -> str:
    """Return a set's catches, which have decimals where they are an average over repeats."""
    return f"{lane_set.caught:,}" if isinstance(lane_set.caught, int) else f"{lane_set.caught:,.2f}"


def failures_cell(lane: LaneScore, links: CaseLinks) -> TextCell:
    named = [_failure(failure, links) for failure in lane.failures[:NAMED_FAILURES]]
    unnamed = lane.failed_reviews + lane.partial_reviews - len(named)
    if unnamed:
        named.append([f"{unnamed:,} more"])
    return cell(*listed(named))


def _failure(failure: IncompleteReview, links: CaseLinks) -> Text:
    detail = f"repeat {failure.repeat}, {failure.status}" if failure.repeat > 1 else failure.status
    return [linked(failure.case, links.of_case(failure.case)), f" ({detail})"]
