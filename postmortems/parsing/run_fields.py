"""Merged facts and settled counts, as the fields of a run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from .bot_loop import has_only_bots
from .counts import SettledCounts
from .record import Facts, Record
from .run import Judgment, Passes, RoleTokens, Size, Tokens
from .run_time import time_fields
from .vocabulary import BOTS, Stage, ValueOrigin, count_key

_AS_STATED = (
    "item",
    "branch",
    "plan",
    "zone",
    "change_type",
    "surfaces",
    "deviations",
    "fallback_cause",
    "spend_ratio",
    "acceptance",
    "rework_commits",
)


def stated_fields(facts: Facts) -> dict[str, Any]:
    """The fields that need no settling."""
    as_stated = {name: facts.get(name) for name in _AS_STATED} | time_fields(facts)
    cost_usd, cost_lower_bound = facts.get("cost_usd", (None, False))
    return as_stated | {
        "finished_at": facts.get("finished_at", facts.get("date")),
        "effective_zone": facts.get("effective_zone", facts.get("zone")),
        "cost_usd": cost_usd,
        "cost_lower_bound": cost_lower_bound,
        "pr_size": Size(**{name: facts.get(f"pr_size.{name}") for name in Size.model_fields}),
        "tokens": _tokens(facts),
        "judgment": _judgment(facts),
        "reverted": facts.get("reverted", False if "acceptance" in facts else None),
    }


def count_fields(facts: Facts, counts: SettledCounts, measured_only: bool) -> dict[str, Any]:
    """The fields of the loops and the verifiers."""
    lanes: set[str] = set()
    passes = {}
    passes_run = {}
    for loop, settled in counts.loops.items():
        if loop != BOTS:
            lanes.update(settled.findings[Stage.PASS1])
        passes[loop] = Passes(used=settled.used, cap=facts.get(f"passes.{loop}.cap"))
        passes_run[loop] = settled.passes_run
        if measured_only and _is_unseen(loop, counts):
            passes_run[loop] = dict.fromkeys(Stage)
    by_verifier = {count_key(verifier): count for verifier, count in counts.verifiers.items()}
    return by_verifier | {
        "lanes": sorted(lanes) or None,
        "measured_only": measured_only,
        "passes": passes,
        "passes_run": passes_run,
        "findings": {loop: settled.findings for loop, settled in counts.loops.items()},
        "partly_seen": [loop for loop, settled in counts.loops.items() if settled.partly_seen],
        "verifiers": {verifier: facts.get(f"verifiers.{verifier}") for verifier in counts.verifiers},
        "unsure_zeros": counts.unsure_zeros,
        "partial_counts": counts.partial_counts,
        "defects": counts.defects,
    }


def _is_unseen(loop: str, counts: SettledCounts) -> bool:
    settled = counts.loops[loop]
    has_reviews = any(review.loop == loop for review in counts.reviews)
    return settled.used is None and not settled.findings[Stage.PASS1] and not has_reviews


def source_fields(
    facts: Facts, records: Sequence[Record], pull: Facts, origins: Mapping[str, ValueOrigin]
) -> dict[str, Any]:
    """The fields that tell of the run's sources: what each gave, and what was kept as written."""
    main_origin = _main_origin(origins)
    bots_only = has_only_bots(records)
    found = {
        "has_dials": any(record.has_dials for record in records) or bots_only,
        "bots_only": bots_only,
        "extra": _extra(facts, records),
        "from_pull_request": sorted(path for path in origins if origins[path] is ValueOrigin.PULL_REQUEST),
        "main_origin": main_origin,
        "other_origins": {path: origin for path, origin in origins.items() if origin is not main_origin},
    }
    if origins.get("surfaces") is not ValueOrigin.CORRECTION:
        found["changed_surfaces"] = pull.get("surfaces", [])
        found["other_surfaces"] = _other_surfaces(facts, records)
    return found


def _main_origin(origins: Mapping[str, ValueOrigin]) -> ValueOrigin | None:
    """Return where most values came from. Bots' reviews, which can be many, have no say."""
    counted = Counter(origin for path, origin in origins.items() if not path.startswith(f"reviews.{BOTS}."))
    return max(counted, key=counted.__getitem__, default=None)


def _extra(facts: Facts, records: Sequence[Record]) -> dict[str, Any]:
    extra: dict[str, Any] = {}
    for record in records:
        extra |= record.extra
    if facts.get("runtime_fallback"):
        extra["runtime_fallback"] = facts["runtime_fallback"]
    return extra


def _other_surfaces(facts: Facts, records: Sequence[Record]) -> list[str]:
    named: set[str] = set()
    for record in records:
        named.update(record.facts.get("surfaces", ()))
    return sorted(named.difference(facts.get("surfaces", ())))


def _judgment(facts: Facts) -> Judgment | None:
    verdict = facts.get("judgment.verdict")
    if verdict is None:
        return None
    dial = facts.get(f"judgment.dial.{verdict}")
    return Judgment(verdict=verdict, dial=dial, text=facts.get(f"judgment.text.{verdict}"))


def _tokens(facts: Facts) -> Tokens:
    sources = {}
    by_role = []
    for path, value in facts.items():
        if not path.startswith("tokens."):
            continue
        match path.split("."):
            case ["tokens", source, "total"]:
                sources[source] = value[0]
            case ["tokens", source, "by_role", role]:
                by_role.append(RoleTokens(source=source, role=role, tokens=value[0], lower_bound=value[1]))
    total, lower_bound = facts.get("tokens.total", (None, False))
    return Tokens(total=total, lower_bound=lower_bound, sources=sources, by_role=by_role)
