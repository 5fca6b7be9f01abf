"""Runs for the report's tests, and a reader of its page."""

import re
from html import unescape

from tests.support import RECORDS, block

DETAILS = "/reports/2026-W30/details/"


def found(plan=0, post_pr=0):
    return {"plan": {"pass1": {"codex": plan}}, "post_pr": {"pass1": {"codex": post_pr}}}


def spent(**by_role):
    return {"codex": {"by_role": by_role}}


THREE_RUNS = [
    block(1, findings=found(2, 1), tokens=spent(plan_reviewer=50_000, code_reviewer=100_000), change_type="docs"),
    block(2, findings=found(0, 0), tokens=spent(plan_reviewer=36_000, code_reviewer=80_000), repo="acme/web"),
    block(3, findings=found("failed", "unknown"), qa_findings="unknown", zone=1),
]
EVERY_KIND = [
    *THREE_RUNS,
    *(path.read_text() for path in sorted(RECORDS.glob("[0-9]*")) if path.suffix != ".json"),
    block(4, acceptance="merged after rework", rework_commits=2, zone=None),
]


def links(response, start):
    """(text, address) of each link on a page whose address starts so."""
    pairs = re.findall(r'<a href="([^"]+)">([^<]+)</a>', response.text)
    return [(unescape(text), unescape(url)) for url, text in pairs if url.startswith(start)]


def listed(response):
    return sorted(stored.key for stored in response.context["page"])


def rows(response, section_id):
    """A section's rows as text, by their first cell."""
    section = next(section for section, _ in response.context["sections"] if section.id == section_id)
    return {str(first): [str(cell) for cell in rest] for table in section.tables for first, *rest in table.rows}


def reviewed_by(pr, tokens=None, **found_by_lane):
    """A run whose one post-PR pass had these lanes. Each lane spends 100k tokens, unless `tokens` has it."""
    reviews = []
    for lane, its_findings in found_by_lane.items():
        review = {"loop": "post_pr", "pass": 1, "lane": lane, "found": its_findings}
        if spent := (tokens or {}).get(lane, 100_000):
            review["tokens"] = spent
        reviews.append(review)
    return block(
        pr,
        lanes={"post_pr": list(found_by_lane)},
        passes={"plan": "0/1", "post_pr": "1/1"},
        findings=None,
        reviews=reviews,
        verifiers={"frontend": "skipped", "qa_pass": "skipped"},
        qa_findings=None,
    )
