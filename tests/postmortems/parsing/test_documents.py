import json
import textwrap

import pytest

from postmortems.parsing import UnreadableError, read_document
from postmortems.parsing.errors import NoRepositoryError, NotARecordError

from .documents import postmortem, read, run_of, sample

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no-break spaces": lambda text: text.replace(": ", ":\u00a0"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "indented": lambda text: textwrap.indent(text, "    "),
    "coloured": lambda text: "\n".join(f"\x1b[32m{line}\x1b[0m" for line in text.split("\n")),
    "in a markdown fence": lambda text: f"````markdown\n{text}````\n",
}
BLOCK = {"pr": 7, "zone": 1, "wall_clock": "2:13", "deviations": "none"}


@pytest.mark.parametrize("number", [1, 3, 6, 7])
@pytest.mark.parametrize("way", SAVED)
def test_how_a_file_was_saved_changes_nothing(number, way):
    assert run_of(SAVED[way](sample(number))) == run_of(sample(number))


def test_another_encoding_is_refused_by_name():
    with pytest.raises(UnreadableError, match="line 2: the text is not UTF-8"):
        read("pr: 7\nitem: café\n".encode("cp1252"))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(BLOCK),
        json.dumps(BLOCK | {"pr": 7.0, "note": "🎉"}, indent="\t"),
        "// exported\n" + json.dumps(BLOCK, indent=2),
        "pr: #7\nzone: 1\nwall_clock: 2:13",
        "---\npr: 7\nzone: 1\nwall_clock: 2:13\n...\n",
        "dial_record: {pr: #7, zone: 1, wall_clock: 2:13}",
        "```yaml\npr: 7\nzone: 1\nwall_clock: 2:13\n```",
        "**PR:** #7\n\n## Dial record\n~~~\nzone: 1\nwall_clock: 2:13\n",
        "**PR:** #7\n\n**Dial record**\n\n```\nzone: 1\nwall_clock: 2:13\n```",
        "<details><summary>More</summary>\n\n## Dial record\n```\npr: 7\nzone: 1\nwall_clock: 2:13\n```\n</details>",
        "> ## Dial record\n> ```\n> zone: 3\n> ```\n\n## Dial record\n```\npr: 7\nzone: 1\nwall_clock: 2:13\n```",
        "- " * 30 + "deep\n\n## Dial record\n```\npr: 7\nzone: 1\nwall_clock: 2:13\n```",
    ],
)
def test_where_a_block_may_stand(text):
    run = run_of(text)
    assert (run.key, run.zone, run.wall_clock_s, run.warnings) == ("acme/shop#7", 1, 7980, [])


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("zone: 1\npr: https://github.com/Big/Store/pull/8/files", "big/store#8"),
        ("zone: 1\npr: big/store#8", "big/store#8"),
        ("zone: 1\npr: 8\nrepo: git@github.com:big/store.git", "big/store#8"),
        ("zone: 1\npr: 8\nrun: Second Attempt", "acme/shop#8/second-attempt"),
        ("zone: 1\nitem: #358", "acme/shop:358"),
        ("zone: 1\nitem: Epic 358", "acme/shop:358"),
        ("zone: 1\nitem: 358 (slash-commands)\npr: none", "acme/shop:358"),
        ("zone: 1\nitem: Refunds.", "acme/shop:refunds"),
        ("# Wrap-Up Report - 40", "acme/shop:40"),
        ("# Post Mortem: `faq` (ops-only)", "acme/shop:faq"),
        ("# Postmortem follow-up — 40", "acme/shop:40"),
        ("# Postmortem: 500 errors on login\n\n**Item:** #31", "acme/shop:31"),
        ("# Postmortem — 2026-07-21\n\n**Work item:** #31", "acme/shop:31"),
        ("# Postmortem — 40\n\n**Item:** #31", "acme/shop:31"),
        ("# Postmortem — #40: 500 errors on login", "acme/shop:40"),
        ("# Postmortem — Epic 40 (ops-only)", "acme/shop:40"),
        ("# Postmortem — ENG-40", "acme/shop:eng-40"),
        ("zone: 1\nitem: 2026-07-21-login", "acme/shop:2026-07-21-login"),
        ("# Postmortem\n\n**Item:** 40", "acme/shop:40"),
        ("# Postmortem\n\n**Item:** 40 · **PR:** [#41](https://github.com/big/store/pull/41)", "big/store#41"),
        ("---\ntype: postmortem\npr: unknown\n---\n**PR:** #41", "acme/shop#41"),
    ],
)
def test_which_run_a_document_is_about(text, key):
    assert read(text).address.key == key


def test_a_document_needs_a_repository():
    with pytest.raises(NoRepositoryError):
        read("pr: 7\nzone: 1", repo=None)


@pytest.mark.parametrize("subject", ["500 errors on login", "2026-07-21", "21 July 2026", "20260721", "flaky tests"])
def test_a_title_that_describes_the_run_names_no_item(subject):
    assert run_of(f"# Postmortem: {subject}\n\n**PR:** #41").item is None
    with pytest.raises(UnreadableError, match="neither a pull request nor an item"):
        read(f"# Postmortem: {subject}")


def test_a_document_needs_a_pull_request_or_an_item():
    with pytest.raises(UnreadableError, match="neither a pull request nor an item"):
        read("zone: 1")


def test_a_block_that_contradicts_its_front_matter_wins_with_a_warning():
    run = run_of(postmortem("pr: 8\nzone: 1"))
    assert run.pr == 8
    assert "“7” in the front matter" in run.warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("Thanks, looks good.", "not a postmortem"),
        ("---\ntype: plan\nitem: 40\nzone: 1\n---\n# Plan\n", "not a postmortem"),
        ("---\nitem: 40\nzone: 1\n---\n# Saved carts\n\nLet people save a cart.\n", "not a postmortem"),
        (sample(10), "quotation"),
        ("## Proposal verdicts\n\n" + postmortem("zone: 1"), "Proposal verdicts"),
        (postmortem("zone: <0-3>\nlanes: <single | dual>"), "template"),
        (sample(1).replace("\n", ""), "--data-binary"),
    ],
)
def test_what_is_not_a_record(text, cause):
    with pytest.raises(NotARecordError, match=cause):
        read(text)


def test_utf16_with_no_mark_is_refused_for_its_encoding():
    with pytest.raises(UnreadableError, match="UTF-8"):
        read_document("pr: acme/shop#1\nzone: 1\n".encode("utf-16-le"))


def test_generic_types_in_a_broken_block_do_not_make_it_the_template():
    with pytest.raises(UnreadableError, match="line 4: duplicate key"):
        read_document(b"pr: acme/shop#1\nnote: List<A>, Set<B> and Map<C>\nzone: 1\nzone: 2\n")
