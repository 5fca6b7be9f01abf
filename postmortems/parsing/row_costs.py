"""What one review or agent ran on, and what it cost in tokens, money and time."""

import re
from typing import Any

from . import amounts, models_and_efforts, money, times, token_counts, values
from .amounts import TokenAmount
from .notes import Keys, Notes, quote
from .token_classes import TOTAL, TokenClass, class_of, is_class
from .token_counts import TokenCount
from .tree import Tree, flatten
from .vocabulary import WarningKind

MONEY_KEYS = {
    "cost_usd": "total_cost_usd usd usd_cost cost_in_usd cost_dollars dollars price_usd spend_usd estimated_cost_usd",
    "cost": "total_cost price spend estimated_cost",
}
COST_KEYS = MONEY_KEYS | {
    "lane": "",
    "wall_clock": "",
    "tokens": "total_tokens tokens_total tokens_used token_count total_token_count",
    "usage": "token_usage total_token_usage usage_metadata",
    "list_usd": "",
    "model": "",
    "effective_model": "actual_model model_actual model_effective model_used used_model model_ran ran_model "
    "model_that_ran resolved_model served_model served_by ran_on observed_model real_model final_model "
    "response_model fell_back_to",
    "effort": "reasoning_effort thinking_effort reasoning_level thinking_level",
    "effective_effort": "actual_effort effort_actual effort_effective effort_used used_effort effort_ran ran_effort "
    "effort_that_ran resolved_effort applied_effort effective_reasoning_effort ran_at "
    "observed_effort real_effort final_effort",
}
"""Each key, and the other words for it."""

_CLASSES = "token_classes"
_TOKEN_KEYS = ("tokens", "usage", _CLASSES)
_MONEY_KEYS = Keys(**MONEY_KEYS)
_RAN_KEYS = Keys(effective="actual ran used resolved served")
_BARE_NUMBER = re.compile(r"~?[\d,.]{1,20} ?[kKmM]?")
_HOLDS_TOKENS = re.compile(r"(?i)token|cach")


def sort_row(keys: Keys, entries: dict[str, Tree]) -> tuple[dict[str, Tree], dict[str, Tree]]:
    """A row's entries under their keys, and the others as written. Classes of tokens are gathered under one key."""
    remarks = {written: value for written, value in entries.items() if _is_remark(keys.meaning(written), value)}
    known, others = keys.sort({written: value for written, value in entries.items() if written not in remarks})
    others |= remarks
    classes = {written: value for written, value in others.items() if _is_class_of_tokens(written, value)}
    if classes:
        known[_CLASSES] = classes
    return known, {written: value for written, value in others.items() if written not in classes}


def _is_remark(key: str | None, value: Tree) -> bool:
    """Whether `usage` or `cost` holds words, such as `unavailable`, and no number."""
    return key in ("usage", "cost") and not re.search(r"\d", flatten(value))


def _is_class_of_tokens(written: str, value: Tree) -> bool:
    """Whether a row's own key gives a class. `output` or `cached` may mean anything, so it needs a number."""
    if not is_class(written):
        return False
    if "tok" in written.lower() or class_of(written) in (TokenClass.CACHE_READ, TokenClass.CACHE_WRITE):
        return True
    return _is_above_zero(value)


def _is_above_zero(value: Tree) -> bool:
    number = amounts.amount_or_none(flatten(value))
    return number is not None and number.tokens > 0


def read_cost(notes: Notes, path: str, row: dict[str, Tree]) -> dict[str, Any]:
    """The fields that an agent and a review share."""
    count = read_token_count(notes, f"{path}.tokens", [row[key] for key in _TOKEN_KEYS if key in row])
    cost_usd, cost_lower_bound = read_dollars(notes, f"{path}.", _money_in_tokens(row) | row) or (None, False)
    list_usd, list_lower_bound = notes.read(f"{path}.list_usd", row.get("list_usd"), money.dollars) or (None, False)
    return _read_model(notes, f"{path}.model", _what_ran(row, "model")) | {
        "lane": notes.read(f"{path}.lane", row.get("lane"), models_and_efforts.lane),
        "effort": notes.read(f"{path}.effort", _what_ran(row, "effort"), models_and_efforts.effort),
        "wall_clock_s": notes.read(f"{path}.wall_clock", row.get("wall_clock"), times.minutes),
        "tokens": count.tokens,
        "tokens_lower_bound": count.lower_bound,
        "usage": count.usage,
        "cost_usd": cost_usd,
        "cost_lower_bound": cost_lower_bound,
        "list_usd": list_usd,
        "list_lower_bound": list_lower_bound,
    }


