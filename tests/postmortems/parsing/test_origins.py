"""Where each value came from, and which source wins."""

import json
from itertools import permutations

import pytest

from postmortems.parsing import as_document, fields, merge, read_document
from postmortems.parsing.merge import Disagreement
from postmortems.parsing.record import NO_DIAL_BLOCK, Record

from .documents import at, measurement, merged, postmortem, read, run_of, sample, wrap_up

REVIEW = "reviews.post_pr.pass1.codex"


def account(zone, tokens, clock, model, effort, found):
    cost = f"tokens: {tokens}, wall_clock: {clock}, model: {model}, effort: {effort}"
    return (
        f"zone: {zone}\nwall_clock: {clock}\n"
        f"tokens: {{total: {tokens}, codex: {{by_role: {{code_reviewer: {tokens}}}}}}}\n"
        f"reviews: [{{loop: post_pr, pass: 1, lane: codex, found: {found}, {cost}}}]\nagents: [{{role: qa, {cost}}}]"
    )


STATED = postmortem("lanes: single\n" + account(1, "~50k", "10m", "gpt", "high", "[A, B]"))
MEASURED = measurement(account(2, 48213, "9m", "gpt-5", "low", 1))


def listing(found, kind=postmortem):
    return kind(f"lanes: single\nreviews: [{{loop: post_pr, pass: 1, lane: codex, {found}}}]")


@pytest.mark.parametrize("documents", list(permutations([STATED, MEASURED])))
def test_a_measurement_wins_for_costs_and_for_nothing_else(documents):
    result = merged(*documents)
    run = result.run
    assert (run.tokens.total, run.tokens.by_role[0].tokens, run.wall_clock_s) == (48213, 48213, 540)
    for row in (run.reviews[0], run.agents[0]):
        assert (row.tokens, row.wall_clock_s, row.model, row.effort) == (48213, 540, "gpt-5", "low")
    assert (run.zone, run.reviews[0].found, run.partly_seen) == (1, ["A", "B"], [])
    paths = ["zone", f"{REVIEW}.found", "tokens.total", f"{REVIEW}.tokens", "agents.qa.model"]
    assert [result.origins[path] for path in paths] == ["postmortem"] * 2 + ["measurement"] * 3
    assert {path: run.origin_of(path) for path in result.origins} == result.origins


def test_a_correction_beats_a_measurement():
    paths = ["tokens.total", f"{REVIEW}.tokens", "agents.qa.tokens"]
    result = merged(STATED, MEASURED, corrections={path: fields.reader(path)("7k") for path in paths})
    assert (result.run.tokens.total, result.run.reviews[0].tokens, result.run.agents[0].tokens) == (7000,) * 3
    assert {(result.origins[path], fields.show(path, result.values[path])) for path in paths} == {
        ("correction", "7,000")
    }


def test_the_pull_request_only_fills_gaps():
    record = read(postmortem("zone: 1\npr_size: {additions: 5}"))
    result = merge(record.address, [record], "codex", pull={"pr_size.additions": 9, "pr_size.deletions": 2})
    assert (result.origins["pr_size.additions"], result.origins["pr_size.deletions"]) == ("postmortem", "pull-request")


def test_a_measurement_says_nothing_of_what_it_cannot_see():
    run = run_of(measurement("reviews: [{loop: post_pr, pass: 1, lane: claude, tokens: 900, found: 0}]"))
    assert at(run, "findings.post_pr") == {"pass1": {"claude": 0}, "later": {"claude": "unknown"}}
    assert (run.passes["post_pr"].used, run.partly_seen, run.lanes_in("plan")) == (None, ["post_pr"], [])
    assert (run.qa_findings, run.verifiers["qa_pass"], run.warnings) == ("unknown", None, [])
    assert run_of(measurement("tokens: 900")).warnings == []


def test_a_measured_cost_leaves_the_stated_counts_alone():
    stated = postmortem("lanes: single\npasses: {post_pr: 1/3}\nfindings: {post_pr: {pass1: {codex: 0}}}")
    run = run_of(stated, measurement("reviews: [{loop: post_pr, pass: 1, tokens: 900}]"))
    assert (run.findings, run.reviews[0].lane, run.warnings) == (run_of(stated).findings, "codex", [])


