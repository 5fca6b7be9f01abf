"""The document that holds what review bots said on one pull request: how it is written, and how it is read."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from . import address
from .bot_reviews import BotFinding, BotReview, BotsAccount
from .collected import LONGEST_TITLE, checked_rows
from .errors import MAX_BYTES, MAX_LANES, MAX_ROWS, UnreadableError, check_names
from .tree import printable
from .values import web_link
from .vocabulary import DocumentKind

MAX_FINDINGS = 1_000
_LONGEST_WORD = 60
_TEXT_LENGTHS = (4_000, 1_000, 400, 0)
"""What the findings' texts are cut to, in turn, until a document fits."""
_PLAIN_ID = re.compile(r"[A-Za-z0-9_.:-]{1,64}")


def bots_document(
    repo: str,
    pr: int,
    reviews: Sequence[BotReview],
    *,
    date: datetime,
    branch: str | None = None,
    capped: bool = False,
) -> bytes:
    """Return a measurement of these reviews that is within every limit. The same reviews give the same bytes.

    `capped` says that some comments were not read. It is also set where reviews or findings had to be left out.
    """
    head: dict[str, Any] = {"type": DocumentKind.MEASUREMENT, "repo": repo, "pr": pr}
    head["date"] = date.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    if branch and _is_a_branch(branch):
        head["branch"] = branch
    account = BotsAccount(reviews=_each_finding_once([_tidy_review(review) for review in reviews]), capped=capped)
    account = _with_fewer_reviews(account)
    most_findings = MAX_FINDINGS
    while True:
        document = _fitted(head, _with_fewer_findings(account, most_findings))
        if len(document) <= MAX_BYTES or not most_findings:
            return document
        most_findings //= 2


def read_bots_account(document: dict[str, Any]) -> BotsAccount:
    """Return what a JSON document says of bots, and take those keys out of it. Raises UnreadableError."""
    reviews = checked_rows("bot_reviews", document.pop("bot_reviews"), BotReview, MAX_ROWS)
    check_names("findings", sum(len(review.findings) for review in reviews), MAX_FINDINGS)
    reviews = [_tidy_review(review) for review in reviews]
    check_names("lanes", len({review.lane for review in reviews}), MAX_LANES)
    account = BotsAccount(reviews=reviews, capped=_flag(document, "capped"), shortened=_flag(document, "shortened"))
    for finding_id, times in Counter(finding.id for finding in account.findings).items():
        if times > 1:
            raise UnreadableError(f"bot_reviews gives the id {finding_id} to {times} findings")
    return account


def _flag(document: dict[str, Any], key: str) -> bool:
    flag = document.pop(key, False)
    if not isinstance(flag, bool):
        raise UnreadableError(f"`{key}` must be true or false")
    return flag


def _is_a_branch(name: str) -> bool:
    try:
        return address.branch(printable(name)) == name
    except ValueError:
        return False


def _tidy_review(review: BotReview) -> BotReview:
    """Return the review with texts that any database and terminal can take, and only links to the web."""
    tidied = {
        "lane": re.sub(r"[^\w.\[\]-]+", "-", review.lane.lower())[:_LONGEST_WORD],
        "at": review.at.astimezone(UTC),
        "url": _link(review.url),
        "reason": _line(review.reason, _LONGEST_WORD),
        "commit": _line(review.commit, 64),
        "findings": [_tidy_finding(finding) for finding in review.findings],
    }
    return review.model_copy(update=tidied)


def _tidy_finding(finding: BotFinding) -> BotFinding:
    tidied = {
        "url": _link(finding.url),
        "title": _line(finding.title, LONGEST_TITLE) or "",
        "text": _paragraphs(finding.text),
        "severity": _line(finding.severity, _LONGEST_WORD),
        "path": _line(finding.path, LONGEST_TITLE),
        "commit": _line(finding.commit, 64),
    }
    if not _PLAIN_ID.fullmatch(finding.id):
        tidied["id"] = sha256(finding.id.encode(errors="replace")).hexdigest()[:16]
    return finding.model_copy(update=tidied)


def _line(text: str | None, longest: int) -> str | None:
    return printable(_encodable(text or ""))[:longest].rstrip() or None


def _paragraphs(text: str) -> str:
    """Return the text with its lines and their indents, and no control characters."""
    lines = []
    for line in _encodable(text).splitlines():
        indent = len(line) - len(line.lstrip())
        lines.append((" " * indent + printable(line)).rstrip())
    return "\n".join(lines).strip("\n")


def _encodable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which UTF-8 can't."""
    return text.encode(errors="replace").decode()


def _link(url: str) -> str:
    try:
        return web_link(url)
    except ValueError:
        return ""


def _each_finding_once(reviews: list[BotReview]) -> list[BotReview]:
    """Return the reviews in the order of time, with each finding only in the first that has its id."""
    seen = set()
    kept = []
    for review in sorted(reviews, key=lambda review: (review.at, review.lane, review.url)):
        findings = []
        for finding in review.findings:
            if finding.id not in seen:
                seen.add(finding.id)
                findings.append(finding)
        kept.append(review.model_copy(update={"findings": findings}))
    return kept


def _with_fewer_reviews(account: BotsAccount) -> BotsAccount:
    """Return the account within the limits on lanes and reviews. Those with findings are the last to go."""
    lanes = list(dict.fromkeys(review.lane for review in account.reviews))[:MAX_LANES]
    reviews = [review for review in account.reviews if review.lane in lanes]
    reviews.sort(key=lambda review: not review.findings)
    reviews = sorted(reviews[:MAX_ROWS], key=lambda review: review.at)
    if len(reviews) == len(account.reviews):
        return account
    return account.model_copy(update={"reviews": reviews, "capped": True})


def _with_fewer_findings(account: BotsAccount, most: int) -> BotsAccount:
    """Return the account with at most this many findings. The Must Fixes are the last to go."""
    findings = sorted(account.findings, key=lambda finding: not finding.must_fix)
    if len(findings) <= most:
        return account
    kept_ids = {finding.id for finding in findings[:most]}
    reviews = []
    for review in account.reviews:
        kept = [finding for finding in review.findings if finding.id in kept_ids]
        reviews.append(review.model_copy(update={"findings": kept}))
    return account.model_copy(update={"reviews": reviews, "capped": True})


def _fitted(head: dict[str, Any], account: BotsAccount) -> bytes:
    """Return the document with the longest texts that fit. If none do, it has no texts and is still too large."""
    document = _written(head, account)
    for length in _TEXT_LENGTHS:
        if len(document) > MAX_BYTES:
            document = _written(head, _with_shorter_texts(account, length))
    return document


def _with_shorter_texts(account: BotsAccount, length: int) -> BotsAccount:
    reviews = []
    for review in account.reviews:
        findings = [finding.model_copy(update={"text": finding.text[:length]}) for finding in review.findings]
        reviews.append(review.model_copy(update={"findings": findings}))
    return account.model_copy(update={"reviews": reviews, "shortened": True})


def _written(head: dict[str, Any], account: BotsAccount) -> bytes:
    document = head | account.model_dump(mode="json", exclude_defaults=True, exclude={"reviews"})
    document["bot_reviews"] = [review.model_dump(mode="json", exclude_none=True) for review in account.reviews]
    return json.dumps(document, ensure_ascii=False, indent=1).encode()
