"""The layouts are the bots', and the findings are made up."""

import pytest

from tests.bots.pull import (
    CLAUDE,
    CODEX,
    CURSOR,
    FIRST,
    GEMINI,
    GREPTILE,
    QODO,
    RABBIT,
    SOURCERY,
    Pull,
    fold,
)

TITLE = "Tax is rounded twice"
TEXT = "`total()` rounds each line, so the sum is a cent short."
FIX = "\n\n```suggestion\nreturn round(sum(lines), 2)\n```\n\n"
PROMPT = fold("🤖 Prompt for AI Agents", "Fix this.\n\n```\n</details>\nround once\n```")
PICTURE = '<picture><source media="(prefers-color-scheme: dark)" srcset="d.svg"><img src="i.svg" alt=""></picture>'


def rabbit(label):
    analysis = fold("🧩 Analysis chain", "Script executed:\n\n```\nrg round\n```")
    return f"<!-- generated -->\n\n{label}\n\n{analysis}\n**{TITLE}**\n\n{TEXT}\n\nAlso applies to: 40-41{FIX}{PROMPT}"


def bugbot(level):
    return (
        f"### {TITLE}\n\n**{level} Severity**\n\n<!-- DESCRIPTION START -->\n{TEXT}\n<!-- DESCRIPTION END -->\n\n"
        "<!-- LOCATIONS START\nshop/tax.py#L10-L12\nLOCATIONS END -->\n"
        '<div><a href="https://c.example/open"><img alt="Fix in Cursor"></a></div>\n\n<sup>Reviewed by Bugbot.</sup>'
    )


def greptile(level):
    return f'<a href="#"><img alt="{level}" src="badge.svg" align="top"></a> **{TITLE}**\n\n{TEXT}{FIX}{PROMPT}'


def codex(level):
    badge = f"<sub><sub>![{level} Badge](https://b.example/{level}?style=flat)</sub></sub>"
    return f"**{badge}  {TITLE}**\n\n{TEXT}\n\nUseful? React with 👍 / 👎."


def qodo(level):
    return (
        f'<img src="b.png" height="20" alt="{level}">\n\n1\\. {TITLE} <code>🐞 Bug</code> <code>✓ Correctness</code>'
        f"\n\n<pre>\n<b><i>total()</i></b> rounds each line, so the sum is a cent short.\n</pre>\n{PROMPT}"
    )


TITLED = [
    (RABBIT, rabbit("_⚠️ Potential issue_ | _🔴 Critical_"), "coderabbit", "Critical", True),
    (RABBIT, rabbit("_⚠️ Potential issue_ | _🟠 Major_"), "coderabbit", "Major", True),
    (RABBIT, rabbit("_🎯 Functional Correctness_ | _🟡 Minor_ | _⚡ Quick win_"), "coderabbit", "Minor", False),
    (RABBIT, rabbit("_🧹 Nitpick_ | _🔵 Trivial_"), "coderabbit", "Trivial", False),
    (RABBIT, rabbit(f"**{PICTURE} Minor** · **Functional Correctness**"), "coderabbit", "Minor", False),
    (RABBIT, rabbit(f"**{PICTURE} Major** · **Security** · **Heavy lift**"), "coderabbit", "Major", True),
    (RABBIT, rabbit("_⚠️ Potential issue_"), "coderabbit", None, True),
    (CURSOR, bugbot("High"), "bugbot", "High", True),
    (CURSOR, bugbot("Medium"), "bugbot", "Medium", False),
    (CURSOR, bugbot("Low"), "bugbot", "Low", False),
    (GREPTILE, greptile("P0"), "greptile", "P0", True),
    (GREPTILE, greptile("P1"), "greptile", "P1", True),
    (GREPTILE, greptile("P2"), "greptile", "P2", False),
    (CODEX, codex("P0"), "codex", "P0", True),
    (CODEX, codex("P1"), "codex", "P1", True),
    (CODEX, codex("P2"), "codex", "P2", False),
    (CODEX, codex("P3"), "codex", "P3", False),
    (QODO, qodo("Action required"), "qodo", "Action required", True),
    (
        "qodo-free-for-open-source-projects[bot]",
        qodo("Remediation recommended"),
        "qodo",
        "Remediation recommended",
        False,
    ),
]

