"""The rows of `reviews`, as agents really write them."""

import pytest

from postmortems.parsing import UnreadableError
from postmortems.parsing.vocabulary import Stage

from .documents import at, block_run, postmortem, run_of


def reviewed(*rows, lanes="single", after=""):
    lines = "".join(f"  - {{loop: plan, {row}}}\n" for row in rows)
    return block_run(f"lanes: {lanes}\nreviews:\n{lines}{after}")


def one(keys, after=""):
    return reviewed(f"pass: 1, lane: codex, {keys}", after=after)


def counts(run, lane="codex"):
    return [run.findings["plan"][stage][lane] for stage in Stage]


@pytest.mark.parametrize(
    ("first", "second", "count", "failed"),
    [
        ("focus: api, found: [X, Y]", "focus: ui, found: [Y, Z]", 3, False),
        ("role: api, found: 2", "role: ui, found: 1", 3, False),
        ("reviewer: api, status: failed", "reviewer: ui, found: []", "failed", True),
        ("role: api, status: failed", "role: ui, found: [X]", 1, True),
        ("role: api", "role: ui, found: []", "unknown", False),
        ("try: 1, error: timeout", "try: 2, found: []", 0, False),
        ("attempt: 2, found: [], note: retried after a timeout", "attempt: 1, status: crashed", 0, False),
        ("status: timed out", "retry: true, found: [X]", 1, False),
        ("status: timed out", "found: []", 0, False),
        ("attempt: 1, found: 2", "attempt: 2, found: 2", 2, False),
        ("attempt: 1, status: failed", "attempt: 2, status: failed", "failed", True),
    ],
)
def test_rows_of_one_lane_in_one_pass_add_up(first, second, count, failed):
    run = reviewed(f"pass: 1, lane: codex, tokens: 4k, {first}", f"pass: 1, lane: codex, tokens: 30k, {second}")
    [review] = run.reviews
    assert (counts(run)[0], review.failed, review.tokens) == (count, failed, 34_000)
    assert [part.tokens for part in review.parts] == [4000, 30_000]


def test_a_row_that_is_pasted_twice_counts_once():
    run = reviewed(*["pass: 1, lane: codex, tokens: 4k, found: 2"] * 2)
    assert (counts(run)[0], run.reviews[0].tokens, "twice" in run.warnings[0]) == (2, 4000, True)


@pytest.mark.parametrize(
    ("keys", "model", "effort"),
    [
        ("model: opus-5, actual_model: haiku-4.5, effort: high, effortUsed: low", "haiku-4.5", "low"),
        ("model: {requested: opus-5, actual: sonnet-5}, reasoning_effort: medium", "sonnet-5", "medium"),
        ("model: gpt-5 -> gpt-5-mini, effort: xhigh → high", "gpt-5-mini", "high"),
        ("model: opus (served by sonnet), effort: high (downgraded to low)", "sonnet", "low"),
        ("model: sonnet-5 (fallback from opus-5), effort: low (requested high)", "sonnet-5", "low"),
        ("model: 'requested opus-5, ran on haiku-4.5', effort: 'asked for high, got medium'", "haiku-4.5", "medium"),
        ("model: opus-5 (no fallback to sonnet-5), effort: high (ran for 3 minutes)", "opus-5", "high"),
        ("model: opus-5 (ran at 09:00), effort: high (used 40k)", "opus-5", "high"),
        ("model: opus-5 (fell back), effort: high (not honoured)", None, None),
        ("requested_model: opus-5, requested_effort: high", None, None),
        ("model: openai/gpt-5", "openai-gpt-5", None),
    ],
)
def test_the_model_and_effort_are_those_that_ran(keys, model, effort):
    run = one(f"found: [], {keys}", after=f"agents: [{{role: qa, {keys}}}]")
    assert {(row.model, row.effort) for row in (run.reviews[0], run.agents[0])} == {(model, effort)}
    assert counts(run)[0] == 0


@pytest.mark.parametrize("models", ["gpt-5 and opus-5", "gpt-5/opus-5", "'gpt-5, opus-5'", "[gpt-5, opus-5]"])
def test_a_row_with_two_models_has_neither(models):
    run = block_run(f"zone: 1\nagents: [{{role: code-reviewer, model: {models}, tokens: 9k}}]")
    assert (run.agents[0].model, run.agents[0].models, run.agents[0].tokens) == (None, ["gpt-5", "opus-5"], 9000)
    assert "two models" in run.warnings[0]


