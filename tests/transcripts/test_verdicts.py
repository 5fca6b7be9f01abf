import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from postmortems.transcripts.verdicts import read_verdict
from tests.transcripts.writers import FOLDER, SECRET, review_output


def verdict(answer, titles=True):
    return read_verdict(answer, FOLDER, titles)


@pytest.mark.parametrize(
    ("answer", "must_fix"),
    [
        ("It reads well.\n\nMust Fix: 2", 2),
        ("**Must Fix:** 0", 0),
        ("Must Fix: 0\n- I checked the tests\n- and the docs", 0),
        ("**Counts:** Must Fix: 1 · Should Fix: 4\n## Must Fix (1)\n- **MF-1** Tax\n## Should Fix (4)\n- A\n- B", 1),
        ("Must-fix: 1\n\n## Critical\n1. Tax\n2. Lock", 2),
        ("#### Critical (Must Fix)\nNone.\n\n#### Important (Should Fix)\n1. Naming", 0),
        ("#### Critical (Must Fix)\n1. Tax\n   - Why: it doubles\n   - Fix: halve\n#### Minor\n1. Naming", 1),
        ("## 🔴 Critical Issues (3 found)\nSee the file that I wrote.", 3),
        ("### Critical Issues (0)\n\n### Important Issues (2)\n- A\n- B", 0),
        ("### Critical Issues\n**1. Tax**\n- one reason\n- another\n**2. Lock**\nIt leaks.\n### Praise\n- Tidy", 2),
        ("## Critical Issues\n### 1. Tax\n- a\n- b\n### 2. Lock\n#### Fix\n- c\n## Suggestions\n- d", 2),
        ("**Critical:**\n- Tax\n\n**Strengths**\n- Tidy\n- Tested", 1),
        ("Critical:\n- Tax\nMinor:\n- Naming", 1),
        ("## Critical\n- Tax\n## High\n- Lock\n## Medium\n- Naming", 2),
        ("## Critical\n- None\n## High\n- Lock", 1),
        ("Critical: None\nImportant: naming", 0),
        ("### ✅ No Critical Issues\n\n### Minor\n- Naming", 0),
        ("## Blockers\nNo blockers found.", 0),
        ("Summary: 2 critical, 1 minor", 2),
        ("- [P1] Tax is added twice — shop/tax.py:3-4\n  It doubles.\n- [P2] Naming — shop/a.py:1-1", 1),
        ("- [P2] Naming — shop/a.py:1-1", 0),
        ("1. **Critical**: Tax is added twice\n2. **Low**: Naming", 1),
        ("### Code review\n\nFound 3 issues:\n\n1. Tax\n2. Lock\n3. Cursor", 3),
        ("### Code review\n\nNo issues found. Checked for bugs.", 0),
        ("## Critical Issues (1)\r\n- Tax\r\n", 1),
        ("- [P2] Naming\n- Tax is added twice [P1]", 1),
        ("No blockers.\n\n### Tax doubles\n**Severity:** High\n\n### Naming\n**Severity:** Low", 1),
        ("| # | Severity | Finding |\n|---|---|---|\n| 1 | Critical | Tax |\n| 2 | Low | Naming |", 1),
        ("| Severity | Count |\n|---|---|\n| Critical | 2 |\n| Minor | 5 |", 2),
        ("| Severity | Count |\n|---|---|\n| Critical | 0 |\n| Minor | 5 |", 0),
        ("## Critical\n**Tax doubles**\n- It is added in two places\n- Tests miss it\n- So do types", 1),
        ("## Must Fix\n- Tax doubles\n- File: tax.py\n- Evidence: two calls\n- Fix: drop one", 1),
        ("- MF-1: fixed in 3f9c2ab\n- MF-2 is resolved.\n\nMust Fix: 0", 0),
        ("Last time's blocker is gone.\n\nMust Fix: 0", 0),
        ("**Counts:** Must Fix: 0 · Should Fix: 1\n## Must Fix (0)\nNone.\n## Should Fix (1)\n- Naming", 0),
        ("No issues found. The change is small and tested.", 0),
        ('No issues found in style.\n{"findings": [{"title": "Tax", "priority": 1}]}', 1),
        ('[{"file": "a.py", "summary": "Tax"}, {"summary": "Lock", "verdict": "REFUTED"}]', 1),
    ],
)
def test_the_shapes_that_give_a_count(answer, must_fix):
    assert verdict(answer).must_fix == must_fix


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "Looks good to me.",
        "Mostly fine, though the retry worries me.",
        "CHANGES REQUIRED\n\n1. The retry is wrong.\n2. So is the lock.",
        "No issues found in the tests, but the lock leaks.",
        "No issues found. However, I could not open the diff.",
        "No issues found in tax.py.\n- lock.py leaks",
        "No critical issues other than the leak.",
        "## Critical Issues\nThe lock leaks when the write fails.",
        "## Critical Issues",
        "## High\nNone.\n## Critical\nThe lock leaks.",
        "## Minor\n- Naming",
        "## Critical issues fixed since the last pass\n- Tax\n- Lock",
        "## Non-blocking\n- Naming",
        "The critical path is slow.",
        "Must Fix: N",
        pytest.param("-\n" * 90_000 + "Must Fix: 0", id="too many lines"),
        "No issues found.\nThe lock leaks when the write fails.",
        "## Security\nNo issues found.\n## Logic\nTax is added twice.",
        "No critical issues. However, the lock must be fixed before this merges.",
        "Critical: None\n\nOn a second look there is a critical security bug in the login.",
        "## Critical\nNone.\n- Well, the lock leaks",
        "## Critical\nNone. But the lock leaks.",
        "Critical: None\n```\ncode\n\n## High\n- The lock leaks",
        "Tax is added twice.\n\nMigration\n- Required: none",
        '{"findings": [], "overall_correctness": "Incorrect"}',
        "End your answer so:\n```\nMust Fix: 0\n```",
        "> Must Fix: 0",
        '{"findings": [], "overall_correctness": "", "overall_explanation": "The lock may leak."}',
        '{"findings": [], "overall_correctness": "patch is incorrect"}',
        '{"findings": [{"title": "Cut off',
    ],
)
def test_any_other_answer_is_unknown(answer):
    assert not verdict(answer).is_known