def read_token_count(notes: Notes, path: str, accounts: list[Tree]) -> TokenCount:
    """The one count that these values give together. A number that can't be read costs only itself."""
    if len(accounts) == 1 and (number := _bare_number(accounts[0])):
        return TokenCount(number.tokens, number.lower_bound)
    numbers: dict[str, str] = {}
    left_out = False
    for account in accounts:
        if isinstance(account, dict):
            entries = _flat(notes.entries(path, account))
            numbers |= {label: text for label, text in entries.items() if class_of(label)}
            left_out |= _keep_other_entries(notes, path, entries)
        elif not values.is_unknown(flatten(account)):
            numbers = token_counts.numbers_in(_one_text(account)) | numbers
    count = token_counts.count_tokens(numbers)
    _warn_of(notes, path, count)
    if left_out and count.tokens is not None:
        count.lower_bound = True
    return count


def _bare_number(account: Tree) -> TokenAmount | None:
    """A number with no words, as most are. It is read much sooner than a list."""
    is_bare = isinstance(account, str) and _BARE_NUMBER.fullmatch(account)
    return amounts.amount_or_none(flatten(account)) if is_bare else None


def _warn_of(notes: Notes, path: str, count: TokenCount) -> None:
    for label, text in count.unreadable.items():
        notes.reject(path if label == TOTAL else f"{path}.{label}", text, "a whole number")
    for doubt in count.doubts:
        notes.warn(WarningKind.CONTRADICTION, f"{path}: {doubt}.")


def _one_text(account: Tree) -> str:
    """The text of a value. A list keeps its brackets, so that its first number is not taken for the whole."""
    text = flatten(account)[:2000]
    return text if isinstance(account, str) else f"[{text}]"


def _flat(entries: dict[str, Tree]) -> dict[str, str]:
    """The entries as text, with `cache: {read: 9}` as `cache read: 9`."""
    flat = {}
    for written, value in entries.items():
        if not isinstance(value, dict):
            flat[written] = _one_text(value)
            continue
        for inner, text in _flat(value).items():
            flat[f"{values.snake(written)} {values.snake(inner)}"] = text
    return flat


def _keep_other_entries(notes: Notes, path: str, entries: dict[str, str]) -> bool:
    """Keep what names no class, and say whether tokens are left out of the count by that."""
    _, others = _MONEY_KEYS.sort({label: text for label, text in entries.items() if not class_of(label)})
    notes.keep(path, others)
    if any(class_of(label) is TokenClass.TOTAL for label in entries):
        return False
    uncounted = list(others)
    if any(map(is_class, entries)):
        uncounted = [label for label in others if _HOLDS_TOKENS.search(label) and _is_above_zero(others[label])]
    for label in uncounted:
        notes.warn(WarningKind.NOT_READ, f"{path}: {quote(label)} is no class of tokens, so it is not counted.")
    return bool(uncounted)


def _money_in_tokens(row: dict[str, Tree]) -> dict[str, Tree]:
    """The cost that some tools write among their tokens."""
    found: dict[str, Tree] = {}
    for key in _TOKEN_KEYS:
        account = row.get(key)
        if isinstance(account, dict):
            found |= _MONEY_KEYS.sort(account)[0]
    return found


def read_dollars(notes: Notes, prefix: str, row: dict[str, Tree]) -> list[Any] | None:
    """The stated cost as a fact. Under `cost`, anything but a sum of money is only a remark."""
    if "cost_usd" in row:
        return notes.read(f"{prefix}cost_usd", row["cost_usd"], money.dollars)
    if "cost" not in row:
        return None
    text = flatten(row["cost"])
    if re.search(r"\d", text) and "tok" not in text.lower():
        return notes.read(f"{prefix}cost", text, money.named_dollars)
    notes.extra[f"{prefix}cost"] = row["cost"]
    return None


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
