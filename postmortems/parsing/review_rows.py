"""The entries of `reviews`, each sorted into the keys that are read and the others."""

import re
from typing import NamedTuple

from . import values
from .notes import Keys, Notes
from .row_costs import COST_KEYS, sort_row
from .severities import GRAVE
from .tree import Tree, flatten
from .vocabulary import USUAL_LANES, WarningKind

_WHAT_IS_COUNTED = (
    "must_fix must_fixes mf blockers blocking blocking_issues findings finding issues issue defects bugs problems"
)
_COUNT_KEY_FORMS = ("new_{}", "{}", "{}_count", "{}_ids", "{}_found", "num_{}", "n_{}", "total_{}")
_OTHER_COUNT_KEYS = "count ids reported raised hits flagged caught"


def _count_keys() -> str:
    """The other words for `found`. Those that count Must Fixes come first."""
    keys = []
    for counted in _WHAT_IS_COUNTED.split():
        keys += [form.format(counted) for form in _COUNT_KEY_FORMS]
    return " ".join([*keys, _OTHER_COUNT_KEYS])


_KEYS = Keys(
    "phase",
    "shadow",
    "status",
    "partial",
    loop="loop_name review_loop review_type gate stage",
    pass_="round iteration iter cycle pass_number pass_no pass_num pass_index pass_id round_number round_no "
    "iteration_number review_pass review_round review_number",
    found=_count_keys(),
    role="focus persona lens specialty aspect area angle perspective instance subagent",
    attempt="try retry attempt_number is_retry",
    **(COST_KEYS | {"lane": "reviewer"}),
)
_LANE_KEYS = ("agent", "tool", "engine", "by")
_MUST_FIX_KEY = re.compile(r"(?i)must|block|^mf")


class ReviewRow(NamedTuple):
    """One entry of `reviews`: its keys that are read, and the others as written."""

    path: str
    entry: Tree
    known: dict[str, Tree]
    others: dict[str, Tree]


def distinct_rows(notes: Notes, tree: Tree | None) -> list[ReviewRow]:
    rows = []
    first_paths: dict[str, str] = {}
    for path, entry in notes.rows("reviews", tree):
        first_path = first_paths.setdefault(flatten(entry), path)
        if first_path != path:
            notes.warn(WarningKind.OTHER, f"reviews lists {first_path} twice, word for word; they count as one.")
            continue
        known, others = sort_row(_KEYS, notes.entries(path, entry))
        _fill_from_other_keys(known, others)
        notes.keep(path, others)
        rows.append(ReviewRow(path, entry, known, _without_totals(entry, others)))
    return rows


def _fill_from_other_keys(known: dict[str, Tree], others: dict[str, Tree]) -> None:
    """Move to `known` what only its value shows to be the lane or the count: `tool: claude`, or `p0: 1, p1: 2`."""
    for key in _LANE_KEYS:
        if "lane" not in known and values.key(flatten(others.get(key, ""))) in USUAL_LANES:
            known["lane"] = others.pop(key)
    grave = [written for written, value in others.items() if _counts_grave_findings(written, value)]
    if "found" not in known and any(others[written] != "0" for written in grave):
        known["found"] = {written: others.pop(written) for written in grave}


def _counts_grave_findings(written: str, value: Tree) -> bool:
    return flatten(value).isdecimal() and bool(re.fullmatch(GRAVE, values.key(written)))


def _without_totals(entry: Tree, others: dict[str, Tree]) -> dict[str, Tree]:
    """The other keys, less a count of all findings where the row also counts its Must Fixes."""
    if not isinstance(entry, dict):
        return others
    counts = [written for written in entry if _KEYS.meaning(written) == "found"]
    if not any(_MUST_FIX_KEY.search(written) for written in counts if written not in others):
        return others
    return {written: value for written, value in others.items() if written not in counts}
