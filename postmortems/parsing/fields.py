"""How the text of each single-valued fact is read, in a document or in a lead's correction."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from . import (
    address,
    count_text,
    ids,
    lanes,
    models_and_efforts,
    money,
    paths,
    prose,
    severities,
    surfaces,
    times,
    token_counts,
    values,
)
from .vocabulary import LANE_KEYS, Count

_ID = re.compile(r"#?\w[\w-]*|[^\W\d]\S*")
_RATIO = re.compile(r"[~≈≥>= ]*(\d[\d,]{0,15}(?:\.\d{1,20})?(?:e[+-]?\d\d?\b)?) ?(k\b)?")


def _ratio(text: str) -> float:
    match = _RATIO.match(values.plain(text))
    if not match or re.search(r",(?!\d{3})\d", match[1]):
        raise ValueError("a number")
    number = float(match[1].replace(",", ""))
    return number * 1000 if match[2] else number


def _sentence(text: str) -> str:
    return text[:1000]


def _outcome(text: str) -> str:
    """A defect's outcome as a key. Its remark stays, since `refuted, then upheld` is not `refuted`."""
    return values.key(text)[:200]


def _commits(text: str) -> int:
    return values.whole(text, values.MAX_COUNT)


def _lines(text: str) -> int:
    return values.whole(text.lstrip("+-−"))


def _idle_time(text: str) -> int:
    return 0 if text == "0" or values.is_nothing(text) else times.hours(text)


def _found(text: str) -> list[str] | Count:
    """What one review found: a count, `failed`, `not_run`, or ids such as `A, B`. Brackets make `[7]` an id."""
    if re.fullmatch(r"\d+|none|failed|not[ _-]run", values.plain(text)):
        return count_text.count(text)
    written = [part.strip() for part in text.strip("[] ").split(",") if part.strip()]
    if not (text.startswith("[") or all(map(_ID.fullmatch, written))):
        raise ValueError("a whole number, ids such as [A, B], failed or not_run")
    found: list[str] = []
    for part in written:
        name, _ = ids.with_remark(part)
        found += [name] if ids.could_be_one_id(name) else ids.expanded(name)
    return list(dict.fromkeys(found))


_READERS: dict[str, Callable[[str], Any]] = {
    "zone": values.zone,
    "effective_zone": values.zone,
    "change_type": values.change_type,
    "surfaces": surfaces.listed,
    "finished_at": times.moment,
    "date": times.moment,
    "plan": values.label,
    "branch": address.branch,
    "deviations": _sentence,
    "runtime_fallback": _sentence,
    "fallback_cause": _sentence,
    "wall_clock": times.hours,
    "active_time": times.hours,
    "idle_time": _idle_time,
    "cost_usd": money.dollars,
    "spend_ratio": _ratio,
    "acceptance": prose.acceptance,
    "rework_commits": _commits,
    "reverted": values.flag,
    "judgment.verdict": prose.verdict,
    "judgment.dial.*": prose.any_dial,
    "judgment.text.*": _sentence,
    "lanes.*": lanes.setting,
    "passes.*": values.passes,
    "findings.*": count_text.count,
    "verifiers.*": values.setting,
    "pr_size.*": _lines,
    "tokens.*": token_counts.amount,
    "defects.title.*": _sentence,
    "defects.outcome.*": _outcome,
    "defects.*": severities.severity,
    "reviews.*.found": _found,
    "*.tokens": token_counts.amount_with_classes,
    "*.cost_usd": money.dollars,
    "*.list_usd": money.dollars,
    "*.model": models_and_efforts.model,
    "*.effort": models_and_efforts.effort,
    "*.wall_clock": times.minutes,
    "*_findings": count_text.count,
}
"""By path. The first pattern that fits is taken."""


@values.remembered
def reader(path: str) -> Callable[[str], Any]:
    for pattern, read in _READERS.items():
        if fnmatchcase(path, pattern):
            return read
    raise KeyError(path)


def show(path: str, value: Any) -> str:
    """A fact as text that its reader would read back."""
    if value is None:
        return "unknown"
    head = path.partition(".")[0]
    name = path.rpartition(".")[2] if paths.is_row_value(path) else head
    if name == "tokens":
        return token_counts.show(value)
    if name in ("cost_usd", "list_usd"):
        return money.show(value)
    if name in ("wall_clock", "active_time", "idle_time"):
        return f"{value // 3600}:{value // 60 % 60:02}:{value % 60:02}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return _show_list(head, value)
    return str(value)


def _show_list(head: str, value: list[Any]) -> str:
    text = ", ".join(map(str, value))
    if head == "reviews":
        return f"[{text}]"
    if head in LANE_KEYS and len(value) == 1:
        return f"single-{text}"
    return text or "none"
