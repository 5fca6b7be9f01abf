"""Bots' findings, reviews and documents, for the tests of what becomes of them."""

from datetime import UTC, datetime, timedelta

from postmortems.bots.grouping import matched_findings
from postmortems.parsing import merge, read_document
from postmortems.parsing.bot_reviews import BotFinding, BotReview
from postmortems.parsing.bots_document import bots_document

OPENED = datetime(2026, 3, 2, 9, tzinfo=UTC)
PULL = "https://github.com/acme/shop/pull/41"
ROUNDING = "The cart total is rounded twice, so the tax loses a cent"
LOCK = "Worker threads share this socket without any lock"
LEAK = "Secret password gets written into debug logs"


def finding(id_, title=ROUNDING, **details):
    given = {"url": f"{PULL}#discussion_r{id_}", "path": "shop/cart.py", "last_line": 10, "commit": "c1"}
    return BotFinding(id=id_, title=title, **given | details)


def review(lane, *findings, minute=0, answer="ok", **details):
    at = OPENED + timedelta(minutes=minute)
    given = {"url": f"{PULL}#pullrequestreview-{minute}", "commit": f"c{minute}"}
    return BotReview(lane=lane, at=at, answer=answer, findings=list(findings), **given | details)


def document(*reviews, pr=41, repo="acme/shop", **details):
    return bots_document(repo, pr, reviews, date=OPENED, **details)


def run_of(*documents, decisions=(), corrections=None):
    records = [read_document(text, "acme/shop") for text in documents]
    matched = matched_findings(records, {}, decisions)
    return merge(records[0].address, records, "codex", corrections, matched=matched).run