@pytest.mark.parametrize(
    ("keys", "tokens", "lower_bound"),
    [
        ("tokens: 'in: 60k, out: 5k, total: 65k'", 65_000, False),
        ("tokens: '60,000 input + 5,000 output = 65,000'", 65_000, False),
        ("tokens: 60k + 5k = 65k", 65_000, False),
        ("tokens: 60k in / 5k out (65k total)", 65_000, False),
        ("tokens: 65k (60k in, 4k out)", 65_000, False),
        ("tokens: 60k in / 5k out", 65_000, False),
        ("tokens: {input: 60k, output: 5k, total: 66k}", 66_000, False),
        ("tokens: {input: 60k, output: 5k, cache_read: 900k, cache_write: 1k}", 66_000, False),
        ("input_tokens: 60000, output_tokens: 5000", 65_000, False),
        ("inputTokens: 60000, totalTokens: 65000", 65_000, False),
        ("tokens: 60k in", 60_000, True),
    ],
)
def test_tokens_that_are_split(keys, tokens, lower_bound):
    run = one(f"found: [], {keys}", after=f"agents: [{{role: qa, {keys}}}]")
    assert {(row.tokens, row.tokens_lower_bound) for row in (run.reviews[0], run.agents[0])} == {(tokens, lower_bound)}
    assert run.warnings == []


@pytest.mark.parametrize(
    "keys",
    [
        *("status: ship it", "status: Approved with nits", "verdict: looks good to me", "status: request changes"),
        *("status: no issues found", "status: ok (token counts unavailable)", "note: cost was not recorded"),
        *("cost: unknown, timing: unavailable", "usage_error: no data", "note: failed to read usage"),
        *("stop_reason: end_turn, turns: 9, max_turns: 30", "parsed: true, truncated: false", "nits: 3"),
        *("commit: 3f9c2ab, branch: fix-timeout, session_id: x1", "files_reviewed: 12", "tokens: unavailable"),
    ],
)
def test_words_that_leave_a_zero_standing(keys):
    run = one(f"found: [], {keys}")
    assert (counts(run)[0], run.reviews[0].failed, run.warnings) == (0, False, [])


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ("valid_json: false", "failed"),
        ("parse_error: line 1", "failed"),
        ("discarded: true", "failed"),
        ("note: the answer was thrown away", "failed"),
        ("finish_reason: max_tokens", "failed"),
        ("hit_turn_limit: true", "failed"),
        ("turns: 30, max_turns: 30", "failed"),
        ("usage: limit reached", "failed"),
        ("status: ok (cut short)", "failed"),
        ("finish_reason: length", "unknown"),
        ("note: the cat sat on the keyboard", "unknown"),
        ("note: nothing was reviewed", "unknown"),
        ("note: skipped the large files", "unknown"),
        ("status: pending", "unknown"),
        ("status: done (mostly)", "unknown"),
        ("wedged: true", "unknown"),
        ("files_reviewed: 0", "unknown"),
        ("critical: 2", "unknown"),
        ("scope: only half of the diff", "unknown"),
        ("partial: true", "unknown"),
    ],
)
def test_words_that_never_leave_a_clean_zero(keys, count):
    clean = one(f"found: [], {keys}")
    assert (counts(clean)[0], "no answer" in clean.warnings[0]) == (count, True)
    hit = one(f"found: [A], {keys}")
    assert counts(hit)[0] == 1
    assert hit.warnings or hit.partial_counts


@pytest.mark.parametrize("keys", ["found: number not kept", "found: findings were lost", "note: count unavailable"])
def test_a_count_that_was_not_kept_is_no_failure(keys):
    run = one(f"status: done, {keys}")
    assert (counts(run)[0], run.reviews[0].failed) == ("unknown", False)


@pytest.mark.parametrize(
    "keys",
    [
        *("status: not run", "status: not asked again", "status: skipped (clean in pass 1), found: []"),
        *("skipped: true", "found: not_run", "dispatched: false", "status: not needed", "note: left out on purpose"),
    ],
)
def test_a_lane_that_was_left_out_did_not_fail(keys):
    rows = ["pass: 1, lane: codex, found: 1", "pass: 1, lane: claude, found: 0", "pass: 2, lane: codex, found: 0"]
    run = reviewed(*rows, f"pass: 2, lane: claude, {keys}", lanes="dual")
    assert (counts(run, "claude"), run.passes_due("plan", Stage.LATER, "claude"), run.warnings) == (
        [0, "not_run"],
        0,
        [],
    )


def test_a_lane_that_was_skipped_for_a_fault_failed():
    assert counts(one("status: skipped (out of quota)"))[0] == "failed"


