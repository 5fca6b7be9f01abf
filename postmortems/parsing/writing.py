"""A record as a document, for sources that yield records. Storing it then needs nothing new."""

import json
from typing import Any

from . import fields, paths
from .merge_costs import cost_of
from .record import Agent, Facts, Record, Review, Spender
from .vocabulary import NoCount

_PARTIAL_REMARKS = {NoCount.UNKNOWN: "partial", NoCount.FAILED: "partial, a pass failed"}


def as_document(record: Record) -> bytes:
    """A dial block in JSON that reads back as the record's address, facts, reviews and agents.

    The same record always gives the same bytes. Its warnings, `extra`, `steps` and measured reviews are not written.
    """
    address = record.address
    head = {"type": record.kind, "repo": address.repo, "pr": address.pr, "item": address.item, "run": address.label}
    head["branch"] = address.branch
    block: dict[str, Any] = {key: value for key, value in head.items() if value}
    block |= _nested(record.facts)
    if record.reviews:
        block["reviews"] = [_review_row(review) for review in record.reviews]
    if record.agents:
        block["agents"] = [_agent_row(agent) for agent in record.agents]
    # In a title, `<` could be taken for HTML or for a template's placeholder.
    return json.dumps(block, indent=1).replace("<", "\\u003c").encode()


def _nested(facts: Facts) -> dict[str, Any]:
    block: dict[str, Any] = {}
    for path in sorted(facts):
        if paths.is_marker(path):
            continue
        *parents, last = _keys(path)
        level = block
        for key in parents:
            level = level.setdefault(key, {})
        level[last] = _written(path, facts)
    if "rework_commits" in block:
        block["acceptance"] = f"{block.get('acceptance')} ({block.pop('rework_commits')} commits)"
    return block


def _keys(path: str) -> list[str]:
    """The keys, from the outermost, under which a block states this fact."""
    if path.startswith("defects."):
        _, key, name = path.split(".", 2)
        return ["defects", name, key]
    if path.startswith("judgment."):
        return path.split(".")[:2]
    return path.split(".", 3)


def _written(path: str, facts: Facts) -> Any:
    value = facts[path]
    if paths.partial(path) in facts:
        _, reason = facts[paths.partial(path)]
        return f"{value} ({_PARTIAL_REMARKS[reason]})"
    if paths.is_count(path) and value == NoCount.UNKNOWN:
        return "0?"
    if isinstance(value, list) and not paths.is_cost(path):
        return value
    return fields.show(path, value)


def _review_row(review: Review) -> dict[str, Any]:
    row: dict[str, Any] = {
        "loop": review.loop,
        "pass": review.number,
        "phase": review.phase,
        "role": review.role,
        "attempt": review.attempt,
        "found": review.found,
    }
    if review.shadow:
        row["shadow"] = True
    if review.failed:
        row["status"] = "failed"
    elif review.not_run:
        row["status"] = "skipped"
    if review.found_lower_bound:
        row["partial"] = True
    return _known(row | _costs(review))


def _agent_row(agent: Agent) -> dict[str, Any]:
    return _known({"role": agent.role, "dispatches": agent.dispatches} | _costs(agent))


def _costs(row: Spender) -> dict[str, Any]:
    costs: dict[str, Any] = {"lane": row.lane, "model": row.models or row.model, "effort": row.effort}
    costs["tokens"] = _tokens(row)
    for name in ("cost_usd", "list_usd", "wall_clock"):
        fact = cost_of(row, name)
        if fact is not None:
            costs[name] = fields.show(name, fact)
    return costs


def _tokens(row: Spender) -> dict[str, Any] | str | int | None:
    total = f"at least {row.tokens}" if row.tokens_lower_bound else row.tokens
    if row.usage is None:
        return total
    return _known(row.usage.model_dump() | {"total": total})


def _known(row: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if value is not None}
