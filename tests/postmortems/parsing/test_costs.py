"""Tokens by class, money and time: as they are written, added up, merged and corrected."""

import json
from itertools import permutations

import pytest
from jsonschema import Draft202012Validator

from postmortems.corrections import correctable, read_correction
from postmortems.parsing import Run, as_document, fields, read_document
from postmortems.parsing.record import Record
from postmortems.parsing.schema import json_schema

from .documents import block_run, measurement, merged, postmortem, read, run_of, table_run, wrap_up

REVIEW = "reviews.post_pr.pass1.codex"
BY_CLASS = "tokens: {input: 60k, output: 5k, cache_read: 900k, cache_write: 1k}"


def listing(*rows):
    entries = "".join(f"\n- {{loop: post_pr, pass: 1, lane: codex, {row}}}" for row in rows)
    return f"lanes: single\nreviews:{entries}"


def both_rows(keys):
    """A run whose clean review and whose agent both have these keys, and the review. The two must read the same."""
    run = block_run(f"{listing(f'found: [], {keys}')}\nagents: [{{role: qa, {keys}}}]")
    costs = {"tokens", "tokens_lower_bound", "usage", "cost_usd", "cost_lower_bound"}
    assert run.reviews[0].model_dump(include=costs) == run.agents[0].model_dump(include=costs)
    assert run.findings["post_pr"]["pass1"] == {"codex": 0}
    return run, run.reviews[0]


def classes(row):
    return row.usage and tuple(row.usage.model_dump().values())


def test_the_runs_json_shows_usage_and_cost_and_its_tokens_leave_out_cache_reads():
    run, _ = both_rows(f"{BY_CLASS}, cost_usd: 1.2")
    shown = run.model_dump(mode="json")["reviews"][0]
    assert shown["usage"] == {"input": 60_000, "output": 5000, "cache_read": 900_000, "cache_write": 1000}
    assert (shown["tokens"], shown["cost_usd"], run.extra, run.warnings) == (66_000, 1.2, {}, [])


