"""The slips that agents make, in words, keys and places other than those of the samples."""

import json

import pytest

from .documents import at, block_run, postmortem, run_of, table_run

SINGLE = "lanes: single-codex\npasses: {post_pr: 1/3}\n"
FIRST = "findings.post_pr.pass1.codex"
LATER = "findings.post_pr.later.codex"
REVIEW = "loop: post_pr, pass: 1, lane: codex"


def counted(text):
    return block_run(f"{SINGLE}findings:\n  post_pr:\n    pass1:\n      codex: {text}")


def listed(*rows, after=""):
    entries = "".join(f"\n- {{{row}}}" for row in rows)
    return block_run(f"lanes: single-codex\nreviews:{entries}\n{after}")


def reviewed(keys, after=""):
    return listed(f"{REVIEW}, {keys}", after=after)


def in_table(cell):
    return table_run("lanes | single", "post-PR passes | 1/3", f"post-PR Must Fixes | {cell}")


def verified(setting, after=""):
    return block_run(f"verifiers:\n  qa_pass: {setting}\nqa_findings: 0\n{after}")


@pytest.mark.parametrize(
    "remark",
    [
        *("⚠️", "❌", "503", "only the first file", "3/10 files", "1 of 5 files", "tests only", "2 checks remaining"),
        *("0 files", "no codex", "review rejected", "incorrect diff", "2 blockers remaining", "issues found"),
    ],
)
def test_harmless_words_that_add_up_to_trouble_leave_no_zero(remark):
    runs = [
        (counted(f"0  # {remark}"), FIRST),
        (reviewed(f"found: [], note: {remark}"), FIRST),
        (reviewed(f"found: 0, status: ok ({remark})"), FIRST),
        (verified(f"ran  # {remark}"), "qa_findings"),
    ]
    assert [(at(run, path), bool(run.warnings)) for run, path in runs] == [("unknown", True)] * len(runs)


@pytest.mark.parametrize(
    "block",
    [
        "findings: {post_pr: {pass1: {codex (%s): 0}}}",
        "findings: {post_pr: {pass1 (%s): {codex: 0}}}",
        "findings: {post_pr (%s): {pass1: {codex: 0}}}",
        "findings: {post_pr: {pass1: {codex: 0, error: %s}}}",
        "findings: {post_pr: {pass1: {codex: 0}, note: %s}}",
        "findings: {post_pr: {pass1: {codex: 0}}, note: %s}",
        "findings: {post_pr: {pass1: {codex: {found: 0, note: %s}}}}",
        "findings: {post_pr: {pass1: {codex: 0}}}  # %s | will retry",
        "findings: {post_pr: {pass1: {codex: 0}}}  # %s, retry if there is time",
        "findings: {post_pr: {pass1: {codex: 0}}}  # %s, not sure if it read the diff",
        "reviews: [{loop: post_pr, pass: 1, lane: codex (%s), found: []}]",
        "reviews: [{loop: post_pr, pass: 1 (%s), lane: codex, found: []}]",
        "reviews: [{loop: post_pr, pass: 1, lane: codex, log: %s, found: []}]",
        "reviews: [{loop: post_pr, pass: 1, lane: codex, tool_output: %s, found: []}]",
    ],
)
@pytest.mark.parametrize(("remark", "count"), [("timed out", "failed"), ("went round in circles", "unknown")])
def test_words_in_any_place_leave_no_zero(block, remark, count):
    run = block_run(SINGLE + block % remark)
    assert (at(run, "findings.post_pr.pass1"), bool(run.warnings)) == ({"codex": count}, True)


def test_a_remark_on_the_passes_is_about_its_own_loop_and_not_about_the_cap():
    zeros = "lanes: single\nfindings: {plan: {pass1: {codex: 0}}, post_pr: {pass1: {codex: 0}}}\n"
    run = block_run(zeros + "passes: {plan: 1/1 (cap exhausted), post_pr: 1/3 (timed out)}")
    assert (at(run, "findings.plan.pass1.codex"), at(run, FIRST)) == (0, "failed")


