"""How measured reviews are read, united and paired with a run's own account."""

import json

import pytest

from postmortems.parsing import MergeSettings, UnreadableError, merge, read_document
from postmortems.parsing.collected import MAX_SUMS
from tests.support import block

from .measurements import OLD_COMMIT, a_sum, measured, review, spending

TITLE = {"title": "<details> isn't closed: null | 0", "place": "src/Cart.py:10"}
MORE_TOKENS = {"input": 1900, "output": 100, "cache_read": 5000, "cache_write": 0}


def run_of(*documents, settings="codex", corrections=None):
    records = [read_document(text) for text in documents]
    return merge(records[0].address, records, settings, corrections).run


def passes(run):
    return [(one.id, one.lane, one.number) for one in run.reviews]


def stated(*found, **keys):
    rows = [
        {"loop": "post_pr", "pass": number, "lane": "codex", "found": its_found, "tokens": "~50k", "model": "gpt"}
        for number, its_found in enumerate(found, 1)
    ]
    return block(**{"findings": None, "passes": {"post_pr": f"{len(found)}/3"}, "reviews": rows} | keys)


def test_a_review_keeps_its_start_commit_titles_and_cost():
    run = run_of(
        measured(review("a", found=1, findings=[TITLE], role="code-reviewer", wall_clock="75s", effort="high"))
    )
    [one] = json.loads(run.model_dump_json())["reviews"]
    assert (one["started_at"], one["commit"], one["findings"]) == ("2026-07-20T08:00:00Z", OLD_COMMIT, [TITLE])
    assert (one["loop"], one["pass"], one["role"], one["wall_clock_s"]) == ("post_pr", 1, "code_reviewer", 75)
    assert (one["tokens"], one["usage"]["cache_read"], one["list_usd"]) == (1000, 5000, 0.25)
    assert (run.warnings, run.partly_seen, run.measured_only) == ([], ["post_pr"], True)


def test_an_answer_that_was_not_counted_is_unknown_and_one_cut_off_failed():
    run = run_of(measured(review("a", found=None), review("b", lane="claude", found=None, status="failed")))
    assert run.findings["post_pr"]["pass1"] == {"codex": "unknown", "claude": "failed"}


def test_two_machines_add_up_and_passes_go_by_time_in_each_lane():
    one = measured(review("c", "07-22"), review("d", "07-21", "claude"))
    other = measured(review("a", "07-20"), review("c", "07-22"))
    assert passes(run_of(one, other)) == [("a", "codex", 1), ("d", "claude", 1), ("c", "codex", 2)]
    assert run_of(one, other) == run_of(other, one, other)


def test_rows_that_share_any_id_are_one_review():
    run = run_of(measured(review("a"), review("b")), measured(review("c", same_as=["a", "b"])))
    assert [one.ids for one in run.reviews] == [["c", "a", "b"]]


def test_the_version_with_most_tokens_stands_and_loses_nothing_that_was_known():
    early = measured(review("a", found=1, findings=[TITLE], effort="high"))
    grown = measured(review("a", tokens=MORE_TOKENS, list_usd=0.5, found=None, commit=None))
    for documents in [(early, grown), (grown, early)]:
        [one] = run_of(*documents).reviews
        assert (one.tokens, one.list_usd, one.found, one.effort, one.commit) == (2000, 0.5, 1, "high", OLD_COMMIT)
        assert one.findings[0].title == TITLE["title"]


def test_a_review_that_went_on_has_not_failed():
    cut_off = measured(review("a", found=None, status="failed"))
    [one] = run_of(measured(review("a", tokens=MORE_TOKENS, found=2)), cut_off).reviews
    assert (one.failed, one.found) == (False, 2)


def test_a_later_change_of_loop_takes_effect_and_aliases_apply_before_numbering():
    assert [one.loop for one in run_of(measured(review("a")), measured(review("a", loop="plan"))).reviews] == ["plan"]
    document = measured(review("a", lane="gpt"), review("b", "07-21"))
    run = run_of(document, settings=MergeSettings("codex", {"gpt": "codex"}))
    assert passes(run) == [("a", "codex", 1), ("b", "codex", 2)]


