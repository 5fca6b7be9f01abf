import json
import os

import pytest

from postmortems.transcripts import json_lines
from postmortems.transcripts.files import usual_folders
from tests.transcripts.writers import (
    SECRET,
    ClaudeFile,
    CodexFile,
    built_in_review,
    collected,
    read_sessions,
    review_output,
    runs_in,
    write_lines,
)


def reviewed():
    return ClaudeFile().command("review").say("Must Fix: 1")


def problems_in(root):
    problems = read_sessions(root)[1]
    assert SECRET not in "".join(problems)
    return problems


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data + b'{"type": "user", "message": {"content": "cut o',
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"),
        lambda data: b'{"type": "novel", "message": 3}\n[1]\n' + data,
        lambda data: data.replace(b"Must Fix: 1", b"Half an emoji \\ud83d\\nMust Fix: 1"),
    ],
    ids=["cut off", "from Windows", "unknown lines", "half an emoji"],
)
def test_files_as_they_really_are_give_the_same_and_no_problem(tmp_path, change):
    path = reviewed().save(tmp_path)
    expected = collected(tmp_path).reviews
    path.write_bytes(change(path.read_bytes()))
    assert (collected(tmp_path).reviews, problems_in(tmp_path)) == (expected, [])


def test_a_damaged_line_is_named_and_makes_the_cost_a_lower_bound(tmp_path):
    path = reviewed().save(tmp_path)
    path.write_bytes(f'{{"text": "{SECRET}\n'.encode() + b'{"data":' + b"[" * 100_000 + b"\n" + path.read_bytes())
    (review,) = collected(tmp_path).reviews
    assert (review["found"], review["tokens_lower_bound"]) == (1, True)
    assert problems_in(tmp_path) == [f"{path}: 2 of its lines are damaged, and were skipped"]


def test_a_file_that_cannot_be_read_is_named_and_the_rest_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(json_lines, "MAX_LINE_MB", 1)
    monkeypatch.setattr(json_lines, "MAX_FILE_MB", 2)
    project = reviewed().save(tmp_path).parent
    sessions = built_in_review(1).save(tmp_path).parent
    (project / "binary.jsonl").write_bytes(SECRET.encode() + bytes(range(256)))
    (project / "long.jsonl").write_text("x" * 1_500_000)
    (project / "huge.jsonl").write_text("{}\n" * 700_000)
    (project / "gone.jsonl").symlink_to(tmp_path / "gone")
    os.mkfifo(project / "pipe.jsonl")
    (sessions / "bad.jsonl.zst").write_text(SECRET)
    (sessions / "bomb.jsonl.zst").write_bytes(json_lines.zstd.compress((b" " * 999 + b"\n") * 3000))
    causes = dict(problem.rpartition("/")[2].split(": ") for problem in problems_in(tmp_path))
    assert causes == {
        "binary.jsonl": "it is not JSON Lines",
        "long.jsonl": "it has a line of over 1 MB",
        "huge.jsonl": "it is larger than 2 MB",
        "gone.jsonl": "it is not a file",
        "pipe.jsonl": "it is not a file",
        "bad.jsonl.zst": "its compression is damaged",
        "bomb.jsonl.zst": "it is larger than 2 MB",
    }
    assert len(collected(tmp_path).reviews) == 2


def test_nothing_else_in_an_agents_home_is_read(tmp_path):
    reviewed().save(tmp_path)
    for name in "history.jsonl", ".credentials.json", "todos/one.json", "projects/shop/sessions-index.json":
        write_lines(tmp_path / "claude" / name, [SECRET])
    assert problems_in(tmp_path) == []


def test_the_usual_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    usual = [str(path.relative_to(tmp_path)) for _, path in usual_folders({})]
    assert usual == [".claude/projects", ".config/claude/projects", ".codex/sessions", ".codex/archived_sessions"]
    named = [str(path) for _, path in usual_folders({"CLAUDE_CONFIG_DIR": "/a", "CODEX_HOME": "/b"})]
    assert named == ["/a/projects", "/b/sessions", "/b/archived_sessions"]


CLAUDE_RESULT = {
    "type": "result",
    "subtype": "success",
    "duration_ms": 61_000,
    "result": "Must Fix: 2",
    "session_id": "s1",
    "total_cost_usd": 0.42,
    "usage": {"input_tokens": 1, "output_tokens": 2},
    "modelUsage": {"claude-opus-4-6": {"inputTokens": 5, "outputTokens": 6, "cacheReadInputTokens": 7}},
}


