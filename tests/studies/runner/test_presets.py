"""The agents here are stand-ins that print what the real ones are documented to print."""

import json
import sys
import threading
from dataclasses import replace
from datetime import UTC, datetime

import jsonschema
import pytest
from genai_prices import Usage, calc_price

from dialboard.studies.runner.lanes import read_answer, reports_cost, run_lane
from dialboard.studies.runner.plan import Change, Lane, Preset

STAND_IN = """
import json, pathlib, sys
arguments = sys.argv[1:]
if "--output-schema" in arguments:
    schema = pathlib.Path(arguments[arguments.index("--output-schema") + 1]).read_text()
else:
    schema = arguments[arguments.index("--json-schema") + 1]
pathlib.Path("asked.json").write_text(json.dumps([arguments, sys.stdin.read(), json.loads(schema)]))
events, exit_code = json.loads(pathlib.Path("script.json").read_text())
for event in events:
    print(json.dumps(event))
sys.exit(exit_code)
"""
FINDING = {"path": "tax.py", "line": 4, "title": "Rounds twice", "text": "Why", "severity": "high", "gating": True}
CODEX = Lane("codex", (sys.executable, "-c", STAND_IN), preset=Preset.CODEX, model="gpt-5.5", effort="low")
CLAUDE = Lane("claude", (sys.executable, "-c", STAND_IN), preset=Preset.CLAUDE, model="sonnet", effort="high")
STARTED = {"type": "thread.started", "thread_id": "t1"}
CLAUDE_RESULT = {
    "type": "result",
    "subtype": "success",
    "session_id": "s1",
    "total_cost_usd": 0.42,
    "usage": {"input_tokens": 1, "output_tokens": 1},
    "modelUsage": {
        "claude-sonnet-5": {"inputTokens": 100, "outputTokens": 20, "cacheReadInputTokens": 9000},
        "claude-haiku-4-5": {"inputTokens": 5, "outputTokens": 2, "cacheCreationInputTokens": 300},
    },
}


def codex_says(text):
    usage = {"input_tokens": 50_000, "cached_input_tokens": 40_000, "output_tokens": 2_000}
    message = {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
    return [STARTED, message, {"type": "turn.completed", "usage": usage}]


@pytest.fixture
def review(tmp_path):
    def by(lane, events, exit_code=0):
        (tmp_path / "script.json").write_text(json.dumps([events, exit_code]))
        return read_answer(lane, run_lane(lane, tmp_path, threading.Event()), Change())

    return by


def asked(folder):
    arguments, prompt, schema = json.loads((folder / "asked.json").read_text())
    jsonschema.validate({"findings": [FINDING]}, schema)
    assert "git diff HEAD~1 HEAD" in prompt
    return " ".join(arguments)


def test_codex_is_asked_read_only_and_priced_at_its_models_list(review, tmp_path):
    answer = review(CODEX, codex_says(json.dumps({"findings": [FINDING]})))

    assert asked(tmp_path).startswith("exec --json --ephemeral --sandbox read-only --output-schema ")
    assert asked(tmp_path).endswith(" --model gpt-5.5 -c model_reasoning_effort=low -")
    assert [finding.place for finding in answer.findings] == ["tax.py:4"]
    assert answer.tokens == 12_000
    listed = calc_price(Usage(input_tokens=50_000, cache_read_tokens=40_000, output_tokens=2_000), "gpt-5.5")
    assert answer.cost_usd == pytest.approx(float(listed.total_price))
    assert answer.list_date == datetime.now(UTC).date()


@pytest.mark.parametrize("model", [None, "no-such-model"])
def test_codex_with_no_listed_model_has_an_unknown_cost(review, model):
    lane = replace(CODEX, model=model)

    answer = review(lane, codex_says('{"findings": []}'))

    assert (answer.failure, answer.tokens, answer.cost_usd) == (None, 12_000, None)
    assert reports_cost(CODEX)
    assert not reports_cost(lane)


def test_codexs_own_review_format_is_read_too(review, tmp_path):
    place = {"absolute_file_path": str(tmp_path / "tax.py"), "line_range": {"start": 4, "end": 5}}
    stated = {"title": "[P1] Rounds twice", "body": "Why", "priority": 1, "code_location": place}

    [finding] = review(CODEX, codex_says(json.dumps({"findings": [stated]}))).findings

    assert (finding.place, finding.title, finding.severity) == ("tax.py:4", "Rounds twice", "high")


def test_claude_is_asked_with_reading_tools_and_states_its_cost(review, tmp_path):
    answer = review(CLAUDE, [CLAUDE_RESULT | {"structured_output": {"findings": [FINDING]}}])

    assert asked(tmp_path).startswith("-p --output-format json --no-session-persistence --json-schema ")
    assert "--permission-mode dontAsk --allowedTools Read,Grep,Glob,Bash(git diff *)" in asked(tmp_path)
    assert asked(tmp_path).endswith(" --model sonnet --effort high")
    assert [finding.place for finding in answer.findings] == ["tax.py:4"]
    assert (answer.tokens, answer.cost_usd, answer.list_date) == (427, 0.42, None)


@pytest.mark.parametrize(
    ("lane", "events", "exit_code", "cause"),
    [
        (CODEX, [STARTED, {"type": "error", "message": "usage limit"}, {"type": "turn.failed"}], 1, "usage limit"),
        (CODEX, [STARTED], 0, "no answer"),
        (CODEX, codex_says("Looks fine to me."), 0, "no list of findings"),
        (CODEX, [], 0, "not that of codex"),
        (CLAUDE, [CLAUDE_RESULT | {"is_error": True, "result": "Invalid API key"}], 1, "Invalid API key"),
        (CLAUDE, [CLAUDE_RESULT | {"subtype": "error_max_turns"}], 0, "error_max_turns"),
    ],
)
def test_an_agent_that_gave_no_list_has_failed(review, lane, events, exit_code, cause):
    assert cause in review(lane, events, exit_code).failure


def test_an_agent_that_failed_was_still_paid_for(review):
    assert review(CLAUDE, [CLAUDE_RESULT | {"is_error": True}], 1).cost_usd == 0.42


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```", "I found one.\n\n```json\n{}\n```\nThat is all."])
def test_an_answer_may_be_fenced_and_have_words_around_it(review, form):
    listed = json.dumps({"findings": [FINDING | {"text": "See\n```json\n1\n```"}]})
    answer = review(CLAUDE, [CLAUDE_RESULT | {"result": form.format(listed)}])
    assert [finding.place for finding in answer.findings] == ["tax.py:4"]
