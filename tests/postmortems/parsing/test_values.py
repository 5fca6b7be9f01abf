import pytest

from .documents import at, block_run

RAN = "zone: 1\nverifiers: {qa_pass: ran}\n"


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("4137200", 4_137_200),
        ("2,546,771", 2_546_771),
        ("2 546 771", 2_546_771),
        ("2.546.771", 2_546_771),
        ("2_546_771", 2_546_771),
        ("3.89 M", 3_890_000),
        ("3,9M", 3_900_000),
        ("843k", 843_000),
        ("≈ 690", 690),
        ("~1.2 million", 1_200_000),
        ("4.1e6", 4_100_000),
        ("690.0", 690),
        ("６９０", 690),
        ("843k (from the logs: two sessions, both whole)", 843_000),
        ("unknown", None),
        ("N/A", None),
    ],
)
@pytest.mark.parametrize("form", ["tokens: {total: %s, overseer: 5}", "tokens:\n  total: %s"])
def test_numbers(form, written, number):
    run = block_run(RAN + form % written)
    assert (run.tokens.total, run.warnings) == (number, [])


@pytest.mark.parametrize("written", ["a lot", "1.234", "3-4k", "1 or 2", "-5", "2 + 3", "1.5", "50%", "9e99"])
def test_an_unreadable_value_costs_only_itself_and_is_quoted(written):
    run = block_run(f"{RAN}tokens: {{total: {written}}}\nqa_findings: 2")
    assert (run.tokens.total, run.zone, run.qa_findings) == (None, 1, 2)
    assert f"“{written}”" in run.warnings[0]


@pytest.mark.parametrize(
    ("written", "of_a_run", "of_an_agent"),
    [
        ("2:13", 7980, 133),
        ("1:22:26", 4946, 4946),
        ("1h47m29s", 6449, 6449),
        ("1h47", 6420, 6420),
        ("661 min (11.0 h)", 39_660, 39_660),
        ("~1.5 hours", 5400, 5400),
        ("2:13 h", 7980, 7980),
        ("3:07 (09:10Z → 12:17Z)", 11_220, 187),
        ("45m - 2 sessions", 2700, 2700),
        ("1h-2h", None, None),
        ("14:05 + 3:10", None, None),
        ("09:10–12:17", None, None),
        ("90", None, None),
    ],
)
def test_durations(written, of_a_run, of_an_agent):
    run = block_run(f"zone: 1\nwall_clock: {written}\nagents: [{{role: qa, wall_clock: {written}}}]")
    assert (run.wall_clock_s, run.agents[0].wall_clock_s) == (of_a_run, of_an_agent)
    assert bool(run.warnings) == (of_a_run is None)


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2026-07-21T14:05:00Z", "2026-07-21T14:05:00Z"),
        ("2026-07-21 14:05 UTC", "2026-07-21T14:05:00Z"),
        ("2026-07-21T14:05:00+05:30", "2026-07-21T14:05:00+05:30"),
        ("2026-07-21 14:05 GMT+2", "2026-07-21T14:05:00+02:00"),
        ("2026-07-01", "2026-07-01"),
        ("21 July 2026", "2026-07-21"),
        ("7/21/2026", "2026-07-21"),
        ("01/02/2026", None),
        ("July 21", None),
        ("2026-07-21 14:05 CST", None),
        ("0001-01-01", None),
    ],
)
@pytest.mark.parametrize("key", ["finished_at", "date"])
def test_dates(key, written, moment):
    run = block_run(f"zone: 1\n{key}: {written}")
    assert (run.finished_at, bool(run.warnings)) == (moment, moment is None)


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ("3 (all fixed)", 3),
        ("0", 0),
        ("0 (timed out)", "failed"),
        ("0 (nothing failed)", 0),
        ("0 (2 checks skipped)", 0),
        ("Failed", "failed"),
        ("Unknown", "unknown"),
        ("a few", "unknown"),
    ],
)
def test_counts(written, count):
    assert block_run(f"{RAN}qa_findings: {written}").qa_findings == count


@pytest.mark.parametrize(
    ("line", "zone"),
    [
        ("deviations: none", 2),
        ("deviations: escalated 2→0: touches auth", 0),
        ('deviations: "escalated 2->1: reason"', 1),
        ("deviations: Escalated from zone 2 to zone 1", 1),
        ("deviations: escalated to zone 0: see #12", 0),
        ("deviations: escalated 2→1→0", 0),
        ("deviations: escalated 2→1, then escalated 1→0", 0),
        ("deviations:\n  - skipped QA\n  - escalated 2→1: reason", 1),
        ("deviations: plan cap escalated 1→3", 2),
        ("deviations: escalated to 2 lanes", 2),
        ("deviations: no escalation 2→1 was needed", 2),
        ("effective_zone: 1", 1),
    ],
)
def test_the_effective_zone(line, zone):
    run = block_run(f"zone: 2\n{line}")
    assert (run.zone, run.effective_zone, run.warnings) == (2, zone, [])