@pytest.mark.parametrize(
    ("keys", "tokens", "usage"),
    [
        ("tokens: 70k", 70_000, None),
        ("tokens: {input: 60, output: 5}", 65, (60, 5, None, None)),
        ("tokens: {input: 0, output: 5, cache_read: 0, cache_write: 0}", 5, (0, 5, 0, 0)),
        ("tokens: {input: 60, output: 5, cache_read: 40}", 65, (60, 5, 40, None)),
        ("tokens: {input: 60, output: 5, cache_read: 40, total: 65}", 65, (60, 5, 40, None)),
        ("tokens: {input: 60, output: 5, cache_read: 40, total: 105}", 65, (60, 5, 40, None)),
        ("tokens: {input: 6k, output: 5k, cache_read: 1,234,000, total: 1.2M}", 11_000, (6000, 5000, 1_234_000, None)),
        ("tokens: {input: 6k, output: 5k, cache_read: 1,264,000, total: 1.3M}", 11_000, (6000, 5000, 1_264_000, None)),
        ("tokens: {total: 1000, cache_read: 900}", 100, (None, None, 900, None)),
        (
            "usage: {input_tokens: 7, cache_creation_input_tokens: 180, cache_read_input_tokens: 900, output_tokens: 3,"
            " cache_creation: {ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 180}, service_tier: standard}",
            190,
            (7, 3, 900, 180),
        ),
        ("usage: {input: 7, output: 3, cache_creation: {ephemeral_5m_input_tokens: 9}}", 19, (7, 3, None, 9)),
        ("inputTokens: 7, outputTokens: 3, cacheReadInputTokens: 90, cacheCreationTokens: 8", 18, (7, 3, 90, 8)),
        (
            "tokens: {input_tokens: 1000, cached_input_tokens: 700, output_tokens: 50, reasoning_output_tokens: 20,"
            " total_tokens: 1050}",
            350,
            (300, 50, 700, None),
        ),
        ("input_tokens: 1000, cached_input_tokens: 700, output_tokens: 50", 350, (300, 50, 700, None)),
        ("input_tokens: 300, cached_input_tokens: 700, output_tokens: 50", 350, (300, 50, 700, None)),
        ("tokens: {input: 900, cached_input: 700, output: 50, total: 1650}", 950, (900, 50, 700, None)),
        ("tokens: {input: 1000, cached_input: 700, cache_write_input: 100, output: 50}", 350, (200, 50, 700, 100)),
        (
            "usage: {prompt_tokens: 1000, completion_tokens: 50, prompt_tokens_details: {cached_tokens: 700}}",
            350,
            (300, 50, 700, None),
        ),
        (
            "usageMetadata: {promptTokenCount: 1000, cachedContentTokenCount: 700, candidatesTokenCount: 50,"
            " thoughtsTokenCount: 30, totalTokenCount: 1080}",
            380,
            (300, 80, 700, None),
        ),
        ("tokens: {input: 60, output: 5, reasoning: 9, cache: {read: 40, write: 2}}", 76, (60, 14, 40, 2)),
        ("tokens: 65, input: 60, output: 5, cache_read: 0", 65, (60, 5, 0, None)),
        ("tokens: 60k in / 5k out / 900k cache read", 65_000, (60_000, 5000, 900_000, None)),
        ("tokens: 60k in (40k cached) / 5k out", 25_000, (20_000, 5000, 40_000, None)),
        ("tokens: 60k in + 40k cached / 5k out", 65_000, (60_000, 5000, 40_000, None)),
        ("tokens: 'total=650 input=600 (+ 400 cached) output=50 (reasoning 20)'", 650, (600, 50, 400, None)),
        ("tokens: 60k in 5k out", 65_000, (60_000, 5000, None, None)),
        ("tokens: ↑60k ↓5k", 65_000, (60_000, 5000, None, None)),
        ("tokens: 965k (incl. 900k cached)", 65_000, (None, None, 900_000, None)),
    ],
)
def test_tokens_as_tools_and_people_write_them(keys, tokens, usage):
    run, review = both_rows(keys)
    assert (review.tokens, review.tokens_lower_bound, classes(review), run.warnings) == (tokens, False, usage, [])


@pytest.mark.parametrize(
    ("keys", "tokens", "lower_bound", "usage", "warning"),
    [
        ("tokens: {input: 60}", 60, True, (60, None, None, None), None),
        ("tokens: {input: 60, output: unknown}", 60, True, (60, None, None, None), None),
        ("tokens: {input: 60+, output: 5}", 65, True, (60, 5, None, None), None),
        ("tokens: {input: 60, total: 65}", 65, False, (60, None, None, None), None),
        ("tokens: {cache_read: 900}", None, False, (None, None, 900, None), None),
        ("tokens: {}", None, False, None, None),
        ("tokens: {input: lots, output: 5}", 5, True, (None, 5, None, None), "“lots”"),
        ("tokens: {input: -60, output: 5}", 5, True, (None, 5, None, None), "“-60”"),
        ("tokens: {input: 60, output: 5, cache_write: 1.5}", 65, True, (60, 5, None, None), "“1.5”"),
        ("tokens: {input: [1, 2], output: 5}", 5, True, (None, 5, None, None), "could not read"),
        ("tokens: 60k in / 3-4k out", 60_000, True, (60_000, None, None, None), "“3-4k”"),
        ("tokens: {input: x, output: y}", None, False, None, "“x”"),
        ("tokens: {codex: 5k}", None, False, None, "no class"),
        ("tokens: {first: some}", None, False, None, "no class"),
        ("tokens: [60k, 5k]", None, False, None, "could not read"),
        ("tokens: {input: 60, output: 5, tool_tokens: 9}", 65, True, (60, 5, None, None), "no class"),
        ("tokens: {input: 60, output: 5, total: 900}", 900, False, (60, 5, None, None), "add up to 65"),
        ("tokens: {input: 60, output: 5, cached: 40}", 25, False, (20, 5, 40, None), "a part of the input"),
    ],
)
def test_classes_that_are_missing_or_bad_are_never_zero(keys, tokens, lower_bound, usage, warning):
    run, review = both_rows(keys)
    assert (review.tokens, review.tokens_lower_bound, classes(review)) == (tokens, lower_bound, usage)
    assert warning in run.warnings[0] if warning else run.warnings == []


