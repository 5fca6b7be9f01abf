"""What the whole run spent, by the block's `tokens` and `cost_usd`, and its agents."""

from . import amounts, fields, values
from .notes import Keys, Notes
from .record import Agent
from .row_costs import COST_KEYS, read_cost, read_dollars, read_token_count, sort_row
from .token_classes import TOTAL, class_of, is_class
from .token_counts import ROUNDING
from .tree import Tree, flatten
from .vocabulary import WarningKind

_AGENT_KEYS = Keys("role", "dispatches", **COST_KEYS)
_SOURCE_KEYS = Keys("total", "by_role")


def read_spending(notes: Notes, block: dict[str, Tree]) -> None:
    notes.state("cost_usd", read_dollars(notes, "", block))
    is_partial = values.says_lower_bound(flatten(block.get("spend_ratio", "")))
    for written, value in _token_entries(notes, block.get("tokens")).items():
        source = values.key(values.snake(written))[:60]
        if source == TOTAL:
            _take_amount(notes, "tokens.total", value)
        elif source == "lower_bound":
            is_partial |= bool(notes.read("tokens.lower_bound", value, values.flag))
        elif source == "cost_usd":
            notes.take("cost_usd", value)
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
        return _with_classes_as_total(notes.entries("tokens", tree))
    sources = amounts.by_source(tree)
    if not sources:
        return {TOTAL: tree}
    return {source: fields.show("tokens", amount) for source, amount in sources.items()}


def _with_classes_as_total(entries: dict[str, Tree]) -> dict[str, Tree]:
    """The entries, with `input`, `output` and the like gathered under `total`, since they are no sources."""
    if not any(map(is_class, entries)):
        return entries
    classes = {written: value for written, value in entries.items() if class_of(written)}
    others = {written: value for written, value in entries.items() if written not in classes}
    return others | {TOTAL: classes}


def _read_source(notes: Notes, path: str, tree: Tree) -> bool:
    """Read one source of tokens, and say whether its total is known in full."""
    parts: dict[str, Tree] = {TOTAL: tree}
    if isinstance(tree, dict):
        parts = notes.known(path, _with_classes_as_total(tree), _SOURCE_KEYS)
    _take_amount(notes, f"{path}.total", parts.get(TOTAL))
    by_role = 0
    for written, value in notes.entries(f"{path}.by_role", parts.get("by_role")).items():
        role_path = f"{path}.by_role.{values.key(values.snake(written))[:60]}"
        _take_amount(notes, role_path, value)
        by_role += notes.facts.get(role_path, [0])[0]
    total, lower_bound = notes.facts.get(f"{path}.total", (None, True))
    if total is not None and by_role > total * (1 + ROUNDING):
        notes.warn(
            WarningKind.CONTRADICTION, f"{path}: its roles add up to {by_role:,}, more than its total of {total:,}."
        )
    return not lower_bound


def _take_amount(notes: Notes, path: str, tree: Tree | None) -> None:
    """State a sum of tokens. Its classes are not kept, since it names no model to price them by."""
    if tree is None:
        return
    count = read_token_count(notes, path, [tree])
    if count.tokens is not None:
        notes.state(path, [count.tokens, count.lower_bound])


def _role(text: str) -> str:
    return values.name(values.snake(text))


def read_agents(notes: Notes, tree: Tree | None) -> list[Agent]:
    agents = []
    for path, entry in notes.rows("agents", tree):
        row, others = sort_row(_AGENT_KEYS, notes.entries(path, entry))
        notes.keep(path, others)
        if not row:
            continue
        role = notes.read(f"{path}.role", row.get("role"), _role)
        dispatches = notes.read(f"{path}.dispatches", row.get("dispatches"), values.whole)
        agents.append(Agent(role=role, dispatches=dispatches, **read_cost(notes, path, row)))
    return agents
