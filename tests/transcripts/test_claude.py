import json
import shutil

import pytest

from postmortems.transcripts.options import ReadingOptions
from tests.transcripts.writers import (
    FOLDER,
    SECRET,
    TWO_MUST_FIXES,
    ClaudeFile,
    collected,
    other_tokens,
    runs_in,
    write_lines,
)

TWO_REQUESTS = {"input": 2, "output": 20, "cache_read": 200, "cache_write": 2000}


def only_review(root):
    (review,) = collected(root).reviews
    return review


def test_a_reviewers_own_requests_are_its_cost_and_the_rest_is_other_spending(tmp_path):
    ClaudeFile().prompt().dispatch("Explore", "## Critical\n- No review").dispatch("reviewer", TWO_MUST_FIXES).save(
        tmp_path
    )
    collection = collected(tmp_path)
    (review,) = collection.reviews
    assert (review["tokens"], review["model"], review["effort"]) == (TWO_REQUESTS, "claude-opus-4-6", "high")
    assert review["list_usd"] == pytest.approx((2 * 5 + 20 * 25 + 200 * 0.5 + 2000 * 6.25) / 1e6)
    assert review["findings"] == [
        {"title": "Tax is added twice", "place": "shop/tax.py:12"},
        {"title": "The lock leaks"},
    ]
    assert (review["found"], "tokens_lower_bound" in review, other_tokens(collection)) == (2, False, 40)
    bodies = b"".join(document.body for document in collection.documents).decode()
    assert SECRET not in bodies
    assert FOLDER not in bodies


def test_a_message_counts_once_with_its_largest_output_and_a_snapshot_alone_is_a_lower_bound(tmp_path):
    session = ClaudeFile().command("review").say("Must Fix: 0", stop_reason=None)
    session.save(tmp_path)
    assert only_review(tmp_path)["tokens_lower_bound"]

    early = session.lines[-1]["message"]
    final = early | {"stop_reason": "end_turn", "usage": early["usage"] | {"output_tokens": 700}}
    session.add("assistant", message=final).save(tmp_path)
    review = only_review(tmp_path)
    assert (review["tokens"]["output"], review["tokens"]["input"], "tokens_lower_bound" in review) == (700, 1, False)


def test_a_resumed_session_repeats_nothing_and_keeps_every_id_when_the_first_is_deleted(tmp_path):
    first = ClaudeFile().prompt().dispatch("reviewer", TWO_MUST_FIXES).command("review").say("Must Fix: 1")
    path = first.save(tmp_path)
    first.resumed().prompt().say().save(tmp_path)
    before = collected(tmp_path)
    assert ([review["tokens"]["output"] for review in before.reviews], other_tokens(before)) == ([20, 10], 20)

    path.unlink()
    shutil.rmtree(path.with_suffix(""))
    after = collected(tmp_path)
    assert [(row["id"], row["found"]) for row in after.reviews] == [(row["id"], row["found"]) for row in before.reviews]
    assert "tokens" not in after.reviews[0]
    assert {row["id"] for row in after.sums} < {row["id"] for row in before.sums}


def test_a_command_is_one_review_with_its_agents_until_the_next_typed_prompt(tmp_path):
    session = ClaudeFile().command("code-review").prompt("The command's text", isMeta=True)
    session.dispatch("reviewer", "Must Fix: 5").say("No issues found.", stop_reason="tool_use")
    session.prompt("<task-notification></task-notification>").say("Must Fix: 1").prompt().say().save(tmp_path)
    collection = collected(tmp_path)
    (review,) = collection.reviews
    assert (review["found"], review["tokens"]["output"], other_tokens(collection)) == (1, 50, 10)


def test_a_skill_ends_where_requests_stop_naming_it(tmp_path):
    session = ClaudeFile().prompt()
    session.call("Skill", skill="code-review")
    session.say("Must Fix: 1", attributionSkill="code-review").say().say().save(tmp_path)
    assert only_review(tmp_path)["tokens"]["output"] == 10