def test_reviews_beyond_the_last_pass_join_it():
    run = run_of(measured(*[review(f"r{number:03}") for number in range(105)]))
    assert (run.reviews[-1].number, sum(one.tokens for one in run.reviews)) == (100, 105_000)


def test_a_measured_zone_only_fills_a_gap_and_surfaces_add_up():
    first, second = measured(review("a"), zone=1, surfaces=["auth"]), measured(review("b"), zone=3, surfaces=["ui"])
    assert (run_of(first, second).zone, run_of(first, second).surfaces) == (1, ["auth", "ui"])
    assert run_of(block(zone=2), first).zone == 2
    assert run_of(block(zone=None, effective_zone=2), first).zone is None


def test_a_pair_takes_the_measured_cost_and_keeps_the_stated_ids():
    run = run_of(stated(["A", "B"], []), measured(review("a", found=1, findings=[TITLE]), review("b", "07-21")))
    assert [(one.id, one.found, one.tokens, one.model) for one in run.reviews] == [
        ("a", ["A", "B"], 1000, "gpt-5"),
        ("b", [], 1000, "gpt-5"),
    ]
    assert (run.reviews[0].commit, run.partly_seen, run.finished_at) == (OLD_COMMIT, [], "2026-07-21T14:05:00Z")


def test_a_larger_measured_count_stands_beside_the_stated_ids_and_their_outcomes():
    documents = [stated(["A", "B"], defects={"A": {"outcome": "refuted"}}), measured(review("a", found=4))]
    run = run_of(*documents)
    assert (run.reviews[0].found, run.findings["post_pr"]["pass1"]["codex"]) == (["A", "B"], 3)
    settled = run_of(*documents, corrections={"reviews.post_pr.pass1.codex.found": ["A", "B"]})
    assert settled.findings["post_pr"]["pass1"]["codex"] == 1


def test_a_number_of_passes_is_enough_to_pair_by():
    run = run_of(block(), measured(review("a", found=2)))
    assert (passes(run), run.findings["post_pr"]["pass1"], run.warnings) == ([("a", "codex", 1)], {"codex": 2}, [])


NO_PASSES = block(passes=None, findings={"post_pr": {"pass1": {"codex": 1}}})


@pytest.mark.parametrize("own", [stated(1), stated(1, 0, 0), block(), NO_PASSES])
def test_other_numbers_leave_the_own_counts_with_a_warning(own):
    run = run_of(own, measured(review("a", found=5), review("b", "07-21", found=5)))
    alone = run_of(own)
    assert (run.findings, run.passes_run, run.reviews) == (alone.findings, alone.passes_run, alone.reviews)
    assert [one.id for one in run.unpaired_reviews] == ["a", "b"]
    assert any("could not be paired" in warning for warning in run.warnings)


def test_a_lane_that_the_own_account_lacks_is_added_as_a_lower_bound():
    run = run_of(stated(1), measured(review("a", lane="claude", found=2)))
    assert (run.findings["post_pr"]["pass1"], run.partly_seen) == ({"claude": 2, "codex": 1}, ["post_pr"])


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (measured(*[review(f"r{number}") for number in range(501)]), "reviews has 501 entries; the limit is 500"),
        (measured(review("a", findings=[{}] * 201)), r"reviews\[1\].findings: .*at most 200"),
        (measured(review("a"), review("b", tokens={"input": -1})), r"reviews\[2\].tokens.input"),
        (measured(review("a", started_at="2026-07-20")), r"reviews\[1\].started_at"),
        (measured(review("a", started_at="0001-01-01T00:00:00+01:00")), "a date from 2000"),
        (measured(review("a", list_usd=float("nan"))), "list_usd"),
        (measured(*[review("a", same_as=list(map(str, range(100))))] * 50), "5050 ids of reviews; the limit is 5000"),
        (measured(review("a", lane=None)), r"reviews\[1\].lane: Field required"),
        (measured(review("a"), branch=None), "Add `pr:`, `item:` or `branch:`"),
        (measured(review("a"), repo=None), "names no repository"),
        (spending(*[{}] * (MAX_SUMS + 1)), "the limit is 2,000"),
        (spending(a_sum("s", other=3)), r"sums\[1\].other must have keys"),
        ('{"type": "spending"}', "`sums` must be a list"),
        ("type: spending\nsums: []", "must be JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named(document, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_document(document)
