"""Findings in a review's body or a summary. The layouts are the bots', and the findings are made up."""

import pytest

from tests.bots.pull import CLAUDE, CODEX, COPILOT, FIRST, GREPTILE, QODO, RABBIT, SECOND, Pull, fold, quoted

COPILOT_CLEAN = "Copilot reviewed 2 out of 2 changed files in this pull request and generated no comments.\n\n"


def listed(pull):
    return [(each.path, each.first_line, each.last_line, each.title, each.must_fix) for each in pull.findings()]


def test_coderabbit_lists_findings_outside_the_diff_and_nitpicks_but_not_duplicates_or_praise():
    outside = "`40-44`: _⚠️ Potential issue_ | _🟠 Major_\n\n**The lock leaks.**\n\nIt is held on errors.\n\n"
    outside += fold("Proposed fix", "`1-2`: **Not a finding.**")
    nitpicks = "`3-3`: **Sort the imports.**\n\nThey drift.\n\n---\n\n`9`: **Name the constant.** It is used twice."
    body = (
        "**Actionable comments posted: 0**\n\n> [!CAUTION]\n"
        + quoted(fold("⚠️ Outside diff range comments (1)", fold("shop/lock.py (1)", outside)))
        + "\n"
        + fold("♻️ Duplicate comments (1)", fold("shop/old.py (1)", "`5-6`: **Said before.**"))
        + fold("🧹 Nitpick comments (2)", fold("app/(shop)/page.tsx (2)", nitpicks))
        + fold("📜 Review details", fold("🔇 Additional comments (1)", fold("shop/ok.py (1)", "`7-8`: **Good.**")))
    )
    pull = Pull().review(RABBIT, body)
    assert listed(pull) == [
        ("shop/lock.py", 40, 44, "The lock leaks.", True),
        ("app/(shop)/page.tsx", 3, 3, "Sort the imports.", False),
        ("app/(shop)/page.tsx", 9, 9, "Name the constant.", False),
    ]
    assert [each.text for each in pull.findings()] == ["It is held on errors.", "They drift.", "It is used twice."]
    assert not pull.reviews()[0].partial


def test_coderabbits_newest_layout():
    icon = '<picture><img src="i.svg" alt=""></picture>'
    outside = (
        f"<dl>\n<dd>\n<br>\n\n`shop/mail.py:14`\n**{icon} Major** · **Security**\n\n**Escape the name.** It is HTML."
    )
    minor = f"`20-21`: **{icon} Minor** · **Style**\n\n**Say which file.**\n\nThe error is vague."
    body = quoted(
        "[!CAUTION]\n**⚠️ Outside diff range comments (1)**\n" + fold("<strong>Major</strong> · Escape", outside)
    )
    body += "\n" + fold(f"{icon} Minor comments: 1", fold("shop/load.py: 1", minor))
    assert listed(Pull().review(RABBIT, body)) == [
        ("shop/mail.py", 14, 14, "Escape the name.", True),
        ("shop/load.py", 20, 21, "Say which file.", False),
    ]


ENTRIES = (
    "**shop/tax.py:12**\n* The rate is stale. Reload it.\n```\n**a.py:1**\n```\n**shop/cart.py:3**\n* It can be empty."
)


@pytest.mark.parametrize(
    "section",
    [
        fold("Comments suppressed due to low confidence (2)", ENTRIES),
        fold("Suppressed comments (2)", ENTRIES),
        fold("Previously missed (2)", ENTRIES),
        fold(
            "Review details",
            f"### Suppressed comments (2)\n**Previously missed (1)**\n{ENTRIES}\n- **Files reviewed:** 2",
        ),
    ],
)
def test_copilots_body_findings_count_beside_no_comments(section):
    pull = Pull().review(COPILOT, COPILOT_CLEAN + section)
    assert listed(pull) == [
        ("shop/tax.py", 12, 12, "The rate is stale.", True),
        ("shop/cart.py", 3, 3, "It can be empty.", True),
    ]
    assert pull.findings()[1].text == "It can be empty."
    assert not pull.reviews()[0].partial


def test_copilots_folded_findings_have_a_severity():
    entry = fold(
        '<picture><img src="low-v2.svg" alt="Low"></picture> Trim the name', "`shop/\u200bform.py:8`\n\nSpaces stay."
    )
    pull = Pull().review(COPILOT, "**Findings:** None\n\n" + fold("<strong>Previously missed (1)</strong>", entry))
    assert listed(pull) == [("shop/form.py", 8, 8, "Trim the name", False)]


