"""The documents that `dialboard collect` writes."""

import json

from postmortems.models import StoredRun

OLD_COMMIT, NEW_COMMIT = "a" * 40, "b" * 40


def review(name, day="07-20", lane="codex", **keys):
    """A measured review of 1,000 tokens that found nothing. A key set to None is left out."""
    usual = {
        "id": name,
        "lane": lane,
        "started_at": f"2026-{day}T08:00:00Z",
        "commit": OLD_COMMIT,
        "model": "gpt-5",
        "tokens": {"input": 900, "output": 100, "cache_read": 5000, "cache_write": 0},
        "list_usd": 0.25,
        "found": 0,
    }
    return {key: value for key, value in (usual | keys).items() if value is not None}


def measured(*reviews, **keys):
    usual = {"type": "measurement", "repo": "acme/shop", "branch": "feat/cart", "reviews": reviews}
    return json.dumps({key: value for key, value in (usual | keys).items() if value is not None})


def spent(tokens, dollars=None):
    return {"tokens": {"input": tokens, "output": 0, "cache_read": 7, "cache_write": 0}, "list_usd": dollars}


def a_sum(name, requests=5, day="07-20", **keys):
    usual = {"id": name, "at": f"2026-{day}T08:00:00Z", "repo": "acme/shop", "lane": "codex", "model": "gpt-5"}
    return usual | {"requests": requests} | keys


def spending(*sums):
    return json.dumps({"type": "spending", "sums": sums})


def reviews_by_run():
    """The ids of each run's measured reviews, by the run's key."""
    return {
        stored.key: sorted(review.id for review in stored.run.all_reviews if review.id)
        for stored in StoredRun.objects.all()
    }
