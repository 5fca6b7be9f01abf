"""Counts, choices, names and dates, written in other ways than the format asks."""

import pytest

from postmortems.parsing import address, values
from postmortems.parsing.errors import NotARecordError
from postmortems.parsing.vocabulary import Stage

from .documents import at, block_run, postmortem, read, run_of, table_run

QA = "verifiers: {qa_pass: ran}\nqa_findings: "


def staged(stages, used=3):
    return block_run(f"lanes: single\npasses: {{plan: {used}/25}}\nfindings: {{plan: {{{stages}}}}}")


def counts(run):
    return [run.findings["plan"][stage]["codex"] for stage in Stage]


@pytest.mark.parametrize(
    "names", ["round_1 round_2 round_3", "initial re-review confirm", "0 1 2", "pass0 pass1 pass2", "1st 2nd last"]
)
def test_passes_after_the_first_add_up(names):
    run = staged(", ".join(f"{name}: {{codex: {n}}}" for name, n in zip(names.split(), (4, 2, 1), strict=True)))
    assert (counts(run), run.partial_counts, run.warnings) == ([4, 3], {}, [])


@pytest.mark.parametrize(
    ("later", "count", "missing"),
    [
        ("pass2: {codex: failed}, pass3: {codex: 2}", 2, "failed"),
        ("pass2: {codex: failed}, pass3: {codex: 0}", "failed", None),
        ("pass2: {codex: 2}", 2, "unknown"),
        ("pass2: {codex: 0}", "unknown", None),
        ("later: {codex: 2+}", 2, "unknown"),
        ("later: {codex: at least 2}", 2, "unknown"),
        ("later: {codex: 2 (pass 2 only)}", 2, "unknown"),
        ("later: {codex: 2 (1 of 2 passes)}", 2, "unknown"),
        ("later: {codex: 2 (the others weren't logged)}", 2, "unknown"),
        ("later: {codex: 2 (pass 3 crashed)}", 2, "failed"),
        ("later: {codex: 0 (last pass only)}", "unknown", None),
        ("later: {codex: 2 (by the light of the moon)}", 2, None),
        ("later: {codex: 0, note: the logs were eaten}", "unknown", None),
    ],
)
def test_a_count_of_a_part_of_the_passes(later, count, missing):
    run = staged(f"pass1: {{codex: 1}}, {later}")
    assert (counts(run)[1], run.missing_part("plan", Stage.LATER, "codex"), len(run.warnings)) == (count, missing, 1)


def test_a_count_that_names_all_its_passes_is_whole():
    run = staged("pass1: {codex: 1}, later: {codex: 2 (passes 2-3)}")
    assert (run.partial_counts, run.warnings) == ({}, [])


def test_a_larger_count_or_a_correction_ends_a_partial_one():
    partial = postmortem(f"{QA}2+")
    assert run_of(partial).partial_counts == {"qa_findings": "unknown"}
    assert run_of(partial, postmortem(f"{QA}3")).partial_counts == {}
    assert run_of(partial, corrections={"qa_findings": 2}).partial_counts == {}


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ("2 critical, 1 high, 4 low", 3),
        ("1 blocker + 2 major", 3),
        ("1×P0 / 2×P1 / 5×P3", 3),
        ("'P0: 1, P1: 2, P2: 1'", 3),
        ("{p0: 1, p1: 2}", 3),
        ("3 Must Fix (1 P0, 2 P1)", 3),
        ("3 (1 P0)", 3),
        ("4 (1 critical, 2 high, 1 nit)", 3),
        ("5 (3 MF + 2 SF)", 3),
        ("2 (both nits)", 0),
        ("2 (P3)", 0),
        ("3 (2 SF, 1 nit)", 0),
        ("0 P0, 0 P1, 2 P3", 0),
        ("0 (tokens not measured)", 0),
    ],
)
def test_counts_by_severity(written, count):
    run = block_run(QA + written)
    assert (run.qa_findings, run.warnings) == (count, [])


@pytest.mark.parametrize(
    ("setting", "count"),
    [
        ("ran (stopped at its turn limit)", "failed"),
        ("ran (got as far as the login page)", "unknown"),
        ("ran  # against last week's build", "unknown"),
        ("{status: ran, note: half of it}", "unknown"),
        ("sort of", "unknown"),
    ],
)
def test_words_on_a_verifier_never_leave_a_clean_zero(setting, count):
    clean = block_run(f"verifiers:\n  a11y: {setting}\na11y_findings: 0")
    assert (at(clean, "a11y_findings"), "no answer" in clean.warnings[-1]) == (count, True)
    hit = block_run(f"verifiers:\n  a11y: {setting}\na11y_findings: 2")
    assert (at(hit, "a11y_findings"), "still count" in hit.warnings[-1]) == (2, True)


def test_a_comment_beside_a_zero_must_be_understood_but_a_heading_need_not():
    assert block_run(f"{QA}0  # nobody looked at it").qa_findings == "unknown"
    assert block_run(QA.replace("\n", "\n# Results of the browser session\n") + "0").qa_findings == 0


