"""Several documents' accounts of what one review or agent cost, and the lead's corrections of them, to one."""

from collections.abc import Mapping
from typing import Any, TypeVar

from .precedence import Provenance, Sourced, best_cost
from .record import Agent, Review, Spender
from .token_counts import TokenCount
from .vocabulary import ValueOrigin

Row = TypeVar("Row", Agent, Review)

COSTS = ("tokens", "cost_usd", "list_usd", "wall_clock", "model", "effort")
"""The ends of the paths of a row's costs."""

_PLAIN_FIELDS = {"wall_clock": "wall_clock_s", "model": "model", "effort": "effort"}
_LOWER_BOUNDS = {"cost_usd": "cost_lower_bound", "list_usd": "list_lower_bound"}


def cost_of(row: Spender, name: str) -> Any:
    """One cost as a fact, or None. Tokens and money travel with whether they are a lower bound."""
    if name in _PLAIN_FIELDS:
        return getattr(row, _PLAIN_FIELDS[name])
    if name == "tokens":
        return TokenCount(row.tokens, row.tokens_lower_bound, row.usage).as_fact()
    dollars = getattr(row, name)
    return None if dollars is None else [dollars, getattr(row, _LOWER_BOUNDS[name])]


def cost_fields(name: str, fact: Any) -> dict[str, Any]:
    """The fields of a row that hold this cost."""
    if name == "model":
        return {"model": fact, "models": []}
    if name in _PLAIN_FIELDS:
        return {_PLAIN_FIELDS[name]: fact}
    if name == "tokens":
        count = TokenCount.from_fact(fact)
        return {"tokens": count.tokens, "tokens_lower_bound": count.lower_bound, "usage": count.usage}
    dollars, lower_bound = fact or (None, False)
    return {name: dollars, _LOWER_BOUNDS[name]: lower_bound}


def with_best_costs(path: str, row: Row, versions: list[Sourced[Row]], notes: Provenance) -> Row:
    """The row with each cost from the version that wins it. `versions` come weakest first."""
    chosen: dict[str, Any] = {}
    for name in COSTS:
        claims = _claims(name, versions, chosen.get("tokens"))
        if claims:
            chosen[name], notes.origins[f"{path}.{name}"] = best_cost(claims)
            notes.compare(f"{path}.{name}", chosen[name], [claim.value for claim in claims])
    if len(versions) == 1:
        return row
    changes = cost_fields("list_usd", None)
    for name, fact in chosen.items():
        changes |= cost_fields(name, fact)
    for version, origin in versions:
        if version.models and origin is ValueOrigin.MEASUREMENT:
            changes |= {"model": None, "models": version.models}
    merged = row.model_copy(update=changes)
    if isinstance(merged, Review):
        return merged.model_copy(update={"parts": _parts_behind(merged, versions)})
    return merged


def _claims(name: str, versions: list[Sourced[Row]], tokens: list[Any] | None) -> list[Sourced[Any]]:
    """What each version says of one cost. A list price holds only for the `tokens` that it was worked out from."""
    claims = []
    for row, origin in versions:
        fact = cost_of(row, name)
        is_of_other_tokens = name == "list_usd" and tokens is not None and row.tokens not in (None, tokens[0])
        if fact is not None and not is_of_other_tokens:
            claims.append(Sourced(fact, origin))
    if name == "tokens" and len(claims) > 1:
        return [Sourced(_with_classes(claim.value, claims), claim.origin) for claim in claims]
    return claims


def _with_classes(tokens: list[Any], claims: list[Sourced[Any]]) -> list[Any]:
    """A bare number of tokens, with the classes that another document gives for that same number."""
    same = [claim for claim in claims if claim.value[:2] == tokens and len(claim.value) > len(tokens)]
    return list(best_cost(same).value) if same else tokens


def _parts_behind(review: Review, versions: list[Sourced[Row]]) -> list[Review]:
    """The attempts or reviewers of the version that accounts for the review's cost, if one does."""
    for version, _ in reversed(versions):
        if not (isinstance(version, Review) and version.parts):
            continue
        has_models = version.model == review.model or all(part.model for part in version.parts)
        if has_models and _spending(version) == _spending(review):
            return version.parts
    return []


def _spending(row: Spender) -> tuple[object, ...]:
    return row.tokens, row.usage, row.cost_usd, row.list_usd


def with_corrected_costs(path: str, row: Row, corrections: Mapping[str, Any]) -> Row:
    """The row with the lead's corrections. What was worked out from a value goes when that value changes."""
    changes: dict[str, Any] = {}
    for name in COSTS:
        key = f"{path}.{name}"
        if key in corrections:
            changes |= cost_fields(name, corrections[key])
    if not changes:
        return row
    if row.tokens is not None and changes.get("tokens") == row.tokens and changes["usage"] is None:
        del changes["usage"]
    corrected = row.model_copy(update=changes)
    outdated: dict[str, Any] = {}
    if (corrected.tokens, corrected.usage, corrected.model) != (row.tokens, row.usage, row.model):
        outdated = cost_fields("list_usd", None)
    if isinstance(row, Review) and (outdated or "model" in changes or "cost_usd" in changes):
        outdated["parts"] = []
    return corrected.model_copy(update=outdated)
