import json

import pytest

from dialboard.studies.models import StoredStudy
from dialboard.studies.scoring.reading import read_study
from dialboard.studies.scoring.scores import score

PAID = {"always": {"cost_usd": 0.1, "tokens": 100}}


@pytest.mark.parametrize("jobs", [1, 8])
@pytest.mark.parametrize("limit", [["--max-usd", "$0.30"], ["--max-tokens", 399]])
def test_a_limit_holds_across_jobs_and_resumes(run, trial, limit, jobs):
    trial.script(heron=PAID, wren=PAID)
    for _ in range(2):
        printed = run(*limit, "--jobs", jobs)
        assert "Reviews made: 3 of 6, for $0.30 and 300 tokens." in printed
        assert "Stopped. The next review could pass the limit" in printed
    assert (len(trial.calls), StoredStudy.objects.count()) == (3, 0)
    run("--max-usd", 0.6)
    assert (len(trial.calls), StoredStudy.objects.get().name) == (6, "secret-study")


def test_a_stopped_studys_file_blames_no_lane_for_a_review_that_was_never_made(run, trial):
    trial.write_spec("repeats: 2")
    trial.script(heron=PAID, wren=PAID)
    run("--max-usd", 0.9)
    scores = score(read_study(trial.out.read_bytes()))
    assert scores.name == "secret-study (unfinished: 8 of 12 reviews)"
    assert [(lane.defects, lane.failed_reviews) for lane in scores.lanes.values()] == [(3, 0), (3, 0)]


def test_a_failed_attempt_counts_and_one_of_unknown_cost_counts_as_its_lanes_dearest(run, trial):
    trial.script(heron={"rounding": {"cost_usd": 1, "exit": 1}, "race": {"exit": 1}}, wren={"always": {"cost_usd": 0}})
    assert "Reviews made: 4 of 6, for at least $1.00." in run("--max-usd", 2.5)


def test_a_lane_that_reports_nothing_runs_and_is_named(run, trial):
    trial.script(wren=PAID)
    printed = run("--max-usd", 5)
    assert "Reviews made: 6 of 6, for at least $0.30" in printed
    assert "--max-usd could not count 1 lane that reported no cost: heron." in printed


def test_a_lane_that_spends_where_no_limit_can_see_stops_the_run(run, trial):
    trial.script(heron={"always": {"tokens": 100}})
    assert "heron reports its tokens but no cost, so --max-usd can't hold it" in run("--max-usd", 5)
    assert len(trial.calls) == 2
    assert "Reviews made: 6 of 6" in run("--max-usd", 5, "--max-tokens", 1000)


def test_a_presets_list_price_is_counted_and_says_so(run, trial):
    events = [
        {"type": "thread.started", "thread_id": "t1"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": '{"findings": []}'}},
        {"type": "turn.completed", "usage": {"input_tokens": 9000, "cached_input_tokens": 0, "output_tokens": 1000}},
    ]
    (trial.folder / "agent.py").write_text("".join(f"print({json.dumps(event)!r})\n" for event in events))
    trial.edit_spec("./lane.py, wren], format: json", "./agent.py], preset: codex, model: gpt-5")
    printed = run("--max-usd", 5)
    assert "That includes list prices." in printed
    assert "$0.06 (list price)" in printed
