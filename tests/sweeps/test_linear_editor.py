"""A record gives the same run after Linear's editor has rewritten it, or else waits in the inbox with the cause."""

from datetime import timedelta

import pytest

from dialboard.intake import feed_status, feeds
from postmortems.decisions import decide
from postmortems.models import Decision, Document, Part, StoredRun
from postmortems.parsing import UnreadableError
from postmortems.sources.linear_markdown import LOST_INDENTATION, as_written
from tests.support import SHARED, block, needs_shared, run_of
from tests.sweeps.acts import found, postmortem, states, sweep
from tests.sweeps.linear_editor import through_the_editor

FRONT = """\
---
type: postmortem
item: ENG-40
pr: https://github.com/acme/web_shop/pull/41
finished_at: 2026-07-21T14:05:00Z
surfaces: [prod_config, ui]
---"""
STORY = """\
# Postmortem — saved carts

## What happened

The cart_total was ~2 cents off [twice], as NOTES.md says."""
DIALS = """\
## Dial record

```yaml
zone: 1
lanes: dual
passes: {plan: 1/3, post_pr: 1/3}
findings: {plan: {pass1: {codex: 0, claude: 0}}, post_pr: {pass1: {codex: 0, claude: 3}}}
verifiers: {frontend: skipped, qa_pass: ran}
qa_findings: 2
```"""
TABLE = "## Dial record\n\n| Dial | Value |\n|---|---|\n| zone | 1 |\n| qa_findings | 2 |"
ENDING = "## Acceptance\n\nMerged as-is."
RECORD = "\n\n".join([FRONT, STORY, DIALS, "Judgment: **overdone**.", ENDING])
LINE_BREAKS = pytest.mark.parametrize("line_break", ["\n", " ", "\\\n"], ids=["kept", "joined", "hard"])


@pytest.fixture
def team(rebuildable, linear):
    linear.page_size = 2
    return feeds.add_feed("linear", "ENG", "acme/shop")[0]


def gist(run):
    verdict = run.judgment and run.judgment.verdict
    return run.key, run.zone, run.surfaces, run.findings, run.qa_findings, run.acceptance, verdict


def the_gist():
    return gist(StoredRun.objects.get().run)


def marked(*parts):
    for number, part in enumerate(parts, 1):
        yield f'<!-- ORCHESTRA-ARTIFACT path="postmortem.md" part={number}/{len(parts)} -->\n{part}'


def cut_before(text, line):
    before, found_line, after = text.partition(f"\n{line}")
    return before, found_line[1:] + after


def test_the_stand_in_rewrites_a_comment_as_linear_does():
    body = through_the_editor(f"<!-- a marker -->\n{RECORD}", " ")
    assert body.startswith("---\n\n## type: postmortem item: [ENG-40](https://linear.app/")
    assert "(<https://github.com/acme/web_shop/pull/41>)" in body
    assert "surfaces: \\[prod\\_config, ui\\]" in body


@LINE_BREAKS
def test_a_whole_record_comes_back_as_it_was_written(linear, team, line_break):
    linear.line_break = line_break
    linear.comment(f'<!-- ORCHESTRA-ARTIFACT path="postmortem.md" -->\n{RECORD}')
    sweep(team)
    assert bytes(Document.objects.get().body).decode() == RECORD
    assert list(found()) == [41]
    assert StoredRun.objects.get().repo == "acme/web_shop"


@LINE_BREAKS
@pytest.mark.parametrize(
    "text",
    [
        RECORD.replace("surfaces: [prod_config, ui]", "surfaces:\n  - prod_config\n  - ui"),
        RECORD.replace("item: ENG-40", "item: ENG-40\n\ntitle: 'Carts: saved'"),
        f"The run is over.\n\n{RECORD}",
        f"# Postmortem\n\n{FRONT}\n\n{DIALS}\n\n---\n\n## Judgment: overdone",
        f"# Wrap-up\n\n**PR:** <https://github.com/acme/web_shop/pull/41>\n\n{TABLE}\n| surfaces | [prod_config] |",
        "pr: https://github.com/acme/web_shop/pull/41\nzone: 1\nsurfaces: [ui]\n"
        "findings: {post_pr: {pass1: {codex: 2}}}\nqa_findings: 2",
    ],
    ids=["list", "paragraphs", "preamble", "title first", "table", "bare"],
)
def test_other_forms_give_the_same_run(text, line_break):
    assert gist(run_of(as_written(through_the_editor(text, line_break)))) == gist(run_of(text))


def test_front_matter_that_comes_back_as_code_is_read():
    as_code = RECORD.replace("---", "```yaml", 1).replace("---", "```", 1)
    assert as_written(as_code) == RECORD


def test_code_is_left_as_it_is():
    text = "See `a\\_b`.\n\n```\n* [x](<http://x>) \\_\n```"
    assert as_written(text) == text


@needs_shared
@LINE_BREAKS
def test_the_reference_postmortems_give_the_same_facts(line_break):
    texts = [path.read_text() for path in sorted((SHARED / "records").glob("*.md"))]
    postmortems = [text for text in texts if "type: postmortem" in text and "```yaml" in text]
    assert postmortems
    for text in postmortems:
        assert reading(as_written(through_the_editor(text, line_break))) == reading(text)


def reading(text):
    try:
        run = run_of(text)
    except UnreadableError as error:
        return error.cause
    return gist(run)