@pytest.mark.parametrize(
    ("written", "plan", "post_pr"),
    [
        ("Dual", "claude codex", "claude codex"),
        ("single", "gemini", "gemini"),
        ("single-codex", "codex", "codex"),
        ("Single (Claude)", "claude", "claude"),
        ("claude-only", "claude", "claude"),
        ("[codex, qwen]", "codex qwen", "codex qwen"),
        ("{plan: dual, post_pr: single}", "claude codex", "gemini"),
        ("dual (plan), single (post-PR)", "claude codex", "gemini"),
        ("plan single, post-PR dual", "gemini", "claude codex"),
        ("whatever", "", ""),
    ],
)
def test_lanes(written, plan, post_pr):
    run = block_run(f"lanes: {written}", primary="gemini")
    assert (run.lanes_in("plan"), run.lanes_in("post_pr")) == (plan.split(), post_pr.split())


@pytest.mark.parametrize(
    ("line", "path", "value"),
    [
        ("passes: {plan: 4/3}", "passes.plan", {"used": 4, "cap": 3}),
        ("Passes: {Post-PR: 2 of 3}", "passes.post_pr", {"used": 2, "cap": 3}),
        ("passes: {plan: unknown/3}", "passes.plan", {"used": None, "cap": 3}),
        ("passes: {plan: N/A}", "passes.plan", {"used": None, "cap": None}),
        ("verifiers: {QA: Ran (trimmed)}", "verifiers.qa_pass", "trimmed"),
        ("verifiers: {frontend: not run}", "verifiers.frontend", "skipped"),
        ("pr_size: {additions: +1,204}", "pr_size.additions", 1204),
        ("pr_size: 12 files, + 640 / - 160", "pr_size", {"files_changed": 12, "additions": 640, "deletions": 160}),
        ("surfaces: [UI, auth]", "surfaces", ["auth", "ui"]),
        ("surfaces: []", "surfaces", []),
        ("spend_ratio: 9.293e2", "spend_ratio", 929.3),
        ("spend_ratio: 1,929.3 (lower bound)", "spend_ratio", 1929.3),
        ("change_type: ｄｏｃｓ", "change_type", "docs"),
        ("change_type: de\u0301mo", "change_type", "d\u00e9mo"),
        ("cleanup: {took: 2:13, ok: yes}", "extra.cleanup", {"took": "2:13", "ok": "yes"}),
    ],
)
def test_other_values(line, path, value):
    run = block_run(f"zone: 1\n{line}")
    assert (at(run, path), run.warnings) == (value, [])


@pytest.mark.parametrize(
    ("lines", "lower_bound"),
    [
        ("tokens: {overseer: 900, total: 900}", False),
        ("tokens: {total: 900 (not a lower bound)}", False),
        ("tokens: {overseer: unknown, total: 900}", True),
        ("tokens: {codex: {total: unknown}, total: 900}", True),
        ("tokens: {total: ≥ 900}", True),
        ("tokens: {total: 900+}", True),
        ("tokens: {total: 900}\nspend_ratio: 3 (lower bound)", True),
    ],
)
def test_a_total_that_is_a_lower_bound(lines, lower_bound):
    tokens = block_run(f"zone: 1\n{lines}").tokens
    assert (tokens.total, tokens.lower_bound) == (900, lower_bound)


@pytest.mark.parametrize("mark", ["**", "`", "*"])
def test_markdown_around_a_value_is_dropped(mark):
    block = (
        "zone: ^2^\n^lanes^: ^single^\npasses: {plan: ^1/3^}\nwall_clock: ^2:13^\nsurfaces: [^ui^, ^auth^]\n"
        "reviews:\n  - {loop: ^plan^, pass: ^1^, lane: ^codex^, found: [^F1^]}"
    )
    assert block_run(block.replace("^", mark)) == block_run(block.replace("^", ""))


def test_backticks_may_hold_punctuation_or_a_whole_mapping():
    run = block_run("passes: `{plan: 1/3}`\ntokens: {total: `2,546,771`}")
    assert (at(run, "passes.plan.cap"), run.tokens.total, run.warnings) == (3, 2_546_771, [])