@pytest.mark.parametrize(("earlier", "found"), [("No issues found.", None), (TWO_MUST_FIXES, 2)])
def test_what_was_said_along_the_way_counts_only_if_it_found_something(tmp_path, earlier, found):
    ClaudeFile().command("review").say(earlier, stop_reason="tool_use").say("That is all.").save(tmp_path)
    assert only_review(tmp_path).get("found") == found


def test_findings_that_are_reported_by_a_tool(tmp_path):
    session = ClaudeFile().command("code-review")
    session.call("ReportFindings", findings=[{"file": "shop/tax.py", "line": 3, "summary": f"Tax doubles. {SECRET}"}])
    session.say().save(tmp_path)
    assert only_review(tmp_path)["findings"] == [{"title": "Tax doubles", "place": "shop/tax.py:3"}]


def test_a_background_agent_has_no_answer_until_it_sends_one(tmp_path):
    session = ClaudeFile().prompt()
    call_id, agent_id, _ = session.start("reviewer")
    session.subagents.clear()
    session.result(call_id, {"status": "async_launched", "agentId": agent_id}).save(tmp_path)
    assert not {"found", "status", "tokens"} & only_review(tmp_path).keys()

    note = f"<task-notification><task-id>{agent_id}</task-id><status>completed</status><result>Must Fix: 3</result>"
    session.add("queue-operation", content=note).save(tmp_path)
    assert only_review(tmp_path)["found"] == 3


def test_an_interrupted_reviewer_failed_and_still_cost_something(tmp_path):
    session = ClaudeFile().prompt()
    call_id, _, agent = session.start("reviewer")
    agent.say("No issues found.", stop_reason="tool_use").prompt("[Request interrupted by user]")
    session.result(call_id, "Error: interrupted", is_error=True).save(tmp_path)
    review = only_review(tmp_path)
    assert (review["status"], "found" in review, review["tokens"]["output"]) == ("failed", False, 10)


def test_a_rate_limit_is_a_failure_unless_the_review_went_on(tmp_path):
    error = {"id": "e", "model": "<synthetic>", "usage": {}, "content": "API Error"}
    session = ClaudeFile().command("review").add("assistant", message=error, isApiErrorMessage=True)
    session.save(tmp_path)
    assert only_review(tmp_path)["status"] == "failed"
    session.say("Must Fix: 0").save(tmp_path)
    assert only_review(tmp_path)["found"] == 0


def test_progress_lines_stand_in_for_a_missing_file_and_add_nothing_to_one_that_is_there(tmp_path):
    session = ClaudeFile().prompt()
    call_id, agent_id, agent = session.start("reviewer")
    agent.say("Looking.", stop_reason="tool_use").say("Must Fix: 1")
    session.add("progress", parentToolUseID=call_id, data={"agentId": agent_id, "message": agent.lines[1]})
    last = {"input_tokens": 5, "output_tokens": 7}
    session.result(call_id, {"status": "completed", "agentId": agent_id, "content": "Must Fix: 1", "usage": last})
    path = session.save(tmp_path)
    assert only_review(tmp_path)["tokens"] == TWO_REQUESTS

    shutil.rmtree(path.with_suffix(""))
    review = only_review(tmp_path)
    assert (review["tokens"]["output"], review["tokens_lower_bound"], review["list_lower_bound"]) == (17, True, True)


def test_an_agent_that_is_resumed_makes_a_review_each_time(tmp_path):
    session = ClaudeFile().prompt().dispatch("reviewer", "Must Fix: 2")
    ((agent_id, agent),) = session.subagents.items()
    call_id = session.call("Agent", subagent_type="reviewer", resume=agent_id)
    agent.prompt().say("Must Fix: 0")
    session.result(call_id, {"status": "completed", "agentId": agent_id}).save(tmp_path)
    assert [(row["found"], row["tokens"]["output"]) for row in collected(tmp_path).reviews] == [(2, 20), (0, 10)]


