"""The document of a pull request's bots is always within the limits, and is read strictly."""

import json

import pytest

from postmortems.parsing import UnreadableError, read_document
from postmortems.parsing.bot_loop import CAPPED, SHORTENED
from postmortems.parsing.errors import MAX_BYTES
from postmortems.sources.screening import is_record
from tests.postmortems.bot_documents import document, finding, review, run_of


def edited(change):
    keys = json.loads(document(review("bugbot", finding("a"), finding("b"))))
    change(keys)
    return json.dumps(keys)


def test_a_document_reads_back_as_it_was_written():
    text = "## Dial record\n\n```py\n    zone: <b>1</b>\n```"
    reviews = [review("acme[bot]", finding("a", text=text, first_line=8, mark="addressed")), review("qodo", minute=1)]
    written = document(*reviews, branch="fix/<tax>")
    record = read_document(written)
    assert (record.bots.reviews, record.address.branch, record.warnings) == (reviews, "fix/<tax>", [])
    assert is_record(written)
    assert written == document(*reversed(reviews), branch="fix/<tax>")


def test_odd_texts_are_made_safe_and_cost_no_review():
    odd = finding("a b", "\x1b[31mRed\0\n" + "x" * 999, text="half \ud83d\0\r\nend", url="javascript:alert(1)")
    record = read_document(document(review("Odd Bot", odd, odd), branch="b" * 300))
    [read] = record.bots.findings
    assert (read.url, read.text, read.title[:7], len(read.title)) == ("", "half ?\nend", "Red\ufffd xx", 300)
    assert (record.bots.reviews[0].lane, record.address.branch, record.warnings) == ("odd-bot", "", [])


def test_long_texts_are_cut_to_fit():
    findings = [finding(f"f{number}", text="é" * 60_000) for number in range(20)]
    written = document(review("bugbot", *findings))
    run = run_of(written)
    assert len(written) <= MAX_BYTES
    assert (len(run.reviews[0].found), run.reviews[0].found_lower_bound, run.warnings) == (20, False, [SHORTENED])


def test_too_many_findings_lose_the_lesser_ones_first():
    nits = [finding(f"n{number}", "🐛" * 300, path="🐛" * 300, must_fix=False) for number in range(1100)]
    written = document(review("bugbot", *nits, finding("grave")))
    account = read_document(written).bots
    assert len(written) <= MAX_BYTES
    assert account.capped
    assert account.findings[-1].id == "grave"


def test_too_many_reviews_and_lanes_leave_lower_bounds():
    reviews = [review(f"bot{minute % 70}", minute=minute) for minute in range(700)]
    run = run_of(document(*reviews, review("bot0", finding("late"), minute=701)))
    assert (len(run.reviews), len(run.lanes_in("bots")), list(run.defects)) == (500, 64, ["bot-late"])
    assert (run.findings["bots"]["pass1"]["bot1"], run.warnings) == ("unknown", [CAPPED])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda keys: keys.update(bot_reviews={}), "`bot_reviews` must be a list"),
        (lambda keys: keys.update(capped="no"), "`capped` must be true or false"),
        (lambda keys: keys.update(pr=None, item="carts"), "Add `pr`"),
        (lambda keys: keys.update(reviews=[{"id": "r", "lane": "codex"}]), "a document of its own"),
        (lambda keys: keys["bot_reviews"][0].update(at="2026-03-02T09:00"), "bot_reviews[1].at"),
        (lambda keys: keys["bot_reviews"][0].update(at="0001-01-01T00:00+09:00"), "a date from 2000 to 2099"),
        (lambda keys: keys["bot_reviews"][0].pop("answer"), "bot_reviews[1].answer"),
        (lambda keys: keys["bot_reviews"][0]["findings"][1].update(id="a"), "gives the id a to 2 findings"),
        (lambda keys: keys.update(bot_reviews=keys["bot_reviews"] * 501), "the limit is 500"),
    ],
)
def test_a_faulty_document_is_refused_with_its_cause(change, cause):
    with pytest.raises(UnreadableError) as refusal:
        read_document(edited(change))
    assert cause in str(refusal.value)


def test_bots_reviews_in_yaml_get_a_warning():
    run = run_of("type: measurement\npr: 41\nbot_reviews: [{lane: bugbot}]")
    assert run.warnings == ['bot_reviews is read only in JSON with "type": "measurement".']
