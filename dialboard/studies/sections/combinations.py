"""What lanes catch together, and at what cost."""

from dialboard.display.blocks import Section, TextTable, cell
from dialboard.studies.cells import count_cell, set_catches, set_cost
from dialboard.studies.scoring.lane_sets import CostUnit
from dialboard.studies.scoring.scores import Scores

MOST_PAIRS = 10
MOST_SETS = 30


def overlap(scores: Scores) -> Section:
    best_pairs = sorted(scores.pairs, key=lambda pair: pair.neither)[:MOST_PAIRS]
    rows = []
    for pair in best_pairs:
        counts = [count_cell(count) for count in (pair.both, pair.only_a, pair.only_b, pair.neither)]
        rows.append([cell(f"{pair.a} and {pair.b}"), *counts])
    intro = "Distinct defects, caught in any repeat."
    if len(scores.pairs) > MOST_PAIRS:
        intro += f" These are the {MOST_PAIRS} best of {len(scores.pairs):,} pairs."
    table = TextTable(["Pair", "Both", "First only", "Second only", "Neither"], rows)
    return Section("overlap", "Overlap", [intro], [table])


def best_sets(scores: Scores) -> Section:
    rows = []
    for lane_set in scores.sets.listed:
        if lane_set.best and len(scores.lanes) > 1:
            caught = f"{set_catches(lane_set)} of {scores.defects:,}"
            rows.append([cell(", ".join(lane_set.lanes)), cell(caught), cell(set_cost(lane_set, scores.sets.unit))])
    notes = []
    if len(rows) > MOST_SETS:
        notes.append([f"{len(rows) - MOST_SETS:,} dearer sets are in the JSON."])
    table = TextTable(["Lanes", "Caught", "Cost"], rows[:MOST_SETS])
    return Section("sets", "Which lanes are worth having", [_how_sets_compare(scores)], [table], notes=notes)


def _how_sets_compare(scores: Scores) -> str:
    sentences = ["Sets that no other beats on both catches and cost."]
    if any(lane.defects > lane.distinct_defects for lane in scores.lanes.values()):
        if scores.sets.per_round:
            sentences.append("Both are for one review of each case by each lane, averaged over the repeats.")
        else:
            sentences.append("Both are for all of the repeats together.")
    if scores.sets.unit is CostUnit.LANES:
        sentences.append("Not every review gives its money, tokens or seconds, so cost is the number of lanes.")
    elif scores.sets.unit is not CostUnit.USD and _some_lane_has_money(scores):
        sentences.append(f"Not every lane gives its money, so cost is in {scores.sets.unit}.")
    if not scores.sets.exact:
        sentences.append("With this many lanes only promising sets were tried, so a better one may exist.")
    return " ".join(sentences)


def _some_lane_has_money(scores: Scores) -> bool:
    return any(lane.spent.cost_usd is not None for lane in scores.lanes.values())
