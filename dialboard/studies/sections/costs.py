"""What each lane cost, in all and for each catch."""

from dialboard.display import words
from dialboard.display.blocks import Section, Text, TextCell, TextTable, absent, cell
from dialboard.studies.cells import cost_text
from dialboard.studies.scoring.lane_sets import CostUnit
from dialboard.studies.scoring.scores import LaneScore, Scores

_UNKNOWN = absent("unknown")


def by_lane(scores: Scores) -> Section:
    rows = []
    if any(_states_a_cost(lane) for lane in scores.lanes.values()):
        for name in scores.ranked:
            lane = scores.lanes[name]
            tokens = _amount_cell(lane, lane.spent.tokens, CostUnit.TOKENS)
            time = _amount_cell(lane, lane.spent.seconds, CostUnit.SECONDS)
            rows.append([cell(name), _money_cell(lane), _money_per_catch_cell(lane), tokens, time])
    table = TextTable(["Lane", "Money", "Money per catch", "Tokens", "Time"], rows)
    intro = "Every review of the held-out cases, with repeats and failed attempts."
    return Section("costs", "Cost", [intro], [table], notes=_list_price_notes(scores))


def _states_a_cost(lane: LaneScore) -> bool:
    return (lane.spent.cost_usd, lane.spent.tokens, lane.spent.seconds) != (None, None, None)


def _amount_cell(lane: LaneScore, amount: float | None, unit: CostUnit) -> TextCell:
    if amount is None:
        return _UNKNOWN
    return cell(cost_text(amount, unit, lane.spent.lower_bound))


def _money_cell(lane: LaneScore) -> TextCell:
    money = _amount_cell(lane, lane.spent.cost_usd, CostUnit.USD)
    if lane.list_price_date and lane.spent.cost_usd is not None:
        return TextCell(money.text, ["list price"])
    return money


def _money_per_catch_cell(lane: LaneScore) -> TextCell:
    if lane.spent.cost_usd is None:
        return _UNKNOWN
    if not lane.caught:
        return absent("no catch")
    each = cost_text(lane.spent.cost_usd / lane.caught, CostUnit.USD, lane.spent.lower_bound)
    if lane.not_judged:
        return cell(each, note=["may fall with judging"])
    return cell(each)


def _list_price_notes(scores: Scores) -> list[Text]:
    days = [lane.list_price_date for lane in scores.lanes.values() if lane.list_price_date]
    if not days:
        return []
    return [[f"List prices are as of {words.day(max(days))}. A subscription may cost less."]]
