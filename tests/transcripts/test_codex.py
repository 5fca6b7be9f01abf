import json

import pytest

from postmortems.transcripts.json_lines import zstd
from postmortems.transcripts.options import ReadingOptions
from tests.transcripts.writers import CodexFile, built_in_review, collected, other_tokens, review_output, runs_in

ONE_REQUEST = {"input": 900, "output": 10, "cache_read": 100, "cache_write": 0}


def parent_and_child(names_parent=True, forwards=False):
    parent = CodexFile().turn().event("entered_review_mode")
    child = built_in_review(1, 2, **({"parent_thread_id": parent.id} if names_parent else {}))
    if forwards:
        parent.count()
    return parent.event("exited_review_mode", review_output=review_output(1, 2)), child


@pytest.mark.parametrize("forwards", [False, True])
@pytest.mark.parametrize("names_parent", [False, True])
def test_a_parent_and_its_child_are_one_review(tmp_path, names_parent, forwards):
    for file in parent_and_child(names_parent, forwards):
        file.save(tmp_path)
    collection = collected(tmp_path)
    (review,) = collection.reviews
    assert (review["tokens"], review["model"], review["effort"]) == (ONE_REQUEST, "gpt-5.5", "low")
    assert (review["findings"], review["commit"]) == ([{"title": "Fault 1", "place": "shop/tax.py:1"}], "c0ffee1")
    assert (review["found"], other_tokens(collection)) == (1, 10)


def test_the_review_can_be_told_again_when_either_file_is_gone(tmp_path):
    parent, child = parent_and_child()
    parent.save(tmp_path / "parent")
    child.save(tmp_path / "child")
    parent.save(tmp_path / "both")
    child.save(tmp_path / "both")
    of_parent, of_child, of_both = (collected(tmp_path / name).reviews[0] for name in ("parent", "child", "both"))
    assert (of_both["id"], of_both["same_as"]) == (of_child["id"], [of_parent["id"]])
    assert (of_parent["found"], "tokens" in of_parent) == (1, False)


def test_reviews_in_a_row_each_get_their_own_child(tmp_path):
    parent = CodexFile()
    for priorities in (1,), (), (0, 0):
        parent.event("item_completed", item={"type": "EnteredReviewMode"})
        built_in_review(*priorities, parent_thread_id=parent.id).save(tmp_path)
        parent.event("item_completed", item={"type": "ExitedReviewMode", "review_output": review_output(*priorities)})
    parent.save(tmp_path)
    assert [(row["found"], len(row["same_as"])) for row in collected(tmp_path).reviews] == [(1, 1), (0, 1), (2, 1)]


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ({"type": "turn_aborted", "reason": "interrupted"}, "failed"),
        ({"type": "task_complete", "error": {"codex_error_info": "usage_limit_exceeded"}}, "failed"),
        ({"type": "task_complete", "last_agent_message": None}, "failed"),
        ({"type": "task_complete", "last_agent_message": "The lock may leak."}, None),
        ({"type": "still_going"}, None),
    ],
)
def test_a_review_with_no_countable_answer_is_never_clean(tmp_path, ending, status):
    CodexFile(source={"subagent": "review"}).begin().add("event_msg", **ending).save(tmp_path)
    (review,) = collected(tmp_path).reviews
    assert (review.get("status"), "found" in review, review["tokens"]) == (status, False, ONE_REQUEST)


@pytest.mark.parametrize("turn_ids", [(None, None), ("1", "2")], ids=["by time", "counters"])
def test_a_fork_counts_only_its_own_work(tmp_path, turn_ids):
    parent = CodexFile().turn("Review the diff", "Must Fix: 1", turn_ids[0]).turn(turn_id=turn_ids[0])
    parent.save(tmp_path)
    parent.fork().turn(turn_id=turn_ids[1]).save(tmp_path)
    collection = collected(tmp_path)
    assert ([review["tokens"] for review in collection.reviews], other_tokens(collection)) == ([ONE_REQUEST], 20)


def test_a_thread_counts_once_across_live_archived_and_compressed_copies(tmp_path):
    child = built_in_review(1)
    live = child.save(tmp_path)
    expected = [document.body for document in collected(tmp_path).documents]
    archived = child.save(tmp_path, "archived_sessions")
    archived.with_suffix(".jsonl.zst").write_bytes(zstd.compress(live.read_bytes()))
    assert [document.body for document in collected(tmp_path).documents] == expected
    live.unlink()
    archived.unlink()
    assert [document.body for document in collected(tmp_path).documents] == expected


def test_a_spawned_agent_reviews_by_its_role_or_its_task(tmp_path):
    for role, prompt in ("reviewer", "Look"), ("worker", "Review task 1"), ("worker", "Write task 2"):
        source = {"subagent": {"thread_spawn": {"agent_role": role}}}
        CodexFile(source=source).turn(prompt, json.dumps(review_output())).save(tmp_path)
    assert [review["role"] for review in collected(tmp_path).reviews] == ["reviewer", "worker"]


def test_a_patch_gives_surfaces(tmp_path):
    patch = "*** Begin Patch\n*** Update File: auth/login.py\n+x\n*** End Patch"
    CodexFile().turn().add("response_item", type="custom_tool_call", name="apply_patch", input=patch).save(tmp_path)
    built_in_review().save(tmp_path)
    options = ReadingOptions(surfaces_of=lambda paths: [path.partition("/")[0] for path in paths])
    assert runs_in(collected(tmp_path, options))[0]["surfaces"] == ["auth"]


def test_a_review_that_was_killed_does_not_take_the_next_turn(tmp_path):
    CodexFile().begin("Review the diff").turn(answer="No issues found.").save(tmp_path)
    collection = collected(tmp_path)
    (review,) = collection.reviews
    assert ("found" in review, review["tokens"], other_tokens(collection)) == (False, ONE_REQUEST, 10)


def test_files_that_mark_no_turns(tmp_path):
    def turn(file, prompt, answer):
        file.add("turn_context", model="gpt-5.5").event("user_message", message=prompt)
        return file.count().event("agent_message", message=answer)

    parent = turn(turn(CodexFile(), "Review the diff", "Must Fix: 1"), "Mend it", "Must Fix: 0")
    parent.save(tmp_path)
    turn(parent.fork(), "Try again", "Done.").save(tmp_path)
    collection = collected(tmp_path)
    (review,) = collection.reviews
    assert (review["found"], review["tokens"], other_tokens(collection)) == (1, ONE_REQUEST, 20)
