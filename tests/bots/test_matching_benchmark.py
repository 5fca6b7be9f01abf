"""The matcher keeps its promise, with a margin, on the reference findings."""

from dataclasses import replace

import pytest

from benchmarks.matching import count_pairs, precision, read_pull_requests, recall, teams_of, total
from tests.support import SHARED, needs_shared

pytestmark = needs_shared


def score(pull_requests, size):
    teams = teams_of(size, pull_requests)[:20]
    return total(count_pairs(pull_request, teams) for pull_request in pull_requests)


@pytest.mark.parametrize("size", [2, 3, 4, 12])
def test_on_text_alone(size):
    counts = score(read_pull_requests(SHARED / "bots" / "comments.jsonl"), size)
    assert precision(counts) >= 0.97
    assert recall(counts) >= 0.6


def test_one_dummy_place_is_the_same_as_none():
    pull_requests = read_pull_requests(SHARED / "bots" / "comments.jsonl")
    place = {"path": "main.py", "last_line": 1}
    placed = []
    for pull_request in pull_requests:
        placed.append([replace(each, finding=each.finding.model_copy(update=place)) for each in pull_request])
    assert score(placed, 12) == score(pull_requests, 12)


@pytest.mark.parametrize("size", [2, 12])
def test_with_places(size):
    counts = score(read_pull_requests(SHARED / "bots" / "located.jsonl", label="groups"), size)
    assert precision(counts) >= 0.95
    assert recall(counts) >= 0.6