UNTITLED = [
    ("Copilot", "", "copilot", None, True),
    ("Copilot", "[nitpick] ", "copilot", "nitpick", False),
    (GREPTILE, "**logic:** ", "greptile", "logic", True),
    (GREPTILE, "**style:** ", "greptile", "style", False),
    (GREPTILE, "", "greptile", None, True),
    (CLAUDE, "🔴 ", "claude", "Important", True),
    (CLAUDE, "🔴 **Important**: ", "claude", "Important", True),
    (CLAUDE, "🟡 nit (optional): ", "claude", "Nit", False),
    (CLAUDE, "🟣 Pre-existing: ", "claude", "Pre-existing", False),
    (GEMINI, "![critical](https://g.example/critical.svg)\n\n", "gemini", "critical", True),
    (GEMINI, "![high](https://g.example/high-priority.svg)\n\n", "gemini", "high", True),
    (
        GEMINI,
        "![security-high](https://g.example/s.svg) ![medium](https://g.example/m.svg)\n\n",
        "gemini",
        "high",
        True,
    ),
    (GEMINI, "![medium](https://g.example/medium-priority.svg)\n\n", "gemini", "medium", False),
    (GEMINI, "![low](https://g.example/low-priority.svg)\n\n", "gemini", "low", False),
    (SOURCERY, "**issue (bug_risk):** ", "sourcery", "issue", True),
    (SOURCERY, "**🚨 issue (security):** ", "sourcery", "issue", True),
    (SOURCERY, "**🚨 suggestion (security):** ", "sourcery", "suggestion", False),
    (SOURCERY, "**suggestion:** ", "sourcery", "suggestion", False),
    (SOURCERY, "**nitpick (typo):** ", "sourcery", "nitpick", False),
    ("lint-owl[bot]", "", "lint-owl[bot]", None, True),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("login", "body", "lane", "severity", "must_fix"), TITLED)
def test_a_finding_keeps_its_title_text_and_severity_alone(login, body, lane, severity, must_fix, newline):
    (review,) = Pull().inline(login, body.replace("\n", newline), first_line=10).reviews()
    (finding,) = review.findings
    assert (review.lane, review.answer, review.commit) == (lane, "ok", FIRST)
    assert (finding.title, finding.text, finding.severity, finding.must_fix) == (TITLE, TEXT, severity, must_fix)
    assert (finding.path, finding.first_line, finding.last_line, finding.commit) == ("shop/tax.py", 10, 12, FIRST)


@pytest.mark.parametrize(("login", "label", "lane", "severity", "must_fix"), UNTITLED)
def test_with_no_heading_the_first_sentence_is_the_title(login, label, lane, severity, must_fix):
    (review,) = Pull().inline(login, f"{label}{TEXT} Round once.{FIX}").reviews()
    (finding,) = review.findings
    assert (review.lane, finding.severity, finding.must_fix) == (lane, severity, must_fix)
    assert (finding.title, finding.text) == (TEXT, f"{TEXT} Round once.")


@pytest.mark.parametrize(
    ("login", "body"),
    [
        (RABBIT, "**Minor versions are compared as text.**\n\nThe label `_🟡 Minor_` is lost too."),
        (RABBIT, "```\n_⚠️ Potential issue_ | _🟡 Minor_\n```\nThis label is parsed wrongly."),
        (RABBIT, "> _⚠️ Potential issue_ | _🟡 Minor_\n\nThis label is parsed wrongly."),
        (CODEX, "The page shows ![P3 Badge](https://b.example) for a crash."),
        (CLAUDE, "A failed payment shows 🟡 in the list."),
        (GEMINI, "![urgent](https://g.example/u.svg)\n\nThe limit is too low."),
    ],
)
def test_a_severity_that_a_finding_only_mentions_is_not_its_own(login, body):
    (finding,) = Pull().inline(login, body).findings()
    assert (finding.severity, finding.must_fix) == (None, True)


@pytest.mark.parametrize(
    ("ending", "mark"),
    [
        ("✅ Addressed in commit 1a2b3c4", "addressed"),
        ("✅ Addressed in commits 1a2b3c4 to 5d6e7f8", "addressed"),
        ("```\n✅ Addressed in commit 1a2b3c4\n```", None),
    ],
)
def test_addressed_is_a_hint_that_changes_nothing_else(ending, mark):
    body = rabbit("_⚠️ Potential issue_ | _🟠 Major_")
    (before,) = Pull().inline(RABBIT, body).findings()
    (after,) = Pull().inline(RABBIT, f"{body}\n{ending}").findings()
    assert after == before.model_copy(update={"mark": mark})


def test_code_in_a_sentence_stays_as_it_is_and_links_lose_their_targets():
    body = "`<details>` and `rows[0](x)` break `**kwargs`: see [the `Map<K, V>` docs](https://d.example) &amp; tests."
    (finding,) = Pull().inline("Copilot", body).findings()
    assert finding.text == "`<details>` and `rows[0](x)` break `**kwargs`: see the `Map<K, V>` docs & tests."


@pytest.mark.parametrize(
    "body", ["", "```suggestion\nx = 1\n```", "<!-- never closed", "\x00\x1b[31m", "&#" + "9" * 5000]
)
def test_an_inline_comment_counts_whatever_it_holds(body):
    (finding,) = Pull().inline(RABBIT, body).findings()
    assert finding.must_fix
    assert finding.title
    assert finding.title.isprintable()


def test_a_long_finding_is_shortened():
    (finding,) = Pull().inline("Copilot", "word " * 13_000).findings()
    assert (len(finding.title), len(finding.text)) == (200, 2000)
    assert finding.text.endswith("…")


@pytest.mark.parametrize(
    ("login", "body", "severity"),
    [(RABBIT, "_🟡 Minor_ The rate is stale.", "Minor"), (CURSOR, "The rate is stale. **Low Severity**", "Low")],
)
def test_a_severity_can_share_its_line_with_the_text(login, body, severity):
    (finding,) = Pull().inline(login, body).findings()
    assert (finding.title, finding.severity, finding.must_fix) == ("The rate is stale.", severity, False)
