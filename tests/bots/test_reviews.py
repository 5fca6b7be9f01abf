"""Which comments make a review, and what it answered."""

from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postmortems.bots import authors
from postmortems.bots.comments import CommentKind
from postmortems.bots.definition import Bot
from postmortems.bots.known import KNOWN_BOTS
from postmortems.bots.reading import read_reviews
from tests.bots.pull import (
    CLAUDE,
    CODEX,
    COPILOT,
    CURSOR,
    FIRST,
    GEMINI,
    GREPTILE,
    QODO,
    RABBIT,
    SECOND,
    SOURCERY,
    Pull,
    quoted,
    rabbit_notice,
)

RABBIT_CLEAN = "No actionable comments were generated in the recent review. 🎉\n\n"
CODEX_CLEAN = "Codex Review: Didn't find any major issues. Bravo."
CODEX_LIMIT = "You have reached your Codex usage limits for code reviews."
COPILOT_ERROR = "Copilot encountered an error and was unable to review this pull request."

CLEAN = [
    (RABBIT, "coderabbit", RABBIT_CLEAN),
    (RABBIT, "coderabbit", "**Actionable comments posted: 0**"),
    (COPILOT, "copilot", "Copilot reviewed 12 out of 12 changed files in this pull request and generated no comments."),
    (
        COPILOT,
        "copilot",
        "Copilot reviewed 1 out of 1 changed files in this pull request and generated no new comments.",
    ),
    (COPILOT, "copilot", "**Findings:** None"),
    (CURSOR, "bugbot", "✅ Bugbot reviewed your changes and found no new issues!"),
    (GREPTILE, "greptile", "<sub>4 files reviewed, no comments</sub>"),
    (CODEX, "codex", CODEX_CLEAN),
    (CODEX, "codex", "Codex Review: Didn’t find any major issues."),
    (CLAUDE, "claude", "<h3>Code review found no issues</h3>"),
    (GEMINI, "gemini", "This adds coupons. I have no feedback to provide."),
    (QODO, "qodo", "<h3>Great, no issues found!</h3>"),
    (QODO, "qodo", "<tr><td>⚡&nbsp;<strong>No major issues detected</strong></td></tr>"),
    (SOURCERY, "sourcery", "Hey - I've reviewed your changes and they look great!"),
]

REFUSALS = [
    (RABBIT, "coderabbit", rabbit_notice("rate limited"), "rate limited"),
    (RABBIT, "coderabbit", rabbit_notice("skip review"), "skipped"),
    (RABBIT, "coderabbit", rabbit_notice("review paused"), "paused"),
    (RABBIT, "coderabbit", rabbit_notice("failure"), "error"),
    (COPILOT, "copilot", "Copilot wasn't able to review this pull request because it has too many lines.", "too large"),
    (
        COPILOT,
        "copilot",
        "Copilot was unable to review this pull request because the quota is used up.",
        "rate limited",
    ),
    (COPILOT, "copilot", COPILOT_ERROR, "error"),
    (CURSOR, "bugbot", "<h3>Bugbot couldn't run - usage limit reached</h3>", "rate limited"),
    (CURSOR, "bugbot", "This pull request is too large for Bugbot to review.", "too large"),
    (GREPTILE, "greptile", "<!-- greptile-status -->\nToo many files changed for review. (`600 files`)", "too large"),
    (
        GREPTILE,
        "greptile",
        "<!-- greptile-status -->\nNo reviewable files after the ignore patterns.",
        "nothing to review",
    ),
    (GREPTILE, "greptile", "This account has reached the credit limit for trial accounts.", "rate limited"),
    (CODEX, "codex", CODEX_LIMIT, "rate limited"),
    (CLAUDE, "claude", "⚠️ **Code review skipped** — the spend limit was reached.", "skipped"),
    (GEMINI, "gemini", "> [!WARNING]\n> You have reached your daily quota limit.", "rate limited"),
    (GEMINI, "gemini", "> [!NOTE]\n> Gemini is unable to generate a review for these file types.", "error"),
    (GEMINI, "gemini", "> [!CAUTION]\n> The consumer version of Gemini Code Assist has been sunset.", "discontinued"),
    (QODO, "qodo", "ⓘ Qodo reviews are paused for this user.", "paused"),
    (SOURCERY, "sourcery", "Sorry, you have reached your weekly rate limit.", "rate limited"),
    (SOURCERY, "sourcery", "Sorry, your pull request is larger than the review limit.", "too large"),
]

MARKED = [(login, body) for login, _, body, *_ in CLEAN + REFUSALS]


@pytest.mark.parametrize("post", [Pull.review, Pull.say])
@pytest.mark.parametrize(("login", "lane", "body"), CLEAN)
def test_clean(login, lane, body, post):
    assert post(Pull(), login, body).outcomes() == [(lane, "ok", 0)]