@pytest.mark.parametrize(
    "keys",
    [
        *("http_status: 503", "signal: 9", "terminated_by: limit", "turns: 30/30", "turns: 30 (hit the cap)"),
        *("max_turns_hit: 1", "type: error", "model: gpt-5 (rate limited)", "wall_clock: 10:00 (timed out)"),
        *("output: ''", "reply: null", "parsed: null", "ok: ❌", "coverage: 40%", "files_reviewed: 3/10", "files: 0"),
        *("tokens: {input: 9k, output: 0}", "status: blocked", "confidence: low"),
    ],
)
def test_keys_that_leave_no_zero(keys):
    run = reviewed(f"found: [], {keys}")
    assert (at(run, FIRST) in ("failed", "unknown"), bool(run.warnings)) == (True, True)


@pytest.mark.parametrize(
    "keys",
    [
        *("status: ✅", "status: all good", "status: nothing to fix", "status: no changes needed", "status: +1"),
        *("note: all fixes verified", "note: 2 findings fixed", "note: 3 findings (all nits)", "verified: [A, B]"),
        *("note: cost tracking failed", "note: token usage not reported by the CLI", "metered: false"),
        *("turns: 9 of 30", "files_reviewed: 12/12", "coverage: 100%", "branch: fix-timeout", "name: error-paths"),
        *("command: codex review --timeout 600", "model: opus-5 (overloaded, so sonnet-5)", "read_only: true"),
        *("note: 450 tests passed", "wall_clock: unavailable", "http_status: 200"),
    ],
)
def test_keys_that_leave_a_zero_standing(keys):
    run = reviewed(f"found: [], {keys}")
    assert (at(run, FIRST), run.warnings) == (0, [])


@pytest.mark.parametrize(
    "comment",
    [
        *("ran, skipped; QA also trimmed", "ran/trimmed/skipped", "ran or skipped", "options: ran, skipped ..."),
        *("one of: ran, trimmed, skipped, disabled_by_item", "a number, failed or not_run", "or unknown"),
        *("ok | failed | timeout", "skipped, if there is no UI", "failed if it crashed; not_run if it was off"),
    ],
)
def test_a_comment_that_only_lists_choices_or_states_a_rule_says_nothing(comment):
    verifier = verified(f"ran  # {comment}")
    lane = counted(f"0  # {comment}")
    assert (verifier.qa_findings, at(lane, FIRST), verifier.warnings + lane.warnings) == (0, 0, [])


@pytest.mark.parametrize(
    ("setting", "after"),
    [
        ("ran  # frontend ran, QA skipped", ""),
        ("ran  # ran, failed", ""),
        ("ran (9/12 passed)", ""),
        ("{status: ran, ok: 0}", ""),
        ("ran", "qa_error: the browser crashed"),
        ("ran", "qaNote: went round in circles"),
        ("ran\n  note: timed out", ""),
    ],
)
def test_words_on_a_verifier_leave_no_zero(setting, after):
    run = verified(setting, after)
    assert (run.qa_findings in ("failed", "unknown"), bool(run.warnings)) == (True, True)


@pytest.mark.parametrize("setting", ["{ran: true}", "{status: ran, tokens: 40k, model: sonnet}", "ran (12/12 passed)"])
def test_what_describes_a_verifier_leaves_its_zero_standing(setting):
    run = verified(setting, "qa_tokens: 40k")
    assert (run.qa_findings, run.verifiers["qa_pass"], run.warnings) == (0, "ran", [])