@pytest.mark.parametrize(
    "cuts",
    [
        ["# Postmortem"],
        ["## What happened"],
        ["The cart_total"],
        ["## Dial record"],
        ["```yaml"],
        ["zone: 1"],
        ["findings:"],
        ["qa_findings"],
        ["```\n\nJudgment"],
        ["Judgment"],
        ["## Acceptance"],
        ["## What happened", "lanes:", "verifiers:", "## Acceptance"],
    ],
    ids=str,
)
@pytest.mark.parametrize("swept_between", [False, True])
def test_parts_are_joined_although_their_markers_are_gone(linear, team, cuts, swept_between):
    parts = [RECORD]
    for line in cuts:
        parts[-1:] = cut_before(parts[-1], line)
    for part in marked(*parts):
        linear.comment(part)
        if swept_between:
            sweep(team)
    swept = sweep(team)
    assert the_gist() == gist(run_of(RECORD))
    assert (states().count("read"), list(feed_status.remarks(swept))) == (1, [])
    if not swept_between:
        assert states() == ["read"]


@pytest.mark.parametrize("line", ["  plan: 1/1", "  post_pr: 1/1", "findings:", "      codex: 0", "  qa_pass"])
def test_a_cut_that_loses_indentation_waits_in_the_inbox_and_is_no_clean_run(linear, team, line):
    for part in marked(*cut_before(postmortem(), line)):
        linear.comment(part)
    sweep(team)
    document = Document.objects.get()
    assert (found(), document.state) == ({}, "unreadable")
    assert bytes(document.body).decode().split("\n")[document.line - 1] == LOST_INDENTATION


def test_a_dial_table_that_is_cut_between_rows_is_joined(linear, team):
    table = f"# Wrap-up\n\n**PR:** #41\n\n{TABLE}"
    for part in marked(*cut_before(table, "| qa_findings")):
        linear.comment(part)
    sweep(team)
    assert (found(), states()) == ({41: 2}, ["read"])


def test_a_nested_block_with_no_fence_waits_in_the_inbox(linear, team):
    linear.comment(block())
    sweep(team)
    assert (found(), states()) == ({}, ["unreadable"])
    assert LOST_INDENTATION in bytes(Document.objects.get().body).decode()


@pytest.mark.parametrize("cut", ["## Dial record", "findings:"])
def test_a_marker_in_plain_sight_joins_parts_in_any_order(linear, team, cut):
    first, second = cut_before(RECORD, cut)
    linear.comment(f"`ORCHESTRA-ARTIFACT path=postmortem.md part=2/2`\n\n{second}")
    linear.comment(f"ORCHESTRA-ARTIFACT path=postmortem.md part=1/2\n\n{first}")
    sweep(team)
    assert (the_gist(), states()) == (gist(run_of(RECORD)), ["read"])


def test_an_edit_to_either_part_replaces_the_whole(linear, team):
    texts = cut_before(RECORD, "## Dial record")
    first, second = [linear.comment(text) for text in texts]
    for _ in range(2):
        linear.comment("Thanks.")
    sweep(team)
    linear.edit(second, texts[1].replace("qa_findings: 2", "qa_findings: 5"))
    sweep(team)
    assert found() == {41: 5}
    linear.edit(first, texts[0].replace("pull/41", "pull/42"))
    sweep(team)
    assert found() == {42: 5}
    linear.edit(second, "Withdrawn.")
    sweep(team)
    assert found() == {42: "unknown"}


@pytest.mark.parametrize(
    "other", ["Thanks.", "note: I will look", "## Status\n\nDeployed.", "# Plan\n\n## Acceptance\n\nTests pass."]
)
def test_the_authors_next_comment_is_neither_joined_nor_kept(linear, team, other):
    linear.comment(postmortem())
    linear.comment(other)
    sweep(team)
    for model in (Document, Part):
        assert bytes(model.objects.get().body).decode() == postmortem()


@pytest.mark.parametrize(
    "second", [postmortem(2), postmortem(2).partition("\n\n")[2], "pr: 2\nzone: 3\nqa_findings: 0"]
)
def test_the_authors_next_record_stands_alone(linear, team, second):
    linear.comment(postmortem(1, qa_findings=1))
    linear.comment(second)
    sweep(team)
    assert found() == {1: 1, 2: 0}


@pytest.mark.parametrize("differs", ["author", "issue", "time"])
def test_no_part_is_taken_from_another_author_or_issue_or_from_much_later(linear, team, differs):
    first, second = cut_before(RECORD, "## Acceptance")
    linear.comment(first)
    if differs == "time":
        linear.now += timedelta(hours=2)
    linear.comment(second, **{"author": {"app": "Mallory"}, "issue": {"on": "ENG-7"}, "time": {}}[differs])
    sweep(team)
    assert bytes(Document.objects.get().body).decode() == first.strip()


def test_no_part_of_a_deleted_run_comes_back(linear, team):
    first, second = cut_before(RECORD, "## Dial record")
    comments = [linear.comment(first), linear.comment(second)]
    sweep(team)
    run_id = StoredRun.objects.get().pk
    decide(run_id, Decision.Action.DELETE, by="ada", reason="it held a secret")
    linear.edit(comments[1], f"{second}\n\nMore.")
    sweep(team)
    sweep(team, from_the_start=True)
    assert found() == {}
    assert not any(stored.body for stored in [*Document.objects.all(), *Part.objects.all()])
    decide(run_id, Decision.Action.ALLOW, by="ada", reason="it is clean now")
    sweep(team, from_the_start=True)
    assert found() == {41: 2}