def test_a_list_that_cannot_be_read_is_never_clean():
    pull = Pull().review(COPILOT, COPILOT_CLEAN + fold("Suppressed comments (2)", "In a layout that nobody knows."))
    assert pull.outcomes() == [("copilot", "unknown", 0)]
    (review,) = pull.inline("Copilot", "The rate is stale.").reviews()
    assert (review.answer, len(review.findings), review.partial) == ("ok", 1, True)


def test_a_very_long_list_is_a_lower_bound():
    entries = "".join(f"**a.py:{line}**\n* Wrong.\n" for line in range(1, 301))
    (review,) = Pull().review(COPILOT, fold("Suppressed comments (300)", entries)).reviews()
    assert (len(review.findings), review.partial) == (200, True)
    assert len({finding.id for finding in review.findings}) == 200


def codex_entry(place, level, title):
    badge = f"<sub><sub>![{level} Badge](https://b.example/x)</sub></sub>"
    return f"https://github.com/acme/shop/blob/{FIRST}/{place}\n**{badge}  {title}**\n\nIt breaks.\n\n"


@pytest.mark.parametrize("post", [Pull.review, Pull.say])
def test_codex_lists_findings_after_permalinks(post):
    entries = codex_entry("shop/my%20tax.py#L4-L9", "P1", "Keep the rate") + codex_entry("b.py#L2", "P2", "Log it")
    pull = post(Pull(), CODEX, "### 💡 Codex Review\n\n" + entries + fold("ℹ️ About Codex", "How to ask."))
    assert listed(pull) == [("shop/my tax.py", 4, 9, "Keep the rate", True), ("b.py", 2, 2, "Log it", False)]
    assert [(each.text, each.commit) for each in pull.findings()] == [("It breaks.", FIRST)] * 2


def test_a_permalink_alone_is_no_finding():
    pull = Pull().say(CODEX, f"It is set here:\n\nhttps://github.com/acme/shop/blob/{FIRST}/a.py#L2\n\nAnything else?")
    assert pull.outcomes() == [("codex", "unknown", 0)]


def test_greptiles_summary_adds_to_the_review_of_its_commit():
    entry = (
        f"1. `shop/sync.py`, line 30-34 ([link](https://github.com/acme/shop/blob/{SECOND}/shop/sync.py#L30-L34))\n\n"
        '   <a href="#"><img alt="P1" src="p1.svg"></a> **Retries never end**\n\n   Two callers loop:\n\n   1. `pull`\n'
    )
    pull = Pull().say(GREPTILE, "<h3>Greptile Summary</h3>\n\n" + fold("<h3>Comments Outside Diff (1)</h3>", entry))
    pull.inline(GREPTILE, "The rate is stale.").push().inline(GREPTILE, "The cart can be empty.")
    assert pull.outcomes() == [("greptile", "ok", 1), ("greptile", "ok", 2)]
    assert listed(pull)[2] == ("shop/sync.py", 30, 34, "Retries never end", True)


def test_claudes_additional_findings():
    entries = "- 🔴 `shop/pay.py:7-9` — The card is charged twice.\n  - Once on retry.\n- 🟡 `a.py:1` — A typo.\n"
    pull = Pull().review(CLAUDE, f"### Additional findings\n\n{entries}\n### Checked\n\n- The tests")
    assert listed(pull) == [("shop/pay.py", 7, 9, "The card is charged twice.", True), ("a.py", 1, 1, "A typo.", False)]


def qodo_badge(level):
    return f'<img src="b.png" height="20px" alt="{level}">\n\n'


def qodo_entry(number, title, place="shop/tax.py[R12]"):
    description = fold("Description", "<pre>\nIt is &quot;wrong&quot;.\n</pre>")
    code = fold("Code", f"<code>[{place}](https://g.example/files)</code>")
    return fold(
        f"  {number}.  {title} <code>🐞 Bug</code>", quoted(description + code + fold("Agent prompt", "1. Fix"))
    )