@pytest.mark.parametrize(
    ("rows", "path"),
    [
        (["post-PR passes | 1/3 |", "post-PR Must Fixes | 0 | went round in circles"], FIRST),
        (["post-PR passes | 1/3 | timed out", "post-PR Must Fixes | 0 |"], FIRST),
        (["post-PR passes | 1/3 |", "post-PR Must Fixes (timed out) | 0 |"], FIRST),
        (["post-PR passes | 1/3 |", "post-PR Must Fixes | timed out: 0 |"], FIRST),
        (["post-PR passes | 1/3 |", "post-PR Must Fixes | 0; (timed out) |"], FIRST),
        (["QA pass | ran | crashed", "QA findings | 0 |"], "qa_findings"),
        (["verifiers | QA ran; timed out |", "QA findings | 0 |"], "qa_findings"),
    ],
)
def test_words_anywhere_in_a_tables_row_leave_no_zero(rows, path):
    lines = "".join(f"| {row} |\n" for row in ["lanes | single |", *rows])
    run = run_of(f"# Postmortem — 9\n## Dial record\n| Dial | Value | Note |\n|---|---|---|\n{lines}")
    assert (at(run, path) in ("failed", "unknown"), bool(run.warnings)) == (True, True)


@pytest.mark.parametrize(
    "text", ["2 or 3", "2-3", "timed out after 2 findings", "crashed (2 found)", "2  # timed out", "2 (minimum)"]
)
def test_an_inexact_count_stays_a_hit_as_a_lower_bound(text):
    run = counted(text)
    assert (at(run, FIRST), list(run.partial_counts)) == (2, [FIRST])
    assert "at least 2" in run.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        *("three", "[A, B, C]", "[2, 1]", "2 + 1", "{count: 3}", "3 + 2 nits", "3MF 2SF", "5 (of which 2 minor)"),
        *("one P0, two P1", "P0 1, P1 2", "P0 x1, P1 x2"),
    ],
)
def test_a_count_in_another_form(text):
    run = counted(text)
    assert (at(run, FIRST), run.warnings) == (3, [])


@pytest.mark.parametrize(("text", "count"), [("0 (2 Must Fix fixed)", 0), ("0 (2 blockers remaining)", "unknown")])
def test_findings_in_a_remark_on_a_zero_are_not_its_count(text, count):
    assert at(counted(text), FIRST) == count


def test_a_tables_count_by_severity():
    assert at(in_table("1 P0 / 2 P1 / 3 P2"), FIRST) == 3


@pytest.mark.parametrize(
    "loop",
    [
        "{attempt1: {codex: 1}, attempt2: {codex: 2}, attempt3: {codex: 1}}",
        "{review_pass_1: {codex: 1}, review_pass_2: {codex: 2}, review_pass_3: {codex: 1}}",
        "{codex: {pass1: 1, later: 3}}",
        "{codex: [1, 2, 1]}",
        "[{codex: 1}, {codex: 2}, {codex: 1}]",
        "{pass1: {codex: 1}, later: {pass2: {codex: 2}, pass3: {codex: 1}}}",
    ],
)
def test_a_loops_counts_in_another_shape(loop):
    run = block_run(f"lanes: single\npasses: {{post_pr: 3/3}}\nfindings: {{post_pr: {loop}}}")
    assert (at(run, "findings.post_pr"), run.warnings) == ({"pass1": {"codex": 1}, "later": {"codex": 3}}, [])


def test_a_loop_with_no_first_pass_says_so():
    assert "no first pass" in block_run("lanes: single\nfindings: {post_pr: {sweep: {codex: 1}}}").warnings[0]


@pytest.mark.parametrize(
    "row",
    [
        *[f"{REVIEW}, {key}: 2" for key in ("issue_count", "num_issues", "must_fix_found", "new_findings", "flagged")],
        f"{REVIEW}, critical: 1, high: 1, low: 4",
        f"{REVIEW}, total_findings: 5, mf: 2",
        "stage: post_pr, round_no: 1, tool: codex, found: 2",
        *[f"{REVIEW}, status: {verdict}, found: 2" for verdict in ("blocked", "not ready", "NAK", "do not merge")],
    ],
)
def test_a_reviews_keys_and_verdict_in_other_words(row):
    run = listed(row)
    assert (at(run, FIRST), run.reviews[0].failed, run.warnings) == (2, False, [])


@pytest.mark.parametrize("retry", ["status: ok (retry)", "status: succeeded on retry", "rerun: true", "retried: true"])
def test_a_row_after_a_failure_may_call_itself_a_retry(retry):
    assert at(listed(f"{REVIEW}, status: failed", f"{REVIEW}, {retry}, found: []"), FIRST) == 0


