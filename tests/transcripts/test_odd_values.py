"""Whatever one field holds, collecting ends, the server takes every document, and no free text is in any."""

import copy
import json

import pytest

from postmortems.parsing.errors import MAX_BYTES
from postmortems.parsing.record import Record
from postmortems.readings import try_reading
from tests.transcripts.test_files import CLAUDE_RESULT, codex_events
from tests.transcripts.writers import (
    SECRET,
    TWO_MUST_FIXES,
    ClaudeFile,
    CodexFile,
    built_in_review,
    collected,
    read_sessions,
    review_output,
    write_lines,
)

ODD_VALUES = [None, -1, 10**10, 10**30, [{}], "0001-01-01T00:00:00+23:00", f"/home/me/{SECRET}/a b: <c>\0"]


def places_in(value):
    """Yield each container in a value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def claude_lines():
    session = ClaudeFile().prompt().dispatch("reviewer", TWO_MUST_FIXES).link(7)
    return session.command("review").say("Must Fix: 1").lines


def codex_lines():
    return built_in_review(1).lines


def parent_lines():
    return CodexFile().event("entered_review_mode").event("exited_review_mode", review_output=review_output(1)).lines


def assert_the_server_takes(documents):
    for document in documents:
        assert len(document.body) < MAX_BYTES
        assert isinstance(try_reading(document.body, None, None), Record), document.body


@pytest.mark.parametrize(
    ("name", "make_lines"),
    [
        ("claude/projects/shop/one.jsonl", claude_lines),
        ("codex/sessions/child.jsonl", codex_lines),
        ("codex/sessions/parent.jsonl", parent_lines),
        ("codex/saved.jsonl", codex_events),
        ("claude/saved.json", lambda: [copy.deepcopy(CLAUDE_RESULT)]),
    ],
)
def test_any_field_may_hold_anything(tmp_path, name, make_lines):
    lines = make_lines()
    documents = {}
    for container, key in list(places_in(lines)):
        usual = container[key]
        for odd in ODD_VALUES:
            container[key] = odd
            write_lines(tmp_path / name, lines)
            documents |= {document.body: document for document in collected(tmp_path, branch="tax").documents}
        container[key] = usual
    assert_the_server_takes(documents.values())
    assert documents
    assert [body for body in documents if SECRET.encode() in body] == []


@pytest.mark.parametrize("odd", [{"output_tokens": "ten"}, {"output_tokens": -1}, {"input_tokens": 10**15}])
def test_a_request_that_cannot_be_read_is_named_and_leaves_a_lower_bound(tmp_path, odd):
    session = ClaudeFile().command("review").say("Looking.", stop_reason="tool_use")
    session.lines[-1]["message"]["usage"] |= odd
    path = session.say("Must Fix: 1").save(tmp_path)
    (review,) = collected(tmp_path).reviews
    assert (review["tokens"]["output"], review["tokens_lower_bound"]) == (10, True)
    assert read_sessions(tmp_path)[1] == [f"{path}: 1 of its lines are damaged, and were skipped"]


def test_free_text_in_place_of_a_name_is_not_even_cached(tmp_path):
    text = f"reviewer of {SECRET}"
    ClaudeFile(model=text).prompt().dispatch(text, "Must Fix: 1", description=text).save(tmp_path)
    codex = CodexFile(source={"subagent": {"thread_spawn": {"agent_role": text}}}).begin()
    codex.add("turn_context", model=text, effort=text).count().save(tmp_path)
    sessions, _ = read_sessions(tmp_path)
    assert [len(session.reviews) for session in sessions] == [1, 1]
    assert SECRET not in repr(sessions)


def test_a_run_with_many_long_titles_is_split_into_documents_that_fit(tmp_path):
    findings = [{"title": "税" * 120, "file": "税" * 190 + ".py"}] * 50
    session = CodexFile()
    for _ in range(20):
        session.turn("Review the diff", json.dumps({"findings": findings}))
    session.save(tmp_path)
    collection = collected(tmp_path)
    assert [len(row["findings"]) for row in collection.reviews] == [50] * 20
    assert_the_server_takes(collection.documents)
