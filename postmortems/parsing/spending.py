"""The block's tokens and agents, and the costs that an agent and a review share."""

from typing import Any

from . import amounts, fields, models_and_efforts, times, values
from .notes import Keys, Notes, quote
from .record import Agent
from .tree import Tree, flatten
from .vocabulary import WarningKind

COST_KEYS = {
    "lane": "",
    "wall_clock": "",
    "tokens": "total_tokens tokens_total tokens_used",
    "input_tokens": "tokens_in tokens_input prompt_tokens",
    "output_tokens": "tokens_out tokens_output completion_tokens",
    "model": "",
    "effective_model": "actual_model model_actual model_effective model_used used_model model_ran ran_model "
    "model_that_ran resolved_model served_model served_by ran_on",
    "effort": "reasoning_effort",
    "effective_effort": "actual_effort effort_actual effort_effective effort_used used_effort effort_ran ran_effort "
    "effort_that_ran resolved_effort applied_effort effective_reasoning_effort ran_at",
}
"""Each key, and the other words for it."""

_AGENT_KEYS = Keys("role", "dispatches", **COST_KEYS)
_SOURCE_KEYS = Keys("total", "by_role")
_RAN_KEYS = Keys(effective="actual ran used resolved served")
_ROUNDING = 1.05
"""Totals are often rounded, as in 3.9 M, so their parts may add up to a little more."""


def read_tokens(notes: Notes, tree: Tree | None, spend_ratio: Tree | None) -> None:
    is_partial = values.says_lower_bound(flatten(spend_ratio or ""))
    for written, value in _token_entries(notes, tree).items():
        source = values.key(values.snake(written))[:60]
        if source == "total":
            notes.take("tokens.total", _as_amount(value))
        elif source == "lower_bound":
            is_partial |= bool(notes.read("tokens.lower_bound", value, values.flag))
        elif source in ("note", "notes", ""):
            notes.keep("tokens", {written: value})
        else:
            is_partial |= not _read_source(notes, f"tokens.{source}", value)
    total = notes.facts.get("tokens.total")
    if total and is_partial:
        notes.state("tokens.total", [total[0], True])


def _token_entries(notes: Notes, tree: Tree | None) -> dict[str, Tree]:
    """The tokens by source. A text such as `820k Codex, 310k Claude` stands for such a mapping."""
    if not isinstance(tree, str):
        return notes.entries("tokens", tree)
    sources = amounts.by_source(tree)
    if not sources:
        return {"total": tree}
    return {source: fields.show("tokens", amount) for source, amount in sources.items()}


def _read_source(notes: Notes, path: str, tree: Tree) -> bool:
    """Read one source of tokens, and say whether its total is known in full."""
    parts = notes.known(path, tree, _SOURCE_KEYS) if isinstance(tree, dict) else {"total": tree}
    notes.take(f"{path}.total", _as_amount(parts.get("total")))
    by_role = 0
    for written, value in notes.entries(f"{path}.by_role", parts.get("by_role")).items():
        role_path = f"{path}.by_role.{values.key(values.snake(written))[:60]}"
        notes.take(role_path, _as_amount(value))
        by_role += notes.facts.get(role_path, [0])[0]
    total, lower_bound = notes.facts.get(f"{path}.total", (None, True))
    if total is not None and by_role > total * _ROUNDING:
        notes.warn(
            WarningKind.CONTRADICTION, f"{path}: its roles add up to {by_role:,}, more than its total of {total:,}."
        )
    return not lower_bound


def _as_amount(tree: Tree | None) -> Tree | None:
    """`{input: 64k, output: 21k}` as the words that say the same."""
    return flatten(tree) if isinstance(tree, dict) else tree


def read_cost(notes: Notes, path: str, row: dict[str, Tree]) -> dict[str, Any]:
    """The fields that an agent and a review share."""
    tokens, lower_bound = notes.read(f"{path}.tokens", _tokens_in(row), amounts.amount) or (None, False)
    return _read_model(notes, f"{path}.model", _what_ran(row, "model")) | {
        "lane": notes.read(f"{path}.lane", row.get("lane"), models_and_efforts.lane),
        "effort": notes.read(f"{path}.effort", _what_ran(row, "effort"), models_and_efforts.effort),
        "wall_clock_s": notes.read(f"{path}.wall_clock", row.get("wall_clock"), times.minutes),
        "tokens": tokens,
        "tokens_lower_bound": lower_bound,
    }


def _tokens_in(row: dict[str, Tree]) -> Tree | None:
    split: dict[str, Tree] = {key: row[key] for key in ("input_tokens", "output_tokens") if key in row}
    return _as_amount(row.get("tokens") or split or None)


def _what_ran(row: dict[str, Tree], key: str) -> Tree | None:
    """The model or effort that ran, where the row tells it apart from the one that was asked for."""
    stated = row.get(f"effective_{key}") or row.get(key)
    if isinstance(stated, dict):
        ran, _ = _RAN_KEYS.sort(stated)
        return ran.get("effective", stated)
    return stated


def _read_model(notes: Notes, path: str, tree: Tree | None) -> dict[str, Any]:
    if isinstance(tree, list):
        tree = " + ".join(map(flatten, tree))
    several = models_and_efforts.several_models(tree) if isinstance(tree, str) else []
    if not (tree and several):
        return {"model": notes.read(path, tree, models_and_efforts.model)}
    notes.warn(WarningKind.OTHER, f"{path}: {quote(tree)} names two models or more. Neither is charged for the row.")
    return {"models": several}


def read_agents(notes: Notes, tree: Tree | None) -> list[Agent]:
    agents = []
    for path, entry in notes.rows("agents", tree):
        row = notes.known(path, entry, _AGENT_KEYS)
        if not row:
            continue
        role = notes.read(f"{path}.role", row.get("role"), values.name)
        dispatches = notes.read(f"{path}.dispatches", row.get("dispatches"), values.whole)
        agents.append(Agent(role=role, dispatches=dispatches, **read_cost(notes, path, row)))
    return agents