@pytest.mark.parametrize(
    ("cell", "settled"),
    [("2 → 0 (went sideways)", [2, "unknown"]), ("3 (2 MF, 1 nit) → 0", [2, 0]), ("2 → 0 (2 Must Fix fixed)", [2, 0])],
)
def test_remarks_in_a_series(cell, settled):
    assert counts(table_run("lanes | single", "plan passes | 2/3", f"plan Must Fixes | {cell}")) == settled


@pytest.mark.parametrize(
    "rows",
    [
        ["tokens | Codex 800k · Claude 200k"],
        ["tokens | 1M (Codex: 800,000; Claude: 200,000)"],
        ["Total tokens | 800k Codex + 200k Claude = 1M"],
        ["Codex tokens | 800k", "Claude tokens | 200k"],
        ["tokens (Codex) | 800k", "tokens (Claude) | 200k", "tokens (total) | 1.0M"],
    ],
)
def test_tokens_by_source_in_a_table(rows):
    run = table_run("zone | 1", *rows)
    tokens = run.tokens
    assert (tokens.total, tokens.lower_bound, tokens.sources) == (10**6, False, {"codex": 800_000, "claude": 200_000})
    assert run.warnings == []


def test_other_numbers_beside_a_total_are_no_sources():
    tokens = table_run("zone | 1", "tokens | 900k (3 sessions, 2 retries)").tokens
    assert (tokens.total, tokens.sources) == (900_000, {})


@pytest.mark.parametrize(
    "opening",
    ["```\n---\npr: 9\n---\n```", "~~~yaml\ntype: postmortem\npr: 9\n~~~", "# Postmortem — 8\n\n```yml\npr: 9\n```"],
)
def test_front_matter_in_a_fence(opening):
    run = run_of(f"{opening}\n\n## Dial record\n```yaml\nzone: 1\n```")
    assert (run.key, run.zone, run.warnings) == ("acme/shop#9", 1, [])


def test_an_example_of_front_matter_further_down_is_not_read():
    assert run_of("# Postmortem — 8\n\n## Notes\n```\n---\npr: 9\n---\n```\n## End").key == "acme/shop:8"


@pytest.mark.parametrize(
    "text",
    [
        "# Postmortem template\n\n## Goal\n<what was asked>",
        "# Postmortem — {{item}}\n\nFill in each section.",
        "# Wrap-up — example\n\n**PR:** <link>\n\n## Goal\n[two lines]\n\n## Acceptance\nTODO",
        "---\ntype: postmortem\nitem: <id>\n---\n# Postmortem — sample",
    ],
)
def test_a_blank_template_with_no_dial_block(text):
    with pytest.raises(NotARecordError, match="template"):
        read(text)


def test_a_run_with_sections_left_unfilled_is_still_a_run():
    assert run_of("# Postmortem — 40\n\n## Goal\n<what was asked>\n\n## Acceptance\nTBD").key == "acme/shop:40"


@pytest.mark.parametrize(
    ("text", "reverted"),
    [
        ("Merged after rework; rolled back two days later.", True),
        ("Merged as-is.\n\nThe lead reverted it the next morning.", True),
        ("Merged as-is, but had to be backed out.", True),
        ("Merged as-is (reverted in #12).", True),
        ("Merged after rework (2 commits) and later undone.", True),
        ("Reverted.", True),
        ("Merged as-is.", False),
        ("Merged as-is, and not reverted.", False),
        ("Merged as-is. Reverted: no", False),
        ("Merged as-is; it can be reverted safely.", False),
        ("Merged after rework: one commit was reverted.", False),
        ("Merged after rework, which reverted the rename.", False),
        ("- [x] Merged as-is\n- [ ] Reverted", False),
        ("", None),
    ],
)
def test_reverted(text, reverted):
    run = run_of(postmortem("zone: 1", f"## Acceptance\n{text}"))
    assert (run.reverted, run.warnings) == (reverted, [])


def test_the_block_may_say_that_it_was_reverted():
    assert block_run("zone: 1\nreverted: yes (#12)").reverted is True
    assert block_run("zone: 1\nacceptance: merged_as_is, then reverted").reverted is True


