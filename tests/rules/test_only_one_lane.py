from itertools import combinations, product

import pytest

from dialboard.figures import count_run
from dialboard.rules.attribution import Attribution
from postmortems.parsing import merge, read_document
from tests.rules.counts import counted, failed, listed, plan, review, under
from tests.support import block


def span(keys, stage="pass1"):
    counts = counted(f"only/plan/{stage}/codex", **keys)
    assert counts["compared"] == 1
    return counts.get("low", 0), counts.get("high", 0)


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({"claude": 3}, (2, 5)),
        ({"claude": 9}, (0, 5)),
        ({"claude": 0}, (5, 5)),
        ({"claude": "failed"}, (0, 5)),
        ({"claude": "unknown"}, (0, 5)),
        ({"claude": 1, "gemini": 2}, (2, 5)),
        ({"claude": 0, "gemini": "failed"}, (0, 5)),
    ],
)
def test_counts_alone_give_a_range(others, expected):
    assert span(plan("1/1", ["codex", *others], pass1={"codex": 5} | others)) == expected


def test_a_single_lane_adds_nothing():
    assert counted("only", **plan("1/1", "single", pass1={"codex": 5, "claude": 0})) == {}


def test_ids_are_exact_and_the_range_from_counts_holds_the_truth():
    subsets = [list(chosen) for size in range(3) for chosen in combinations("ABC", size)]
    for mine, theirs in product(subsets, subsets):
        truth = len(set(mine) - set(theirs))
        assert span(listed("1/1", review(1, "codex", mine), review(1, "claude", theirs))) == (truth, truth)
        low, high = span(listed("1/1", review(1, "codex", mine), review(1, "claude", len(theirs))))
        assert (low, high) == (max(0, len(mine) - len(theirs)), len(mine))
        assert low <= truth <= high


def test_ids_are_not_certain_beside_a_lane_that_failed():
    assert span(listed("1/1", review(1, "codex", ["A", "B"]), failed(1, "claude"))) == (0, 2)


def test_only_the_passes_that_the_other_lane_answered_are_certain():
    reviews = [review(number, "codex", [f"F{number}"]) for number in (1, 2, 3)]
    reviews += [review(1, "claude", []), review(2, "claude", []), failed(3, "claude")]
    assert span(listed("3/3", *reviews), "later") == (1, 2)


@pytest.mark.parametrize("theirs", [[], ["A"]])
@pytest.mark.parametrize("count", [None, "failed"])
def test_a_list_that_the_lead_overruled_proves_nothing(theirs, count):
    text = block(**listed("1/1", review(1, "codex", ["A", "B"]), review(1, "claude", theirs)))
    record = read_document(text.encode())
    run = merge(record.address, [record], "codex", {"findings.plan.pass1.claude": count}).run
    assert under(count_run(run, Attribution()), "only/plan/pass1/codex") == {"findings": 2, "compared": 1, "high": 2}