@pytest.mark.parametrize(("priorities", "must_fix"), [((), 0), ((2, 3), 0), ((0, 1, 2), 2), ((None,), 1)])
def test_codex_counts_priorities_0_and_1_and_a_finding_with_none(priorities, must_fix):
    answer = json.dumps(review_output(*priorities))
    assert verdict(answer).must_fix == verdict(f"```json\n{answer}\n```").must_fix == must_fix


@pytest.mark.parametrize(
    ("line", "title", "place"),
    [
        ("- **MF-1** Tax is added twice (`shop/tax.py:10`)", "Tax is added twice", "shop/tax.py:10"),
        (f"1. **Tax doubles** (`{FOLDER}/shop/tax.py:3-5`) - {SECRET}", "Tax doubles", "shop/tax.py:3-5"),
        (f"- Tax doubles. It calls {SECRET}", "Tax doubles", ""),
        (f"- Tax doubles: {SECRET}", "Tax doubles", ""),
        (f"- `shop/tax.py:7` — Tax doubles. {SECRET}", "Tax doubles", "shop/tax.py:7"),
        (f"- [tax.py]({FOLDER}/shop/tax.py:7): Tax doubles", "Tax doubles", "shop/tax.py:7"),
        ("- Reads /home/someone/keys/prod.pem at start", "Reads prod.pem at start", "prod.pem"),
        (f'- `total()` hard-codes `key = "{SECRET}"`', "total() hard-codes …", ""),
        (f'- The password "{SECRET}" is committed', "The password … is committed", ""),
        (f"- Sets `password={SECRET}` in code", "Sets password=… in code", ""),
        (f"- Fetches https://me:{SECRET}@example.com/a/b.py unchecked", "Fetches … unchecked", ""),
        ("- Logs AKIAIOSFODNN7EXAMPLE", "Logs …", ""),
        ("- The key sk-live-4eC39HqLyjWDarjtT1zdp7dc is committed", "The key … is committed", ""),
    ],
)
def test_only_a_title_and_a_relative_place_are_kept(line, title, place):
    (finding,) = verdict(f"## Must Fix\n{line}").findings
    assert (finding.title, finding.place) == (title, place)


def test_without_titles_only_the_count_is_kept():
    for answer in "## Must Fix\n- Tax", json.dumps(review_output(1)):
        assert (verdict(answer).findings != (), verdict(answer, titles=False).findings) == (True, ())


@given(st.lists(st.sampled_from(["## Critical", "- ", "1. ", "**", "`", "None", "\n", ": ", "2", "x/y.py", "{", " "])))
def test_no_text_breaks_the_reader_or_names_more_than_it_counts(parts):
    found = verdict("".join(parts))
    assert len(found.findings) <= (found.must_fix or 0)