def test_a_subagents_file_may_lie_beside_its_sessions(tmp_path):
    session = ClaudeFile().prompt().dispatch("reviewer", "Must Fix: 2")
    agent_id, agent = session.subagents.popitem()
    write_lines(
        session.save(tmp_path).with_name(f"agent-{agent_id}.jsonl"),
        [agent.lines[0] | {"sessionId": session.id}, *agent.lines[1:]],
    )
    assert only_review(tmp_path)["tokens"] == TWO_REQUESTS


def test_only_the_names_of_edited_surfaces_are_kept_and_none_is_no_claim(tmp_path):
    options = ReadingOptions(surfaces_of=lambda paths: {"auth" for path in paths if path.startswith("auth/")})
    session = ClaudeFile().prompt()
    session.call("Edit", file_path=f"{FOLDER}/shop/tax.py")
    session.dispatch("reviewer", "Must Fix: 0").save(tmp_path)
    assert "surfaces" not in runs_in(collected(tmp_path, options))[0]
    session.call("Write", file_path=f"{FOLDER}/auth/{SECRET}.py")
    session.save(tmp_path)
    assert runs_in(collected(tmp_path, options))[0]["surfaces"] == ["auth"]


def launch_by_skill(session):
    call_id = session.call("Skill", skill="code-review")
    session.result(call_id, {"status": "forked", "background": True, "agentId": "fork"})


def launch_by_typing(session):
    launch = json.dumps({"agentId": "fork", "skillName": "code-review"})
    session.prompt("/code-review high").add("system", content=f"<forked-skill-launch>{launch}</forked-skill-launch>")


@pytest.mark.parametrize("launch", [launch_by_skill, launch_by_typing, lambda session: session.command("code-review")])
def test_a_command_that_runs_as_a_background_agent_is_one_review(tmp_path, launch):
    session = ClaudeFile().prompt()
    launch(session)
    session.subagents["fork"] = ClaudeFile().prompt().say("Looking.", stop_reason="tool_use").say(TWO_MUST_FIXES)
    session.say("It is running.").save(tmp_path)
    review = only_review(tmp_path)
    assert (review["role"], review["found"], review["tokens"]) == ("/code-review", 2, TWO_REQUESTS)


def test_a_reviewer_that_is_sent_another_message_makes_another_pass(tmp_path):
    session = ClaudeFile().prompt().dispatch("reviewer", "Must Fix: 2")
    (agent,) = session.subagents.values()
    agent.prompt().say("Must Fix: 0")
    session.save(tmp_path)
    assert [(row["found"], row["tokens"]["output"]) for row in collected(tmp_path).reviews] == [(2, 20), (0, 10)]


def test_a_skill_that_is_called_twice_in_one_turn_makes_two_reviews(tmp_path):
    session = ClaudeFile().prompt()
    for answer in "Must Fix: 2", "Must Fix: 1":
        session.call("Skill", skill="code-review")
        session.say(answer, stop_reason="tool_use")
    session.save(tmp_path)
    assert [row["found"] for row in collected(tmp_path).reviews] == [2, 1]


def test_findings_that_were_reported_outlast_a_clean_last_word(tmp_path):
    session = ClaudeFile().command("code-review")
    session.call("ReportFindings", findings=[{"summary": "Tax doubles"}])
    session.say("I mended it. Must Fix: 0\nMust Fix: 0").save(tmp_path)
    assert only_review(tmp_path)["found"] == 1


def test_the_blocks_of_one_message_are_one_answer(tmp_path):
    session = ClaudeFile().command("review").say(TWO_MUST_FIXES, stop_reason=None)
    last_block = session.lines[-1]["message"] | {"content": "## Style\nNo blockers.", "stop_reason": "end_turn"}
    session.add("assistant", message=last_block).save(tmp_path)
    assert only_review(tmp_path)["found"] == 2


def test_a_limit_that_only_the_parent_tells_of_is_a_failure(tmp_path):
    session = ClaudeFile().prompt().dispatch("reviewer", "You've hit your limit · resets 3pm")
    session.subagents.clear()
    session.save(tmp_path)
    assert only_review(tmp_path)["status"] == "failed"