@pytest.mark.parametrize(("remark", "count"), [("retry after a timeout", 0), ("timed out again", "failed")])
def test_a_retrys_remark_may_tell_of_the_attempt_before_or_of_its_own_end(remark, count):
    retry = f"loop: post_pr, pass: 1 ({remark}), lane: codex, found: []"
    assert at(listed(f"{REVIEW}, status: failed", retry), FIRST) == count


def test_another_reviewer_of_the_lane_is_no_retry():
    assert at(listed(f"{REVIEW}, area: tests, status: failed", f"{REVIEW}, area: docs, found: []"), FIRST) == "failed"


@pytest.mark.parametrize("found", ["could not be determined", "data unavailable", "log truncated"])
def test_a_review_that_says_it_finished_has_not_failed(found):
    run = reviewed(f"status: ok, found: {found}")
    assert (at(run, FIRST), run.reviews[0].failed) == ("unknown", False)


@pytest.mark.parametrize("keys", ["status: excluded", "status: n/a (not needed)", "status: 'off'", "ran: false"])
def test_a_lane_that_was_left_out(keys):
    run = listed(f"{REVIEW}, found: 1", f"loop: post_pr, pass: 2, lane: codex, {keys}")
    assert at(run, LATER) == "not_run"


@pytest.mark.parametrize(
    ("found", "ids"),
    [
        ("[R1.1-R1.3]", ["R1.1", "R1.2", "R1.3"]),
        *[(found, ["F1", "F2", "F3"]) for found in ("[F1→F3]", "[F1 F2 F3]", "[F1, ..., F3]", "'F1-F2, F3'")],
        *[(found, ["A", "B"]) for found in ("[A and B]", "[A; B]", "[A persists, still B]", "['A?', B—unfixed]")],
        ("F1", ["F1"]),
        ("[A race, A leak]", ["A RACE", "A LEAK"]),
    ],
)
def test_ids_in_another_form(found, ids):
    assert reviewed(f"found: {found}").reviews[0].found == ids


@pytest.mark.parametrize("entry", ["LGTM", "nothing found", "timeout", "3 issues"])
def test_a_word_in_a_list_of_ids_gets_a_warning(entry):
    assert entry in reviewed(f"found: [{entry}]").warnings[0]


@pytest.mark.parametrize(
    ("defect", "count"),
    [
        *[(f"outcome: '{said}'", 0) for said in ("refuted: it is not reachable", "FP (no such call)", "overturned")],
        *[(keys, 0) for keys in ("valid: false", "status: closed, resolution: FP", "severity: false positive")],
        *[(f"severity: {said}", 0) for said in ("med", "enhancement", "not a must fix", "minor (not a blocker)")],
        *[(f"outcome: '{said}'", 1) for said in ("invalid input now handled", "refuted, but fixed", "refuted? no")],
        *[(f"severity: '{said}'", 1) for said in ("minor (really a blocker)", "low, raised to high")],
    ],
)
def test_which_defects_stand(defect, count):
    assert at(reviewed("found: [A]", after=f"defects: {{A: {{{defect}}}}}"), FIRST) == count


@pytest.mark.parametrize(
    "keys",
    [
        "model: sonnet-5 instead of opus-5, effort: low instead of high",
        "model: '~~opus-5~~ sonnet-5', effort: high (low in practice)",
        "model: opus-5 (swapped for sonnet-5), effort: high, observed_effort: low",
        "model: opus-5, fell_back_to: sonnet-5, thinking_level: low",
    ],
)
def test_what_ran_in_other_words(keys):
    review = reviewed(f"found: [], {keys}").reviews[0]
    assert (review.model, review.effort, review.found) == ("sonnet-5", "low", [])


@pytest.mark.parametrize("models", ["gpt-5 opus-5", "gpt-5 with opus-5", "'gpt-5 x2, opus-5 x1'", "gpt-5 (and opus-5)"])
def test_two_models_in_other_words(models):
    run = reviewed(f"found: [], model: {models}")
    assert (run.reviews[0].model, run.reviews[0].models) == (None, ["gpt-5", "opus-5"])


