"""Runs that say what they cost, and the bill of them."""

from dialboard.rules.weeks import Week
from tests.support import block

NO_VERIFIERS = {"frontend": "skipped", "qa_pass": "skipped"}


def review(number=1, lane="codex", **keys):
    return {"loop": "post_pr", "pass": number, "lane": lane, "found": []} | keys


def run(pr, *reviews, week=30, **keys):
    """A run whose only reviews are these, on the Monday of a week of 2026."""
    steering = [row for row in reviews if not row.get("shadow")]
    passes = max((row["pass"] for row in steering), default=1)
    usual = {
        "finished_at": f"{Week.parse(f'2026-W{week}').monday}T12:00:00Z",
        "passes": {"plan": "0/1", "post_pr": f"{passes}/3"},
        "lanes": sorted({row["lane"] for row in steering}) or "single",
        "findings": None,
        "verifiers": NO_VERIFIERS,
        "qa_findings": None,
        "reviews": list(reviews) or None,
    }
    return block(pr, **usual | keys)


def report(client, query="", week=30):
    return client.get(f"/reports/2026-W{week}.json?{query}").json()


def bill(client, query="", week=30):
    return report(client, query, week)["bill"]


def items(its_bill):
    return {(item["review"], item["lane"]): (item["tokens"], item["money"]) for item in its_bill["items"]}