@pytest.mark.parametrize("post", [Pull.review, Pull.say])
@pytest.mark.parametrize(("login", "lane", "body", "reason"), REFUSALS)
def test_a_refusal_is_a_failed_review(login, lane, body, reason, post):
    (review,) = post(Pull(), login, body).reviews()
    assert (review.lane, review.answer, review.reason) == (lane, "failed", reason)


@pytest.mark.parametrize(("login", "body"), MARKED)
def test_a_mark_that_is_only_quoted_says_nothing(login, body):
    last_line = body.strip().splitlines()[-1].removeprefix("> ").replace("`", "")
    for quoting in (f"```\n{body}\n```", quoted(last_line), f"    {last_line}", f"It prints `{last_line}`."):
        answers = [review.answer for review in Pull().review(login, f"About this change\n\n{quoting}").reviews()]
        assert answers == ([] if login == CURSOR else ["unknown"]), quoting


@pytest.mark.parametrize(("login", "body"), MARKED)
def test_a_mark_in_a_finding_is_no_status(login, body):
    (review,) = Pull().inline(login, f"**High Severity**\n\n{body}").reviews()
    assert (review.answer, len(review.findings)) == ("ok", 1)


def test_an_overview_that_describes_errors_is_no_refusal():
    overview = "## Pull request overview\n\nThis retries when the worker encountered an error.\n\n"
    assert Pull().review(COPILOT, overview).outcomes() == [("copilot", "unknown", 0)]
    assert Pull().review(COPILOT, overview + "**Findings:** None").outcomes() == [("copilot", "ok", 0)]


def test_an_unrecognised_summary_is_unknown_unless_it_belongs_to_a_review():
    pull = Pull().say(GEMINI, "## Summary of Changes").say(GEMINI, "A second summary")
    assert pull.outcomes() == [("gemini", "unknown", 0)]
    assert pull.inline(GEMINI, "The rate is stale.").outcomes() == [("gemini", "ok", 1)]
    assert pull.push().review(GEMINI, "Splendid.").outcomes() == [("gemini", "ok", 1), ("gemini", "unknown", 0)]


def test_findings_that_are_announced_and_gone_are_unknown():
    assert Pull().review(RABBIT, "**Actionable comments posted: 2**").outcomes() == [("coderabbit", "unknown", 0)]


def test_a_refusal_stays_a_failure_when_a_review_follows():
    pull = Pull().say(CODEX, CODEX_LIMIT).push().inline(CODEX, "The rate is stale.")
    assert pull.outcomes() == [("codex", "failed", 0), ("codex", "ok", 1)]


def test_a_retry_on_the_same_commit_replaces_the_failure():
    (review,) = Pull().review(COPILOT, COPILOT_ERROR).review(COPILOT, "**Findings:** None").reviews()
    assert (review.answer, review.reason, review.url) == ("ok", None, "https://github.example/c/2")


def test_an_overwritten_summary_dates_from_its_last_edit():
    pull = Pull()
    pull.say(RABBIT, rabbit_notice("summarize") + RABBIT_CLEAN, updated_at=pull.now + timedelta(hours=2))
    pull.inline(RABBIT, "The rate is stale.")
    assert pull.outcomes() == [("coderabbit", "ok", 1), ("coderabbit", "ok", 0)]


def test_a_summary_can_hold_a_clean_review_and_the_refusal_of_a_later_commit():
    refusal = rabbit_notice("rate limited") + f"> Reviewing files between {FIRST} and {SECOND}.\n\n"
    pull = Pull().say(RABBIT, f"{refusal}{RABBIT_CLEAN}Reviewing files between {'0' * 40} and {FIRST}.")
    assert [(review.answer, review.commit) for review in pull.reviews()] == [("ok", FIRST), ("failed", SECOND)]
    assert Pull().say(RABBIT, refusal + RABBIT_CLEAN).outcomes() == [("coderabbit", "failed", 0)]


def test_replies_and_their_empty_reviews_are_nothing():
    pull = Pull().inline(RABBIT, "The rate is stale.").push()
    pull.review(RABBIT, id=50).inline(RABBIT, "Thanks, that fixes it.", reply_to=1, review_id=50)
    assert pull.outcomes() == [("coderabbit", "ok", 1)]
    assert Pull().say(RABBIT, "<!-- This is an auto-generated reply by CodeRabbit -->\nSure.").reviews() == []


def test_two_reviews_of_one_commit_are_one_and_a_later_commit_is_a_later_pass():
    pull = Pull().inline(CODEX, "The rate is stale.", review_id=70).inline(CODEX, "A cart is lost.", review_id=71)
    pull.say(CODEX, f"{CODEX_CLEAN}\n\n**Reviewed commit:** `{FIRST[:10]}`", created_at=pull.now + timedelta(minutes=9))
    pull.push().inline(CODEX, "The log is noisy.", review_id=72)
    assert [(review.commit, len(review.findings)) for review in pull.reviews()] == [(FIRST, 2), (SECOND, 1)]