@pytest.mark.parametrize(
    ("keys", "dollars"),
    [
        *[(f"cost_usd: {text}", 1.2) for text in ("1.2", "$1.20", "~1.2", "≈ $1.20", "$~1.2", "1.20 USD", "US$1.20")],
        *[(f"cost_usd: {text}", 1.2) for text in ("'1,20'", "120 cents", "12e-1", "$1.20 (estimated)", "1.20$")],
        *[(f"{key}: 1.2", 1.2) for key in ("total_cost_usd", "costUSD", "usd")],
        ("cost: $1.20", 1.2),
        ("cost: $1.20 (about €1.10)", 1.2),
        ("usage: {input: 6, output: 5, cost_usd: 1.2}", 1.2),
        ("cost_usd: $1,234.50", 1234.5),
        ("cost_usd: .5", 0.5),
        ("cost_usd: 0", 0),
        ("cost_usd: unknown", None),
        ("cost: 70k tokens", None),
    ],
)
def test_money_as_it_is_written(keys, dollars):
    run, review = both_rows(keys)
    assert (review.cost_usd, review.cost_lower_bound, run.warnings) == (dollars, False, [])


@pytest.mark.parametrize("text", ["$2+", "at least $2", "≥ 2", "'>$2'"])
def test_money_that_is_a_lower_bound(text):
    _, review = both_rows(f"cost_usd: {text}")
    assert (review.cost_usd, review.cost_lower_bound) == (2, True)


@pytest.mark.parametrize(
    "keys",
    [
        *[f"cost_usd: {text}" for text in ("-1", "free", ".nan", ".inf", "1e99", "true", "[1]", "$1-2", "$1 + $2")],
        *[f"cost_usd: {text}" for text in ("€1.20", "1.20 EUR", "A$2", "$2 CAD", "1.2 (EUR)", "<$0.01", "$20/month")],
        *("cost_usd: 0 (not tracked)", "cost_usd: 1.2.3", "cost_usd: $3 per million", "cost: 1.20", "cost: £2"),
    ],
)
def test_bad_money_is_unknown_with_a_warning(keys):
    run, review = both_rows(keys)
    assert review.cost_usd is None
    assert "could not read" in run.warnings[0]


def test_attempts_add_up_class_by_class():
    first = "status: failed, tokens: {input: 10, output: 1}, cost_usd: 0.1, list_usd: 0.5"
    second = "attempt: 2, found: [], tokens: {input: 20, output: 2, cache_read: 70}, cost_usd: 0.2"
    review = block_run(listing(first, second)).reviews[0]
    assert (review.tokens, classes(review)) == (33, (30, 3, 70, None))
    assert (review.cost_usd, review.cost_lower_bound) == (0.3, False)
    assert (review.list_usd, review.list_lower_bound) == (0.5, True)


def test_a_reviewer_with_only_a_total_leaves_the_classes_to_the_parts():
    review = block_run(listing("role: a, tokens: {input: 10, output: 1}", "role: b, tokens: 50")).reviews[0]
    assert (review.tokens, review.usage, classes(review.parts[0])) == (61, None, (10, 1, None, None))


STATED = postmortem(listing("found: [A], tokens: {input: 50k, output: 4k}, cost_usd: ~1") + "\ncost_usd: ~9")
MEASURED = measurement(listing(f"model: gpt-5, {BY_CLASS}, cost_usd: 1.31, list_usd: 1.5") + "\ncost_usd: 8.7")