def test_a_lane_that_sits_out_one_later_pass_can_be_clean_in_the_other():
    rows = ["pass: 1, found: 1", "pass: 2, status: skipped", "pass: 3, found: 0"]
    assert counts(reviewed(*rows)) == [1, 0]


@pytest.mark.parametrize(
    "rows",
    [
        ["round: 0, found: 2", "round: 1, found: 1"],
        ["iteration: 1, must_fix: 2, findings: 7", "iteration: 2, issues: [A]"],
        ["pass: first, findingsCount: 2", "pass: final, found: 1"],
        ["pass: 1/2, found: {must_fix: 2, nits: 4}", "pass: round 2, findings: [{id: A}, {id: B, severity: nit}]"],
    ],
)
def test_passes_and_counts_in_other_words(rows):
    run = reviewed(*rows)
    assert (counts(run), run.warnings) == ([2, 1], [])


@pytest.mark.parametrize(
    ("found", "count", "warns"),
    [
        ("[B1–B4, B9]", 5, False),
        ("[SEC-1..SEC-3]", 3, False),
        ("[F01 to F12]", 12, False),
        ("F1-F4", 4, False),
        ("[A-D]", 4, False),
        ("[F1-4]", 4, True),
        ("[R1-1, R1-3]", 2, False),
        ("[CVE-2026-12345, null-deref, SEC-4]", 3, False),
        ("[P1 race, P1 leak, a typo, a gap]", 4, False),
        ("[A, B (nit), C (false positive)]", 1, False),
        ("['0']", 1, True),
        ("[A, none]", 1, True),
        ("[clean]", "unknown", True),
    ],
)
def test_lists_of_ids(found, count, warns):
    run = one(f"found: {found}")
    assert (counts(run)[0], bool(run.warnings)) == (count, warns)


@pytest.mark.parametrize("again", ["F1 - not fixed", "'F1: again'", "f1 still open", "'F1 [reopened]'", "F1(again)"])
def test_a_remark_is_no_part_of_an_id(again):
    assert counts(reviewed("pass: 1, found: [F1]", f"pass: 2, found: [{again}, F2]")) == [1, 1]


def test_a_range_has_a_limit():
    with pytest.raises(UnreadableError, match="the limit is 500"):
        one("found: [F1-F9999]")


@pytest.mark.parametrize(
    ("defect", "count"),
    [
        *[
            (f"severity: {word}", 0)
            for word in ("P2", "P4", "Nitpicks", "low priority", "non-blocker", "minor (style)")
        ],
        *[(f"severity: {word}", 1) for word in ("P0", "MF", "high", "not minor", "minor but blocking")],
        *[(f"outcome: {word}", 0) for word in ("false alarm", "not a bug", "shown to be wrong", "closed (refuted)")],
        *[(f"outcome: {word}", 1) for word in ("not refuted", "partly refuted", "won't fix", "'refuted, then upheld'")],
        ("status: disproved", 0),
        ("refuted: true", 0),
        ("priority: P3", 0),
    ],
)
def test_severities_and_outcomes(defect, count):
    assert counts(one("found: [A]", after=f"defects: {{A: {{{defect}}}}}"))[0] == count


STEPS = """## What ran

| # | Agent | Round | Total tokens | Duration |
|---|---|---|---|---|
| 1 | **Plan review** (Codex) | 1 | 12k | 3m |
| 2 | claude plan reviewer | 1 | 9k | |
| 3 | Fix after plan review | 1 | 50k | |
| 4 | Post-PR review, Codex | 1 | unknown | |
| 5 | code review | 1 | 7k | |
| 6 | code review | 4 | 7k | |
"""


def test_a_table_of_steps_gives_costs_and_changes_no_count():
    block = "lanes: dual\npasses: {plan: 1/3, post_pr: 1/3}\nfindings: {plan: {pass1: {codex: 1, claude: 0}}}"
    run = run_of(postmortem(block, STEPS))
    costs = [(review.loop, review.lane, review.tokens, review.wall_clock_s) for review in run.reviews]
    assert costs == [("plan", "codex", 12_000, 180), ("plan", "claude", 9000, None), ("post_pr", None, 7000, None)]
    assert (run.findings, run.passes, run.warnings) == (block_run(block).findings, block_run(block).passes, [])


def test_a_step_only_fills_a_listed_reviews_gap():
    rows = "{loop: plan, pass: 1, lane: codex, found: 1}, {loop: plan, pass: 1, lane: claude, found: 0, tokens: 1k}"
    run = run_of(postmortem(f"passes: {{post_pr: 0}}\nreviews: [{rows}]", STEPS))
    assert [(review["found"], review["tokens"]) for review in at(run, "reviews")] == [(1, 12_000), (0, 1000)]