def codex_events(thread_id="t1"):
    return [
        {"type": "thread.started", "thread_id": thread_id},
        {"type": "item.completed", "item": {"type": "command_execution", "aggregated_output": SECRET}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": json.dumps(review_output(1))}},
        {"type": "turn.completed", "usage": {"input_tokens": 50, "cached_input_tokens": 20, "output_tokens": 3}},
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "saved", [json.dumps(CLAUDE_RESULT, indent=2), json.dumps([{"type": "system"}, CLAUDE_RESULT])]
)
def test_the_saved_output_of_claude(tmp_path, saved, encoding):
    (tmp_path / "claude").mkdir()
    (tmp_path / "claude/review.json").write_text(saved, encoding)
    (run,) = runs_in(collected(tmp_path, pr=7))
    (review,) = run["reviews"]
    assert (run["pr"], review["found"], review["cost_usd"], review["wall_clock"]) == (7, 2, 0.42, "61s")
    assert review["tokens"] == {"input": 5, "output": 6, "cache_read": 7, "cache_write": 0}
    assert "list_usd" not in review


def test_the_saved_output_of_codex(tmp_path):
    write_lines(tmp_path / "codex/review.jsonl", codex_events())
    (run,) = runs_in(collected(tmp_path, branch="tax"))
    (review,) = run["reviews"]
    assert (run["branch"], review["lane"], review["found"], review["tokens"]["input"]) == ("tax", "codex", 1, 30)


def test_a_saved_failure_and_a_file_of_something_else(tmp_path):
    write_lines(tmp_path / "codex/failed.jsonl", [*codex_events()[:3], {"type": "turn.failed"}])
    write_lines(tmp_path / "claude/failed.json", [CLAUDE_RESULT | {"is_error": True}])
    write_lines(tmp_path / "claude/package.json", [{"name": SECRET}])
    assert [(row["status"], "found" in row) for row in collected(tmp_path).reviews] == [("failed", False)] * 2
    (problem,) = problems_in(tmp_path)
    assert "package.json: it is neither a transcript nor the output of" in problem


def test_a_saved_output_and_its_transcript_are_one_review(tmp_path):
    transcript = CodexFile().turn()
    transcript.save(tmp_path, "kept")
    write_lines(tmp_path / "codex/review.jsonl", codex_events(transcript.id))
    collection = collected(tmp_path)
    (review,) = collection.reviews
    assert (review["found"], review["model"], review["tokens"]["input"]) == (1, "gpt-5.5", 900)
    assert ["other" in row for row in collection.sums] == [False]


def test_outputs_that_were_appended_to_one_file_are_a_review_each(tmp_path):
    write_lines(tmp_path / "codex/reviews.jsonl", codex_events("t1") + codex_events("t2"))
    write_lines(tmp_path / "claude/reviews.json", [CLAUDE_RESULT, CLAUDE_RESULT | {"session_id": "s2"}])
    assert sorted(row["found"] for row in collected(tmp_path).reviews) == [1, 1, 2, 2]


def test_a_saved_output_and_its_transcript_share_an_id_when_they_are_collected_apart(tmp_path):
    codex = CodexFile(source="exec").turn("Review the diff")
    codex.save(tmp_path / "kept")
    write_lines(tmp_path / "saved/codex/review.jsonl", codex_events(codex.id))
    claude = ClaudeFile().command("review").say(CLAUDE_RESULT["result"])
    claude.lines[0]["entrypoint"] = "sdk-cli"
    claude.save(tmp_path / "kept")
    write_lines(tmp_path / "saved/claude/review.json", [CLAUDE_RESULT | {"session_id": claude.id}])

    def ids(folder, lane):
        (row,) = [row for row in collected(tmp_path / folder).reviews if row["lane"] == lane]
        return {row["id"], *row.get("same_as", [])}

    assert ids("kept", "codex") & ids("saved", "codex")
    assert ids("kept", "claude") & ids("saved", "claude")


def test_a_saved_output_with_an_impossible_date_is_named(tmp_path):
    os.utime(write_lines(tmp_path / "codex/review.jsonl", codex_events()), (0, 0))
    (problem,) = problems_in(tmp_path)
    assert problem.endswith("the date on which it was last changed is impossible")