@pytest.mark.parametrize("documents", list(permutations([STATED, MEASURED])))
def test_a_measurement_wins_for_classes_and_money(documents):
    result = merged(*documents)
    review = result.run.reviews[0]
    assert (review.found, review.tokens, classes(review)) == (["A"], 66_000, (60_000, 5000, 900_000, 1000))
    assert (review.cost_usd, review.list_usd, result.run.cost_usd) == (1.31, 1.5, 8.7)
    assert {result.origins[path] for path in (f"{REVIEW}.tokens", f"{REVIEW}.cost_usd", "cost_usd")} == {"measurement"}
    assert [(lost.kept, lost.others) for lost in result.disagreements if lost.path == "cost_usd"] == [
        ("$8.70", ["$9.00"])
    ]


def test_classes_go_with_the_number_that_they_add_up_to():
    same = merged(wrap_up(listing(BY_CLASS)), postmortem(listing("tokens: 66k")))
    assert (same.run.reviews[0].usage.input, same.disagreements) == (60_000, [])
    other = run_of(postmortem(listing(f"{BY_CLASS}, list_usd: 2")), measurement(listing("tokens: 48213"))).reviews[0]
    assert (other.tokens, other.usage, other.list_usd) == (48213, None, None)


def test_measured_attempts_keep_their_own_models_beside_a_self_report():
    attempts = listing("status: failed, model: opus-5, tokens: 10", "attempt: 2, model: sonnet-5, tokens: 20")
    review = run_of(measurement(attempts), postmortem(listing("found: [A], tokens: ~25"))).reviews[0]
    assert [(part.model, part.tokens) for part in review.parts] == [("opus-5", 10), ("sonnet-5", 20)]


@pytest.mark.parametrize(
    ("value", "typed", "tokens", "usage", "cost_usd", "list_usd"),
    [
        ("tokens", "7k", 7000, None, 1.31, None),
        ("tokens", "66k", 66_000, (60_000, 5000, 900_000, 1000), 1.31, 1.5),
        ("tokens", "6k input, 1k output, 9k cache read", 7000, (6000, 1000, 9000, None), 1.31, None),
        ("tokens", "unknown", None, None, 1.31, None),
        ("model", "opus-5", 66_000, (60_000, 5000, 900_000, 1000), 1.31, None),
        ("cost_usd", "$2", 66_000, (60_000, 5000, 900_000, 1000), 2, 1.5),
        ("cost_usd", "unknown", 66_000, (60_000, 5000, 900_000, 1000), None, 1.5),
    ],
)
def test_a_correction_drops_what_was_worked_out_from_the_old_value(value, typed, tokens, usage, cost_usd, list_usd):
    path = f"{REVIEW}.{value}"
    assert path in correctable(run_of(STATED, MEASURED))
    stored = json.loads(json.dumps(read_correction(path, typed)))
    review = run_of(STATED, MEASURED, corrections={path: stored}).reviews[0]
    assert (review.tokens, classes(review), review.cost_usd, review.list_usd) == (tokens, usage, cost_usd, list_usd)


@pytest.mark.parametrize(("value", "typed"), [("tokens", "6k in, lots out"), ("cost_usd", "€2"), ("cost_usd", "-1")])
def test_a_bad_correction_is_refused(value, typed):
    with pytest.raises(ValueError, match=r"whole number|dollars"):
        read_correction(f"{REVIEW}.{value}", typed)


EVERY_COST = measurement(
    listing(f"{BY_CLASS}, cost_usd: 0.000123, list_usd: 1200+", "role: b, tokens: {input: 9, cache_read: 2}")
    + "\nagents: [{role: qa, tokens: {input: 60, total: 65}, cost_usd: 0}]\ncost_usd: $3+\nwall_clock: 6h (4h idle)"
)


def test_costs_read_back_from_a_document_that_fits_the_schema():
    record = read(EVERY_COST)
    document = as_document(record)
    assert read_document(document) == record.model_copy(update={"names_repo": True})
    Draft202012Validator(json_schema()).validate(json.loads(document))


def test_every_cost_is_shown_as_text_that_reads_back():
    for path, value in merged(EVERY_COST).values.items():
        assert fields.reader(path)(fields.show(path, value)) == value


