"""The block's tokens and agents."""

from . import fields, values
from .notes import Notes
from .record import Agent
from .tree import Tree, flatten


def read_tokens(notes: Notes, tree: Tree | None, spend_ratio: Tree | None) -> None:
    entries = {"total": tree} if isinstance(tree, str) else notes.entries("tokens", tree)
    partial = values.says_lower_bound(flatten(spend_ratio or ""))
    for written, value in entries.items():
        source = values.key(written)[:60]
        if source == "total":
            notes.take("tokens.total", value)
        elif source == "lower_bound":
            partial |= bool(notes.read("tokens.lower_bound", value, values.flag))
        elif source in ("note", "notes", ""):
            notes.extra[f"tokens.{written}"] = value
        else:
            partial |= not _source(notes, f"tokens.{source}", value)
    if partial and (total := notes.facts.get("tokens.total")):
        notes.state("tokens.total", [total[0], True])


def _source(notes: Notes, path: str, tree: Tree) -> bool:
    """Read one source of tokens, and say whether its total is known in full."""
    parts = notes.known(path, tree, "total", "by_role") if isinstance(tree, dict) else {"total": tree}
    notes.take(f"{path}.total", parts.get("total"))
    total = notes.facts.get(f"{path}.total")
    by_role = 0
    for written, value in notes.entries(f"{path}.by_role", parts.get("by_role")).items():
        role_path = f"{path}.by_role.{values.key(written)[:60]}"
        notes.take(role_path, value)
        by_role += notes.facts.get(role_path, [0])[0]
    # A twentieth of slack, since totals are often rounded, as in 3.9 M.
    if total and by_role > total[0] * 1.05:
        notes.warn(f"{path}: its roles add up to {by_role:,}, more than its total of {total[0]:,}.")
    return total is not None and not total[1]


def read_cost(notes: Notes, path: str, row: dict[str, Tree]) -> dict[str, object]:
    """The fields that an agent and a review share."""
    tokens, lower_bound = notes.read(f"{path}.tokens", row.get("tokens"), fields.amount) or (None, False)
    return {
        "lane": notes.read(f"{path}.lane", row.get("lane"), values.label),
        "model": notes.read(f"{path}.model", row.get("model"), values.label),
        "effort": notes.read(f"{path}.effort", row.get("effort"), values.name),
        "wall_clock_s": notes.read(f"{path}.wall_clock", row.get("wall_clock"), values.minutes),
        "tokens": tokens,
        "tokens_lower_bound": lower_bound,
    }


COST_KEYS = ("lane", "model", "effort", "wall_clock", "tokens")


def read_agents(notes: Notes, tree: Tree | None) -> list[Agent]:
    agents = []
    for path, entry in notes.rows("agents", tree):
        if row := notes.known(path, entry, "role", "dispatches", *COST_KEYS):
            own = {
                "role": notes.read(f"{path}.role", row.get("role"), values.name),
                "dispatches": notes.read(f"{path}.dispatches", row.get("dispatches"), values.whole),
            }
            agents.append(Agent.model_validate(own | read_cost(notes, path, row)))
    return agents