@pytest.mark.parametrize(
    "row",
    [
        *(
            "tokens | 820k (Codex) + 310k (Claude)",
            "tokens | codex=820k claude=310k",
            "tokens | 820k Codex 310k Claude",
        ),
        *("tokens | Codex (820k), Claude (310k)", "token usage | total 1.13M: Codex — 820k, Claude — 310k"),
    ],
)
def test_sources_of_tokens_in_other_words(row):
    tokens = table_run("zone | 1", row).tokens
    assert (tokens.total, tokens.sources) == (1_130_000, {"codex": 820_000, "claude": 310_000})


def test_a_number_of_sessions_is_no_class_of_tokens():
    tokens = table_run("zone | 1", "tokens | 900k in 3 sessions").tokens
    assert (tokens.total, tokens.lower_bound) == (900_000, False)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Loop | Pass | Tokens", "post_pr | 2 | 64k"),
        ("Step | Token count", "Review 2 (post-PR) | 64k"),
        ("Step | Tokens (k)", "second code review | 64"),
        ("Step | Input tokens | Output tokens", "4. Codex code review (2/3) | 60k | 4k"),
        ("Step | Tokens in/out", "post-PR pass 2 | 60k in / 4k out"),
    ],
)
def test_a_table_of_steps_in_other_words(header, row):
    rule = "|---" * (header.count("|") + 1)
    steps = f"| {header} |\n{rule}|\n| {row} |\n| fixes after code review 1 | 5k | 5k |"
    run = run_of(postmortem("lanes: single\npasses: {post_pr: 2/3}", steps))
    assert [(review.loop, review.number, review.tokens) for review in run.reviews] == [("post_pr", 2, 64_000)]


@pytest.mark.parametrize(
    ("said", "reverted"),
    [
        *[(said, True) for said in ("We had to revert it.", "PR #220 reverts it.", "The merge commit was reverted.")],
        *[(said, False) for said in ("We never had to revert it.", "This reverts #12.", "Easy to revert.")],
    ],
)
def test_a_revert_in_other_words(said, reverted):
    assert run_of(postmortem("zone: 1", f"## Acceptance\nMerged as-is. {said}")).reverted is reverted


@pytest.mark.parametrize("keys", ["rolled_back: true", "reverted_by: '#220'"])
def test_a_revert_under_another_key(keys):
    assert block_run(f"zone: 1\n{keys}").reverted


@pytest.mark.parametrize(
    ("choices", "verdict"),
    [
        ("overdone [ ] right-sized [ ] underdone [x]", "underdone"),
        ("- overdone\n- right-sized\n- underdone ✅", "underdone"),
        ("- overdone: no\n- right-sized: no\n- underdone: yes", "underdone"),
        ("<s>overdone</s> underdone", "underdone"),
        ("Overdone: no finding came of the second pass.", "overdone"),
        ("- overdone: too much\n- right-sized: enough\n- underdone: too little", None),
        ("overdone [ ] underdone [ ]", None),
    ],
)
def test_a_choice_that_is_marked_after_it(choices, verdict):
    judgment = run_of(postmortem("zone: 1", f"## Judgment\n{choices}")).judgment
    assert (judgment and judgment.verdict) == verdict


@pytest.mark.parametrize(
    "keys", ["surfaces: ui (and money)", "surfaces: ui → money", "surface: 'ui: cart; money: tax'"]
)
def test_surfaces_in_other_words(keys):
    assert block_run(f"zone: 1\n{keys}").surfaces == ["money", "ui"]


def test_values_and_counts_in_camel_case():
    block = {"pr": 1, "QAFindings": 1, "acceptance": "mergedAsIs", "agents": [{"role": "codeReviewer"}]}
    run = run_of(json.dumps(block | {"judgment": {"verdict": "overdone", "dial": "postPrPasses"}}))
    assert (run.qa_findings, run.acceptance, run.agents[0].role) == (1, "merged_as_is", "code_reviewer")
    assert (run.judgment.dial, run.warnings) == ("post_pr_passes", [])