@pytest.mark.parametrize("slip", [{"cost_usd": -1}, {"agents": [{"role": "qa", "tokens": {"input": "lots"}}]}])
def test_the_schema_catches_a_bad_cost(slip):
    assert not Draft202012Validator(json_schema()).is_valid(slip)


def test_what_was_stored_before_there_were_classes_loads():
    row = {"loop": "plan", "pass": 1, "lane": "codex", "tokens": 900, "tokens_lower_bound": False}
    stored = {"address": {"repo": "a/b", "pr": 1}, "kind": "postmortem", "reviews": [row], "agents": [{"tokens": 5}]}
    record = Record.model_validate(stored)
    assert (record.reviews[0].usage, record.agents[0].cost_usd) == (None, None)
    run = block_run("zone: 1").model_dump(mode="json", exclude={"cost_usd", "cost_lower_bound", "active_s", "idle_s"})
    assert Run.model_validate(run | {"reviews": [row]}).cost_usd is None


@pytest.mark.parametrize(
    ("block", "total", "sources"),
    [
        ("tokens: {input: 600, output: 50, cache_read: 9000}", 650, {}),
        ("tokens: {codex: {input: 600, output: 50}, total: 900}", 900, {"codex": 650}),
        ("tokens: 600 in / 50 out / 9000 cache read / 9650 total", 650, {}),
    ],
)
def test_a_runs_classes_are_no_sources(block, total, sources):
    run = block_run(f"zone: 1\n{block}")
    assert (run.tokens.total, run.tokens.sources, run.warnings) == (total, sources, [])


@pytest.mark.parametrize(
    ("block", "hours"),
    [
        ("wall_clock: 6h", (6, None, None)),
        ("wall_clock: 360 min (6 h), no idle time", (6, 6, 0)),
        ("wall_clock: 6h (2h active)", (6, 2, 4)),
        ("wall_clock: 6:00 (~4h of it waiting for approval)", (6, 2, 4)),
        ("wall_clock: 6h, of which 4h idle", (6, 2, 4)),
        ("wall_clock: 6h (active 2h, idle 4h)", (6, 2, 4)),
        ("wall_clock: active 2h, idle 4h", (6, 2, 4)),
        ("wall_clock: 2h active, 4h idle", (6, 2, 4)),
        ("wall_clock: 2h active / 6h total", (6, 2, 4)),
        ("wall_clock: 2h + 4h idle", (6, 2, 4)),
        ("wall_clock: 2h (excluding 4h of waiting)", (6, 2, 4)),
        ("wall_clock: 2h active", (2, 2, None)),
        ("wall_clock: 2h (excluding idle time)", (2, 2, None)),
        ("wall_clock: 6h (mostly idle)", (6, None, None)),
        ("wall_clock: 6h (idle time not recorded)", (6, None, None)),
        ("wall_clock: {total: 6h, active: 2h}", (6, 2, 4)),
        ("wall_clock: 6h\nidle_time: none", (6, 6, 0)),
        ("active_time: 2:00\nidle_time: 4h", (6, 2, 4)),
        ("idle_time: 4h", (None, None, 4)),
    ],
)
def test_active_time_is_told_from_idle_time(block, hours):
    run = block_run(f"zone: 1\n{block}")
    seconds = (run.wall_clock_s, run.active_s, run.idle_s)
    assert (tuple(part and part / 3600 for part in seconds), run.warnings) == (hours, [])


def test_more_idle_time_than_wall_clock_gives_no_active_time():
    run = block_run("zone: 1\nwall_clock: 1h\nidle_time: 4h")
    assert run.active_s is None
    assert "more than the wall clock" in run.warnings[0]


def test_a_table_gives_the_runs_cost_and_times():
    run = table_run("wall clock | 6h", "active time | 2h", "cost | $12.40", "input tokens | 600", "output tokens | 50")
    assert (run.active_s, run.idle_s, run.cost_usd, run.tokens.total) == (7200, 14_400, 12.4, 650)