@pytest.mark.parametrize(
    ("judgment", "acceptance", "is_marked"),
    [
        ("~~overdone~~ / ~~right-sized~~ / underdone", "~~Merged as-is~~ Rejected", True),
        ("☐ overdone ☐ right-sized ☑ underdone", "( ) merged as-is (x) rejected", True),
        ("overdone | right-sized | **underdone**", "merged as-is / merged after rework / **rejected**", True),
        ("- overdone\n- **underdone**", "* <del>Merged as-is</del>\n* Rejected", True),
        ("[ ] overdone: too many passes\n[X] underdone", "- [ ] Merged after rework (2 commits)\n- [x] Rejected", True),
        ("- [ ] overdone\n- [ ] underdone", "- [ ] Merged as-is\n- [ ] Rejected", False),
        ("- overdone\n- right-sized\n- underdone", "1. Merged as-is\n2. Merged after rework\n3. Rejected", False),
        ("overdone, right-sized, underdone", "Merged as-is | merged after rework | rejected", False),
        ("overdone or underdone", "Merged as-is or rejected", False),
    ],
)
def test_only_a_marked_choice_is_an_answer(judgment, acceptance, is_marked):
    run = run_of(postmortem("zone: 1", f"## Judgment\n{judgment}\n\n## Acceptance\n{acceptance}"))
    answers = (run.judgment and run.judgment.verdict, run.acceptance)
    assert (answers, run.warnings) == (("underdone", "rejected") if is_marked else (None, None), [])


@pytest.mark.parametrize(
    "second",
    ['```json\n{"tokens": 9}\n```', "| Dial | Value |\n|---|---|\n| zone | 2 |", "## Update\n```\nzone: 2\n```"],
)
def test_a_second_block_gets_a_warning(second):
    run = run_of(postmortem("zone: 1", second))
    assert (run.zone, run.warnings) == (1, ["There are two dial blocks. Only the one on line 8 was read."])


def test_keys_in_camel_case():
    run = run_of(
        '{"PullRequest": 3, "effectiveZone": 1, "prSize": {"filesChanged": 2}, "passes": {"postPR": "1/1"},'
        '"findings": {"postPr": {"firstPass": {"codex": 1}}}, "verifiers": {"qaPass": "ran"},'
        '"tokens": {"codex": {"byRole": {"codeReviewer": 9}}}, "agents": [{"wallClock": "1m"}]}'
    )
    assert (run.pr, run.effective_zone, run.pr_size.files_changed, run.extra) == (3, 1, 2, {})
    assert (at(run, "findings.post_pr.pass1.codex"), run.tokens.by_role[0].role) == (1, "code_reviewer")


@pytest.mark.parametrize(
    ("written", "item"),
    [
        *[(text, "4.2") for text in ("4.2", "Epic 4.2", "#4.2", "4.2 (carts)", "4.2 Saved carts")],
        *[(text, text) for text in ("4.10", "4.2.1", "4-2", "500-page", "500-retries")],
        *[(text, "4") for text in ("4", "4.", "4.0", "4: carts", "#4-carts", "https://x.example/issues/4#top")],
    ],
)
def test_items(written, item):
    assert address.item(written) == item


def test_an_item_with_a_dot_may_stand_in_a_title():
    assert read("# Postmortem — 4.2").address.key == "acme/shop:4.2"


def test_items_that_only_share_a_number_merge_with_a_warning():
    assert "merged" in run_of("zone: 1\nitem: 500 page", "zone: 1\nitem: 500 retries").warnings[0]
    assert run_of("zone: 1\nitem: 500 page", "zone: 1\nitem: '#500'").warnings == []


@pytest.mark.parametrize(
    "written", ["ui | money", "UI & Money", "ui money", "ui · money", "[ui/money]", "{ui: yes, money: true, auth: no}"]
)
def test_surfaces(written):
    run = block_run(f"zone: 1\nsurfaces: {written}")
    assert (run.surfaces, run.warnings) == (["money", "ui"], [])


def test_a_surface_that_is_not_known_gets_a_warning():
    run = block_run("zone: 1\nsurfaces: [prod config, billing, mony]")
    assert (run.surfaces, run.warnings[0].endswith(": mony.")) == (["billing", "mony", "prod_config"], True)


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2026-07-19 20:00 (GMT+5:30)", "2026-07-19T20:00:00+05:30"),
        ("2026-07-19T20:00 [-08:00]", "2026-07-19T20:00:00-08:00"),
        ("19 July 2026 8pm PDT (UTC−7)", "2026-07-19T20:00:00-07:00"),
        ("2026-07-19 20:00 (UTC)", "2026-07-19T20:00:00Z"),
        ("2026-07-19 20:00 (Asia/Tokyo)", "2026-07-19T20:00:00+09:00"),
        ("2026-07-19T20:00:00Z (13:00 PDT)", "2026-07-19T20:00:00Z"),
        ("2026-07-19 20:00 (after the last pass)", "2026-07-19T20:00:00"),
        ("2026-07-19 (UTC-8)", "2026-07-19"),
        ("2026-07-19 20:00 (CST)", None),
    ],
)
def test_an_offset_in_brackets(written, moment):
    run = block_run(f"zone: 1\nfinished_at: {written}")
    assert (run.finished_at, bool(run.warnings)) == (moment, moment is None)


@pytest.mark.parametrize("written", ["bug fix", "bug_fix", "Bug-Fix"])
def test_a_change_type_has_one_spelling(written):
    assert block_run(f"zone: 1\nchange_type: {written}").change_type == values.change_type(written) == "bug-fix"