def test_qodos_summary_marks_its_inline_findings_and_adds_only_the_others():
    summary = (
        "<h3>Code Review by Qodo</h3>\n\n"
        + qodo_badge("Action required")
        + qodo_entry(1, "<s>Rate is stale</s> <code>✓ Resolved</code>")
        + qodo_entry(2, "<s>Cart can be empty</s> <code>✗ Dismissed</code>")
        + qodo_badge("Remediation recommended")
        + qodo_entry(3, "Log is noisy", "shop/log.py[R5-6]")
    )
    pull = Pull().say(QODO, summary)
    pull.inline(QODO, qodo_badge("Action required") + "1\\. Rate is stale <code>🐞 Bug</code>\n\nIt is cached.")
    pull.push().inline(QODO, qodo_badge("Action required") + "1\\. Cart can be empty\n\nNothing checks it.")

    assert pull.outcomes() == [("qodo", "ok", 2), ("qodo", "ok", 1)]
    assert [(each.title, each.mark, each.must_fix) for each in pull.findings()] == [
        ("Rate is stale", "addressed", True),
        ("Log is noisy", None, False),
        ("Cart can be empty", "dismissed", True),
    ]
    only_listed = pull.findings()[1]
    assert (only_listed.path, only_listed.first_line, only_listed.text) == ("shop/log.py", 5, 'It is "wrong".')


def test_an_id_survives_a_summary_that_is_reordered_and_marked():
    def ids(*titles):
        entries = "".join(qodo_entry(number, title) for number, title in enumerate(titles, 1))
        return {each.title: each.id for each in Pull().say(QODO, qodo_badge("Action required") + entries).findings()}

    before = ids("Rate is stale", "Log is noisy")
    assert len(set(before.values())) == 2
    assert ids("Log is noisy", "<s>Rate is stale</s> <code>✓ Resolved</code>") == before


def test_a_numbered_list_in_another_of_qodos_comments_holds_no_findings():
    assert Pull().say(QODO, "## PR Summary\n\n1. Adds coupons\n2. Renames the cart").outcomes() == [
        ("qodo", "unknown", 0)
    ]


def test_qodos_older_guide():
    guide = (
        "## PR Reviewer Guide 🔍\n\n<table>\n"
        "<tr><td>🔒&nbsp;<strong>No security concerns identified</strong></td></tr>\n"
        "<tr><td>⚡&nbsp;<strong>Recommended focus areas for review</strong><br><br>\n\n"
        "<details><summary><a href='https://g.example'><strong>Possible Bug</strong></a>\n\nThe rate is stale.\n"
        "</summary>\n\n```py\nrate = 1\n```\n\n</details>\n\n"
        "<strong>Possible Bug</strong><br>Two carts share one list.\n\n</td></tr>\n</table>"
    )
    assert [(each.title, each.text) for each in Pull().say(QODO, guide).findings()] == [
        ("Possible Bug", "The rate is stale."),
        ("Possible Bug", "Two carts share one list."),
    ]


@pytest.mark.parametrize("layout", [fold, "{}\n\n{}".format])
@pytest.mark.parametrize(
    ("login", "heading", "must_fix"),
    [
        (RABBIT, "Outside diff range comments", True),
        (RABBIT, "Nitpick comments", False),
        (COPILOT, "Previously missed", True),
        (GREPTILE, "Comments Outside Diff", True),
    ],
)
@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("The rate is stale.", [(None, "The rate is stale.")]),
        ("- Stale rate.\n  - See above.\n- Lost cent.", [(None, "Stale rate."), (None, "Lost cent.")]),
        ("`a.py:3`: Stale rate.\n\n`b.py:4-5`: Lost cent.", [("a.py", "Stale rate."), ("b.py", "Lost cent.")]),
    ],
)
def test_a_known_heading_over_a_plain_list(login, heading, must_fix, entries, expected, layout):
    (review,) = Pull().review(login, layout(f"{heading} ({len(expected)})", entries)).reviews()
    assert [(each.path, each.title) for each in review.findings] == expected
    assert ({each.must_fix for each in review.findings}, review.partial) == ({must_fix}, False)


def test_prose_under_a_heading_with_no_count_is_no_finding():
    assert Pull().review(CLAUDE, "### Additional findings\n\nNone.").outcomes() == [("claude", "unknown", 0)]


def test_nitpicks_that_cannot_be_read_leave_the_must_fixes_known():
    body = "**Actionable comments posted: 0**\n\n" + fold("Nitpick comments (4)", "In a layout that nobody knows.")
    assert Pull().review(RABBIT, body).outcomes() == [("coderabbit", "ok", 0)]


@pytest.mark.parametrize(("ending", "mark"), [("✓ Resolved", "addressed"), ("✗ Dismissed", "dismissed"), ("", None)])
def test_a_summary_with_no_heading_still_marks_the_findings_that_it_names(ending, mark):
    pull = Pull().inline(QODO, "1. Stale rate\n\nIt is read once.").say(QODO, f"1. Stale rate {ending}")
    assert [(each.title, each.mark) for each in pull.findings()] == [("Stale rate", mark)]
