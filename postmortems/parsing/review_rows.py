"""The entries of `reviews`, each sorted into the keys that are read and the others."""

import re
from typing import NamedTuple

from .notes import Keys, Notes
from .row_costs import COST_KEYS, sort_row
from .tree import Tree, flatten
from .vocabulary import WarningKind

_KEYS = Keys(
    "loop",
    "phase",
    "shadow",
    "status",
    "partial",
    pass_="round iteration iter cycle pass_number pass_no pass_num pass_index round_number review_pass review_round",
    found="must_fix must_fixes must_fix_count blockers blocking findings finding findings_count finding_count "
    "finding_ids num_findings n_findings issues issues_found defects bugs problems count ids reported raised",
    role="focus persona lens specialty",
    attempt="try retry attempt_number is_retry",
    **(COST_KEYS | {"lane": "reviewer"}),
)
_MUST_FIX_KEY = re.compile(r"(?i)must|block")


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
        notes.keep(path, others)
        rows.append(ReviewRow(path, entry, known, _without_totals(entry, others)))
    return rows


def _without_totals(entry: Tree, others: dict[str, Tree]) -> dict[str, Tree]:
    """The other keys, less a count of all findings where the row also counts its Must Fixes."""
    if not isinstance(entry, dict):
        return others
    counts = [written for written in entry if _KEYS.meaning(written) == "found"]
    if not any(_MUST_FIX_KEY.match(written) for written in counts if written not in others):
        return others
    return {written: value for written, value in others.items() if written not in counts}