def test_floors_see_every_sources_surfaces_until_the_lead_corrects_them():
    documents = [measurement("surfaces: [auth]"), wrap_up("surfaces: [money]"), postmortem("surfaces: [ui]")]
    run = run_of(*documents)
    assert (run.surfaces, run.touched) == (["ui"], ["ui", "auth", "money"])
    assert run_of(*documents, corrections={"surfaces": ["ui"]}).touched == ["ui"]


@pytest.mark.parametrize(
    ("first", "second", "kept", "other"),
    [
        ("found: [A, B, C]", "found: [A]", "[A, B, C]", "[A]"),
        ("found: [A, B]", "found: [A, C]", "[A, C]", "[A, B]"),
        ("status: failed", "found: []", "failed", "[]"),
        ("found: 1", "found: 2", "2", "1"),
    ],
)
def test_two_lists_of_one_review_disagree_aloud(first, second, kept, other):
    result = merged(listing(first), listing(second))
    assert result.disagreements == [Disagreement(f"{REVIEW}.found", kept, [other])]
    assert "disagree" in result.run.warnings[0]


@pytest.mark.parametrize("second", ["found: [B, A]", "found: 2", "tokens: 9k"])
def test_lists_that_agree_say_nothing(second):
    result = merged(listing("found: [A, B]", wrap_up), listing(second))
    assert (result.disagreements, result.run.warnings) == ([], [])


@pytest.mark.parametrize(
    ("typed", "count"), [("[A]", 1), ("a, b", 2), ("[7]", 1), ("2", 2), ("[]", 0), ("none", 0), ("failed", "failed")]
)
def test_the_lead_settles_a_disagreement(typed, count):
    path = f"{REVIEW}.found"
    value = json.loads(json.dumps(fields.reader(path)(typed)))
    run = run_of(listing("found: [A, B, C]"), listing("found: [A]"), corrections={path: value})
    assert (at(run, "findings.post_pr.pass1.codex"), run.warnings) == (count, [])


@pytest.mark.parametrize("typed", ["-1", "1.5", "1 or 2", "a few", "0 (timed out) or so"])
def test_what_is_neither_a_count_nor_ids_is_refused(typed):
    with pytest.raises(ValueError, match="ids such as"):
        fields.reader(f"{REVIEW}.found")(typed)


ODD = measurement(
    "run: second\nitem: 3.1\npasses: {plan: 9/9}\nfindings: {plan: {pass1: {gpt-5.1: 0?}, later: {gpt-5.1: 5+}}}\n"
    "reviews:\n- {loop: bots, pass: 1, lane: a, model: gpt-5 + opus-5, attempt: 2, found: [X-1], partial: true}\n"
    "- {loop: bots, pass: 2, lane: a, status: skipped, tokens: 9k+}\nreverted: true\nsurfaces: []\n"
    "defects: {X-1: {title: '<details> (a: b) #1, `c` é 🎉'}}\nacceptance: merged after rework (2 commits)"
)


@pytest.mark.parametrize("document", [*map(sample, (1, 2, 3, 4, 5, 6, 7, 8, 11, 12)), MEASURED, ODD])
def test_a_record_reads_back_from_its_document(document):
    record = read(document)
    again = read_document(as_document(record))
    same = {"address", "kind", "facts", "reviews", "agents"}
    assert again.model_dump(include=same) == record.model_dump(include=same)
    assert as_document(again) == as_document(record)


def test_a_text_that_is_already_decoded_is_read():
    assert read_document(sample(1), "acme/shop") == read(sample(1))


def test_a_record_that_the_first_release_stored_loads_with_the_kinds_of_its_warnings():
    stored = {
        "address": {"repo": "acme/shop", "pr": 7, "item": "", "label": ""},
        "names_repo": False,
        "kind": "postmortem",
        "has_dials": False,
        "facts": {},
        "warnings": [NO_DIAL_BLOCK, "acceptance: could not read “no dial block”."],
    }
    old = Record.model_validate_json(json.dumps(stored))
    run = merge(old.address, [old, read(wrap_up("zone: 1"))], "codex").run
    assert run.warnings == stored["warnings"][1:]
