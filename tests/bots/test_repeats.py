"""A finding that a bot reports again is not new."""

import pytest

from tests.bots.pull import COPILOT, RABBIT, Pull, fold

STALE = "**Reload the rate.**\n\n`rate` is read once at start, so a change is missed until the next restart."


def counts(pull):
    return [len(review.findings) for review in pull.reviews()]


@pytest.mark.parametrize(
    ("again", "line"),
    [
        (STALE, 12),
        (STALE, 140),
        ("_⚠️ Potential issue_ | _🟠 Major_\n\n" + STALE.upper(), 15),
        ("**Reload the rate**\n\n`rate` is still read only once at start, so a change is missed until a restart.", 15),
    ],
)
def test_a_repeat_on_a_later_commit_is_a_pass_with_nothing_new(again, line):
    pull = Pull().inline(RABBIT, STALE).push().inline(RABBIT, again, line)
    assert pull.outcomes() == [("coderabbit", "ok", 1), ("coderabbit", "ok", 0)]


@pytest.mark.parametrize(
    ("other", "place"),
    [
        (STALE, {"path": "shop/fees.py"}),
        (STALE.replace("`rate`", "`fee`"), {}),
        (STALE.replace("Reload the rate", "Validate the rate"), {}),
        (STALE.replace("start", "import"), {"line": 300}),
        ("**Reload the rate.**\n\nThe retry loop keeps an expired quote from the bank.", {}),
    ],
)
def test_a_finding_with_similar_words_is_new(other, place):
    assert counts(Pull().inline(RABBIT, STALE).push().inline(RABBIT, other, **place)) == [1, 1]


def test_the_same_words_on_two_lines_of_one_commit_are_two_findings():
    assert counts(Pull().inline(RABBIT, STALE, 12).inline(RABBIT, STALE, 30).inline(RABBIT, STALE, 12)) == [2]


def test_an_earlier_finding_accounts_for_one_repeat():
    assert counts(Pull().inline(RABBIT, STALE).push().inline(RABBIT, STALE, 14).inline(RABBIT, STALE, 90)) == [1, 1]


def test_two_bots_never_repeat_each_other():
    assert counts(Pull().inline(RABBIT, STALE).inline("Copilot", STALE)) == [1, 1]


def test_a_body_that_repeats_an_inline_finding_adds_nothing():
    pull = Pull().inline("Copilot", "The rate is stale.").push()
    pull.review(COPILOT, fold("Suppressed comments (1)", "**shop/tax.py:14**\n* The rate is stale."))
    assert pull.outcomes() == [("copilot", "ok", 1), ("copilot", "ok", 0)]


def test_the_first_finding_gets_its_repeats_mark():
    pull = Pull().inline(RABBIT, STALE).push().inline(RABBIT, STALE + "\n\n✅ Addressed in commit 1a2b3c4")
    assert [(finding.id, finding.mark) for finding in pull.findings()] == [("inline-1", "addressed")]
