import pytest

from postmortems.parsing import UnreadableError
from postmortems.parsing.errors import MAX_BYTES, MAX_DEPTH, TooLargeError

from .documents import block_run, postmortem, read, run_of


def nested(levels):
    return "zone: 1\nx: " + "[" * (levels - 1) + "]" * (levels - 1)


def test_a_megabyte_is_read_and_a_byte_more_is_not():
    document = postmortem("zone: 1", "Some ordinary words, to fill a line.\n" * 28_000).ljust(MAX_BYTES)
    assert len(document) == 1_048_576
    assert run_of(document).zone == 1
    with pytest.raises(TooLargeError, match="1 MB"):
        read(document + " ")


def test_the_deepest_block_is_read():
    assert block_run(nested(MAX_DEPTH)).zone == 1


@pytest.mark.parametrize(
    ("block", "line", "cause"),
    [
        ("zone: 1\nlanes: dual\nzone: 2", 10, "duplicate key “zone”"),
        ("zone: 1\nZone: 1", 9, "duplicate key “Zone”"),
        ("zone: 1\npasses: {post_pr: 1/3,\n  post-pr: 2/3}", 10, "duplicate key “post-pr”"),
        ("zone: &z 1\neffective_zone: *z", 9, "alias"),
        ("zone: **1**\nlanes: `dual", 9, "remove the Markdown"),
        ("zone: **1", 8, "remove the Markdown"),
        ("zone: 1\npasses: {plan: 1/3", 9, "not valid YAML"),
        ("zone: 1\npasses:\n\tplan: 1/3", 10, "not tabs"),
        ("zone:1\nlanes:dual", 8, "space after the colon"),
        ("zone: 1\nlanes:dual\nqa_findings: 1", 10, "space after the colon"),
        ("zone: 1\nx: é\x07", 9, "not valid YAML"),
        ("zone: 1\n---\nzone: 2", 10, "second YAML document"),
        ("- {zone: 1}\n- {zone: 2}", 8, "one run at a time"),
        pytest.param(nested(MAX_DEPTH + 1), 9, "20 levels", id="too deep"),
        pytest.param("zone: 1\nx: " + "[" * 100_000, 9, "nest", id="far too deep"),
        pytest.param("zone: 1\nx: [" + "a," * 30_000 + "]", 9, "30,000 keys and values", id="too many values"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_unreadable_block_names_its_line(block, line, cause, newline):
    with pytest.raises(UnreadableError, match=f"^line {line}: .*{cause}") as refusal:
        read(postmortem(block).replace("\n", newline))
    assert type(refusal.value) is UnreadableError


def test_front_matter_names_its_line():
    with pytest.raises(UnreadableError, match="line 5: duplicate key “pr”"):
        read("# Postmortem — 4\n\n---\npr: 7\npr: 8\n---\n")


OVER = {
    "100,000 lines": postmortem("zone: 1", "\n" * 100_000),
    "100,000 Markdown elements": postmortem("zone: 1", "# a\n" * 34_000),
    "5,000 cells": "# Postmortem — 4\n## Dial record\n| Dial | Value |\n|---|---|\n" + "| a | b |\n" * 2500,
    "the limit is 500": postmortem("zone: 1\nagents:\n" + "- {role: qa}\n" * 501),
    "the limit is 64": postmortem(
        "reviews:\n" + "".join(f"- {{loop: plan, pass: 1, lane: l{n}}}\n" for n in range(65))
    ),
}


@pytest.mark.parametrize("limit", OVER)
def test_a_refusal_names_the_limit(limit):
    with pytest.raises(UnreadableError, match=limit):
        read(OVER[limit])
