"""The page's table and overlap, and the list of the findings that only one bot had."""

import json
import re

from postmortems.parsing.bot_reviews import FindingMark
from tests.bot_cuts.acts import confirm, missed, press_trial, pulls
from tests.postmortems.bot_documents import LEAK, LOCK, PULL, document, finding, review
from tests.support import block, post, text_of


def rows(table):
    return {str(row[0]): [str(cell) for cell in row[1:]] for row in table.rows}


def section(client, loop):
    [found] = [each for each in client.get("/reviewers/").context["sections"] if each.loop == loop]
    return found


def test_failures_and_unknown_answers_are_counted_apart(lead):
    pulls(2, coderabbit="A/failed/failed/B", copilot="unknown", gemini="failed")
    pulls(1, coderabbit="", copilot="Ac")
    assert rows(section(lead, "bots").table) == {
        "CodeRabbit": ["9 (in 3 pull requests)", "4", "4", "0 to 4", "no price yet"],
        "Copilot": ["3 (in 3 pull requests)", "0 (and 2 unknown)", "1", "1", "no price yet"],
        "Gemini": ["2 (in 2 pull requests)", "2", "unknown", "unknown", "no price yet"],
    }


def test_a_proposal_lowers_only_the_low_end(lead, api):
    pulls(2, coderabbit="AB", copilot="A")
    bots = section(lead, "bots")
    assert rows(bots.table)["CodeRabbit"][3] == "2 to 4 (2 to confirm)"
    assert missed(api("read"), "coderabbit") == (2, 4)
    assert rows(bots.overlap.table) == {"CodeRabbit": ["itself", "0 to 2 of 4"], "Copilot": ["0 to 2 of 2", "itself"]}
    confirm()
    bots = section(lead, "bots")
    assert rows(bots.table)["CodeRabbit"][3] == "2"
    assert rows(bots.overlap.table) == {"CodeRabbit": ["itself", "2 of 4"], "Copilot": ["2 of 2", "itself"]}
    assert bots.overlap.chart.figure["data"][0]["z"] == [[None, 0.5], [1.0, None]]


def test_lanes_that_never_met_are_not_compared(lead):
    pulls(1, coderabbit="A")
    pulls(1, copilot="B")
    bots = section(lead, "bots")
    assert rows(bots.table)["Copilot"][3] == "unknown (never answered beside another)"
    assert bots.overlap is None


def test_other_lanes_are_shown_by_loop_with_the_planners_cut(lead):
    reviews = [
        {"loop": "post_pr", "pass": 1, "lane": "codex", "found": ["A", "B"], "cost_usd": 1},
        {"loop": "post_pr", "pass": 1, "lane": "claude", "found": ["A"], "cost_usd": 3},
    ]
    counts = {"plan": {"pass1": {"codex": 5, "claude": 3}}}
    post(block(lanes="dual", findings=counts, reviews=reviews))
    after = section(lead, "post_pr")
    assert rows(after.table) == {
        "Claude": ["1 (in 1 run)", "0", "1", "0", "$3.00"],
        "Codex": ["1 (in 1 run)", "0", "2", "1", "$1.00"],
    }
    plan = section(lead, "plan")
    assert rows(plan.table)["Codex"][3:] == ["2 to 5", "unknown"]
    assert rows(plan.overlap.table)["Codex"] == ["0 to 3 of 5", "itself"]
    page = text_of(lead.get("/reviewers/"))
    assert "Dropping Claude after the PR, in zone-2, would have saved $3.00." in page
    assert "sweep github owner/name --bots" in page


def test_the_list_has_the_bots_own_words_with_the_sure_ones_first(lead):
    rounding = finding("r1", severity="Major", mark=FindingMark.DISMISSED)
    lock = finding("r2", LOCK, path="shop/worker.py", severity="Critical", mark=FindingMark.ADDRESSED)
    nitpick = finding("r3", LEAK, path="shop/log.py", must_fix=False, mark=FindingMark.ADDRESSED)
    post(document(review("coderabbit", rounding, lock, nitpick), review("copilot", finding("c1"))).decode())
    page = lead.get("/reviewers/findings/?lane=coderabbit")
    pull = "acme/shop#41 (2 March 2026)"
    assert list(rows(page.context["table"]).values()) == [
        ["Critical", pull, "Surely", "Addressed"],
        ["Major", pull, "Perhaps (proposed match with Copilot)", "Dismissed"],
    ]
    assert f'<a href="{PULL}#discussion_rr2">{LOCK}</a>' in page.text
    assert "1 to 2 grave findings were its alone" in text_of(page)
    assert rows(section(lead, "bots").table)["CodeRabbit"][2] == "2 (1 addressed, 1 dismissed)"
    assert lead.get("/reviewers/findings/?lane=nobody").status_code == 404


def test_the_list_has_what_only_a_bot_that_is_off_covered(lead):
    pulls(1, coderabbit="A", copilot="A", bugbot="")
    confirm()
    assert lead.get("/reviewers/findings/?lane=coderabbit").context["table"].rows == []
    press_trial(lead, "copilot")
    [row] = lead.get("/reviewers/findings/?lane=coderabbit").context["table"].rows
    assert str(row[3]) == "Surely"


def test_a_bots_text_stays_text(lead):
    markup = "<img src=x onerror=alert(1)>"
    stored = document(
        review("coderabbit", finding("r1", f"{markup} breaks", severity="<b>high</b>")),
        review("<b>odd</b>[bot]", finding("o1", LOCK, path="shop/worker.py")),
    )
    post(stored.decode().replace(f"{PULL}#discussion_rr1", "javascript:alert(1)"))
    for path in ("/reviewers/", "/reviewers/findings/?lane=coderabbit"):
        page = lead.get(path).text
        assert [text for text in (markup, "<b>", "javascript:") if text in page] == []
    assert markup in text_of(lead.get("/reviewers/findings/?lane=coderabbit"))
    [figure] = re.findall(r'<script type="application/json">(.*?)</script>', lead.get("/reviewers/").text)
    assert "<b>" not in str(json.loads(figure))


def test_a_review_that_was_not_read_to_the_end_makes_a_lower_bound(lead):
    post(document(review("copilot", finding("a"), partial=True), review("codex", finding("b", LOCK))).decode())
    table = rows(section(lead, "bots").table)
    assert (table["Copilot"][2], table["Codex"][2]) == ("1 (or more: 1 review not read to the end)", "1")
    assert "Copilot may have found more than is counted" in text_of(lead.get("/reviewers/"))