def test_copilots_two_logins_are_one_lane_and_its_coding_agent_is_none():
    pull = Pull().review(COPILOT, "Copilot generated 1 comment.").inline("Copilot", "The rate is stale.", review_id=1)
    assert pull.push().say("Copilot", COPILOT_ERROR).outcomes() == [("copilot", "ok", 1)]


def test_other_cursor_agents_talk_is_no_review_but_every_inline_finding_is_bugbots():
    assert Pull().say(CURSOR, "I pushed a fix for what Bugbot found.").reviews() == []
    assert Pull().inline(CURSOR, "This needs an audit log.").outcomes() == [("bugbot", "ok", 1)]
    pull = Pull().review(CURSOR, "<!-- BUGBOT_REVIEW -->").inline(CURSOR, "The rate is stale.", review_id=1)
    assert pull.outcomes() == [("bugbot", "ok", 1)]


@pytest.mark.parametrize("login", ["Copilot", "coderabbitai", RABBIT])
def test_a_person_with_a_bots_name_is_no_lane(login):
    assert Pull().inline(login, "Wrong.", is_bot=False).say(login, RABBIT_CLEAN, is_bot=False).reviews() == []


def test_another_bot_is_a_lane_only_if_it_comments_on_the_diff():
    pull = Pull().say("dependabot[bot]", "Rebased.").review("approver[bot]", "Approved.")
    pull.inline("helper[bot]", "Done.", reply_to=9).inline("lint-owl[bot]", "Unused.").say("lint-owl[bot]", CODEX_LIMIT)
    assert pull.outcomes() == [("lint-owl[bot]", "ok", 1)]


def test_a_capped_list_gives_lower_bounds_and_nothing_clean():
    pull = Pull().inline(RABBIT, "The rate is stale.").say(CODEX, CODEX_CLEAN).review(COPILOT, COPILOT_ERROR)
    assert pull.outcomes(capped=True) == [("coderabbit", "ok", 1), ("codex", "unknown", 0), ("copilot", "failed", 0)]
    assert [review.partial for review in pull.reviews(capped=True)] == [True, True, False]


def test_the_order_and_copies_of_comments_make_no_difference():
    pull = Pull().say(CODEX, CODEX_LIMIT).inline(CODEX, "The rate is stale.").push().say(CODEX, CODEX_CLEAN)
    assert read_reviews([*reversed(pull.comments), replace(pull.comments[1])]) == pull.reviews()


def test_a_new_bot_is_one_definition(monkeypatch):
    owl = Bot(
        lane="owl",
        logins=("lint-owl[bot]",),
        label=r"^\[(?:blocker|hint)\]",
        must_fix=("blocker",),
        lesser=("hint",),
        clean=r"^Nothing to report",
        refusals={"rate limited": r"out of credits"},
    )
    monkeypatch.setattr(authors, "KNOWN_BOTS", (*KNOWN_BOTS, owl))
    pull = Pull().say("lint-owl[bot]", "You are out of credits.").inline("lint-owl[bot]", "[hint] Unused.")
    pull.push().review("lint-owl[bot]", "Nothing to report.")
    assert pull.outcomes() == [("owl", "failed", 0), ("owl", "ok", 1), ("owl", "ok", 0)]
    assert [(each.title, each.must_fix) for each in pull.findings()] == [("Unused.", False)]


PIECES = [
    *("<details>", "</details>", "<summary>", "</summary>", "<!--", "-->", "```", "`", "**", "> ", "\n", "\n\n", "1. "),
    *("Nitpick comments (2)", "Suppressed comments (1)", "Code Review by Qodo", "Additional findings", "a.py (1)"),
    *("`1-2`: ", "**a.py:0**", "- 🔴 ", "<picture>", "https://g.example/blob/abc/a.py#L1", "Duplicate comments", "x"),
]


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(KNOWN_BOTS))
def test_broken_markup_is_never_a_clean_review(pieces, bot):
    reviews = Pull().review(bot.logins[0], "".join(pieces)).reviews()
    assert all(review.findings or review.answer == "unknown" for review in reviews)


@pytest.mark.parametrize(
    ("login", "body", "answer"),
    [
        (RABBIT, "All done. No actionable comments were generated.", "ok"),
        (COPILOT, "Reviewed 3 files and generated no comments.", "ok"),
        (COPILOT, "Sorry. I was unable to review this.", "failed"),
        (CLAUDE, "The budget is spent. Code review skipped.", "failed"),
        (CLAUDE, "## Code review\n\nNo issues found. Checked for bugs and house rules.", "ok"),
        (GEMINI, "This edition has been sunset.", "failed"),
        (CURSOR, "Bugbot has a new way to say this.", "unknown"),
    ],
)
def test_a_mark_need_not_open_its_line(login, body, answer):
    assert [review.answer for review in Pull().review(login, body).reviews()] == [answer]


def test_a_review_with_no_commit_belongs_with_comments_that_name_no_review():
    pull = Pull().add(CommentKind.REVIEW, RABBIT, "**Actionable comments posted: 1**").inline(RABBIT, "Stale rate.")
    assert pull.outcomes() == [("coderabbit", "ok", 1)]
